package io.coppice.storage.part;

import io.coppice.core.hash.BytesTable;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.encoding.BlockEncoder;
import io.coppice.storage.encoding.Encoding;
import io.coppice.storage.encoding.IntegerEncoder;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.index.GranuleIndex;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.statistics.Statistics;
import io.coppice.storage.statistics.StatisticsBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Encodes one column or index of a part, a stripe at a time. Different streams may encode at once.
final class StreamWriter {
    // Codes must fit an entry set's 16 bits, and the dictionary must be cheap to load for one row.
    private static final int MAX_DICTIONARY_ENTRIES = 1 << 15;
    private static final int MAX_DICTIONARY_BYTES = 4 << 20;
    private static final int ALWAYS_CODED_ENTRIES = 16;

    private final int id;
    private final DataType type;
    private final @Nullable SkipIndex index;
    private final StatisticsBuilder statistics;
    private final VectorBuilder blockOffsets = new VectorBuilder(DataType.INT64, 1);
    private final VectorBuilder headLengths = new VectorBuilder(DataType.INT64, 1);
    private final Set<Encoding> encodings = new TreeSet<>();
    private final ByteSink stripe = new ByteSink();
    private final ByteSink tail = new ByteSink();
    private final BytesTable dictionary = new BytesTable();
    private boolean coding;
    private Encoded[] apart = {};
    private int codedEntries;
    private long codedRows;
    private int placedBlocks;
    private long dataBytes;
    private long rawBytes;

    StreamWriter(int id, DataType type, @Nullable SkipIndex index) {
        this.id = id;
        this.type = type;
        this.index = index;
        this.statistics = new StatisticsBuilder(type);
        this.coding = index == null && type.lane() == Lane.BYTES;
    }

    /// A granule's block, and the bytes of its strings.
    private record Encoded(Encoding encoding, ByteSink head, ByteSink tail) {}

    /// The work of encoding one stripe, whose row `i` is `source[order[i]]`, in pieces that may run
    /// at once. Text that is not coded takes far longer than any other column, so each of its
    /// granules is a piece.
    ///
    /// @param starts where each granule starts in the stripe, and where the last ends
    List<Consumer<Scratch>> encode(Vector source, int[] order, int[] starts) {
        int granules = starts.length - 1;
        if (coding || index != null || type.lane() != Lane.BYTES) {
            return List.of(
                    scratch -> eachGranule(source, order, starts, scratch, this::encodeGranule));
        }
        List<Consumer<Scratch>> pieces = new ArrayList<>();
        pieces.add(scratch -> eachGranule(source, order, starts, scratch, statistics::addRows));
        apart = new Encoded[granules];
        for (int granule = 0; granule < granules; granule++) {
            int number = granule;
            pieces.add(scratch -> {
                ByteSink head = new ByteSink();
                ByteSink text = new ByteSink();
                apart[number] =
                        new Encoded(
                                BlockEncoder.write(
                                        type,
                                        rows(
                                                source,
                                                order,
                                                starts[number],
                                                starts[number + 1],
                                                scratch),
                                        head,
                                        text,
                                        scratch),
                                head,
                                text);
            });
        }
        return pieces;
    }

    private void eachGranule(
            Vector source,
            int[] order,
            int[] starts,
            Scratch scratch,
            BiConsumer<Vector, Scratch> work) {
        Vector coded =
                coding
                        ? code((BytesVector) source, order, starts[starts.length - 1], scratch)
                        : null;
        for (int granule = 0; granule < starts.length - 1; granule++) {
            int mark = scratch.mark();
            int count = starts[granule + 1] - starts[granule];
            if (coded == null) {
                Vector values = rows(source, order, starts[granule], starts[granule + 1], scratch);
                rawBytes += type.isInteger() ? (long) count * type.bits() / 8 : values.byteSize();
                work.accept(values, scratch);
            } else {
                work.accept(coded.slice(starts[granule], count, scratch), scratch);
            }
            scratch.release(mark);
        }
    }

    /// Rows that came in order, as a merge's always do, are copied in one piece.
    private Vector rows(Vector source, int[] order, int from, int to, Scratch scratch) {
        int gaps = 0;
        for (int i = from; i < to; i++) {
            gaps |= order[i] - order[from] - (i - from);
        }
        if (gaps == 0 && source instanceof BytesVector) {
            VectorBuilder run = new VectorBuilder(type, to - from, scratch);
            run.appendFlat(source, order[from], to - from);
            return run.build();
        }
        int[] picked = scratch.ints(to - from);
        System.arraycopy(order, from, picked, 0, to - from);
        return source.gather(picked, to - from, scratch);
    }

    /// The stripe's strings as codes. Once they stop repeating, this and all later stripes are
    /// text.
    private @Nullable Vector code(BytesVector strings, int[] order, int rows, Scratch scratch) {
        long allowed =
                Math.clamp((codedRows + rows) / 2, ALWAYS_CODED_ENTRIES, MAX_DICTIONARY_ENTRIES);
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        int[] codes = scratch.ints(rows);
        long textBytes = 0;
        for (int i = 0, entries = dictionary.size(); i < rows; i++) {
            int row = order[i];
            int length = strings.isNull(row) ? 0 : offsets[row + 1] - offsets[row];
            codes[i] = strings.isNull(row) ? 0 : dictionary.add(bytes, offsets[row], length);
            textBytes += length;
            if (dictionary.size() > entries) {
                entries++;
                if (entries > allowed || dictionary.entries().byteSize() > MAX_DICTIONARY_BYTES) {
                    coding = false;
                    return null;
                }
            }
        }
        if (dictionary.size() == 0) {
            return null;
        }
        codedEntries = dictionary.size();
        codedRows += rows;
        rawBytes += textBytes + 4L * rows;
        return new DictionaryVector(
                dictionary.entries(),
                false,
                codes,
                rows,
                Bits.gather(strings.validity(), order, rows, scratch));
    }

    private void encodeGranule(Vector values, Scratch scratch) {
        statistics.addRows(values, scratch);
        int start = stripe.size();
        tail.clear();
        if (index == null) {
            encodings.add(BlockEncoder.write(type, values, stripe, tail, scratch));
        } else if (index.method() == SkipIndex.Method.MIN_MAX) {
            return;
        } else {
            GranuleIndex.write(index, values, stripe, scratch);
        }
        endBlock(start, tail);
    }

    private void endBlock(int start, ByteSink text) {
        blockOffsets.appendLong(start);
        headLengths.appendLong(stripe.seal(start));
        stripe.writeRaw(text.array(), 0, text.size());
    }

    /// Appends the stripe that was last encoded.
    void appendStripe(FileAppender file) {
        for (Encoded block : apart) {
            int start = stripe.size();
            encodings.add(block.encoding);
            stripe.writeRaw(block.head.array(), 0, block.head.size());
            endBlock(start, block.tail);
        }
        apart = new Encoded[0];
        long base = file.append(stripe);
        long[] offsets = blockOffsets.build().longs(Scratch.HEAP);
        for (; placedBlocks < blockOffsets.size(); placedBlocks++) {
            offsets[placedBlocks] += base;
        }
        dataBytes += stripe.size();
        stripe.clear();
    }

    PartFooter.Stream finish(FileAppender file) {
        ByteSink section = new ByteSink();
        IntegerEncoder.write(
                blockOffsets.build().longs(Scratch.HEAP), placedBlocks, section, Scratch.HEAP);
        IntegerEncoder.write(
                headLengths.build().longs(Scratch.HEAP), placedBlocks, section, Scratch.HEAP);
        Extent directory = Extent.append(file, section);

        section.clear();
        Statistics granules = statistics.build();
        granules.write(section);
        Extent granuleStatistics = Extent.append(file, section);

        Extent entries = Extent.NONE;
        if (codedEntries > 0) {
            section.clear();
            section.writeCount(codedEntries);
            BlockEncoder.writeWhole(
                    DataType.STRING,
                    dictionary.entries().slice(0, codedEntries, Scratch.HEAP),
                    section,
                    Scratch.HEAP);
            entries = Extent.append(file, section);
        }
        StatisticsBuilder whole = new StatisticsBuilder(type);
        whole.addUnion(granules, 0, granules.zones(), false);
        return new PartFooter.Stream(
                id,
                type,
                List.copyOf(encodings),
                dataBytes + directory.length() + entries.length(),
                rawBytes,
                directory,
                granuleStatistics,
                entries,
                whole.build());
    }
}
