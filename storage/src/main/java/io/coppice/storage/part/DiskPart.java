package io.coppice.storage.part;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FarFile;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.file.SideFiles;
import io.coppice.storage.index.IndexFile;
import io.coppice.storage.schema.TableSchema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// A part in a file. The file is opened at first use, so a damaged one fails only the queries that
/// need it.
public final class DiskPart implements Part {
    // A table's own order needs two, and a query may ask about any other.
    private static final int MOST_DERIVED = 8;

    private final Handle handle;
    private final Marks marks;
    private final Instant touched;

    /// What all versions of the part share.
    private static final class Handle {
        final PartEntry entry;
        final Disk disk;
        final Path path;
        final Map<Object, Object> derived = new ConcurrentHashMap<>(0);
        volatile byte @Nullable [] summaryBytes;
        volatile @Nullable PartSummary summary;
        final Cached<PartFile> file;
        final SideFiles sideFiles;
        @Nullable SectionReader reader;
        volatile boolean damaged;

        Handle(PartEntry entry, Disk disk, Path path) {
            this.entry = entry;
            this.disk = disk;
            this.path = path;
            sideFiles = new SideFiles(disk, path);
            file = new Cached<>(disk.caches().metadata(), this::open, PartFile::byteSize);
        }

        /// The footer may be dropped and read again, while its readers go on. They all share one
        /// [SectionReader], so closing that frees the file.
        private synchronized PartFile open() {
            SectionReader opened =
                    reader != null ? reader : SectionReader.open(disk, path, FileKind.PART);
            try {
                PartFile part = PartFile.of(opened);
                if (part.size() != entry.bytes()
                        || part.rows() != entry.rows()
                        || !part.partition().id().equals(entry.partitionId())) {
                    throw FileErrors.damaged(
                            path,
                            "it is not the part of "
                                    + entry.rows()
                                    + " rows and "
                                    + entry.bytes()
                                    + " bytes that was committed");
                }
                if (reader == null) {
                    opened.onDamage(() -> damaged = true);
                }
                reader = opened;
                return part;
            } finally {
                if (reader == null) {
                    opened.close();
                }
            }
        }

        synchronized void close() {
            sideFiles.close();
            PartFile opened = file.peek();
            file.drop();
            if (opened != null) {
                opened.forget();
            }
            if (reader != null) {
                reader.close();
                reader = null;
            }
        }
    }

    private DiskPart(Handle handle, Marks marks, Instant touched) {
        this.handle = handle;
        this.marks = marks;
        this.touched = touched;
    }

    /// @param summary as [#summaryBytes()] gave it; without it, the file is asked
    public DiskPart(PartEntry entry, Disk disk, Path path, byte @Nullable [] summary) {
        this(new Handle(entry, disk, path), Marks.NONE, entry.written());
        handle.summaryBytes = summary;
    }

    /// A part that was just written.
    public DiskPart(PartEntry entry, Disk disk, Path path, PartSummary summary, Instant touched) {
        this(new Handle(entry, disk, path), Marks.NONE, touched);
        handle.summary = summary;
    }

    @Override
    public PartEntry entry() {
        return handle.entry;
    }

    public Path path() {
        return handle.path;
    }

    /// Its bytes, if they lie in a bucket.
    public @Nullable FarFile far() {
        return handle.disk.far(handle.path);
    }

    /// Lets go of the local file, after another has taken its name.
    public void releaseFile() {
        synchronized (handle) {
            if (handle.reader != null) {
                handle.reader.release();
            }
        }
    }

    /// Reads all of it, and fails if it is damaged.
    public void verify(Runnable checkCancelled) {
        FarFile far = far();
        boolean _ =
                noticingDamage(() -> {
                    if (far == null) {
                        file().verify(checkCancelled);
                    } else {
                        far.verify(checkCancelled);
                    }
                    return true;
                });
    }

    public SideFiles sideFiles() {
        return handle.sideFiles;
    }

    /// A side file of this part that is a part itself. The reader stays the caller's to close.
    public DiskPart derivedPart(SectionReader reader, long rows) {
        PartEntry own = entry();
        Handle derived =
                new Handle(
                        new PartEntry(
                                own.id(),
                                own.partitionId(),
                                own.arrival(),
                                own.level(),
                                rows,
                                reader.size(),
                                own.written()),
                        handle.disk,
                        reader.path());
        derived.reader = reader;
        return new DiskPart(derived, Marks.NONE, touched);
    }

    /// What tells this part's index files from those of any other.
    public IndexFile.Owner indexOwner() {
        return new IndexFile.Owner(entry().id(), entry().bytes(), granules());
    }

    /// An index beside the part, unless it is missing or cannot be read.
    public @Nullable IndexFile index(String fileName) {
        SideFile file = handle.sideFiles.find(fileName);
        return file == null ? null : IndexFile.open(file, indexOwner());
    }

    @Override
    public PartSummary summary() {
        PartSummary summary = handle.summary;
        if (summary == null) {
            byte[] bytes = handle.summaryBytes;
            summary = bytes == null ? file().summary() : PartSummary.read(bytes);
            handle.summary = summary;
        }
        return summary;
    }

    /// The summary for the commit log, unless only a damaged file knows it.
    public byte @Nullable [] summaryBytes() {
        try {
            if (handle.summaryBytes == null) {
                handle.summaryBytes = summary().toBytes();
            }
            return handle.summaryBytes;
        } catch (CoppiceException _) {
            return null;
        }
    }

    @Override
    public Partition partition() {
        return summary().partition();
    }

    @Override
    public int granules() {
        return summary().granules();
    }

    @Override
    public PartFile file() {
        PartFile opened = handle.file.peek();
        return opened != null ? opened : noticingDamage(handle.file);
    }

    /// Runs a read, and remembers if it meets damage, so that merges pass the part by from then on.
    public <T> T noticingDamage(Supplier<T> read) {
        try {
            return read.get();
        } catch (CoppiceException failure) {
            if (FileErrors.isDamage(failure)) {
                handle.damaged = true;
            }
            throw failure;
        }
    }

    public void noteDamage() {
        handle.damaged = true;
    }

    public boolean isKnownDamaged() {
        return handle.damaged;
    }

    /// Something that follows from the file alone, kept for the latest few keys.
    public <T> T derived(Object key, Class<T> kind, Supplier<T> compute) {
        Object known = handle.derived.get(key);
        if (known == null) {
            known = noticingDamage(compute);
            if (handle.derived.size() >= MOST_DERIVED) {
                handle.derived.clear();
            }
            handle.derived.put(key, known);
        }
        return kind.cast(known);
    }

    /// Whether the rows lie in the order of these keys.
    public boolean isSortedBy(List<TableSchema.SortKey> keys) {
        return keys.isEmpty()
                || derived(
                        List.of("sorted by", keys),
                        Boolean.class,
                        () -> {
                            List<TableSchema.SortKey> own = file().schema().sortKeys();
                            return own.size() >= keys.size()
                                    && own.subList(0, keys.size()).equals(keys);
                        });
    }

    @Override
    public Marks hidden() {
        return marks;
    }

    @Override
    public RoaringBitmap marked() {
        return marks.bitmap(entry().rows());
    }

    @Override
    public Instant touched() {
        return touched;
    }

    @Override
    public DiskPart withMarks(RoaringBitmap numbers, Instant now) {
        return new DiskPart(handle, marks.with(numbers), now);
    }

    @Override
    public DiskPart keepingOnly(RoaringBitmap numbers) {
        return new DiskPart(handle, marks.keepingOnly(numbers), touched);
    }

    public DiskPart withoutMarks() {
        return new DiskPart(handle, Marks.NONE, touched);
    }

    @Override
    public void toNumbers(long[] offsets, int count) {}

    @Override
    public void find(KeyBatch keys, TableSchema table, int partIndex) {
        if (!keys.mayBeIn(this, table)) {
            return;
        }
        long[] candidates = file().keyIndex().find(keys, marks);
        int count = candidates.length;
        if (count == 0 || keys.exact()) {
            for (long candidate : candidates) {
                keys.found((int) candidate, partIndex, (int) (candidate >>> 32));
            }
            return;
        }
        // Equal hashes prove nothing, so the keys themselves are compared.
        Arrays.sort(candidates);
        int[] numbers = new int[count];
        Arrays.setAll(numbers, i -> (int) (candidates[i] >>> 32));
        List<Vector> stored = new ArrayList<>();
        for (Column column : table.uniqueKey()) {
            VectorBuilder values = new VectorBuilder(column.type(), count);
            read(column, table, numbers, count, values, keys.scratch());
            stored.add(values.build());
        }
        for (int i = 0; i < count; i++) {
            if (keys.matches((int) candidates[i], stored, i)) {
                keys.found((int) candidates[i], partIndex, numbers[i]);
            }
        }
    }

    @Override
    public void read(
            Column column,
            TableSchema table,
            int[] numbers,
            int count,
            VectorBuilder values,
            Scratch scratch) {
        PartFile file = file();
        Literal backfill = file.backfill(column.id(), table);
        if (backfill != null) {
            values.append(Vectors.repeat(backfill.value(), count, Scratch.HEAP), Scratch.HEAP);
            return;
        }
        FarFile far = far();
        if (far != null) {
            List<FarFile.Stretch> blocks = new ArrayList<>();
            Arrays.stream(numbers, 0, count)
                    .map(file::granuleOf)
                    .distinct()
                    .forEach(granule ->
                            file.column(column.id())
                                    .locate(
                                            granule,
                                            StreamSet.ALL,
                                            PathReads.Wanted.ALL,
                                            far,
                                            blocks));
            long room = far.prefetchLimit();
            int fitting = 0;
            while (fitting < blocks.size() && room > 0) {
                room -= blocks.get(fitting++).length();
            }
            far.prefetch(blocks.subList(0, fitting));
        }
        for (int next = 0; next < count; ) {
            int granule = file.granuleOf(numbers[next]);
            int first = (int) file.firstRow(granule);
            int end = (int) file.firstRow(granule + 1);
            int mark = scratch.mark();
            int[] picked = scratch.ints(count - next);
            int inside = 0;
            while (next < count && numbers[next] < end) {
                picked[inside++] = numbers[next++] - first;
            }
            values.append(
                    file.column(column.id())
                            .block(granule, end - first, _ -> {}, scratch)
                            .decode(picked, inside, scratch),
                    scratch);
            scratch.release(mark);
        }
    }

    /// Lets go of the file. No reader may be left.
    public void close() {
        handle.close();
    }

    /// Closes the file and deletes it. If that fails, the next opening of the directory does it.
    public void delete() {
        close();
        handle.sideFiles.delete();
        try {
            handle.disk.delete(handle.path);
        } catch (IOException failure) {
            System.getLogger(DiskPart.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Cannot delete " + handle.path + ": " + failure.getMessage());
        }
    }

    /// Reads the whole file afresh, and gives what is wrong with it, or nothing.
    public String check(Runnable checkCancelled) {
        DiskPart fresh = new DiskPart(handle.entry, handle.disk, handle.path, null);
        try {
            fresh.verify(checkCancelled);
            handle.damaged = false;
            return "";
        } catch (CoppiceException failure) {
            checkCancelled.run();
            // A bucket that does not answer has lost nothing.
            if (failure.code() == ErrorCode.S3_ERROR || failure.code() == ErrorCode.UNKNOWN_DISK) {
                throw failure;
            }
            handle.damaged = true;
            return failure.getMessage();
        } finally {
            fresh.close();
        }
    }
}
