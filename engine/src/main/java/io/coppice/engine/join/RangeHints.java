package io.coppice.engine.join;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// What the inequalities of a join's condition tell of the left rows that can match, once the right
/// rows are known. For `e.ts BETWEEN w.opens AND w.closes`, that is a few spans of `e.ts` that
/// cover all windows.
final class RangeHints {
    private static final int MOST_SPANS = 16;
    // More right rows than these are not worth sorting.
    private static final int MOST_ROWS = 1 << 18;

    private final BuildSide build;
    private final QueryContext context;
    // By left expression, a right one that it must reach, and one that it must not pass.
    private final Map<Expression, Expression> lows = new LinkedHashMap<>();
    private final Map<Expression, Expression> highs = new LinkedHashMap<>();

    private RangeHints(BuildSide build, QueryContext context) {
        this.build = build;
        this.context = context;
    }

    static List<Expression> of(Plan.Join plan, BuildSide build, QueryContext context) {
        if (build.missingRow() == 0 || build.missingRow() > MOST_ROWS) {
            return List.of();
        }
        RangeHints ranges = new RangeHints(build, context);
        for (Expression conjunct : Conjuncts.of(plan.residual())) {
            if (conjunct instanceof Call call && call.name().matches("(less|greater)(OrEquals)?")) {
                boolean less = call.name().startsWith("less");
                ranges.note(plan, call.arguments().getFirst(), call.arguments().getLast(), less);
                ranges.note(plan, call.arguments().getLast(), call.arguments().getFirst(), !less);
            }
        }
        return Stream.concat(ranges.lows.keySet().stream(), ranges.highs.keySet().stream())
                .distinct()
                .map(ranges::hint)
                .toList();
    }

    /// Whether a comparison follows the order in which values of this type are sorted.
    static boolean comparesInOrder(DataType type) {
        return type.isNumber()
                || type.isDate()
                || type.isDateTime()
                || type.bare().equals(DataType.STRING);
    }

    /// The comparison of a left value with the least or the greatest of some others, that it passes
    /// if it reaches, or stays within, any of them.
    ///
    /// @param others flat, and not empty
    static Expression within(
            Expression value, boolean upper, DataType type, Vector others, QueryContext context) {
        SortOrder order = new SortOrder(type, upper, false);
        int best = 0;
        for (int row = 1; row < others.size(); row++) {
            best = order.compare(others, row, others, best) < 0 ? row : best;
        }
        return call(
                upper ? "lessOrEquals" : "greaterOrEquals",
                List.of(value, Literal.ofRow(type, others, best)),
                context);
    }

    static Expression call(String name, List<Expression> arguments, QueryContext context) {
        return FunctionRegistry.builtIn().call(name, arguments, context.functions());
    }

    private void note(Plan.Join plan, Expression left, Expression right, boolean upper) {
        if (readsOnly(left, plan.left())
                && readsOnly(right, plan.right())
                && left.movable()
                && right.deterministic()
                && comparesInOrder(left.type())
                && comparesInOrder(right.type())
                && (left.type().lane() == Lane.BYTES) == (right.type().lane() == Lane.BYTES)) {
            (upper ? highs : lows).putIfAbsent(left, right);
        }
    }

    private static boolean readsOnly(Expression value, Plan side) {
        return !value.columns().isEmpty() && side.output().containsAll(value.columns());
    }

    private Expression hint(Expression left) {
        List<Expression> ends =
                Stream.of(lows.get(left), highs.get(left)).filter(Objects::nonNull).toList();
        Batch values;
        try {
            values =
                    build.evaluate(
                            ends,
                            Vectors.sequence(0, build.missingRow(), Scratch.HEAP),
                            build.missingRow());
        } catch (CoppiceException mayNeverBeReached) {
            return Literal.of(true);
        }
        if (ends.size() == 1) {
            return within(
                    left,
                    highs.containsKey(left),
                    ends.getFirst().type(),
                    values.column(0),
                    context);
        }
        List<Expression> spans = new ArrayList<>();
        for (Batch span : spans(ends.getFirst().type(), values)) {
            spans.add(
                    call(
                            "and",
                            List.of(
                                    within(
                                            left,
                                            false,
                                            ends.getFirst().type(),
                                            span.column(0),
                                            context),
                                    within(
                                            left,
                                            true,
                                            ends.getLast().type(),
                                            span.column(1),
                                            context)),
                            context));
        }
        return spans.size() == 1 ? spans.getFirst() : call("or", spans, context);
    }

    /// Divides rows of a low and a high end at the widest gaps. Any division would be right.
    private static List<Batch> spans(DataType lowType, Batch ends) {
        int rows = ends.rows();
        Batch sorted =
                ends.gather(
                        Sorter.sort(
                                List.of(SortOrder.ascending(lowType)),
                                ends.columns().subList(0, 1),
                                rows,
                                Scratch.HEAP),
                        rows,
                        Scratch.HEAP);
        if (!(sorted.column(0) instanceof LongVector low
                && sorted.column(1) instanceof LongVector high)) {
            return List.of(ends);
        }
        double[] gaps = new double[rows];
        long reached = high.values()[0];
        for (int row = 1; row < rows; row++) {
            gaps[row] = (double) low.values()[row] - (double) reached;
            reached = Math.max(reached, high.values()[row]);
        }
        int[] widest =
                Sorter.sort(
                        List.of(new SortOrder(DataType.FLOAT64, true, false)),
                        List.of(DoubleVector.of(gaps)),
                        rows,
                        Scratch.HEAP);
        int[] cuts =
                IntStream.concat(
                                Arrays.stream(widest, 0, Math.min(rows, MOST_SPANS - 1))
                                        .filter(row -> gaps[row] > 0),
                                IntStream.of(0, rows))
                        .sorted()
                        .toArray();
        return IntStream.range(1, cuts.length)
                .mapToObj(i -> sorted.slice(cuts[i - 1], cuts[i] - cuts[i - 1], Scratch.HEAP))
                .toList();
    }
}
