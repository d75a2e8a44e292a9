package io.coppice.storage.part;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.io.BoundedCache;
import io.coppice.storage.encoding.Integers;
import io.coppice.storage.file.FarFile;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.index.GranuleIndex;
import io.coppice.storage.schema.SchemaCodec;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.shred.Shredder;
import io.coppice.storage.statistics.StatisticsBuilder;
import io.coppice.storage.statistics.ZoneTree;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// An open part file. Many threads may read it at once.
public final class PartFile {
    private static final int RESERVED_IDS = 5;

    private final SectionReader file;
    private final PartFooter footer;
    private final @Nullable PartStream[] streams;
    private final Cached<long[]> granuleStarts;

    private final Cached<TableSchema> schema;
    private final Cached<KeyIndex> keyIndex;
    private final Map<Integer, Cached<ZoneTree>> backfilledZones = new ConcurrentHashMap<>(0);

    PartFile(SectionReader file) {
        this.file = file;
        footer = PartFooter.read(file);
        streams =
                new PartStream
                        [footer.streams().stream()
                                        .mapToInt(each -> slot(each.id()))
                                        .max()
                                        .orElse(-1)
                                + 1];
        for (PartFooter.Stream entry : footer.streams()) {
            streams[slot(entry.id())] = new PartStream(file, entry, footer.granules());
        }
        BoundedCache cache = file.metadataCache();
        schema =
                new Cached<>(
                        cache,
                        () ->
                                file.version() == 1
                                        ? SchemaCodec.readPlain(footer.schema().open(file))
                                        : SchemaCodec.read(footer.schema().open(file)),
                        _ -> 8 * footer.schema().length());
        keyIndex =
                new Cached<>(
                        cache,
                        () -> new KeyIndex(file, footer.keyIndex()),
                        _ -> footer.keyIndex().length() + footer.rows() / 8);
        Extent starts = footer.granuleStarts();
        granuleStarts =
                new Cached<>(
                        cache,
                        () ->
                                Integers.parse(starts.open(file), footer.granules() + 1)
                                        .longs(Scratch.HEAP),
                        all -> (long) Long.BYTES * all.length);
    }

    /// Reads the footer of a file, which stays the caller's to close.
    public static PartFile of(SectionReader file) {
        try {
            return new PartFile(file);
        } catch (RuntimeException failure) {
            throw asDamage(file.path(), failure);
        }
    }

    /// About what it takes on the heap, before any of its streams is read.
    long byteSize() {
        return (footer.streams().stream()
                                .mapToInt(stream -> PartStream.streams(stream.type()))
                                .sum()
                        + 1)
                * PartStream.zoneBytes(1);
    }

    /// Checksums catch accidents. A file that was written wrongly passes them, and fails in a
    /// decoder.
    private static CoppiceException asDamage(Path path, RuntimeException failure) {
        if (failure instanceof CoppiceException coded && coded.code() != ErrorCode.LOGICAL_ERROR) {
            return coded;
        }
        CoppiceException damage =
                FileErrors.damaged(path, "its checksums hold, but it cannot be decoded");
        damage.addSuppressed(failure);
        return damage;
    }

    public long size() {
        return file.size();
    }

    public long rows() {
        return footer.rows();
    }

    public int granules() {
        return footer.granules();
    }

    public Partition partition() {
        return footer.partition();
    }

    /// The row at which a granule starts. For the one past the last, the row count.
    public long firstRow(int granule) {
        return granule == 0 ? 0 : granule == granules() ? rows() : granuleStarts.get()[granule];
    }

    int granuleOf(long row) {
        int found = Arrays.binarySearch(granuleStarts.get(), 0, granules(), row);
        return found >= 0 ? found : -found - 2;
    }

    /// The table's schema when the part was written.
    public TableSchema schema() {
        return schema.get();
    }

    /// Whether it holds documents or maps whole, as parts before version 5 do.
    public boolean lacksPaths() {
        return file.version() < 5
                && schema().storedTypes().stream().anyMatch(type -> Shredder.of(type) != null);
    }

    PartSummary summary() {
        return PartSummary.of(footer);
    }

    PartFooter footer() {
        return footer;
    }

    KeyIndex keyIndex() {
        return keyIndex.get();
    }

    /// A column's statistics. Where the part is older than the column, those of its backfill.
    public ZoneTree zones(int id, TableSchema table) {
        Literal backfill = backfill(id, table);
        return backfill == null
                ? column(id).zones()
                : backfilledZones
                        .computeIfAbsent(
                                id,
                                _ ->
                                        new Cached<>(
                                                file.metadataCache(),
                                                () -> repeated(backfill),
                                                _ -> PartStream.zoneBytes(granules())))
                        .get();
    }

    private ZoneTree repeated(Literal value) {
        StatisticsBuilder leaves = new StatisticsBuilder(value.type());
        for (int granule = 0; granule < granules(); granule++) {
            leaves.addRepeated(value.value(), firstRow(granule + 1) - firstRow(granule));
        }
        return new ZoneTree(leaves.build(), false);
    }

    /// The value of all rows in a column that was added after the part was written.
    public @Nullable Literal backfill(int id, TableSchema table) {
        return findStream(id) == null ? table.backfill().get(id) : null;
    }

    /// Reads every section, and fails at the first that is damaged.
    public void verify(Runnable checkCancelled) {
        try {
            readAll(checkCancelled);
        } catch (RuntimeException failure) {
            throw asDamage(file.path(), failure);
        }
    }

    private void readAll(Runnable checkCancelled) {
        Scratch scratch = new Scratch();
        for (Column column : schema().storedColumns()) {
            column(column.id()).verifyStatistics();
            for (int granule = 0; granule < granules(); granule++) {
                checkCancelled.run();
                int rows = (int) (firstRow(granule + 1) - firstRow(granule));
                // Copying fetches the bytes of strings, which decoding leaves for later.
                Vector _ =
                        column(column.id())
                                .block(granule, rows, _ -> {}, scratch)
                                .decode(null, rows, scratch)
                                .copy();
                scratch.release(0);
            }
        }
        for (SkipIndex index : schema().indexes()) {
            ZoneTree _ = column(index.id()).zones();
            for (int granule = 0;
                    index.method() != SkipIndex.Method.MIN_MAX && granule < granules();
                    granule++) {
                GranuleIndex _ = column(index.id()).granuleIndex(index, granule);
            }
        }
        if (footer.keyIndex().length() > 0) {
            keyIndex().verify();
        }
    }

    /// Where the blocks of its columns lie, in order: a stretch for each run of one stream's
    /// blocks.
    public List<FarFile.Stretch> dataRuns() {
        List<PartStream> data =
                schema().storedColumns().stream()
                        .flatMap(column ->
                                column(column.id()).holders(PathReads.Wanted.ALL).stream())
                        .toList();
        List<PartStream> all =
                Stream.concat(
                                data.stream(),
                                schema().indexes().stream()
                                        .filter(index -> index.method() != SkipIndex.Method.MIN_MAX)
                                        .map(index -> column(index.id())))
                        .toList();
        // Each is a block's offset, times the number of streams, plus the number of its own.
        long[] blocks =
                IntStream.range(0, all.size())
                        .boxed()
                        .flatMapToLong(stream ->
                                all.get(stream)
                                        .blockOffsets(granules())
                                        .map(offset -> offset * all.size() + stream))
                        .sorted()
                        .toArray();
        long end =
                footer.streams().stream()
                        .mapToLong(stream -> stream.directory().offset())
                        .min()
                        .orElseThrow();
        List<FarFile.Stretch> runs = new ArrayList<>();
        for (int first = 0, next = 1; next <= blocks.length; next++) {
            long stream = blocks[first] % all.size();
            if (next == blocks.length || blocks[next] % all.size() != stream) {
                if (stream < data.size()) {
                    runs.add(
                            new FarFile.Stretch(
                                    blocks[first] / all.size(),
                                    next == blocks.length ? end : blocks[next] / all.size()));
                }
                first = next;
            }
        }
        return runs;
    }

    /// The column or index with this id, unless the part is older than it.
    public @Nullable PartStream findStream(int id) {
        return slot(id) < streams.length ? streams[slot(id)] : null;
    }

    /// The highest ids are those of a history's times, and come first.
    private static int slot(int id) {
        return id > Integer.MAX_VALUE - RESERVED_IDS ? Integer.MAX_VALUE - id : id + RESERVED_IDS;
    }

    public PartStream column(int id) {
        PartStream stream = findStream(id);
        if (stream == null) {
            throw FileErrors.damaged(file.path(), "it lacks the column with id " + id);
        }
        return stream;
    }

    /// Drops all that has been read of it.
    void forget() {
        Stream.of(granuleStarts, schema, keyIndex).forEach(Cached::drop);
        backfilledZones.values().forEach(Cached::drop);
        footer.streams().forEach(stream -> column(stream.id()).forget());
    }
}
