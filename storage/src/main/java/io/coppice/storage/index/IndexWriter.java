package io.coppice.storage.index;

import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.SideFiles;
import io.coppice.storage.statistics.StatisticsBuilder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Writes an [IndexFile], from one part's granules in order. Closing it before [#finish()] leaves
/// nothing.
public final class IndexWriter implements AutoCloseable {
    /// A segment ends at so many keys, which are sorted in memory at 16 bytes each.
    private static final int MOST_KEYS =
            Math.clamp(Runtime.getRuntime().maxMemory() / 512, 1 << 16, 1 << 22);

    /// One lookup in so many reads a granule in vain, in the whole table.
    private static final int LOOKUPS_FOR_A_FALSE_GRANULE = 8;

    /// Keys that can be shortened are, where they would take more than this share of the text.
    private static final double SHARE_OF_TEXT = 0.03;

    private static final int LEAST_ALLOWANCE = 4096;

    private final PartIndex index;
    private final IndexFile.Owner owner;
    private final long tableGranules;
    private final SideFiles files;
    private final Path draft;
    private final FileAppender file;
    private final KeySet[] keys;
    private final List<PostingsWriter> tables;
    private final ByteSink segments = new ByteSink();
    private final @Nullable StatisticsBuilder statistics;
    private int segmentCount;
    private int segmentStart;
    private int next;
    private long textBytes;

    /// @param tableGranules the more there are, the more exact each part's index must be
    public IndexWriter(
            PartIndex index,
            IndexFile.Owner owner,
            long tableGranules,
            Disk disk,
            SideFiles files) {
        this.index = index;
        this.owner = owner;
        this.tableGranules = tableGranules;
        this.files = files;
        tables = index.kind().scheme.tables().stream().map(PostingsWriter::new).toList();
        keys = tables.stream().map(_ -> new KeySet(MOST_KEYS / 4)).toArray(KeySet[]::new);
        statistics =
                index.kind() == IndexKind.RANGES
                        ? new StatisticsBuilder(index.expression().type())
                        : null;
        draft = files.newDraft();
        file = new FileAppender(disk, draft, FileKind.INDEX);
    }

    /// Takes the expression's values in the next granule, with those of deleted rows.
    public void add(Vector rows, Scratch scratch) {
        Vector flat = rows.flat(scratch);
        if (statistics != null) {
            statistics.addRows(flat, scratch);
        }
        Vector values = flat instanceof ListVector lists ? lists.elements().flat(scratch) : flat;
        Arrays.stream(keys).forEach(KeySet::clear);
        index.kind().scheme.collect(values, keys, scratch);
        if (Arrays.stream(keys).anyMatch(KeySet::overflowed)) {
            skip();
            return;
        }
        for (int table = 0; table < keys.length; table++) {
            tables.get(table).addGranule(keys[table]);
        }
        textBytes += values instanceof BytesVector strings ? strings.offsets()[strings.size()] : 0;
        if (++next - segmentStart == 1 << PostingsWriter.GRANULE_BITS
                || tables.stream().mapToInt(PostingsWriter::size).sum() >= MOST_KEYS) {
            endSegment();
        }
    }

    /// Leaves the next granule out, so that it may hold anything.
    public void skip() {
        if (statistics != null) {
            // It only keeps the place.
            statistics.addRepeated(
                    Vectors.defaults(index.expression().type(), 1, Scratch.HEAP).flat(Scratch.HEAP),
                    1);
        }
        endSegment();
        segmentStart = ++next;
    }

    private void endSegment() {
        int granules = next - segmentStart;
        if (granules > 0) {
            segments.writeCount(segmentStart);
            segments.writeCount(granules);
            double sparseness =
                    LOOKUPS_FOR_A_FALSE_GRANULE * Math.max(1, (double) tableGranules / granules);
            long allowance = LEAST_ALLOWANCE + (long) (SHARE_OF_TEXT * (double) textBytes);
            tables.forEach(table -> table.write(sparseness, allowance, file, segments));
            segmentCount++;
            segmentStart = next;
            textBytes = 0;
        }
    }

    /// Puts the file beside its part.
    public void finish() {
        endSegment();
        ByteSink footer = new ByteSink();
        footer.writeCount(IndexFile.RUNTIME);
        owner.write(footer);
        index.write(footer);
        footer.writeCount(segmentCount);
        footer.writeRaw(segments.array(), 0, segments.size());
        footer.writeOptional(statistics, all -> all.build().write(footer));
        int length = footer.seal(0);
        footer.writeInt(length);
        footer.seal(length);
        long _ = file.append(footer);
        file.finish(true);
        files.publish(draft, index.fileName());
    }

    @Override
    public void close() {
        file.close();
    }
}
