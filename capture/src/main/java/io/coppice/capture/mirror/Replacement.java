package io.coppice.capture.mirror;

import io.coppice.capture.change.Images;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.WideVector;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Puts the rows of a copy in the place of those that were here. A row that has not changed keeps
/// its version, with its time and its actor. The others end, and the copy's begin.
///
/// Rows are matched by all their values, since the table's key may be new or missing. Both sides
/// wait on disk in partitions, of which one at a time is in memory. It takes no lock, since nothing
/// else changes the rows of a table that awaits a copy.
public final class Replacement implements AutoCloseable {
    private static final long PARTITION_BYTES = Runtime.getRuntime().maxMemory() / 32;
    private static final int MOST_PARTITIONS = 512;
    private static final int BYTES_OF_ENTRY = 64;
    private static final int PIECE_ROWS = 1024;

    private final Writes writes;
    private final FollowedTable copied;
    private final TableVersion old;
    private final long time;
    private final RowHashes oldHashes;
    private final RowHashes newHashes;

    /// The columns of the copy that the old rows lack, and the ids of those that a version keeps.
    private final List<ColumnLayout.Held> added = new ArrayList<>();

    private final List<Integer> inherited =
            new ArrayList<>(
                    List.of(
                            ColumnLayout.Own.VALID_FROM.id(),
                            ColumnLayout.Own.ACTOR.id(),
                            ColumnLayout.Own.REASON.id()));

    private int partitions;
    private @Nullable HashedRows candidates;

    /// @param copied with the table that takes the rows, and a history that has its columns
    public Replacement(Writes writes, FollowedTable earlier, FollowedTable copied, long time) {
        this.writes = writes;
        this.copied = copied;
        this.time = time;
        old = writes.read(earlier.stored().current());
        ColumnLayout before = earlier.stored().layout();
        inherited.add(before.id(ColumnLayout.Stamp.XID));
        List<ColumnLayout.Held> from = new ArrayList<>();
        List<ColumnLayout.Held> to = new ArrayList<>();
        for (ColumnLayout.Held held : copied.stored().layout().columns()) {
            if (held.hasEnded()) {
                inherited.add(held.id());
            } else {
                before.column(held.id())
                        .or(() -> before.column(held.life().replaces()))
                        .ifPresentOrElse(
                                counterpart -> {
                                    from.add(counterpart);
                                    to.add(held);
                                },
                                () -> added.add(held));
            }
        }
        boolean[] numeric = new boolean[to.size()];
        for (int i = 0; i < numeric.length; i++) {
            numeric[i] =
                    !from.get(i).type().equals(to.get(i).type())
                            && from.get(i).type().outerForm().isNumber()
                            && to.get(i).type().outerForm().isNumber();
        }
        oldHashes = new RowHashes(from, numeric);
        newHashes = new RowHashes(to, numeric);
    }

    /// Takes rows of the copy.
    public void add(StoredRows rows) {
        if (old.liveRows() == 0) {
            writes.append(copied.stored().current(), rows);
            return;
        }
        if (candidates == null) {
            List<Column> columns = writes.columns(copied.stored().current());
            long bytes =
                    old.liveRows()
                            * (rows.toBatch(columns).byteSize() / rows.size() + BYTES_OF_ENTRY);
            partitions =
                    Integer.highestOneBit(
                            Math.clamp(2 * bytes / PARTITION_BYTES, 1, MOST_PARTITIONS));
            candidates = new HashedRows(writes.transaction().store(), columns, partitions);
        }
        long[] news = withNewValues(rows);
        writes.append(copied.stored().current(), rows.where(news, true));
        StoredRows others = rows.where(news, false);
        candidates.add(others, newHashes.of(others));
    }

    /// The rows in which a new column has more to say than its default.
    private long[] withNewValues(StoredRows rows) {
        long[] news = Scratch.HEAP.clearBits(rows.size());
        for (ColumnLayout.Held held : added) {
            String missing = copied.source().column(held.number()).orElseThrow().missing();
            Images images = new Images();
            int first = new RowCodec(List.of(held)).print(rows, images);
            for (int row = 0; row < rows.size(); row++) {
                boolean own =
                        images.hasText(first + row) && !images.string(first + row).equals(missing);
                news[row >>> 6] |= (own ? 1L : 0L) << row;
            }
        }
        return news;
    }

    /// Follows the last rows of the copy.
    public void finish(Runnable checkAlive) {
        // Rows that cannot be read are lost to the history, but must not keep the table from being
        // followed again.
        TableVersion sound =
                old.withParts(
                        old.parts().stream().filter(part -> isSound(part, checkAlive)).toList());
        HashedRows copy = candidates;
        if (copy == null) {
            Scans.forEach(
                    sound,
                    List.of(),
                    rows -> {
                        checkAlive.run();
                        end(rows);
                    });
            return;
        }
        try (copy;
                HashedRows earlier =
                        new HashedRows(
                                writes.transaction().store(), old.schema().columns(), partitions)) {
            Scans.forEach(
                    sound,
                    List.of(),
                    rows -> {
                        checkAlive.run();
                        earlier.add(rows, oldHashes.of(rows));
                    });
            IntStream.range(0, partitions)
                    .forEach(partition ->
                            earlier.read(
                                    partition,
                                    Integer.MAX_VALUE,
                                    rows -> match(rows, copy, partition, checkAlive)));
        }
    }

    private void match(StoredRows earlier, HashedRows copy, int partition, Runnable checkAlive) {
        OpenVersions unmatched = new OpenVersions(Math.max(1, earlier.size()));
        WideVector known = (WideVector) earlier.column(HashedRows.HASH.id());
        for (int row = 0; row < earlier.size(); row++) {
            unmatched.push(row, known.high()[row], known.low()[row]);
        }
        long[] kept = Scratch.HEAP.clearBits(earlier.size());
        copy.read(
                partition,
                PIECE_ROWS,
                rows -> {
                    checkAlive.run();
                    WideVector hashes = (WideVector) rows.column(HashedRows.HASH.id());
                    long[] same = Scratch.HEAP.clearBits(rows.size());
                    int[] partners = new int[rows.size()];
                    int count = 0;
                    for (int row = 0; row < rows.size(); row++) {
                        int partner = unmatched.pop(hashes.high()[row], hashes.low()[row]);
                        if (partner != OpenVersions.NONE) {
                            same[row >>> 6] |= 1L << row;
                            kept[partner >>> 6] |= 1L << partner;
                            partners[count++] = partner;
                        }
                    }
                    StoredRows unchanged = rows.where(same, true);
                    for (int id : inherited) {
                        unchanged =
                                unchanged.with(
                                        id,
                                        earlier.column(id).gather(partners, count, Scratch.HEAP));
                    }
                    writes.append(copied.stored().current(), unchanged);
                    writes.append(copied.stored().current(), rows.where(same, false));
                });
        int[] ended =
                IntStream.range(0, earlier.size())
                        .filter(row -> (kept[row >>> 6] >>> row & 1) == 0)
                        .toArray();
        for (int from = 0; from < ended.length; from += Batch.ROWS) {
            end(
                    earlier.gather(
                            Arrays.copyOfRange(
                                    ended, from, Math.min(ended.length, from + Batch.ROWS))));
        }
    }

    private void end(StoredRows rows) {
        Mirror.end(rows, new SourceTransaction(0, 0, time, 0), copied.stored(), writes);
    }

    private static boolean isSound(Part part, Runnable checkAlive) {
        try {
            if (part instanceof DiskPart stored) {
                stored.file().verify(checkAlive);
            }
            return true;
        } catch (CoppiceException failure) {
            if (!StoredTables.isDamage(failure)) {
                throw failure;
            }
            System.getLogger(Replacement.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "A capture's history lacks the rows of a damaged part: "
                                    + failure.getMessage());
            return false;
        }
    }

    @Override
    public void close() {
        if (candidates != null) {
            candidates.close();
        }
    }
}
