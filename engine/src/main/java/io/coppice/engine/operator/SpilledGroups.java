package io.coppice.engine.operator;

import io.coppice.core.aggregate.StableHashes;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.storage.spill.SpillFile;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Groups that did not fit in memory, as their keys and states, in files by the keys' hashes. All
/// states of one group are in one file, so each file can be aggregated by itself.
final class SpilledGroups implements AutoCloseable {
    private static final int BITS = 4;
    private static final int FILES = 1 << BITS;
    private static final int LEVELS = Long.SIZE / BITS;
    private static final long SLICE_BYTES = 4 << 20;

    private final QueryContext context;
    private final Supplier<GroupTable> tables;
    private final int level;
    private final NavigableMap<Integer, SpillFile> files = new TreeMap<>();

    /// @param tables makes empty tables
    SpilledGroups(QueryContext context, Supplier<GroupTable> tables) {
        this(context, tables, 0);
    }

    /// @param level how often the groups have been split before, each time by other bits of the
    ///   hash
    private SpilledGroups(QueryContext context, Supplier<GroupTable> tables, int level) {
        this.context = context;
        this.tables = tables;
        this.level = level;
    }

    synchronized boolean isEmpty() {
        return files.isEmpty();
    }

    /// Writes a table's groups, and empties it.
    void take(GroupTable table) {
        Scratch scratch = new Scratch();
        int slice =
                Math.clamp(
                        SLICE_BYTES * table.size() / Math.max(1, table.byteSize()), 1, Batch.ROWS);
        for (int from = 0; from < table.size(); from += slice) {
            context.checkAlive();
            Batch groups = table.states(from, Math.min(slice, table.size() - from), scratch);
            long[] hashes =
                    StableHashes.of(
                            table.keyTypes(),
                            groups.columns()
                                    .subList(0, table.keyTypes().size())
                                    .toArray(Vector[]::new),
                            groups.rows(),
                            scratch);
            for (int file = 0; file < FILES; file++) {
                int[] picked = scratch.ints(groups.rows());
                int count = 0;
                for (int row = 0; row < groups.rows(); row++) {
                    picked[count] = row;
                    count += ((hashes[row] >>> (level * BITS)) & (FILES - 1)) == file ? 1 : 0;
                }
                if (count > 0) {
                    append(
                            file,
                            groups.gather(picked, count, scratch).flat(scratch),
                            table.stateTypes(),
                            scratch);
                }
            }
            scratch.release(0);
        }
        table.clear();
    }

    private synchronized void append(
            int file, Batch groups, List<DataType> types, Scratch scratch) {
        files.computeIfAbsent(
                        file,
                        _ ->
                                new SpillFile(
                                        context.store().disk(),
                                        context.store().newSpillPath(),
                                        types))
                .append(groups, scratch);
    }

    private synchronized @Nullable SpillFile nextFile() {
        Map.Entry<Integer, SpillFile> first = files.pollFirstEntry();
        return first == null ? null : first.getValue();
    }

    /// Hands over tables that together hold each group once. Each is good only during the call.
    void drain(Consumer<GroupTable> consumer) {
        GroupTable table = tables.get();
        for (SpillFile next = nextFile(); next != null; next = nextFile()) {
            try (SpillFile file = next;
                    SpilledGroups finer = new SpilledGroups(context, tables, level + 1)) {
                file.finish();
                Scratch scratch = new Scratch();
                for (Batch groups = file.next(scratch);
                        groups != null;
                        groups = file.next(scratch)) {
                    context.checkAlive();
                    table.addStates(groups, scratch);
                    scratch.release(0);
                    if (finer.level < LEVELS && table.lacksRoom(context)) {
                        finer.take(table);
                    }
                    table.account();
                }
                if (finer.isEmpty()) {
                    consumer.accept(table);
                    table.clear();
                } else {
                    finer.take(table);
                    finer.drain(consumer);
                }
            }
        }
    }

    @Override
    public void close() {
        for (SpillFile file = nextFile(); file != null; file = nextFile()) {
            file.close();
        }
    }
}
