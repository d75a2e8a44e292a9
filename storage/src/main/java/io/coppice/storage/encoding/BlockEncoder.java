package io.coppice.storage.encoding;

import io.coppice.core.hash.BytesTable;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
import io.coppice.storage.file.ByteSink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Writes the vectors of one stream as blocks, whose type and row count the reader knows. It learns
/// from each for the next, and many threads may use it.
///
/// ```
/// flags (u8): 1 for NULLs, and then the validity bitmap's words as a run; 2 if inner streams lie apart
/// LONG    a run (see IntegerEncoder)
/// DOUBLE  see FloatCodec
/// WIDE    the high halves as a run, the low halves as a run
/// BYTES   see CodedStrings and TextEncoder
/// LIST    the lengths as a run, and the elements as an inner stream
/// TUPLE   each field as an inner stream
/// ```
///
/// An inner stream is a block. One that lies apart is a section in the tail, so that it can be left
/// unread, and its offset there and its length (counts) stand in its place.
public final class BlockEncoder {
    static final int HAS_NULLS = 1;
    static final int INNER_APART = 2;

    private static final int FEWEST_CODED = 64;
    private static final int TRIED_FOR_REPEATS = 1024;

    /// Writes a run of integers.
    interface RunWriter {
        Encoding write(long[] values, int count, ByteSink sink, Scratch scratch);
    }

    private final DataType type;
    private final boolean dense;
    private final RunWriter runs;
    private final TextEncoder text;
    private final List<BlockEncoder> inner;

    /// For a part's column.
    public BlockEncoder(DataType type) {
        this(type, true);
    }

    /// @param dense whether the blocks are worth a closer look, and the encodings after LZ4
    public BlockEncoder(DataType type, boolean dense) {
        this.type = type;
        this.dense = dense;
        runs = dense ? DenseIntegers::write : IntegerEncoder::write;
        text = new TextEncoder(dense);
        inner =
                type.isComposite()
                        ? type.elements().stream()
                                .map(element -> new BlockEncoder(element, dense))
                                .toList()
                        : List.of();
    }

    /// Quickly writes a block that holds all its own bytes, for [Block#readWhole]. It uses only the
    /// encodings up to LZ4, which are all that the commit log has.
    public static void writeWhole(DataType type, Vector vector, ByteSink sink, Scratch scratch) {
        new BlockEncoder(type, false).write(vector.flat(scratch), sink, null, scratch);
    }

    /// Writes a flat vector.
    ///
    /// @param tail where the bytes of strings and the inner streams go, so that they can be left
    ///   unread
    /// @return the encoding that carries most of the block
    public Encoding write(Vector vector, ByteSink head, @Nullable ByteSink tail, Scratch scratch) {
        int count = vector.size();
        long[] validity = writeFlags(vector, tail, head, scratch);
        Vector values = validity == null ? vector : withoutStrayValues(vector, validity, scratch);
        return switch (values) {
            case LongVector longs -> runs.write(longs.values(), count, head, scratch);
            case DoubleVector doubles ->
                    FloatCodec.write(
                            doubles.values(),
                            count,
                            type.kind() == Kind.FLOAT32,
                            runs,
                            head,
                            scratch);
            case WideVector wide -> {
                runs.write(wide.high(), count, head, scratch);
                yield runs.write(wide.low(), count, head, scratch);
            }
            case BytesVector strings -> writeStrings(strings, head, tail, scratch);
            case ListVector list -> {
                runs.write(
                        IntegerEncoder.lengths(list.offsets(), count, scratch),
                        count,
                        head,
                        scratch);
                yield inner.getFirst()
                        .writeInner(
                                list.elements().slice(0, list.offsets()[count], scratch),
                                head,
                                tail,
                                scratch);
            }
            case TupleVector tuple -> {
                Encoding last = Encoding.CONSTANT;
                for (int i = 0; i < inner.size(); i++) {
                    last = inner.get(i).writeInner(tuple.fields().get(i), head, tail, scratch);
                }
                yield last;
            }
            case ConstantVector _, DictionaryVector _, BitVector _ ->
                    throw new IllegalArgumentException("not flat");
        };
    }

    /// Returns the validity bitmap, if there is a NULL.
    private long @Nullable [] writeFlags(
            Vector vector, @Nullable ByteSink tail, ByteSink head, Scratch scratch) {
        long[] validity = vector.nullCount() == 0 ? null : vector.validity();
        head.writeByte(
                (validity == null ? 0 : HAS_NULLS)
                        | (tail == null || inner.isEmpty() ? 0 : INNER_APART));
        if (validity != null) {
            IntegerEncoder.write(validity, Bits.words(vector.size()), head, scratch);
        }
        return validity;
    }

    private Encoding writeInner(
            Vector vector, ByteSink head, @Nullable ByteSink tail, Scratch scratch) {
        if (tail == null) {
            return write(vector, head, null, scratch);
        }
        int mark = scratch.mark();
        ByteSink block = new ByteSink();
        Encoding encoding = write(vector, block, tail, scratch);
        int start = tail.size();
        tail.writeRaw(block.array(), 0, block.size());
        head.writeCount(start);
        head.writeCount(tail.seal(start));
        scratch.release(mark);
        return encoding;
    }

    /// Writes strings that are all in the part's dictionary.
    public Encoding writeCodes(DictionaryVector coded, ByteSink head, Scratch scratch) {
        int count = coded.size();
        long[] validity = writeFlags(coded, null, head, scratch);
        Encoding.DICTIONARY.write(head);
        writeRun(coded.codes(), count, validity, head, scratch);
        return Encoding.DICTIONARY;
    }

    /// Writes strings of which some are among the first `shared` entries of the part's dictionary.
    ///
    /// @param codes negative for the others, and not for a NULL; it is changed
    public Encoding writeMixed(
            BytesVector strings,
            int[] codes,
            int shared,
            ByteSink head,
            ByteSink tail,
            Scratch scratch) {
        int count = strings.size();
        long[] validity = writeFlags(strings, null, head, scratch);
        int[] ownRows = scratch.ints(count);
        int found = 0;
        for (int i = 0; i < count; i++) {
            ownRows[found] = i;
            found += codes[i] >>> 31;
        }
        BytesVector own = strings.gather(ownRows, found, scratch);
        int[] numbers = Vectors.sequence(0, found, scratch);
        BytesVector distinct = distinct(own, numbers, scratch);
        for (int i = 0; i < found; i++) {
            codes[ownRows[i]] = shared + numbers[i];
        }
        return writeMixed(
                shared,
                distinct == null ? own : distinct,
                codes,
                count,
                validity,
                head,
                tail,
                scratch);
    }

    private Encoding writeStrings(
            BytesVector strings, ByteSink head, @Nullable ByteSink tail, Scratch scratch) {
        int count = strings.size();
        int[] numbers = scratch.ints(dense ? count : 0);
        BytesVector distinct = dense ? distinct(strings, numbers, scratch) : null;
        return distinct == null
                ? text.write(strings, runs, head, tail, scratch)
                : writeMixed(0, distinct, numbers, count, null, head, tail, scratch);
    }

    private Encoding writeMixed(
            int shared,
            BytesVector own,
            int[] codes,
            int count,
            long @Nullable [] validity,
            ByteSink head,
            @Nullable ByteSink tail,
            Scratch scratch) {
        Encoding.MIXED.write(head);
        head.writeCount(shared);
        head.writeCount(own.size());
        writeRun(codes, count, validity, head, scratch);
        text.write(own, runs, head, tail, scratch);
        return Encoding.MIXED;
    }

    /// A NULL takes its neighbour's code.
    private void writeRun(
            int[] codes, int count, long @Nullable [] validity, ByteSink head, Scratch scratch) {
        long[] wide = scratch.longs(count);
        for (int i = 0; i < count; i++) {
            wide[i] = codes[i];
        }
        if (validity != null) {
            wide =
                    withoutStrayValues(new LongVector(wide, count), validity, scratch)
                            .longs(scratch);
        }
        runs.write(wide, count, head, scratch);
    }

    /// The distinct strings, if enough of them repeat to pay for a code for each row. Only then
    /// does it change `numbers`, to the rows' places among them.
    private static @Nullable BytesVector distinct(
            BytesVector strings, int[] numbers, Scratch scratch) {
        int count = strings.size();
        if (count < FEWEST_CODED || strings.offsets()[count] == 0) {
            return null;
        }
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        int[] places = scratch.ints(count);
        BytesTable table = new BytesTable();
        for (int i = 0; i < count; i++) {
            places[i] = table.add(bytes, offsets[i], offsets[i + 1] - offsets[i]);
            if (i == TRIED_FOR_REPEATS && table.size() > i - i / 8) {
                return null;
            }
        }
        // Text shrinks to a half or less, and a code takes up to two bytes.
        long saved = strings.byteSize() - table.entries().byteSize();
        if (saved / 2 < (long) count * IntegerEncoder.width(table.size() - 1L) / 8
                || table.size() > count - count / 8) {
            return null;
        }
        System.arraycopy(places, 0, numbers, 0, count);
        return table.entries();
    }

    /// Puts under each NULL what costs least: nothing for a string or an array, and else a
    /// neighbour's value.
    private Vector withoutStrayValues(Vector vector, long[] validity, Scratch scratch) {
        int count = vector.size();
        int[] offsets =
                vector instanceof BytesVector strings
                        ? strings.offsets()
                        : vector instanceof ListVector list ? list.offsets() : null;
        if (offsets != null) {
            long stray = 0;
            for (int i = 0; i < count; i++) {
                stray |= offsets[i + 1] - offsets[i] & (validity[i >>> 6] >>> i & 1) - 1;
            }
            if (stray == 0) {
                return vector;
            }
            VectorBuilder emptied = new VectorBuilder(type, count, scratch);
            for (int i = 0; i < count; i++) {
                emptied.appendRow(vector, i);
            }
            return emptied.build();
        }
        int source = 0;
        while (source < count - 1 && !Bits.get(validity, source)) {
            source++;
        }
        int[] sources = scratch.ints(count);
        for (int i = 0; i < count; i++) {
            source += i - source & -(int) (validity[i >>> 6] >>> i & 1);
            sources[i] = source;
        }
        return vector.withValidity(null, scratch).gather(sources, count, scratch);
    }
}
