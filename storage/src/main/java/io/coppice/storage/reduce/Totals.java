package io.coppice.storage.reduce;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.aggregate.StateColumns;
import io.coppice.core.expression.Column;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.schema.Reducer;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// The reducers that make one row of a key's rows: states are merged, summed columns are added, and
/// the rest is the first row's.
///
/// A merge never changes a sum. Where a column cannot hold a key's total, the key keeps several
/// rows: they are halved until each share fits.
final class Totals {
    private final Reducer reducer;
    private final List<Column> columns;
    private final Set<Column> placing;
    private final List<CounterMap> maps;

    /// @param columns those of the rows to come, which include the [#deciding] ones
    Totals(TableSchema schema, List<Column> columns) {
        this.reducer = requireNonNull(schema.reducer());
        this.columns = columns;
        this.placing = schema.placingColumns();
        this.maps = maps(schema);
    }

    private static List<CounterMap> maps(TableSchema schema) {
        return requireNonNull(schema.reducer()).kind() == Reducer.Kind.SUMMING
                ? CounterMap.in(schema)
                : List.of();
    }

    /// The columns, beside the reducer's arguments, that decide how many rows a key keeps.
    static List<Column> deciding(TableSchema schema) {
        Reducer.Kind kind = requireNonNull(schema.reducer()).kind();
        if (kind != Reducer.Kind.SUMMING && kind != Reducer.Kind.AGGREGATING) {
            return List.of();
        }
        List<Column> deciding = new ArrayList<>();
        maps(schema).forEach(map -> deciding.addAll(map.columns()));
        schema.columns().stream()
                .filter(column -> isCheckedSum(column.type()))
                .forEach(deciding::add);
        // A row with a state stays even if its sums are zero.
        schema.columns().stream()
                .filter(column ->
                        kind == Reducer.Kind.SUMMING
                                && column.type().aggregate() != null
                                && !schema.placingColumns().contains(column))
                .limit(1)
                .forEach(deciding::add);
        return deciding;
    }

    /// Whether this is a SimpleAggregateFunction whose function fails where the type has no room.
    private static boolean isCheckedSum(DataType type) {
        AggregateSignature merger = type.aggregate();
        return merger != null
                && merger.function().startsWith("sum")
                && (type.isDecimal()
                        || type.isBigNumber()
                        || (type.isSignedInteger() && merger.function().equals("sum")));
    }

    Batch of(KeyGroups keys, Scratch scratch) {
        KeyGroups groups = keys;
        while (true) {
            int mark = scratch.mark();
            BitSet unfit = new BitSet();
            Batch totals = attempt(groups, unfit, scratch);
            KeyGroups finer = unfit.isEmpty() ? groups : groups.halved(unfit);
            if (finer.count() == groups.count()) {
                return totals;
            }
            groups = finer;
            scratch.release(mark);
        }
    }

    private Batch attempt(KeyGroups groups, BitSet unfit, Scratch scratch) {
        int count = groups.count();
        long[] kept =
                reducer.arguments().isEmpty() && maps.isEmpty()
                        ? Bits.allSet(count, scratch)
                        : scratch.clearBits(count);
        Map<Column, Vector> counted = new HashMap<>();
        for (CounterMap map : maps) {
            Iterator<Column> members = map.columns().iterator();
            for (ListVector entries : map.summed(groups, columns, unfit, scratch)) {
                counted.put(members.next(), entries);
                Bits.or(
                        kept,
                        RowKernels.truths(count, scratch, group -> entries.length(group) > 0)
                                .bits(),
                        count);
            }
        }
        List<Vector> results = new ArrayList<>();
        boolean hasStates = false;
        for (Column column : columns) {
            DataType type = column.type();
            Vector values = groups.rows().column(results.size());
            BoundAggregate merger = placing.contains(column) ? null : StateColumns.merger(type);
            if (merger != null) {
                results.add(
                        isCheckedSum(type)
                                ? ColumnSums.of(
                                        type, values, groups.starts(), count, unfit, scratch)
                                : merged(merger, values, groups, scratch));
                hasStates = true;
            } else if (reducer.arguments().contains(column)) {
                Vector sums = ColumnSums.of(type, values, groups.starts(), count, unfit, scratch);
                // A row goes if every sum is its column's default: NULL, or else zero.
                long[] present =
                        !type.nullable()
                                ? ColumnSums.nonZero(type, sums, scratch)
                                : sums.validity();
                Bits.or(kept, present == null ? Bits.allSet(count, scratch) : present, count);
                results.add(sums);
            } else {
                Vector entries = counted.get(column);
                results.add(
                        entries != null ? entries : values.gather(groups.starts(), count, scratch));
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
}
