package io.coppice.storage.merge;

import io.coppice.core.sort.ParallelSorter;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Merges sorted parts on all threads, stably: of rows that tie, the earlier part's come first.
///
/// Each round decodes some granules of every part that is short of them. The part whose decoded
/// rows end lowest sets a cut. All rows up to the cut are then known, and are joined column by
/// column and sorted together.
final class WindowMerge {
    private static final int ROWS_AHEAD = 1 << 17;
    private static final int GRANULES_AHEAD = 64;

    interface Consumer {
        /// Takes the next merged rows.
        ///
        /// @param rows flat, and good only during the call
        /// @param order the rows in their order, and perhaps more numbers after them
        void accept(Batch rows, int[] order);
    }

    private final List<Input> inputs;
    private final List<SortOrder> orders;
    private final Tasks tasks;
    private final long bytesEach;
    private final List<VectorBuilder> window;
    private final ConcurrentLinkedDeque<Scratch> idleScratches = new ConcurrentLinkedDeque<>();

    private static final class Input {
        final Supplier<@Nullable Function<Scratch, Batch>> granules;
        final List<Batch> decoded = new ArrayList<>();
        int position;
        long granuleBytes = Long.MAX_VALUE;
        int granuleRows = 1;
        boolean ended;

        Input(Supplier<@Nullable Function<Scratch, Batch>> granules) {
            this.granules = granules;
        }
    }

    private record Stretch(Batch batch, int from, int count) {}

    /// @param parts for each, gives what decodes its next granule on any thread, or `null` at the
    ///   end
    /// @param types of the rows, whose first columns are the keys
    /// @param bytesAhead how much to decode ahead of all parts, if that is more than a granule each
    WindowMerge(
            List<Supplier<@Nullable Function<Scratch, Batch>>> parts,
            List<SortOrder> orders,
            List<DataType> types,
            Tasks tasks,
            long bytesAhead) {
        this.inputs =
                parts.stream().map(Input::new).collect(Collectors.toCollection(ArrayList::new));
        this.orders = orders;
        this.tasks = tasks;
        this.bytesEach = bytesAhead / parts.size();
        this.window = types.stream().map(type -> new VectorBuilder(type, 0)).toList();
    }

    void run(Consumer consumer) {
        for (refill(); !inputs.isEmpty(); refill()) {
            int lowest = 0;
            for (int i = 1; i < inputs.size(); i++) {
                Batch last = inputs.get(i).decoded.getLast();
                if (compareToEnd(last, last.rows() - 1, inputs.get(lowest).decoded.getLast()) < 0) {
                    lowest = i;
                }
            }
            Batch cut = inputs.get(lowest).decoded.getLast();
            List<Stretch> stretches = new ArrayList<>();
            int contributors = 0;
            for (int i = 0; i < inputs.size(); i++) {
                int before = stretches.size();
                // A later part keeps its ties back, since the lowest may hold more of them.
                take(inputs.get(i), cut, i <= lowest ? 1 : 0, stretches);
                contributors += stretches.size() > before ? 1 : 0;
            }
            Batch rows = joined(stretches);
            consumer.accept(
                    rows,
                    contributors == 1
                            ? Vectors.sequence(0, rows.rows(), Scratch.HEAP)
                            : ParallelSorter.sort(orders, rows.columns(), rows.rows(), tasks));
        }
    }

    /// Leaves each input with rows, or drops it.
    private void refill() {
        do {
            List<Input> owners = new ArrayList<>();
            List<Function<Scratch, Batch>> granules = new ArrayList<>();
            for (Input input : inputs) {
                int ahead =
                        Math.clamp(
                                Math.min(
                                        bytesEach / input.granuleBytes,
                                        ROWS_AHEAD / input.granuleRows),
                                1,
                                GRANULES_AHEAD);
                for (int held = input.decoded.size(); held < ahead && !input.ended; held++) {
                    Function<Scratch, Batch> granule = input.granules.get();
                    input.ended = granule == null;
                    if (granule != null) {
                        owners.add(input);
                        granules.add(granule);
                    }
                }
            }
            Batch[] decoded = new Batch[granules.size()];
            tasks.forEach(decoded.length, i -> decoded[i] = decode(granules.get(i)));
            for (int i = 0; i < decoded.length; i++) {
                Input owner = owners.get(i);
                if (decoded[i].rows() > 0) {
                    owner.decoded.add(decoded[i]);
                    // Marks may leave little of a granule, so the largest so far counts.
                    owner.granuleRows = Math.max(owner.granuleRows, decoded[i].rows());
                    owner.granuleBytes =
                            Math.max(
                                    owner.granuleBytes == Long.MAX_VALUE ? 1 : owner.granuleBytes,
                                    decoded[i].byteSize());
                }
            }
            inputs.removeIf(input -> input.ended && input.decoded.isEmpty());
        } while (inputs.stream().anyMatch(input -> input.decoded.isEmpty()));
    }

    private Batch decode(Function<Scratch, Batch> granule) {
        Scratch scratch = Objects.requireNonNullElseGet(idleScratches.poll(), Scratch::new);
        Batch rows = granule.apply(scratch).flat(scratch).copy();
        scratch.release(0);
        idleScratches.push(scratch);
        return rows;
    }

    /// Moves an input up to its first row that compares to the cut as `least` or more.
    private void take(Input input, Batch cut, int least, List<Stretch> stretches) {
        while (!input.decoded.isEmpty()) {
            Batch batch = input.decoded.getFirst();
            int low = input.position;
            for (int high = batch.rows(); low < high; ) {
                int middle = (low + high) >>> 1;
                if (compareToEnd(batch, middle, cut) >= least) {
                    high = middle;
                } else {
                    low = middle + 1;
                }
            }
            if (low > input.position) {
                stretches.add(new Stretch(batch, input.position, low - input.position));
            }
            if (low < batch.rows()) {
                input.position = low;
                return;
            }
            input.decoded.removeFirst();
            input.position = 0;
        }
    }

    private int compareToEnd(Batch batch, int row, Batch other) {
        return SortOrder.compare(orders, batch.columns(), row, other.columns(), other.rows() - 1);
    }

    private Batch joined(List<Stretch> stretches) {
        int rows = stretches.stream().mapToInt(Stretch::count).sum();
        (rows < Batch.ROWS ? Tasks.SERIAL : tasks)
                .forEach(
                        window.size(),
                        column -> {
                            window.get(column).truncate(0);
                            stretches.forEach(stretch ->
                                    window.get(column)
                                            .appendFlat(
                                                    stretch.batch.column(column),
                                                    stretch.from,
                                                    stretch.count));
                        });
        return new Batch(window.stream().map(VectorBuilder::build).toList(), rows);
    }
}
