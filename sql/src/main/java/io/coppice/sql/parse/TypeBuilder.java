package io.coppice.sql.parse;

import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/// Builds the syntax of a type.
final class TypeBuilder {
    private TypeBuilder() {}

    static TypeSyntax build(SqlParser.TypeContext context) {
        StringBuilder name = new StringBuilder(firstWord(context));
        context.TYPE_WORD().forEach(word -> name.append(' ').append(word.getText()));
        if (context.ZONE() != null) {
            name.append(context.WITH() != null ? " with time zone" : " without time zone");
        }
        List<TypeSyntax.Argument> arguments = new ArrayList<>();
        for (SqlParser.TypeArgumentContext argument : context.typeArgument()) {
            arguments.add(argument(argument));
        }
        if (context.arraySuffix().size() > Limits.NESTING) {
            throw SyntaxErrors.tooDeeplyNested(context.getStart());
        }
        TypeSyntax type =
                withFields(
                        new TypeSyntax(name.toString(), arguments, Lexemes.position(context)),
                        context.INTERVAL_FIELDS());
        for (int i = 0; i < context.arraySuffix().size(); i++) {
            type = new TypeSyntax("Array", List.of(new TypeSyntax.Nested(type)), type.position());
        }
        return type;
    }

    /// An interval with its fields, such as `day to second`, as a last argument.
    static TypeSyntax withFields(TypeSyntax type, @Nullable TerminalNode fields) {
        return fields == null
                ? type
                : new TypeSyntax(
                        type.name(),
                        Stream.concat(
                                        type.arguments().stream(),
                                        Stream.of(new TypeSyntax.Label(fields.getText(), null)))
                                .toList(),
                        type.position());
    }

    private static TypeSyntax.Argument argument(SqlParser.TypeArgumentContext context) {
        if (context.limitName != null) {
            return new TypeSyntax.Limit(
                    context.limitName.getText(), Lexemes.smallInteger(context.INTEGER()));
        }
        if (context.REGEXP() != null && context.getStart().getText().equalsIgnoreCase("SKIP")) {
            return new TypeSyntax.SkippedPattern(Lexemes.text(context.STRING()));
        }
        if (context.field != null || context.identifier() != null) {
            return new TypeSyntax.Named(
                    context.identifier() != null
                            ? Lexemes.name(context.identifier())
                            : context.field.getText(),
                    build(context.type()));
        }
        if (context.type() != null) {
            return new TypeSyntax.Nested(build(context.type()));
        }
        if (context.fraction != null) {
            return Lexemes.number(context.fraction, false)
                            instanceof ExpressionSyntax.FloatLiteral number
                    ? new TypeSyntax.Fraction(number.value())
                    : new TypeSyntax.Label(context.getText(), null);
        }
        if (context.STRING() == null) {
            return new TypeSyntax.Size(
                    (context.MINUS() == null ? 1 : -1) * Lexemes.smallInteger(context.INTEGER()));
        }
        String text = Lexemes.text(context.STRING());
        if (context.INTEGER() == null) {
            return new TypeSyntax.Label(text, null);
        }
        int number = Lexemes.smallInteger(context.INTEGER());
        return new TypeSyntax.Label(text, context.MINUS() == null ? number : -number);
    }

    /// A type of another schema than `public` has the schema in its name, as a table there does.
    private static String firstWord(SqlParser.TypeContext context) {
        if (context.schema == null) {
            return context.getStart().getText();
        }
        String schema = Lexemes.name(context.schema);
        return schema.equals(TableName.PUBLIC)
                        || schema.equals("pg_catalog")
                        || context.bareName().size() < 2
                ? context.getChild(2).getText()
                : '"'
                        + (schema + "." + Lexemes.name(context.bareName(1))).replace("\"", "\"\"")
                        + '"';
    }
}
