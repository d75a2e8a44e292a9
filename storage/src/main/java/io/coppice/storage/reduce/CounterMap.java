package io.coppice.storage.reduce;

import io.coppice.core.expression.Column;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.schema.NestedColumns;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/// Nested columns whose name ends in `Map`, which a SummingMergeTree adds up by key. As in
/// ClickHouse, the first of them is a key, and so is any whose name ends in `ID`, `Key` or `Type`.
/// The others are counters. The entries come in order of their keys, without those that are all
/// zero.
record CounterMap(List<Column> keys, List<Column> counters) {
    static List<CounterMap> in(TableSchema schema) {
        List<CounterMap> maps = new ArrayList<>();
        for (NestedColumns nested : NestedColumns.among(schema.columns())) {
            List<Column> members = nested.members();
            List<Column> keys =
                    members.stream()
                            .filter(member ->
                                    member.equals(members.getFirst())
                                            || Stream.of("ID", "Key", "Type")
                                                    .anyMatch(member.name()::endsWith))
                            .toList();
            List<Column> counters =
                    members.stream().filter(member -> !keys.contains(member)).toList();
            if (nested.name().endsWith("Map")
                    && !counters.isEmpty()
                    && members.stream()
                            .noneMatch(member ->
                                    member.type().aggregate() != null
                                            || schema.placingColumns().contains(member))
                    && keys.stream().allMatch(key -> key.type().isComparable())
                    && counters.stream()
                            .map(counter -> counter.type().element())
                            .allMatch(type -> type.isAnyNumber() && type.kind() != Kind.BOOL)) {
                maps.add(new CounterMap(keys, counters));
            }
        }
        return maps;
    }

    List<Column> columns() {
        return Stream.concat(keys.stream(), counters.stream()).toList();
    }

    /// Each of the [#columns], with a row for each group.
    ///
    /// @param layout the columns of the groups' rows
    /// @param unfit gets the groups that cannot be added up, whose result is their first row
    List<ListVector> summed(KeyGroups groups, List<Column> layout, BitSet unfit, Scratch scratch) {
        List<ListVector> lists =
                columns().stream()
                        .map(column -> groups.rows().column(layout.indexOf(column)).asList(scratch))
                        .toList();
        BitSet failed = new BitSet();
        Batch entries = entries(groups, lists, failed, scratch);
        List<SortOrder> orders =
                Stream.concat(
                                Stream.of(DataType.INT64),
                                keys.stream().map(key -> key.type().element()))
                        .map(SortOrder::ascending)
                        .toList();
        int size = entries.rows();
        int[] starts = scratch.ints(size + Long.SIZE);
        int count = 0;
        if (size > 0) {
            entries =
                    entries.gather(
                                    Sorter.sort(
                                            orders,
                                            entries.columns().subList(0, orders.size()),
                                            size,
                                            scratch),
                                    size,
                                    scratch)
                            .flat(scratch);
            count = Bits.positions(KeyChanges.of(orders, entries, scratch), size, starts);
        }
        starts[count] = size;

        List<Vector> merged = new ArrayList<>();
        for (Vector key : entries.columns().subList(0, orders.size())) {
            merged.add(key.gather(starts, count, scratch).flat(scratch));
        }
        BitSet overflowed = new BitSet();
        long[] kept = scratch.clearBits(count);
        for (Column counter : counters) {
            Vector sums =
                    ColumnSums.of(
                            counter.type().element(),
                            entries.column(merged.size()),
                            starts,
                            count,
                            overflowed,
                            scratch);
            Bits.or(kept, ColumnSums.nonZero(counter.type().element(), sums, scratch), count);
            merged.add(sums);
        }
        long[] owners = merged.removeFirst().longs(scratch);
        overflowed.stream().forEach(entry -> failed.set((int) owners[entry]));
        unfit.or(failed);

        List<ListVector> results = new ArrayList<>();
        for (Column column : columns()) {
            VectorBuilder out = new VectorBuilder(column.type(), groups.count(), scratch);
            int entry = 0;
            for (int group = 0; group < groups.count(); group++) {
                for (; entry < count && owners[entry] == group; entry++) {
                    if (Bits.get(kept, entry) && !failed.get(group)) {
                        out.child(0).appendRow(merged.get(results.size()), entry);
                    }
                }
                if (failed.get(group)) {
                    out.appendRow(lists.get(results.size()), groups.starts()[group]);
                } else {
                    out.endRow();
                }
            }
            results.add((ListVector) out.build());
        }
        return results;
    }

    /// A row for each entry, with its group's number first. The first release stored arrays of
    /// unequal lengths, which have no entries.
    private Batch entries(
            KeyGroups groups, List<ListVector> lists, BitSet failed, Scratch scratch) {
        VectorBuilder owners = new VectorBuilder(DataType.INT64, groups.count(), scratch);
        List<VectorBuilder> fields =
                columns().stream()
                        .map(column ->
                                new VectorBuilder(column.type().element(), groups.count(), scratch))
                        .toList();
        List<Vector> elements = lists.stream().map(list -> list.elements().flat(scratch)).toList();
        for (int group = 0; group < groups.count(); group++) {
            for (int row = groups.starts()[group]; row < groups.starts()[group + 1]; row++) {
                int length = lists.getFirst().length(row);
                for (ListVector list : lists) {
                    if (list.length(row) != length) {
                        failed.set(group);
                    }
                }
                if (failed.get(group)) {
                    break;
                }
                for (int i = 0; i < lists.size(); i++) {
                    fields.get(i).appendFlat(elements.get(i), lists.get(i).offsets()[row], length);
                }
                for (int i = 0; i < length; i++) {
                    owners.appendLong(group);
                }
            }
        }
        return new Batch(
                Stream.concat(Stream.of(owners), fields.stream())
                        .map(VectorBuilder::build)
                        .toList(),
                owners.size());
    }
}
