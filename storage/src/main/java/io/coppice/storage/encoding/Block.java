package io.coppice.storage.encoding;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.RangeTest;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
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
import io.coppice.core.vector.WideVector;
import io.coppice.storage.file.ByteSource;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// A block as [BlockEncoder] wrote it. It can be tested and decoded any number of times, in part or
/// whole.
public final class Block {
    /// The sections after a block's head, which hold the bytes of its strings.
    public interface Tail {
        /// Reads and checks the section at `offset` from the head's end, into the start of
        /// `buffer`.
        void read(int offset, int length, byte[] buffer);
    }

    private final DataType type;
    private final int count;
    private final long @Nullable [] validity;
    private final ByteSource values;
    private final @Nullable Tail tail;
    private final @Nullable Supplier<BytesVector> dictionary;

    public Block(
            DataType type,
            int count,
            ByteSource head,
            @Nullable Tail tail,
            @Nullable Supplier<BytesVector> dictionary,
            Scratch scratch) {
        this.type = type;
        this.count = count;
        this.validity =
                head.readBoolean() ? Integers.parse(head, Bits.words(count)).longs(scratch) : null;
        this.values = head;
        this.tail = tail;
        this.dictionary = dictionary;
    }

    /// Reads what [BlockEncoder#writeWhole] wrote as a flat vector, and leaves `source` after it.
    public static Vector readWhole(DataType type, int count, ByteSource source, Scratch scratch) {
        return new Block(type, count, source, null, null, scratch)
                .decode(source, null, count, scratch)
                .flat(scratch);
    }

    /// The first `picked` of `rows`, or all rows if there is no list.
    public Vector decode(int @Nullable [] rows, int picked, Scratch scratch) {
        return decode(values.fork(), rows, picked, scratch);
    }

    /// The rows that pass a test of a column in the long lane, found without decoding where it is
    /// packed.
    public long[] select(RangeTest test, Scratch scratch) {
        long[] bits = Integers.parse(values.fork(), count).select(test, scratch);
        if (test.negated()) {
            bits = Bits.not(bits, count, scratch);
        }
        if (validity != null) {
            Bits.and(bits, validity, count);
        }
        return bits;
    }

    private Vector decode(ByteSource source, int @Nullable [] rows, int picked, Scratch scratch) {
        Vector vector;
        if (type.lane() == Lane.LONG) {
            vector = Integers.parse(source, count).vector(rows, picked, scratch);
        } else {
            vector = decodeAll(source, scratch);
            vector = rows == null ? vector : vector.gather(rows, picked, scratch);
        }
        return validity == null
                ? vector
                : vector.withValidity(
                        rows == null ? validity : Bits.gather(validity, rows, picked, scratch),
                        scratch);
    }

    private Vector decodeAll(ByteSource source, Scratch scratch) {
        return switch (type.lane()) {
            case LONG -> new LongVector(Integers.parse(source, count).longs(scratch), count);
            case DOUBLE ->
                    new DoubleVector(
                            FloatCodec.read(source, count, type.kind() == Kind.FLOAT32, scratch),
                            count);
            case WIDE ->
                    new WideVector(
                            Integers.parse(source, count).longs(scratch),
                            Integers.parse(source, count).longs(scratch),
                            count);
            case BYTES -> {
                Encoding encoding = Encoding.read(source);
                yield encoding == Encoding.DICTIONARY
                        ? decodeCodes(source, scratch)
                        : TextCodec.read(encoding, source, count, tail, scratch);
            }
            case LIST -> {
                int[] offsets = Integers.parse(source, count).offsets(scratch);
                yield new ListVector(
                        decodeInner(type.element(), offsets[count], source, scratch),
                        offsets,
                        count,
                        null);
            }
            case TUPLE ->
                    new TupleVector(
                            type.elements().stream()
                                    .map(field -> decodeInner(field, count, source, scratch))
                                    .toList(),
                            count,
                            null);
        };
    }

    private Vector decodeCodes(ByteSource source, Scratch scratch) {
        BytesVector entries = requireNonNull(dictionary).get();
        Integers codes = Integers.parse(source, count);
        if (codes instanceof Integers.Constant only) {
            return new ConstantVector(entries.slice((int) only.value(), 1, scratch), count);
        }
        return new DictionaryVector(entries, true, codes.ints(scratch), count, null);
    }

    private Vector decodeInner(DataType inner, int size, ByteSource source, Scratch scratch) {
        return new Block(inner, size, source, tail, null, scratch)
                .decode(source, null, size, scratch)
                .flat(scratch);
    }
}
