package io.coppice.core.aggregate;

import io.coppice.core.hash.KeyTable;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Other aggregates, for each key within each group. A group's result is made from the array of its
/// keys with their aggregates' results.
///
/// The first arguments are the key. One aggregate takes all the others, and of several each takes
/// one.
final class Subgroups implements Accumulator {
    private final List<DataType> keyTypes;

    private final List<Accumulator> inners;
    private final CollectedValues.Finisher finisher;

    /// Numbers each pair of a group and a key.
    private final KeyTable table;

    private int groupCount;
    private @Nullable Arranged results;
    private @Nullable Arranged states;

    private record Arranged(GroupedRows groups, Vector rows) {}

    Subgroups(List<DataType> keyTypes, List<Recipe> recipes, CollectedValues.Finisher finisher) {
        this.keyTypes = keyTypes;

        this.finisher = finisher;
        inners = recipes.stream().map(recipe -> recipe.accumulators().get()).toList();
        table = new KeyTable(States.joined(List.of(DataType.INT32), keyTypes));
    }

    @Override
    public void grow(int groups) {
        if (groups > groupCount) {
            groupCount = groups;
            results = null;
            states = null;
        }
    }

    private int[] number(int[] groups, List<Vector> keys, int rows, Scratch scratch) {
        long[] owners = scratch.longs(rows);
        for (int i = 0; i < rows; i++) {
            owners[i] = groups[i];
        }
        int[] numbers = scratch.ints(rows);
        table.add(
                States.joined(List.of(new LongVector(owners, rows)), keys), rows, numbers, scratch);
        inners.forEach(inner -> inner.grow(table.size()));
        results = null;
        states = null;
        return numbers;
    }

    /// Unlike other accumulators, this one takes NULLs: their keys are kept.
    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        List<Vector> all = List.of(arguments);
        int[] numbers = number(groups, all.subList(0, keyTypes.size()), rows, scratch);
        List<Vector> values = all.subList(keyTypes.size(), all.size());
        for (int i = 0; i < inners.size(); i++) {
            States.addValues(
                    inners.get(i),
                    numbers,
                    inners.size() == 1 ? values : values.subList(i, i + 1),
                    rows,
                    scratch);
        }
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        Subgroups theirs = (Subgroups) other;
        int size = theirs.table.size();
        if (size == 0) {
            return;
        }
        List<Vector> keys = theirs.table.keys(0, size, Scratch.HEAP);
        long[] owners = keys.getFirst().longs(Scratch.HEAP);
        int[] groups = new int[size];
        Arrays.setAll(groups, i -> targets[(int) owners[i]]);
        int[] numbers = number(groups, keys.subList(1, keys.size()), size, Scratch.HEAP);
        for (int i = 0; i < inners.size(); i++) {
            inners.get(i).merge(theirs.inners.get(i), numbers, size);
        }
    }

    @Override
    public List<DataType> stateTypes() {
        return List.of(
                DataType.array(
                        DataType.tuple(
                                States.joined(
                                        keyTypes,
                                        inners.stream()
                                                .flatMap(inner -> inner.stateTypes().stream())
                                                .toList()))));
    }

    private Arranged arrange(Function<Accumulator, List<Vector>> part) {
        int size = table.size();
        List<Vector> keys = table.keys(0, size, Scratch.HEAP);
        List<Vector> fields =
                States.joined(
                        keys.subList(1, keys.size()),
                        inners.stream().flatMap(inner -> part.apply(inner).stream()).toList());
        return new Arranged(
                GroupedRows.of(keys.getFirst().longs(Scratch.HEAP), size, groupCount),
                new TupleVector(new Batch(fields, size).flat(Scratch.HEAP).columns(), size, null));
    }

    @Override
    public synchronized List<Vector> states(int from, int count, Scratch scratch) {
        if (states == null) {
            states = arrange(inner -> inner.states(0, table.size(), Scratch.HEAP));
        }
        return List.of(states.groups.lists(states.rows, from, count, Integer.MAX_VALUE, scratch));
    }

    @Override
    public void addStates(int[] groups, List<Vector> given, int rows, Scratch scratch) {
        Elements elements = Elements.of(groups, given, scratch);
        if (elements.count() == 0) {
            return;
        }
        List<Vector> fields = elements.values().getFirst().asTuple(scratch).fields();
        int[] numbers =
                number(
                        elements.groups(),
                        fields.subList(0, keyTypes.size()),
                        elements.count(),
                        scratch);
        int next = keyTypes.size();
        for (Accumulator inner : inners) {
            int width = inner.stateTypes().size();
            inner.addStates(numbers, fields.subList(next, next + width), elements.count(), scratch);
            next += width;
        }
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        Arranged all = results();
        return finisher.apply(
                all.groups.lists(all.rows, from, count, Integer.MAX_VALUE, scratch), scratch);
    }

    private synchronized Arranged results() {
        if (results == null) {
            results = arrange(inner -> List.of(inner.finish(0, table.size(), Scratch.HEAP)));
        }
        return results;
    }

    @Override
    public long byteSize() {
        // Arranging the results takes as much again.
        return 2 * (table.byteSize() + inners.stream().mapToLong(Accumulator::byteSize).sum())
                + 4L * groupCount;
    }
}
