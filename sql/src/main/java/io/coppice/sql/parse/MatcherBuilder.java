package io.coppice.sql.parse;

import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Transformer;
import java.util.List;
import java.util.stream.IntStream;

/// Builds `*` and `COLUMNS(...)` with what follows them, and lambdas that stand by themselves.
record MatcherBuilder(ExpressionBuilder expressions) {
    ExpressionSyntax build(SqlParser.ColumnsContext context) {
        return star(context.identifier(), context.matcher(), Lexemes.position(context));
    }

    /// Each is a name of one part, or a matcher.
    List<ExpressionSyntax> choices(List<SqlParser.ColumnChoiceContext> choices) {
        return choices.stream()
                .map(choice ->
                        choice.matcher() != null
                                ? star(
                                        choice.identifier(),
                                        choice.matcher(),
                                        Lexemes.position(choice))
                                : new ExpressionSyntax.Name(
                                        List.of(Lexemes.columnName(choice.columnName())),
                                        Lexemes.position(choice)))
                .toList();
    }

    private ExpressionSyntax star(
            List<SqlParser.IdentifierContext> table,
            SqlParser.MatcherContext matcher,
            Position at) {
        return new ExpressionSyntax.Star(
                Lexemes.names(table),
                expressions.list(matcher.expressions()),
                matcher.transformer().stream().map(this::transformer).toList(),
                at);
    }

    private Transformer transformer(SqlParser.TransformerContext context) {
        if (context.EXCEPT() != null) {
            return new Transformer.Except(
                    Lexemes.names(context.identifier()),
                    context.STRING() == null ? null : Lexemes.string(context.STRING().getSymbol()));
        }
        if (context.REPLACE() != null) {
            return new Transformer.Replace(
                    IntStream.range(0, context.expression().size())
                            .mapToObj(i ->
                                    (ExpressionSyntax.Aliased)
                                            expressions.alias(
                                                    expressions.build(context.expression(i)),
                                                    context.identifier(i)))
                            .toList(),
                    context.STRICT() != null);
        }
        SqlParser.AppliedContext applied = context.applied();
        Position at = Lexemes.position(applied);
        return new Transformer.Apply(
                applied.lambda() != null
                        ? lambda(applied.lambda())
                        : applied.expressions() == null
                                ? new ExpressionSyntax.Name(
                                        List.of(Lexemes.name(applied.identifier())), at)
                                : expressions.call(
                                        Lexemes.name(applied.identifier()),
                                        at,
                                        expressions.list(applied.expressions())));
    }

    ExpressionSyntax lambda(SqlParser.LambdaContext context) {
        return expressions.measured(
                new ExpressionSyntax.Lambda(
                        context.identifier() != null
                                ? List.of(Lexemes.name(context.identifier()))
                                : Lexemes.names(context.names()),
                        expressions.build(context.expression()),
                        Lexemes.position(context)));
    }
}
