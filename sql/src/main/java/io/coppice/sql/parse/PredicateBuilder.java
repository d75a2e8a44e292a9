package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import java.util.List;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.TerminalNode;

/// Builds a value with the comparisons and tests that follow it. The grammar gives them as a flat
/// list, since the dialects group them differently: `a = b IN (c)` is `(a = b) IN (c)` in
/// ClickHouse's, and `a = (b IN (c))` in the standard's.
final class PredicateBuilder {
    private static final int TEST = 1;
    private static final int COMPARISON = 2;
    private static final int PATTERN = 3;

    private final ExpressionBuilder expressions;
    private final List<SqlParser.PredicateContext> predicates;
    private final boolean standard;
    private int next;

    private PredicateBuilder(
            ExpressionBuilder expressions, List<SqlParser.PredicateContext> predicates) {
        this.expressions = expressions;
        this.predicates = predicates;
        this.standard = expressions.dialect().isStandard();
    }

    static ExpressionSyntax build(
            SqlParser.NegationContext context, ExpressionBuilder expressions) {
        ExpressionSyntax result =
                new PredicateBuilder(expressions, context.predicate()).above(0, context.value());
        for (TerminalNode not : context.NOT().reversed()) {
            result = expressions.call("not", Lexemes.position(not.getSymbol()), result);
        }
        return result;
    }

    /// A value, with the predicates to come that bind more tightly than some level.
    private ExpressionSyntax above(int level, SqlParser.ValueContext first) {
        ExpressionSyntax left = expressions.value(first);
        while (next < predicates.size() && level(predicates.get(next)) > level) {
            left = apply(predicates.get(next++), left);
        }
        return left;
    }

    private int level(SqlParser.PredicateContext predicate) {
        return switch (predicate) {
            case SqlParser.TruthTestContext _,
                    SqlParser.DistinctTestContext _,
                    SqlParser.TextTestContext _ ->
                    TEST;
            case SqlParser.ComparisonContext _ -> COMPARISON;
            case SqlParser.RangeTestContext _ -> standard ? PATTERN : TEST;
            default -> standard ? PATTERN : COMPARISON;
        };
    }

    private ExpressionSyntax apply(SqlParser.PredicateContext predicate, ExpressionSyntax left) {
        Position at = Lexemes.position(predicate);
        int level = level(predicate);
        return switch (predicate) {
            case SqlParser.TruthTestContext test -> truthTest(test, left, at);
            case SqlParser.TextTestContext test -> JsonBuilder.test(test, left, expressions);
            case SqlParser.DistinctTestContext test ->
                    expressions.call(
                            test.NOT() != null ? "isNotDistinctFrom" : "isDistinctFrom",
                            at,
                            left,
                            above(level, test.value()));
            case SqlParser.RangeTestContext test -> {
                ExpressionSyntax low = build(test.negation(), expressions);
                ExpressionSyntax high = above(level, test.value());
                yield test.SYMMETRIC() == null
                        ? expressions.measured(
                                new ExpressionSyntax.Between(
                                        left, low, high, test.NOT() != null, at))
                        : negatedIf(
                                test.NOT() != null,
                                expressions.call("betweenSymmetric", at, left, low, high));
            }
            case SqlParser.ComparisonContext test ->
                    test.quantified() != null
                            ? quantified(
                                    ExpressionBuilder.function(test.operator),
                                    left,
                                    test.quantified())
                            : expressions.call(
                                    ExpressionBuilder.function(test.operator),
                                    at,
                                    left,
                                    above(level, test.value()));
            case SqlParser.QuantifiedOperatorContext test ->
                    quantified(test.OPERATOR().getText(), left, test.quantified());
            case SqlParser.PatternTestContext test -> patternTest(test, left, at);
            case SqlParser.MembershipContext test ->
                    expressions.measured(
                            new ExpressionSyntax.In(
                                    left, set(test.value()), test.NOT() != null, at));
            case SqlParser.OverlapContext test ->
                    expressions.call(
                            "overlaps",
                            at,
                            Stream.concat(
                                            left.children().stream(),
                                            expressions.value(test.value()).children().stream())
                                    .toList());
            default -> throw new IllegalStateException("No builder for " + predicate.getClass());
        };
    }

    private ExpressionSyntax truthTest(
            SqlParser.TruthTestContext test, ExpressionSyntax value, Position at) {
        boolean negated = test.NOT() != null || test.getText().equalsIgnoreCase("NOTNULL");
        if (test.NULL() != null || test.NULL_TEST() != null) {
            return expressions.call(negated ? "isNotNull" : "isNull", at, value);
        }
        // Any number but zero is true, and NULL is neither true nor false.
        ExpressionSyntax opposite = expressions.call("not", at, value);
        return test.UNKNOWN() != null
                ? expressions.call(negated ? "isNotNull" : "isNull", at, opposite)
                : expressions.call(
                        negated ? "isDistinctFrom" : "isNotDistinctFrom",
                        at,
                        opposite,
                        new ExpressionSyntax.BooleanLiteral(test.TRUE() == null, at));
    }

    private ExpressionSyntax patternTest(
            SqlParser.PatternTestContext test, ExpressionSyntax text, Position at) {
        boolean negated = test.NOT() != null;
        int operator = test.operator.getType();
        String name =
                switch (operator) {
                    case SqlLexer.LIKE -> negated ? "notLike" : "like";
                    case SqlLexer.ILIKE -> negated ? "notILike" : "ilike";
                    case SqlParser.SIMILAR -> negated ? "!~" : "~";
                    default -> "match";
                };
        if (test.quantified() != null) {
            if (operator != SqlLexer.LIKE && operator != SqlLexer.ILIKE) {
                throw at.error(
                        ErrorCode.SYNTAX_ERROR,
                        "Syntax error: " + test.operator.getText() + " takes one pattern.");
            }
            return quantified(name, text, test.quantified());
        }
        List<ExpressionSyntax> pattern = test.value().stream().map(expressions::value).toList();
        ExpressionSyntax whole =
                operator == SqlParser.SIMILAR
                        ? expressions.call("similar_to_escape", at, pattern)
                        : pattern.size() > 1
                                ? expressions.call("like_escape", at, pattern)
                                : pattern.getFirst();
        return negatedIf(
                negated && operator == SqlLexer.REGEXP, expressions.call(name, at, text, whole));
    }

    /// To the standard, the parentheses after IN hold a list even if it has one item.
    private ExpressionSyntax set(SqlParser.ValueContext context) {
        ExpressionSyntax set = expressions.value(context);
        return standard
                        && !(set instanceof ExpressionSyntax.Subquery)
                        && context instanceof SqlParser.PrimaryValueContext only
                        && only.primary() instanceof SqlParser.ParenthesesContext list
                        && list.expressions() != null
                        && list.expressions().aliased().size() == 1
                        && list.trailingComma == null
                ? expressions.call("tuple", set.position(), set)
                : set;
    }

    private ExpressionSyntax quantified(
            String operator, ExpressionSyntax value, SqlParser.QuantifiedContext context) {
        Position at = Lexemes.position(context);
        boolean all = context.QUANTIFIER().getText().equalsIgnoreCase("ALL");
        ExpressionSyntax set =
                context.bareQuery() != null
                        ? expressions.subquery(context.bareQuery(), false, at)
                        : expressions.build(context.expression());
        return context.bareQuery() != null && operator.equals(all ? "notEquals" : "equals")
                ? expressions.measured(new ExpressionSyntax.In(value, set, all, at))
                : expressions.call(
                        all ? ExpressionSyntax.QUANTIFIED_ALL : ExpressionSyntax.QUANTIFIED_ANY,
                        at,
                        ExpressionSyntax.StringLiteral.of(operator, at),
                        value,
                        set);
    }

    private ExpressionSyntax negatedIf(boolean negated, ExpressionSyntax test) {
        return negated ? expressions.call("not", test.position(), test) : test;
    }
}
