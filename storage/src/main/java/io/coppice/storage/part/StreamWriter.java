package io.coppice.storage.part;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.encoding.BlockEncoder;
import io.coppice.storage.encoding.Encoding;
import io.coppice.storage.encoding.IntegerEncoder;
import io.coppice.storage.encoding.SharedDictionary;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.index.GranuleIndex;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.statistics.Statistics;
import io.coppice.storage.statistics.StatisticsBuilder;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/// Encodes one column or index of a part, a stripe at a time.
///
/// A stripe is cut into pieces of a few granules, which are encoded on any threads. Strings are
/// first looked up in the dictionary, piece by piece too. Only admitting new entries is left to one
/// thread for each stream.
final class StreamWriter {
    private static final int PIECE_ROWS = 1 << 15;
    private static final int TEXT_PIECE_ROWS = 1 << 13;

    private final int id;
    private final DataType type;
    private final @Nullable SkipIndex index;
    private final boolean hasBlocks;
    private final BlockEncoder encoder;
    private final @Nullable SharedDictionary dictionary;
    private final StatisticsBuilder statistics;
    private final VectorBuilder blockOffsets = new VectorBuilder(DataType.INT64, 1);
    private final VectorBuilder headLengths = new VectorBuilder(DataType.INT64, 1);
    private final Set<Encoding> encodings = new TreeSet<>();
    private final Queue<ByteSink> idleSinks = new ConcurrentLinkedQueue<>();
    private int usedEntries;
    private long dataBytes;
    private long rawBytes;

    /// @param dictionaryBytes the most that the strings of its dictionary may take
    /// @param hasBlocks whether it holds values or filters, and not just statistics
    StreamWriter(
            int id,
            DataType type,
            @Nullable SkipIndex index,
            long dictionaryBytes,
            boolean dense,
            boolean hasBlocks) {
        this.hasBlocks = hasBlocks;
        this.id = id;
        this.type = type;
        this.index = index;
        this.encoder = new BlockEncoder(type, dense);
        this.statistics = new StatisticsBuilder(type);
        this.dictionary =
                index == null && hasBlocks && type.lane() == Lane.BYTES
                        ? new SharedDictionary(dictionaryBytes)
                        : null;
    }

    /// The stream's share of one stripe.
    final class Stripe {
        private final Vector source;
        private final RowRange rows;
        private final int[] starts;
        private final boolean coded;
        private final SharedDictionary.Lookup[] lookups;
        final List<Piece> pieces = new ArrayList<>();

        /// @param starts where each granule starts in the stripe, and where the last ends
        Stripe(Vector source, RowRange rows, int[] starts) {
            this.source = source;
            this.rows = rows;
            this.starts = starts;
            int granules = starts.length - 1;
            coded = dictionary != null && dictionary.isInUse();
            int least =
                    type.lane() == Lane.BYTES || type.isComposite() ? TEXT_PIECE_ROWS : PIECE_ROWS;
            for (int first = 0, end = 1; end <= granules; end++) {
                if (end == granules || starts[end] - starts[first] >= least) {
                    pieces.add(new Piece(pieces.size(), first, end));
                    first = end;
                }
            }
            lookups = new SharedDictionary.Lookup[pieces.size()];
        }

        /// Whether the pieces need [#lookUp] and [#admit] before [#encode].
        boolean isCoded() {
            return coded;
        }

        /// Scattered strings are fetched once, for all that follows.
        void lookUp(Piece piece) {
            int from = starts[piece.first];
            int count = starts[piece.end] - from;
            lookups[piece.number] =
                    rows.isRun()
                            ? requireNonNull(dictionary)
                                    .lookUp((BytesVector) source, rows.row(from), count)
                            : requireNonNull(dictionary)
                                    .lookUp(
                                            (BytesVector)
                                                    rows.values(
                                                            source,
                                                            type,
                                                            from,
                                                            count,
                                                            Scratch.HEAP),
                                            0,
                                            count);
        }

        void admit(long expectedRows, Scratch scratch) {
            requireNonNull(dictionary).admit(List.of(lookups), expectedRows, scratch);
        }

        void encode(Piece piece, Tools tools) {
            ByteSink blocks = piece.blocks;
            for (int granule = piece.first; granule < piece.end; granule++) {
                int start = blocks.size();
                int count = starts[granule + 1] - starts[granule];
                tools.tail().clear();
                if (coded) {
                    encodeStrings(
                            piece,
                            lookups[piece.number],
                            starts[granule] - starts[piece.first],
                            count,
                            tools);
                } else {
                    encodeValues(
                            piece,
                            rows.values(source, type, starts[granule], count, tools.scratch()),
                            tools);
                }
                if (hasBlocks) {
                    piece.blockStarts[granule - piece.first] = start;
                    piece.headLengths[granule - piece.first] = blocks.seal(start);
                    blocks.writeRaw(tools.tail().array(), 0, tools.tail().size());
                }
                tools.scratch().release(0);
            }
        }
    }

    /// Codes a granule's strings, as far as enough of them are in the dictionary.
    private void encodeStrings(
            Piece piece, SharedDictionary.Lookup lookup, int from, int count, Tools tools) {
        Scratch scratch = tools.scratch();
        BytesVector source = lookup.strings();
        int first = lookup.first() + from;
        int[] codes = scratch.ints(count);
        System.arraycopy(lookup.codes(), from, codes, 0, count);
        int misses = SharedDictionary.misses(codes, 0, count);
        BytesVector entries = requireNonNull(dictionary).entries();
        if (misses == 0 && entries.size() > 0) {
            DictionaryVector coded =
                    new DictionaryVector(
                            entries,
                            false,
                            codes,
                            count,
                            RowRange.validity(source, first, count, scratch));
            piece.usedEntries = entries.size();
            piece.statistics.addRows(coded, scratch);
            piece.rawBytes +=
                    4L * count + source.offsets()[first + count] - source.offsets()[first];
            piece.encodings.add(encoder.writeCodes(coded, piece.blocks, scratch));
            return;
        }
        BytesVector strings = (BytesVector) RowRange.run(source, type, first, count, scratch);
        int values = count - strings.nullCount();
        if (entries.size() == 0 || (values - misses) * SharedDictionary.ROWS_A_HIT < values) {
            encodeValues(piece, strings, tools);
        } else {
            piece.usedEntries = entries.size();
            piece.measure(strings, scratch);
            piece.encodings.add(
                    encoder.writeMixed(
                            strings, codes, entries.size(), piece.blocks, tools.tail(), scratch));
        }
    }

    /// Encodes one granule by itself, on this thread.
    ///
    /// @param values flat, or `null` if all are NULL, for which no block is written
    Piece encodeGranule(@Nullable Vector values, int rows, long expectedRows, Tools tools) {
        if (values == null) {
            return withoutValues(rows);
        }
        Stripe stripe =
                new Stripe(
                        values,
                        new RowRange(Vectors.sequence(0, rows, tools.scratch())),
                        new int[] {0, rows});
        Piece piece = stripe.pieces.getFirst();
        if (stripe.isCoded()) {
            stripe.lookUp(piece);
            stripe.admit(expectedRows, tools.scratch());
        }
        stripe.encode(piece, tools);
        return piece;
    }

    /// Adds a granule that was written before this stream began.
    void passOver(int rows) {
        append(withoutValues(rows), 0);
    }

    private Piece withoutValues(int rows) {
        Piece piece = new Piece(0, 0, 1);
        piece.statistics.addRepeated(Literal.nullOf(type).value(), rows);
        return piece;
    }

    private void encodeValues(Piece piece, Vector values, Tools tools) {
        piece.measure(values, tools.scratch());
        if (index == null && hasBlocks) {
            piece.encodings.add(encoder.write(values, piece.blocks, tools.tail(), tools.scratch()));
        } else if (index != null && hasBlocks) {
            GranuleIndex.write(index, values, piece.blocks, tools.scratch());
        }
    }

    /// The granules of a stripe from `first` to `end`, and then what they were encoded to.
    final class Piece {
        private final int number;
        private final int first;
        private final int end;
        private final int[] blockStarts;
        private final int[] headLengths;
        private final StatisticsBuilder statistics = new StatisticsBuilder(type);
        private final Set<Encoding> encodings = EnumSet.noneOf(Encoding.class);
        private final ByteSink blocks =
                Objects.requireNonNullElseGet(idleSinks.poll(), ByteSink::new);
        private int usedEntries;
        private long rawBytes;

        private Piece(int number, int first, int end) {
            this.number = number;
            this.first = first;
            this.end = end;
            blockStarts = new int[end - first];
            headLengths = new int[end - first];
        }

        private void measure(Vector values, Scratch scratch) {
            statistics.addRows(values, scratch);
            rawBytes +=
                    type.isInteger() ? (long) values.size() * type.bits() / 8 : values.byteSize();
        }

        /// A stream's pieces are appended in order.
        void appendTo(FileAppender file) {
            append(this, file.append(blocks));
            blocks.clear();
            idleSinks.add(blocks);
        }
    }

    private void append(Piece piece, long offset) {
        for (int i = 0; hasBlocks && i < piece.blockStarts.length; i++) {
            blockOffsets.appendLong(offset + piece.blockStarts[i]);
            headLengths.appendLong(piece.headLengths[i]);
        }
        statistics.addAll(piece.statistics);
        encodings.addAll(piece.encodings);
        usedEntries = Math.max(usedEntries, piece.usedEntries);
        dataBytes += piece.blocks.size();
        rawBytes += piece.rawBytes;
    }

    /// The dictionary's section, which is empty if no block uses it.
    ByteSink encodeDictionary() {
        ByteSink section = new ByteSink();
        if (usedEntries > 0) {
            section.writeCount(usedEntries);
            encoder.write(
                    requireNonNull(dictionary).entries().slice(0, usedEntries, Scratch.HEAP),
                    section,
                    null,
                    Scratch.HEAP);
        }
        return section;
    }

    PartFooter.Stream finish(FileAppender file, ByteSink encodedDictionary) {
        ByteSink section = new ByteSink();
        IntegerEncoder.write(
                blockOffsets.build().longs(Scratch.HEAP),
                blockOffsets.size(),
                section,
                Scratch.HEAP);
        IntegerEncoder.write(
                headLengths.build().longs(Scratch.HEAP),
                blockOffsets.size(),
                section,
                Scratch.HEAP);
        Extent directory = Extent.append(file, section);

        section.clear();
        Statistics granules = statistics.build();
        granules.write(section);
        Extent granuleStatistics = Extent.append(file, section);

        Extent entries = usedEntries == 0 ? Extent.NONE : Extent.append(file, encodedDictionary);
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
                whole.build(),
                Extent.NONE);
    }
}
