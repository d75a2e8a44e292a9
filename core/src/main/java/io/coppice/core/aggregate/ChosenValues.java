package io.coppice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.List;

/// Keeps one row of the arguments for each group, of any types. The last argument decides, and the
/// first is the result: that covers `min`, `max`, `argMin`, `argMax`, `any` and `anyLast`.
final class ChosenValues implements Accumulator {
    enum Rule {
        FIRST,
        LAST,
        LEAST,
        GREATEST
    }

    private static final int NONE = 0;

    private final List<DataType> types;
    private final Rule rule;
    private final SortOrder order;

    // Rows are appended here and never changed. Row 0 holds the defaults, for empty groups.
    private BatchBuilder pool;
    // Each group's row in the pool. During a batch, the complement of a row of the batch that has
    // won.
    private int[] chosen = {};
    // The rank of each group's deciding value, which rules out most rows without a look at the
    // pool.
    private long[] ranks = {};
    private int groupCount;

    ChosenValues(List<DataType> types, Rule rule) {
        this.types = types;
        this.rule = rule;
        this.order = new SortOrder(types.getLast(), rule == Rule.GREATEST, false);

        this.pool = newPool();
    }

    private BatchBuilder newPool() {
        BatchBuilder rows = new BatchBuilder(types, 1);
        rows.append(Batch.ofDefaults(types), Scratch.HEAP);
        return rows;
    }

    @Override
    public void grow(int groups) {
        groupCount = Math.max(groupCount, groups);
        if (groups > chosen.length) {
            int before = chosen.length;
            chosen = Arrays.copyOf(chosen, States.capacity(before, groups));
            ranks = Arrays.copyOf(ranks, chosen.length);
            Arrays.fill(ranks, before, ranks.length, Long.MAX_VALUE);
        }
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        boolean ordered = rule == Rule.LEAST || rule == Rule.GREATEST;
        Vector deciding = arguments[arguments.length - 1];
        long[] given =
                ordered
                        ? ValueRanks.of(order, deciding, scratch)
                        : new ConstantVector(LongVector.of(0), rows).longs(scratch);
        Vector kept = pool.build().columns().getLast();
        int[] codes =
                deciding instanceof DictionaryVector coded
                        ? coded.codes()
                        : Vectors.sequence(0, rows, scratch);
        Vector values =
                deciding instanceof DictionaryVector coded
                        ? coded.dictionary()
                        : ordered ? deciding.flat(scratch) : deciding;
        int[] touched = scratch.ints(rows);
        int count = 0;
        for (int i = 0; i < rows; i++) {
            int group = groups[i];
            if (given[i] > ranks[group]) {
                continue;
            }
            int held = chosen[group];
            if (given[i] < ranks[group]
                    || held == NONE
                    || rule == Rule.LAST
                    || (ordered
                            && !ValueRanks.isWhole(order, given[i])
                            && order.compare(
                                            values,
                                            codes[i],
                                            held < 0 ? values : kept,
                                            held < 0 ? codes[~held] : held)
                                    < 0)) {
                if (held >= 0) {
                    touched[count++] = group;
                }
                chosen[group] = ~i;
                ranks[group] = given[i];
            }
        }
        int[] winners = scratch.ints(count);
        for (int i = 0; i < count; i++) {
            winners[i] = ~chosen[touched[i]];
            chosen[touched[i]] = pool.rows() + i;
        }
        pool.append(new Batch(List.of(arguments), rows).gather(winners, count, scratch), scratch);
        if (pool.rows() > 2L * groupCount + 64) {
            compact();
        }
    }

    @Override
    public void addToGroup(int group, Vector[] arguments, int rows, Scratch scratch) {
        if ((rule == Rule.LEAST || rule == Rule.GREATEST)
                && arguments.length == 1
                && arguments[0] instanceof DictionaryVector coded
                && coded.dictionary().size() < rows
                && types.getFirst().lane() == Lane.BYTES) {
            int entries = coded.dictionary().size();
            int[] used = Vectors.zeros(entries, scratch);
            int[] codes = coded.codes();
            for (int i = 0; i < rows; i++) {
                used[codes[i]] = 1;
            }
            int count = 0;
            for (int entry = 0; entry < entries; entry++) {
                int isUsed = used[entry];
                used[count] = entry;
                count += isUsed;
            }
            Accumulator.super.addToGroup(
                    group,
                    new Vector[] {coded.dictionary().gather(used, count, scratch)},
                    count,
                    scratch);
        } else {
            Accumulator.super.addToGroup(group, arguments, rows, scratch);
        }
    }

    private void compact() {
        Batch live = pool.build().gather(chosen, groupCount, Scratch.HEAP);
        pool = newPool();
        pool.append(live, Scratch.HEAP);
        for (int group = 0; group < groupCount; group++) {
            chosen[group] = chosen[group] == NONE ? NONE : group + 1;
        }
    }

    @Override
    public void addSummary(int group, Summary summary) {
        add(new int[] {group}, new Vector[] {requireNonNull(summary.extreme())}, 1, Scratch.HEAP);
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        ChosenValues values = (ChosenValues) other;
        int[] places = new int[count];
        int[] groups = new int[count];
        int filled = 0;
        for (int group = 0; group < count; group++) {
            places[filled] = values.chosen[group];
            groups[filled] = targets[group];
            filled += values.chosen[group] == NONE ? 0 : 1;
        }
        add(
                groups,
                values.pool
                        .build()
                        .gather(places, filled, Scratch.HEAP)
                        .columns()
                        .toArray(Vector[]::new),
                filled,
                Scratch.HEAP);
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        return pool.build()
                .column(0)
                .gather(Arrays.copyOfRange(chosen, from, from + count), count, scratch);
    }

    @Override
    public long byteSize() {
        return 12L * chosen.length + pool.byteSize();
    }

    @Override
    public List<DataType> stateTypes() {
        return States.joined(List.of(DataType.BOOL), types);
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        long[] filled = scratch.longs(count);
        for (int i = 0; i < count; i++) {
            filled[i] = chosen[from + i] != NONE ? 1 : 0;
        }
        return States.joined(
                List.of(new LongVector(filled, count)),
                pool.build()
                        .gather(Arrays.copyOfRange(chosen, from, from + count), count, scratch)
                        .columns());
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        States.addWhere(
                this,
                Vectors.trueRows(states.getFirst(), scratch),
                groups,
                states.subList(1, states.size()),
                rows,
                scratch);
    }
}
