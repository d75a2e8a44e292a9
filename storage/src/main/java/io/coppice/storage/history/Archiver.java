package io.coppice.storage.history;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Past;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.write.TableWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/// Keeps a table's [Past] small. It gives up what has expired, and moves rows that have ended out
/// of the log, and out of files that are kept only for them, into archive parts.
public final class Archiver {
    /// A file that is smaller is not worth keeping as it is.
    private static final long SMALL_ROWS = 1 << 16;

    /// Beyond these, the endings of a part leave the log even while the part is current.
    private static final int MOST_ENDINGS = 256;

    /// So many archives of one partition and of about one size are merged.
    private static final int FAN_IN = 8;

    private static final long FULL_ROWS = 1 << 20;
    private static final int MOST_INPUTS = 1024;

    private final Work work;
    private final TableVersion table;
    private final Past past;

    public Archiver(Work work, TableVersion table) {
        this.work = work;
        this.table = table;
        this.past = requireNonNull(table.past());
    }

    /// Stages the end of the history that has expired by `now`, and tells whether any has.
    public boolean expire(Instant now) {
        long horizon = RowTimes.of(now.minus(table.definition().retention()));
        boolean due =
                past.eraAt(horizon).start() != past.eras().getFirst().start()
                        || past.eras().stream().anyMatch(era -> hasEndings(era, horizon));
        if (due) {
            work.transaction().stage(new Change.ForgetPast(table.id(), horizon));
        }
        return due;
    }

    private boolean hasEndings(Past.Era era, long horizon) {
        return era.ended().values().stream()
                        .anyMatch(ended -> ended.endings().toList().getFirst().time() <= horizon)
                || era.archives().values().stream()
                        .anyMatch(part ->
                                RowTimes.bound(part, RowTimes.ENDED, true) <= horizon
                                        || (isStale(part, horizon)
                                                && !isStale(part, past.since())));
    }

    /// Whether an archive has rows that expired more than a quarter of the retention ago.
    private boolean isStale(DiskPart archive, long horizon) {
        return RowTimes.bound(archive, RowTimes.ENDED, false)
                < horizon - table.definition().retention().toSeconds() * 1_000_000 / 4;
    }

    /// Stages the archiving that is due in one era, and tells whether any is.
    ///
    /// @param maxBytes larger parts are left alone
    public boolean archive(long maxBytes) {
        for (Past.Era era : past.eras()) {
            List<Past.Ended> ended =
                    era.ended().values().stream()
                            .filter(each -> isWasteful(each) && suits(each.part(), maxBytes))
                            .limit(MOST_INPUTS)
                            .toList();
            List<DiskPart> archives = mergeable(era, maxBytes);
            if (!ended.isEmpty() || !archives.isEmpty()) {
                rewrite(era, ended, archives);
                return true;
            }
        }
        return false;
    }

    private static boolean suits(Part part, long maxBytes) {
        return !(part instanceof DiskPart file)
                || (!file.isKnownDamaged() && file.entry().bytes() <= maxBytes);
    }

    private boolean isWasteful(Past.Ended ended) {
        Part part = ended.part();
        if (table.part(part.entry().id()) != null) {
            return ended.endings().size() > MOST_ENDINGS;
        }
        long rows =
                ended.endings().toList().stream()
                        .mapToLong(each -> each.rows().getLongCardinality())
                        .sum();
        return part instanceof MemoryPart || part.entry().rows() < Math.max(SMALL_ROWS, 2 * rows);
    }

    private List<DiskPart> mergeable(Past.Era era, long maxBytes) {
        Map<String, List<DiskPart>> tiers =
                era.archives().values().stream()
                        .filter(part -> suits(part, maxBytes))
                        .collect(
                                Collectors.groupingBy(part ->
                                        part.entry().partitionId()
                                                + "/"
                                                + (int)
                                                        (Math.log((double) part.entry().rows())
                                                                / Math.log(FAN_IN))));
        return tiers.values().stream()
                .flatMap(tier ->
                        tier.stream()
                                .filter(part ->
                                        isStale(part, past.since())
                                                || (tier.size() >= FAN_IN
                                                        && part.entry().rows() < FULL_ROWS)))
                .limit(MOST_INPUTS)
                .toList();
    }

    private void rewrite(Past.Era era, List<Past.Ended> ended, List<DiskPart> archives) {
        TableDefinition latest = era.definitions().getLast().definition();
        TableSchema schema = latest.schema();
        TableDefinition target = table.definition().withSchema(archiveSchema(schema));
        int before = work.transaction().changes().size();
        Set<Long> replaced = new HashSet<>();
        try (TableWriter writer = new TableWriter(work, target)) {
            for (Past.Ended each : ended) {
                copy(each, schema, writer);
            }
            for (DiskPart archive : archives) {
                copy(archive, schema, writer);
                replaced.add(archive.entry().id());
            }
            writer.flush();
        }
        era.ended()
                .forEach((id, each) -> {
                    if (ended.contains(each)) {
                        replaced.add(id);
                    }
                });
        Set<Long> written =
                work.transaction().changes().stream()
                        .skip(before)
                        .flatMap(change ->
                                change instanceof Change.AddPart add
                                        ? Stream.of(add.part().entry().id())
                                        : Stream.empty())
                        .collect(Collectors.toSet());
        work.transaction()
                .stage(
                        new Change.Archive(
                                table.id(), era.start(), past.latest(), replaced, written));
    }

    /// A plain table in the same order, in which nothing is reduced, expires or is unique.
    private static TableSchema archiveSchema(TableSchema schema) {
        List<TableSchema.SortKey> order = new ArrayList<>(schema.orderBy());
        if (schema.reducer() != null) {
            order.add(new TableSchema.SortKey(schema.reducer().sequence(), false));
        }
        return new TableSchema(
                Stream.concat(
                                schema.storedColumns().stream(),
                                Stream.of(RowTimes.BORN, RowTimes.ENDED))
                        .toList(),
                schema.partitionBy(),
                order,
                schema.indexes(),
                schema.granularity(),
                schema.nextId());
    }

    private void copy(Past.Ended ended, TableSchema schema, TableWriter writer) {
        Part part = ended.part();
        List<Past.Ending> endings = ended.endings().toList();
        RoaringBitmap rows = RoaringBitmap.or(endings.stream().map(Past.Ending::rows).iterator());
        int[] numbers = rows.toArray();
        long[] ends = new long[numbers.length];
        for (Past.Ending ending : endings) {
            ending.rows().stream()
                    .forEach(row -> ends[Arrays.binarySearch(numbers, row)] = ending.time());
        }
        long[] births =
                part instanceof MemoryPart memtable
                        ? RowTimes.born(memtable, ended.births())
                        : null;
        Past.Birth birth = ended.births().last();
        for (int from = 0; from < numbers.length; from += Batch.ROWS) {
            int[] some =
                    Arrays.copyOfRange(numbers, from, Math.min(numbers.length, from + Batch.ROWS));
            Vector born =
                    birth.equals(Past.Birth.STORED)
                            ? read(part, RowTimes.BORN, schema, some)
                            : LongVector.of(
                                    Arrays.stream(some)
                                            .mapToLong(row ->
                                                    births == null ? birth.time() : births[row])
                                            .toArray());
            writer.append(
                    rows(
                            part,
                            schema,
                            some,
                            born,
                            LongVector.of(Arrays.copyOfRange(ends, from, from + some.length))));
        }
    }

    private void copy(DiskPart archive, TableSchema schema, TableWriter writer) {
        int rows = (int) archive.entry().rows();
        for (int from = 0; from < rows; from += Batch.ROWS) {
            int first = from;
            int[] all = IntStream.range(from, Math.min(rows, from + Batch.ROWS)).toArray();
            long[] ends = read(archive, RowTimes.ENDED, schema, all).longs(Scratch.HEAP);
            int[] some =
                    Arrays.stream(all).filter(row -> ends[row - first] > past.since()).toArray();
            if (some.length > 0) {
                writer.append(
                        rows(
                                archive,
                                schema,
                                some,
                                read(archive, RowTimes.BORN, schema, some),
                                read(archive, RowTimes.ENDED, schema, some)));
            }
        }
    }

    private Batch rows(Part part, TableSchema schema, int[] numbers, Vector born, Vector ended) {
        work.checkCancelled().run();
        return new Batch(
                Stream.concat(
                                schema.storedColumns().stream()
                                        .map(column -> read(part, column, schema, numbers)),
                                Stream.of(born, ended))
                        .toList(),
                numbers.length);
    }

    private static Vector read(Part part, Column column, TableSchema schema, int[] numbers) {
        VectorBuilder values = new VectorBuilder(column.type(), numbers.length);
        part.read(column, schema, numbers, numbers.length, values, Scratch.HEAP);
        return values.build();
    }
}
