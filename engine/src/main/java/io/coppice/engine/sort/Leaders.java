package io.coppice.engine.sort;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.sort.KeyRanks;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.SortKey;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Drops rows, for one thread, that cannot be among the first few of their group, as for
/// `row_number() <= 3` or `LIMIT 3 BY`. It goes by the leading ranks of the first sort key, and
/// lets all ties pass. Where it drops little, or its groups are too many, it gives up.
public final class Leaders implements Sink {
    private static final int MOST_WANTED = 1 << 16;
    private static final int MOST_WANTED_DISTINCT = 64;
    private static final long MOST_BYTES = 64 << 20;
    private static final int ROWS_BETWEEN_REVIEWS = 1 << 20;

    private final Wanted wanted;
    private final Evaluator keys;
    private final long mostBytes;
    private final Sink next;
    private @Nullable KeyTable groups;
    // For each group, a heap of its best ranks with the worst on top, as signed numbers.
    private long[] heaps = {};
    private long seen;
    private long passed;

    /// The first rows of each group.
    ///
    /// @param key the first sort key, or none for the source's order
    /// @param distinct whether rows that tie count as one
    public record Wanted(
            List<Expression> groups, @Nullable SortKey key, long rows, boolean distinct) {
        /// Puts the filter before a sink, if it can do any good.
        public Sink before(Sink next, List<Column> layout, QueryContext context) {
            boolean suits =
                    rows > 0
                            && rows <= (distinct ? MOST_WANTED_DISTINCT : MOST_WANTED)
                            && expressions().stream().allMatch(Expression::deterministic);
            return suits ? new Leaders(this, layout, context, next) : next;
        }

        private List<Expression> expressions() {
            return key == null ? groups : Plans.concat(groups, List.of(key.value()));
        }
    }

    private Leaders(Wanted wanted, List<Column> layout, QueryContext context, Sink next) {
        this.wanted = wanted;
        this.next = next;
        keys = new Evaluator(wanted.expressions(), layout);
        mostBytes = Math.min(MOST_BYTES, context.freeMemory() / 8 / context.threads());
        groups = new KeyTable(wanted.groups.stream().map(Expression::type).toList());
    }

    @Override
    public void accept(Batch batch, Worker worker) {
        long[] bits = groups == null ? null : contenders(groups, batch, worker.scratch());
        Batch kept = bits == null ? batch : batch.filter(bits, worker.scratch());
        passed += kept.rows();
        seen += batch.rows();
        boolean idle = seen % ROWS_BETWEEN_REVIEWS < batch.rows() && 10 * passed > 9 * seen;
        if (bits == null || idle) {
            groups = null;
            heaps = new long[0];
        }
        if (kept.rows() > 0) {
            next.accept(kept, worker);
        }
    }

    private long @Nullable [] contenders(KeyTable table, Batch batch, Scratch scratch) {
        int rows = batch.rows();
        int size = (int) wanted.rows;
        List<Vector> values = keys.evaluate(batch, scratch).columns();
        int[] numbers = Vectors.zeros(rows, scratch);
        if (!wanted.groups.isEmpty()) {
            table.add(values.subList(0, wanted.groups.size()), rows, numbers, scratch);
        }
        long needed = (long) Math.max(1, table.size()) * size;
        if (2 * Long.BYTES * needed + table.byteSize() > mostBytes) {
            return null;
        }
        if (needed > heaps.length) {
            int before = heaps.length;
            heaps = Arrays.copyOf(heaps, (int) Math.max(needed, 2L * before));
            Arrays.fill(heaps, before, heaps.length, Long.MAX_VALUE);
        }
        long[] ranks =
                wanted.key == null
                        ? arrivals(rows, scratch)
                        : KeyRanks.leading(
                                SortLayout.orderOf(wanted.key), values.getLast(), scratch);
        long[] bits = scratch.clearBits(rows);
        for (int row = 0; row < rows; row++) {
            long rank = ranks[row] ^ Long.MIN_VALUE;
            int top = numbers[row] * size;
            if (rank <= heaps[top]) {
                Bits.set(bits, row);
                offer(rank, top, size);
            }
        }
        return bits;
    }

    private long[] arrivals(int rows, Scratch scratch) {
        long[] ranks = scratch.longs(rows);
        for (int row = 0; row < rows; row++) {
            ranks[row] = seen + row;
        }
        return ranks;
    }

    private void offer(long rank, int top, int size) {
        for (int i = 0; wanted.distinct && i < size; i++) {
            if (heaps[top + i] == rank) {
                return;
            }
        }
        int place = 0;
        for (int child = 1; child < size; child = 2 * place + 1) {
            child += child + 1 < size && heaps[top + child + 1] > heaps[top + child] ? 1 : 0;
            if (heaps[top + child] <= rank) {
                break;
            }
            heaps[top + place] = heaps[top + child];
            place = child;
        }
        heaps[top + place] = rank;
    }
}
