package io.coppice.storage.scan;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.RangeTest;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.encoding.TextTest;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// One of a scan's filters as one thread runs it, with what it has cost and dropped so far.
final class RowFilter {
    // A hint must drop at least this share of the rows to be worth running.
    private static final double LEAST_USEFUL_DROP = 0.2;
    static final int FEW_ROWS = 24;
    private static final long TRIAL_ROWS = 4L * Batch.ROWS;

    final ScanReport.FilterReport report;

    /// The bits, in a morsel, of the filters that this one runs.
    long bit;

    final List<Column> columns;

    /// Set if the filter is a range of a stored column, which can be tested on packed data.
    @Nullable RangeTest rangeTest;

    /// Set if it compares a column's strings with a constant, which can be done on encoded bytes.
    final @Nullable TextTest textTest;

    private final Evaluator evaluator;
    private final boolean movable;
    private final double cost;
    private long rowsIn;
    private long rowsOut;

    RowFilter(ScanReport.FilterReport report, int number) {
        this.report = report;
        Expression expression = report.expression();
        bit = Morsel.bit(number);
        columns = List.copyOf(expression.columns());
        rangeTest = storedRange(expression);
        textTest = TextTests.of(expression);
        evaluator = new Evaluator(List.of(expression), columns);
        movable = expression.movable();
        double decoding =
                columns.stream()
                        .mapToDouble(column ->
                                column.type().lane() == Lane.LONG || column.type().lowCardinality()
                                        ? 0.5
                                        : 3)
                        .sum();
        cost =
                rangeTest != null
                        ? (rangeTest.members() == null ? 0.2 : 0.5)
                        : decoding
                                + kernelCost(
                                        expression,
                                        Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private static @Nullable RangeTest storedRange(Expression expression) {
        if (!(expression instanceof Call call)) {
            return null;
        }
        RangeTest test = call.implementation().rangeTest();
        return test != null
                        && call.arguments().get(test.argument()) instanceof Column column
                        && column.id() >= 0
                        && column.type().lane() == Lane.LONG
                        && call.columns().size() == 1
                ? test
                : null;
    }

    private static double kernelCost(Expression expression, Set<Expression> seen) {
        if (!(expression instanceof Call call) || !seen.add(call)) {
            return 0;
        }
        return call.implementation().cost()
                + call.arguments().stream()
                        .mapToDouble(argument -> kernelCost(argument, seen))
                        .sum();
    }

    /// Takes over another filter, if both are plain ranges of one column that meet, as those of
    /// BETWEEN do.
    boolean absorb(RowFilter other) {
        RangeTest a = rangeTest;
        RangeTest b = other.rangeTest;
        if (a == null
                || b == null
                || !isPlain(a)
                || !isPlain(b)
                || report.hint()
                || other.report.hint()
                || !columns.equals(other.columns)) {
            return false;
        }
        DataType type = columns.getFirst().type();
        long min = RowOrder.compare(type, a.min(), b.min()) > 0 ? a.min() : b.min();
        long max = RowOrder.compare(type, a.max(), b.max()) < 0 ? a.max() : b.max();
        if (RowOrder.compare(type, min, max) > 0) {
            return false;
        }
        rangeTest = new RangeTest(0, min, max, false);
        bit |= other.bit;
        return true;
    }

    private static boolean isPlain(RangeTest test) {
        return !test.negated() && test.members() == null;
    }

    /// Whether to test the whole block, rather than decode the rows that are left. A range costs
    /// less than fetching even a few of them, and a set more.
    boolean testsBlock(int left, int rows) {
        return rangeTest != null && (rangeTest.members() == null || left > rows / FEW_ROWS);
    }

    /// Whether it reads one column of strings, and may see that column's rows in any order.
    boolean isOverText() {
        return movable && columns.size() == 1 && columns.getFirst().type().lane() == Lane.BYTES;
    }

    /// The rows that pass, among those of its columns' vectors.
    long[] evaluate(Evaluator.Inputs values, int rows, Scratch scratch) {
        return Vectors.trueRows(evaluator.evaluate(values, rows, scratch).column(0), scratch);
    }

    void observe(int before, int after) {
        rowsIn += before;
        rowsOut += after;
    }

    boolean isUselessHint() {
        return report.hint() && rowsIn >= TRIAL_ROWS && dropped() < LEAST_USEFUL_DROP;
    }

    /// What dropping a row costs. Filters that can throw rank last and alike, so that a stable sort
    /// keeps each behind all that might guard it.
    double rank() {
        return movable ? cost / dropped() : Double.POSITIVE_INFINITY;
    }

    private double dropped() {
        return (rowsIn - rowsOut + 1.0) / (rowsIn + 2.0);
    }
}
