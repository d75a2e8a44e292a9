package io.coppice.engine.advise;

import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.syntax.Quoting;
import io.coppice.storage.statistics.StatisticsBuilder;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// Something to sort by or to index, with the SQL that means it.
record Term(Expression expression, String sql) {
    private static final int MOST_TERMS = 6;

    /// What the filters test, the costliest first: columns, and expressions such as `lower(name)`.
    static List<Term> of(Workload workload, Layouts layouts) {
        Map<Expression, Double> costs = new LinkedHashMap<>();
        for (Access access : workload.accesses()) {
            Set<Expression> tested = new LinkedHashSet<>();
            for (Expression filter : access.filters()) {
                tested.addAll(filter.columns());
                collectOperands(filter, tested);
            }
            // What skips well today is cheap, and must still be weighed, so a run counts for
            // something by itself.
            tested.forEach(operand ->
                    costs.merge(
                            operand,
                            access.runs()
                                    * (double) (access.rowsNow() + layouts.table().rows() / 4),
                            Double::sum));
        }
        return costs.entrySet().stream()
                .sorted(Map.Entry.<Expression, Double>comparingByValue().reversed())
                .map(entry -> new Term(entry.getKey(), spelled(entry.getKey())))
                .filter(term -> term.expression.equals(layouts.bound(term.sql)))
                .limit(MOST_TERMS)
                .toList();
    }

    private static void collectOperands(Expression condition, Set<Expression> found) {
        if (condition instanceof Call call && call.type().truth()) {
            call.arguments().forEach(argument -> collectOperands(argument, found));
        } else if (condition instanceof Call && !condition.columns().isEmpty()) {
            found.add(condition);
        }
    }

    /// A guess at the SQL, which counts only if it binds to the same expression.
    private static String spelled(Expression expression) {
        return switch (expression) {
            case Column column -> Quoting.name(column.name());
            case Literal literal -> PlanPrinter.text(literal);
            case Call call ->
                    call.arguments().stream()
                            .map(Term::spelled)
                            .collect(Collectors.joining(", ", call.name() + "(", ")"));
        };
    }

    /// One term for each set of columns, which is all that a compound key can use. That is the
    /// first, unless a later one hides its columns behind a function without a bounds rule.
    static List<Term> independent(List<Term> terms) {
        Map<Set<Column>, Term> byColumns = new LinkedHashMap<>();
        for (Term term : terms) {
            byColumns.merge(
                    term.expression.columns(),
                    term,
                    (first, later) ->
                            new BoundsEvaluator(later.expression, List.of())
                                            .functionsWithoutRule()
                                            .isEmpty()
                                    ? first
                                    : later);
        }
        return List.copyOf(byColumns.values());
    }

    boolean isScalar() {
        return expression.type().elements().isEmpty();
    }

    /// Coarser forms, as SQL, under which a second key has room to order the rows.
    ///
    /// @param pieces about how many values a coarser number is to have
    List<String> coarser(Sample sample, double pieces) {
        DataType type = expression.type();
        if (type.isDateTime()) {
            return List.of(
                    "toStartOfHour(" + sql + ")",
                    "toDate(" + sql + ")",
                    "toStartOfMonth(" + sql + ")");
        }
        if (type.isDate()) {
            return List.of("toStartOfMonth(" + sql + ")");
        }
        double span =
                !type.isNumber()
                        ? 0
                        : switch (StatisticsBuilder.of(type, sample.ranked(expression).values())
                                .bounds(0)
                                .range()) {
                            case Range.Longs(long min, long max) ->
                                    ((double) max - (double) min) / Math.pow(10, type.scale());
                            case Range.Doubles doubles -> doubles.max() - doubles.min();
                            default -> 0;
                        };
        if (span <= 0 || !Double.isFinite(span)) {
            return List.of();
        }
        long digits = -Math.round(Math.log10(span / pieces));
        return digits >= 0 && type.isInteger()
                ? List.of()
                : List.of("trunc(" + sql + ", " + digits + ")");
    }
}
