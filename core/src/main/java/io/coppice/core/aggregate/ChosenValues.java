package io.coppice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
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
    private final long rankMask;
    // Rows are appended here and never changed. Row 0 holds the defaults, for empty groups.
    private BatchBuilder pool;
    private int[] chosen = {};
    // During a batch, the best of its rows for each group, plus one.
    private int[] candidates = {};
    private int groupCount;

    ChosenValues(List<DataType> types, Rule rule) {
        this.types = types;
        this.rule = rule;
        this.order = new SortOrder(types.getLast(), rule == Rule.GREATEST, false);
        this.rankMask = order.rankMask();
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
            chosen = Arrays.copyOf(chosen, States.capacity(chosen.length, groups));
            candidates = new int[chosen.length];
        }
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        boolean ordered = rule == Rule.LEAST || rule == Rule.GREATEST;
        Vector deciding = ordered ? arguments[arguments.length - 1].flat(scratch) : arguments[0];
        int[] touched = scratch.ints(rows);
        int touchedCount = 0;
        for (int i = 0; i < rows; i++) {
            int held = candidates[groups[i]];
            if (held == NONE) {
                touched[touchedCount++] = groups[i];
            }
            if (held == NONE || beats(deciding, i, deciding, held - 1)) {
                candidates[groups[i]] = i + 1;
            }
        }
        Vector kept = pool.build().columns().getLast();
        int[] winners = scratch.ints(touchedCount);
        int winnerCount = 0;
        for (int t = 0; t < touchedCount; t++) {
            int group = touched[t];
            int row = candidates[group] - 1;
            candidates[group] = NONE;
            if (chosen[group] == NONE || beats(deciding, row, kept, chosen[group])) {
                chosen[group] = pool.rows() + winnerCount;
                winners[winnerCount++] = row;
            }
        }
        pool.append(
                new Batch(List.of(arguments), rows).gather(winners, winnerCount, scratch), scratch);
        if (pool.rows() > 2L * groupCount + 64) {
            compact();
        }
    }

    private boolean beats(Vector challengers, int row, Vector holders, int held) {
        if (rule == Rule.FIRST || rule == Rule.LAST) {
            return rule == Rule.LAST;
        }
        if (challengers instanceof LongVector longs) {
            return Long.compareUnsigned(
                            longs.values()[row] ^ rankMask,
                            ((LongVector) holders).values()[held] ^ rankMask)
                    < 0;
        }
        if (challengers instanceof WideVector wide) {
            WideVector others = (WideVector) holders;
            long high = wide.high()[row];
            long otherHigh = others.high()[held];
            long flipped = rule == Rule.GREATEST ? -1 : 0;
            return high != otherHigh
                    ? Long.compareUnsigned(high ^ rankMask, otherHigh ^ rankMask) < 0
                    : Long.compareUnsigned(wide.low()[row] ^ flipped, others.low()[held] ^ flipped)
                            < 0;
        }
        if (challengers instanceof BytesVector strings) {
            long head = head(strings, row);
            long otherHead = head((BytesVector) holders, held);
            if (head != otherHead) {
                return (Long.compareUnsigned(head, otherHead) < 0) == (rule == Rule.LEAST);
            }
        }
        return order.compare(challengers, row, holders, held) < 0;
    }

    /// A string's first eight bytes, as a number that orders as they do.
    private static long head(BytesVector strings, int row) {
        return Long.reverseBytes(
                Words.getPartial(
                        strings.bytes(),
                        strings.offsets()[row],
                        Math.min(Long.BYTES, strings.length(row))));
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
        return 8L * chosen.length + pool.byteSize();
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
