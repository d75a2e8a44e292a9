package io.coppice.storage.index;

import io.coppice.core.bounds.Bounds;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.statistics.Statistics;
import io.coppice.storage.statistics.ZoneTree;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One part's [PartIndex], open. Many threads may read it at once.
///
/// A **segment** is some neighbouring granules, with [Postings] for each of the kind's tables. A
/// granule outside all segments may hold anything.
///
/// ```
/// header
/// the postings' sections
/// footer, a section   Java's version, and the part's id, bytes and granules (counts); the index;
///                     the segments (list), each its first granule and its granules (counts), and
///                     its tables; the granules' statistics (optional)
/// trailer, a section  the footer's length (u32)
/// ```
public final class IndexFile {
    /// Letter cases and time zones come with Java, so another version builds its own indexes.
    static final int RUNTIME = Runtime.version().feature();

    private static final int TRAILER_BYTES = Integer.BYTES + SectionReader.CHECKSUM_BYTES;

    private final SideFile file;
    private final Owner owner;
    private final PartIndex index;
    private final List<Segment> segments;
    private final BitSet leftOut = new BitSet();
    private final @Nullable ZoneTree zones;

    /// The part that a file was built from.
    public record Owner(long id, long bytes, int granules) {
        void write(ByteSink sink) {
            sink.writeCount(id);
            sink.writeCount(bytes);
            sink.writeCount(granules);
        }
    }

    private record Segment(int first, int granules, List<Postings> tables) {}

    private IndexFile(SideFile file, SectionReader reader, Owner expected) {
        this.file = file;
        long end = reader.size() - TRAILER_BYTES;
        int length = reader.readMetadata(end, TRAILER_BYTES).readInt();
        ByteSource footer = reader.readMetadata(end - length, length);
        boolean sameRuntime = footer.readCount() == RUNTIME;
        owner = new Owner(footer.readCount(), footer.readCount(), footer.readSize());
        index = PartIndex.read(footer);
        if (!sameRuntime || !owner.equals(expected) || !index.fileName().equals(file.name())) {
            throw FileErrors.damaged(file.path(), "it was not built here for this part");
        }
        segments =
                footer.readList(() -> {
                    int first = footer.readSize();
                    int granules = footer.readSize();
                    return new Segment(
                            first,
                            granules,
                            index.kind().scheme.tables().stream()
                                    .map(_ -> new Postings(reader, granules, footer))
                                    .toList());
                });
        leftOut.set(0, owner.granules);
        segments.forEach(segment -> leftOut.clear(segment.first, segment.first + segment.granules));
        zones =
                footer.readOptional(() ->
                        new ZoneTree(Statistics.read(index.expression().type(), footer), false));
    }

    /// `null` if the file is damaged, gone, or of another version.
    public static @Nullable IndexFile open(SideFile file, Owner owner) {
        return file.open(
                FileKind.INDEX,
                IndexFile.class,
                reader -> new IndexFile(file, reader, owner),
                IndexFile::heapBytes);
    }

    private long heapBytes() {
        return 1024
                + (zones == null ? 0 : 256L * owner.granules)
                + segments.stream()
                        .flatMap(segment -> segment.tables.stream())
                        .mapToLong(Postings::heapBytes)
                        .sum();
    }

    public PartIndex index() {
        return index;
    }

    /// The bounds of a zone of the part's [ZoneTree], if the index keeps statistics for all of it.
    public @Nullable Bounds bounds(int level, int zone) {
        int unknown = leftOut.nextSetBit(ZoneTree.firstLeaf(level, zone, owner.granules));
        return zones == null
                        || (unknown >= 0
                                && unknown < ZoneTree.firstLeaf(level, zone + 1, owner.granules))
                ? null
                : zones.level(level).bounds(zone);
    }

    /// The granules that may meet all clauses. If the file cannot be read, that is all of them.
    BitSet granules(List<KeyScheme.Clause> clauses) {
        BitSet result = new BitSet();
        result.set(0, owner.granules);
        try {
            for (Segment segment : segments) {
                BitSet left = granules(segment, clauses);
                result.clear(segment.first, segment.first + segment.granules);
                for (int at = left.nextSetBit(0); at >= 0; at = left.nextSetBit(at + 1)) {
                    result.set(segment.first + at);
                }
            }
        } catch (RuntimeException _) {
            file.noteDamage();
        }
        return result;
    }

    private static BitSet granules(Segment segment, List<KeyScheme.Clause> clauses) {
        BitSet left = new BitSet();
        left.set(0, segment.granules);
        for (int i = 0; i < clauses.size() && !left.isEmpty(); i++) {
            BitSet any = new BitSet();
            for (KeyScheme.Keys keys : clauses.get(i).any()) {
                segment.tables.get(keys.table()).find(keys.first(), keys.last(), any);
            }
            left.and(any);
        }
        return left;
    }
}
