package io.coppice.engine.window;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.buffer.Chunker;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.sql.plan.WindowCall;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Any aggregate over the frames of a window, where it is no [Fold]. Rows with the same frame share
/// one result, and the frames' shape picks the method:
///
/// | frames | method | cost |
/// |---|---|---|
/// | do not overlap | each is a group | linear |
/// | only grow, and the state does too | one state takes the rows as they come | linear, plus a result for each frame |
/// | any other | a tree of states over 1, 2, 4... rows; a frame merges at most two of each size | rows times the logarithm of a frame |
final class FrameAggregates {
    /// The most rows that the frames of one step may cover together, where states grow with their
    /// rows.
    private static final int MOST_COVERED = 1 << 20;

    private final BoundAggregate function;
    private final QueryContext context;
    private final Reservation memory;
    private final Batch arguments;
    private final long[] counted;
    private final boolean stateGrows;
    private final VectorBuilder results;
    private final Scratch scratch;
    private final List<WindowRows.Stretch> stretches;

    // The distinct frames, of which there are `count`.
    private final int[] starts;
    private final int[] ends;
    private int count;
    private long treeBytes;

    private FrameAggregates(
            BoundAggregate function,
            WindowCall call,
            WindowRows rows,
            QueryContext context,
            Reservation memory) {
        this.function = function;
        this.context = context;
        this.memory = memory;
        scratch = rows.count > Chunker.ROWS * 8 ? new Scratch() : rows.scratch;
        arguments = new Batch(call.arguments().stream().map(rows::column).toList(), rows.count);
        counted = rows.counted(call, call.arguments());
        stateGrows =
                function.newAccumulator().stateTypes().stream()
                        .anyMatch(type -> type.lane() == Lane.LIST || type.lane() == Lane.BYTES);
        results = new VectorBuilder(function.type(), 0);
        stretches = rows.stretches(call.frame());
        starts = stretches.getFirst().starts();
        ends = stretches.getFirst().ends();
    }

    static Vector compute(
            BoundAggregate function, WindowCall call, WindowRows rows, QueryContext context) {
        try (Reservation memory = new Reservation(context.memory(), "An aggregate over a window")) {
            return new FrameAggregates(function, call, rows, context, memory).compute();
        }
    }

    private Vector compute() {
        if (stretches.size() > 1) {
            count = arguments.rows();
            fromTree();
            return results.build();
        }
        int[] frames = new int[arguments.rows()];
        boolean apart = true;
        boolean growing = true;
        for (int row = 0; row < frames.length; row++) {
            int start = starts[row];
            int end = Math.max(start, ends[row]);
            if (count == 0 || start != starts[count - 1] || end != ends[count - 1]) {
                boolean fresh = count == 0 || start >= ends[count - 1];
                apart &= fresh;
                growing &= fresh || (start == starts[count - 1] && end > ends[count - 1]);
                starts[count] = start;
                ends[count++] = end;
            }
            frames[row] = count - 1;
        }
        if (apart) {
            asGroups();
        } else if (growing && stateGrows) {
            asTheyGrow();
        } else {
            fromTree();
        }
        return DictionaryVector.of(
                results.build(), false, frames, frames.length, null, Scratch.HEAP);
    }

    private Accumulator accumulator(int groups) {
        Accumulator accumulator = function.newAccumulator();
        accumulator.grow(groups);
        return accumulator;
    }

    /// Adds the counted rows from `from` up to `to`, each to the group that `groupOf` names, unless
    /// that is negative.
    private void add(Accumulator target, int from, int to, IntUnaryOperator groupOf) {
        for (int first = from; first < to; first += Batch.ROWS) {
            int mark = scratch.mark();
            int last = Math.min(to, first + Batch.ROWS);
            int[] picked = scratch.ints(last - first);
            int[] groups = scratch.ints(last - first);
            int taken = 0;
            for (int row = first; row < last; row++) {
                picked[taken] = row;
                groups[taken] = groupOf.applyAsInt(row);
                taken += groups[taken] >= 0 && Bits.get(counted, row) ? 1 : 0;
            }
            if (taken > 0) {
                target.add(
                        groups,
                        arguments.gather(picked, taken, scratch).columns().stream()
                                .map(column -> column.withValidity(null, scratch))
                                .toArray(Vector[]::new),
                        taken,
                        scratch);
            }
            scratch.release(mark);
            account(target);
        }
    }

    private void finish(Accumulator accumulator, int groups) {
        int mark = scratch.mark();
        results.append(accumulator.finish(0, groups, scratch), scratch);
        scratch.release(mark);
        account(accumulator);
    }

    private void account(Accumulator accumulator) {
        context.checkAlive();
        memory.update(
                12L * arguments.rows() + treeBytes + accumulator.byteSize() + results.byteSize());
    }

    private void asGroups() {
        int[] groups = new int[arguments.rows()];
        Arrays.fill(groups, -1);
        for (int frame = 0; frame < count; frame++) {
            Arrays.fill(groups, starts[frame], ends[frame], frame);
        }
        Accumulator all = accumulator(count);
        add(all, 0, groups.length, row -> groups[row]);
        finish(all, count);
    }

    private void asTheyGrow() {
        Accumulator running = accumulator(1);
        for (int frame = 0; frame < count; frame++) {
            boolean continues = frame > 0 && starts[frame] == starts[frame - 1];
            running = continues ? running : accumulator(1);
            add(running, continues ? ends[frame - 1] : starts[frame], ends[frame], _ -> 0);
            finish(running, 1);
        }
    }

    private void fromTree() {
        int longest = IntStream.range(0, count).map(this::length).max().orElse(0);
        List<Batch> levels = new ArrayList<>();
        for (long size = 1; size <= longest; size *= 2) {
            levels.add(level(levels.isEmpty() ? null : levels.getLast()));
        }
        int step =
                stateGrows
                        ? Math.clamp(MOST_COVERED / Math.max(1, longest), 1, Batch.ROWS)
                        : Batch.ROWS;
        for (int first = 0; first < count; first += step) {
            int frames = Math.min(step, count - first);
            Accumulator merged = accumulator(frames);
            for (WindowRows.Stretch stretch : stretches) {
                mergeFrames(levels, stretch, first, frames, merged);
            }
            finish(merged, frames);
        }
    }

    private int length(int frame) {
        int length = 0;
        for (int i = 0; i < stretches.size(); i++) {
            length += stretches.get(i).ends()[frame] - stretches.get(i).starts()[frame];
        }
        return length;
    }

    /// The states of single rows, or of the pairs of states below.
    private Batch level(@Nullable Batch below) {
        int size = below == null ? arguments.rows() : below.rows() / 2;
        BatchBuilder states = new BatchBuilder(function.newAccumulator().stateTypes(), size);
        for (int from = 0; from < size; from += Batch.ROWS) {
            int first = from;
            int nodes = Math.min(Batch.ROWS, size - from);
            int mark = scratch.mark();
            Accumulator level = accumulator(nodes);
            if (below == null) {
                add(level, first, first + nodes, row -> row - first);
            } else {
                int[] parents = scratch.ints(2 * nodes);
                for (int child = 0; child < 2 * nodes; child++) {
                    parents[child] = child >> 1;
                }
                level.addStates(
                        parents,
                        below.slice(2 * first, 2 * nodes, scratch).columns(),
                        2 * nodes,
                        scratch);
            }
            treeBytes -= from == 0 ? 0 : states.byteSize();
            states.append(new Batch(level.states(0, nodes, scratch), nodes), scratch);
            treeBytes += states.byteSize();
            scratch.release(mark);
            account(level);
        }
        return states.build();
    }

    /// A frame's nodes go in from left to right, since `groupArray` and `any` can tell: up the tree
    /// on its left side, and down on its right.
    private void mergeFrames(
            List<Batch> levels,
            WindowRows.Stretch stretch,
            int first,
            int frames,
            Accumulator merged) {
        int outerMark = scratch.mark();
        int[] groups = scratch.ints(frames);
        int[] nodes = scratch.ints(frames);
        for (int pass = 0; pass < 2 * levels.size(); pass++) {
            boolean left = pass < levels.size();
            int level = left ? pass : 2 * levels.size() - 1 - pass;
            int taken = 0;
            for (int i = 0; i < frames; i++) {
                // The nodes of this level that lie wholly inside the frame.
                int low = -(-stretch.starts()[first + i] >> level);
                int high = stretch.ends()[first + i] >> level;
                groups[taken] = i;
                nodes[taken] = left ? low : high - 1;
                taken += (left ? low : high) & (low - high) >>> 31;
            }
            if (taken > 0) {
                int mark = scratch.mark();
                merged.addStates(
                        groups,
                        levels.get(level).gather(nodes, taken, scratch).columns(),
                        taken,
                        scratch);
                scratch.release(mark);
            }
        }
        scratch.release(outerMark);
    }
}
