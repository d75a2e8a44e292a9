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
        return new ExpressionSyntax.Star(
                Lexemes.names(context.identifier()),
                expressions.list(context.matcher().expressions()),
                context.matcher().transformer().stream().map(this::transformer).toList(),
                Lexemes.position(context));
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
