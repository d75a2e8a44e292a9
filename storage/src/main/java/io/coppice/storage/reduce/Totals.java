package io.coppice.storage.reduce;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.aggregate.StateColumns;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideSum;
import io.coppice.core.vector.WideVector;
import io.coppice.storage.schema.Reducer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// The reducers that make one row of a key's rows: states are merged, summed columns are added, and
/// the rest is the first row's.
final class Totals {
    private Totals() {}

    /// @param placing the columns of the keys, which stay as they are
    static Batch of(
            KeyGroups groups,
            List<Column> columns,
            Reducer reducer,
            Set<Column> placing,
            Scratch scratch) {
        int count = groups.count();
        List<Vector> results = new ArrayList<>();
        long[] kept =
                reducer.arguments().isEmpty()
                        ? Bits.allSet(count, scratch)
                        : scratch.clearBits(count);
        boolean hasStates = false;
        for (Column column : columns) {
            Vector values = groups.rows().column(results.size());
            BoundAggregate merger =
                    placing.contains(column) ? null : StateColumns.merger(column.type());
            if (merger != null) {
                results.add(merged(merger, values, groups, scratch));
                hasStates = true;
            } else if (reducer.arguments().contains(column)) {
                Vector sums = summed(column, values, groups, scratch);
                // A row goes if every sum is its column's default: NULL, or else zero.
                long[] present =
                        !column.type().nullable()
                                ? Vectors.trueRows(sums, scratch)
                                : sums.validity();
                Bits.or(kept, present == null ? Bits.allSet(count, scratch) : present, count);
                results.add(sums);
            } else {
                results.add(values.gather(groups.starts(), count, scratch));
            }
        }
        Batch totals = new Batch(results, count);
        return hasStates ? totals : totals.filter(kept, scratch);
    }

    private static Vector merged(
            BoundAggregate merger, Vector values, KeyGroups groups, Scratch scratch) {
        int[] starts = groups.starts();
        int[] rows = scratch.ints(values.size());
        int[] targets = scratch.ints(values.size());
        int present = 0;
        for (int group = 0; group < groups.count(); group++) {
            for (int row = starts[group]; row < starts[group + 1]; row++) {
                rows[present] = row;
                targets[present] = group;
                present += values.isNull(row) ? 0 : 1;
            }
        }
        Accumulator states = merger.newAccumulator();
        states.grow(groups.count());
        if (present > 0) {
            states.add(
                    targets,
                    new Vector[] {
                        values.gather(rows, present, scratch).withValidity(null, scratch)
                    },
                    present,
                    scratch);
        }
        return states.finish(0, groups.count(), scratch);
    }

    /// Sums wrap in their column's own type, and pass over NULLs.
    private static Vector summed(Column column, Vector values, KeyGroups groups, Scratch scratch) {
        DataType type = column.type();
        int[] starts = groups.starts();
        VectorBuilder sums = new VectorBuilder(type, groups.count(), scratch);
        for (int group = 0; group < groups.count(); group++) {
            int row = starts[group];
            int end = starts[group + 1];
            while (row < end && values.isNull(row)) {
                row++;
            }
            if (row == end) {
                sums.appendNull();
            } else if (values instanceof LongVector longs) {
                sums.appendLong(sum(column, longs, row, end));
            } else if (values instanceof DoubleVector floats) {
                double sum = 0;
                for (; row < end; row++) {
                    sum += values.isNull(row) ? 0 : floats.values()[row];
                }
                sums.appendDouble(type.kind() == Kind.FLOAT32 ? (float) sum : sum);
            } else {
                appendSum(column, (WideVector) values, row, end, sums);
            }
        }
        return sums.build();
    }

    private static long sum(Column column, LongVector values, int from, int to) {
        DataType type = column.type();
        long sum = 0;
        for (int row = from; row < to; row++) {
            sum += values.isNull(row) ? 0 : values.values()[row];
            if (type.isDecimal() && Math.abs(sum) > type.maxValue()) {
                throw overflow(column);
            }
        }
        int spare = type.isInteger() ? Long.SIZE - type.bits() : 0;
        return type.isSignedInteger() ? sum << spare >> spare : sum << spare >>> spare;
    }

    private static void appendSum(
            Column column, WideVector values, int from, int to, VectorBuilder sums) {
        WideSum sum = new WideSum();
        for (int row = from; row < to; row++) {
            if (!values.isNull(row) && !sum.add(values.high()[row], values.low()[row])) {
                throw overflow(column);
            }
        }
        sums.appendWide(sum.high(), sum.low());
    }

    private static CoppiceException overflow(Column column) {
        return new CoppiceException(
                ErrorCode.DECIMAL_OVERFLOW,
                "A sum in the column "
                        + column.name()
                        + " does not fit "
                        + column.type()
                        + ". Widen it with ALTER TABLE MODIFY COLUMN");
    }
}
