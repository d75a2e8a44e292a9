package io.coppice.storage.part;

import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.PathBounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.hash.BytesTable;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.type.DataType;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.io.BoundedCache;
import io.coppice.storage.encoding.Block;
import io.coppice.storage.encoding.Encoding;
import io.coppice.storage.encoding.Integers;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.FarFile;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.index.GranuleIndex;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.shred.Assembly;
import io.coppice.storage.shred.GranuleStreams;
import io.coppice.storage.statistics.Statistics;
import io.coppice.storage.statistics.ZoneTree;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// One column or declared index of an open part. All but its summary is read at first use.
public final class PartStream {
    /// Beyond this, running a function on each zone's own entries costs more than reading it would.
    public static final int MOST_LISTED_ENTRIES = 256;

    private final SectionReader file;
    private final PartFooter.Stream entry;

    private final Cached<Directory> directory;
    private final @Nullable Cached<PartPaths> paths;
    private final Cached<ZoneTree> zones;
    private final Cached<BytesVector> dictionary;
    private final Cached<BytesTable> dictionaryCodes;
    private final Cached<AtomicReferenceArray<@Nullable GranuleIndex>> granuleIndexes;

    private record Directory(LongVector offsets, LongVector headLengths) {}

    PartStream(SectionReader file, PartFooter.Stream entry, int granules) {
        this.file = file;
        this.entry = entry;
        BoundedCache cache = file.metadataCache();
        directory =
                new Cached<>(
                        cache,
                        () -> {
                            ByteSource source = section(entry.directory());
                            return new Directory(
                                    LongVector.of(
                                            Integers.parse(source, granules).longs(Scratch.HEAP)),
                                    LongVector.of(
                                            Integers.parse(source, granules).longs(Scratch.HEAP)));
                        },
                        _ -> 2L * Long.BYTES * granules);
        zones =
                new Cached<>(
                        cache,
                        () ->
                                new ZoneTree(
                                        Statistics.read(entry.type(), section(entry.statistics())),
                                        hasDictionary()),
                        _ -> streams(entry.type()) * zoneBytes(granules) + 2 * statisticsBytes());
        dictionary =
                new Cached<>(
                        cache,
                        () -> {
                            ByteSource source = section(entry.dictionary());
                            return (BytesVector)
                                    Block.readWhole(
                                            DataType.STRING,
                                            source.readSize(),
                                            source,
                                            Scratch.HEAP);
                        },
                        BytesVector::byteSize);
        paths =
                entry.paths().length() == 0
                        ? null
                        : new Cached<>(
                                cache,
                                () -> new PartPaths(file, entry.paths(), granules),
                                PartPaths::byteSize);
        dictionaryCodes = new Cached<>(cache, this::numberEntries, BytesTable::byteSize);
        granuleIndexes =
                new Cached<>(
                        cache,
                        () -> new AtomicReferenceArray<>(granules),
                        _ -> (long) Long.BYTES * granules);
    }

    /// About what the statistics of so many zones take on the heap, beside their strings.
    static long zoneBytes(int zones) {
        return 1024 + 80L * zones;
    }

    /// A column's own stream and all inner ones.
    static int streams(DataType type) {
        return 1 + type.elements().stream().mapToInt(PartStream::streams).sum();
    }

    /// Drops all that has been read.
    void forget() {
        PartPaths opened = paths == null ? null : paths.peek();
        if (opened != null) {
            opened.forget();
            requireNonNull(paths).drop();
        }
        Stream.of(directory, zones, dictionary, dictionaryCodes, granuleIndexes)
                .forEach(Cached::drop);
    }

    private ByteSource section(Extent extent) {
        return extent.open(file);
    }

    /// The statistics of the whole part, as one zone.
    public Statistics summary() {
        return entry.summary();
    }

    /// The statistics of the granules, and of the zones above them.
    public ZoneTree zones() {
        return zones.get();
    }

    /// Reads the statistics, and for a shredded column those of its paths.
    void verifyStatistics() {
        ZoneTree _ = zones();
        if (paths != null) {
            paths.get().verify();
        }
    }

    /// All that is known of a zone: with the dictionary's entries that it holds, and for a shredded
    /// column with its paths.
    public Bounds bounds(int level, int zone) {
        Statistics statistics = zones().level(level);
        Bounds bounds = statistics.bounds(zone);
        if (paths != null) {
            return new Bounds(
                    bounds.mayBeNull(),
                    bounds.range(),
                    bounds.values(),
                    new HeldPaths(paths, level, zone, statistics.rows(zone)));
        }
        BitSet entries = hasDictionary() ? statistics.entries(zone) : null;
        if (entries == null || entries.isEmpty()) {
            return bounds;
        }
        int count = entries.cardinality();
        if (count > MOST_LISTED_ENTRIES) {
            return new Bounds(
                    bounds.mayBeNull(), bounds.range(), null, new HeldEntries(this, entries));
        }
        BytesVector all = dictionary();
        return new Bounds(
                bounds.mayBeNull(),
                bounds.range(),
                count == all.size()
                        ? all
                        : all.gather(entries.stream().toArray(), count, Scratch.HEAP),
                null);
    }

    private record HeldEntries(PartStream stream, BitSet entries) implements Probe {
        @Override
        public boolean mayEqual(Vector values, int row) {
            if (!(values instanceof BytesVector strings)) {
                return true;
            }
            int code = stream.codeOf(strings, row);
            return code != BytesTable.ABSENT && entries.get(code);
        }
    }

    private record HeldPaths(Cached<PartPaths> paths, int level, int zone, long rows)
            implements Probe {
        @Override
        public PathBounds at(DocumentPath path) {
            return paths.get().bounds(path, level, zone, rows);
        }
    }

    boolean hasBlock(int granule) {
        return directory.get().headLengths.values()[granule] > 0;
    }

    public List<Encoding> encodings() {
        return entry.encodings();
    }

    /// The stored size of the values, or of an index's filters.
    public long dataBytes() {
        return entry.dataBytes();
    }

    /// About the size of the values without any encoding.
    public long rawBytes() {
        return entry.rawBytes();
    }

    public long statisticsBytes() {
        return entry.statistics().length();
    }

    public boolean hasDictionary() {
        return entry.dictionary().length() > 0;
    }

    public BytesVector dictionary() {
        return dictionary.get();
    }

    /// The code of `strings[row]` in the dictionary, or [BytesTable#ABSENT].
    public int codeOf(BytesVector strings, int row) {
        return dictionaryCodes
                .get()
                .find(strings.bytes(), strings.offsets()[row], strings.length(row));
    }

    private BytesTable numberEntries() {
        BytesVector entries = dictionary();
        BytesTable table = new BytesTable();
        for (int i = 0; i < entries.size(); i++) {
            table.add(entries.bytes(), entries.offsets()[i], entries.length(i));
        }
        return table;
    }

    /// Reads a column's block.
    ///
    /// @param bytesRead is told the size of each section as it is read
    public Block block(int granule, int rows, LongConsumer bytesRead, Scratch scratch) {
        return block(granule, rows, bytesRead, PathReads.UNHEARD, scratch);
    }

    public Block block(
            int granule, int rows, LongConsumer bytesRead, PathReads reads, Scratch scratch) {
        if (paths != null) {
            boolean hasNulls = entry.summary().valueCount(0) < entry.summary().rows(0);
            GranuleStreams streams = paths.get().granule(granule, rows, hasNulls, bytesRead, reads);
            return new Block(
                    entry.type(),
                    rows,
                    (wanted, picked, count, arrays) ->
                            Assembly.vector(entry.type(), streams, wanted, picked, count, arrays));
        }
        Directory blocks = directory.get();
        long offset = blocks.offsets.values()[granule];
        long headLength = blocks.headLengths.values()[granule];
        bytesRead.accept(headLength);
        Block.Tail tail =
                (at, length, buffer) -> {
                    bytesRead.accept(length);
                    file.read(offset + headLength + at, length, buffer);
                };
        return new Block(
                entry.type(),
                rows,
                file.read(offset, headLength, scratch),
                tail,
                dictionary,
                scratch);
    }

    /// The streams that hold its blocks: itself, or some of those of its paths.
    List<PartStream> holders(PathReads.Wanted wanted) {
        return paths == null ? List.of(this) : paths.get().streams(wanted);
    }

    /// Where each of its own blocks starts.
    LongStream blockOffsets(int granules) {
        return IntStream.range(0, granules)
                .filter(this::hasBlock)
                .mapToLong(granule -> directory.get().offsets.values()[granule]);
    }

    /// Adds the stretches of a far file that reading a granule takes.
    public void locate(
            int granule,
            StreamSet streams,
            PathReads.Wanted wanted,
            FarFile far,
            List<FarFile.Stretch> into) {
        for (PartStream holder : holders(wanted)) {
            Directory blocks = holder.directory.get();
            long start = blocks.offsets.values()[granule];
            long headEnd = start + blocks.headLengths.values()[granule];
            if (headEnd > start) {
                // The tail reaches to whichever block comes next in the file.
                long next =
                        granule + 1 < blocks.offsets.size()
                                ? blocks.offsets.values()[granule + 1]
                                : 0;
                long end = Math.min(far.runEnd(start), next > start ? next : Long.MAX_VALUE);
                boolean headAlone = paths == null && streams.equals(StreamSet.OWN);
                into.add(new FarFile.Stretch(start, headAlone ? headEnd : Math.max(headEnd, end)));
            }
        }
    }

    /// Reads an index's filter or set.
    public GranuleIndex granuleIndex(SkipIndex index, int granule) {
        AtomicReferenceArray<@Nullable GranuleIndex> known = granuleIndexes.get();
        GranuleIndex found = known.get(granule);
        if (found == null) {
            Directory blocks = directory.get();
            found =
                    GranuleIndex.read(
                            index,
                            section(
                                    new Extent(
                                            blocks.offsets.values()[granule],
                                            blocks.headLengths.values()[granule])));
            known.set(granule, found);
            granuleIndexes.grow(64 + blocks.headLengths.values()[granule]);
        }
        return found;
    }
}
