package io.coppice.storage.encoding;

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
import io.coppice.core.vector.WideVector;
import io.coppice.storage.file.ByteSink;
import org.jspecify.annotations.Nullable;

/// Writes a vector as a block, whose type and row count the reader knows.
///
/// ```
/// has NULLs (u8), and if so the validity bitmap's words as a run; then by lane:
/// LONG    a run (see IntegerEncoder)
/// DOUBLE  see FloatCodec
/// WIDE    the high halves as a run, the low halves as a run
/// BYTES   DICTIONARY and the codes as a run; or text (see TextCodec) and the lengths as a run
/// LIST    the lengths as a run, the elements as a block
/// TUPLE   each field as a block
/// ```
public final class BlockEncoder {
    private BlockEncoder() {}

    /// Writes a block that holds all its own bytes, for [Block#readWhole].
    public static void writeWhole(DataType type, Vector vector, ByteSink sink, Scratch scratch) {
        write(type, vector.flat(scratch), sink, null, scratch);
    }

    /// Writes a block.
    ///
    /// @param vector flat, or strings coded by the dictionary that the reader will have
    /// @param tail where the bytes of strings go, so that they can be left unread
    /// @return the encoding that carries most of the block
    public static Encoding write(
            DataType type, Vector vector, ByteSink head, @Nullable ByteSink tail, Scratch scratch) {
        int count = vector.size();
        long[] validity = vector.nullCount() == 0 ? null : vector.validity();
        head.writeBoolean(validity != null);
        if (validity != null) {
            IntegerEncoder.write(validity, Bits.words(count), head, scratch);
        }
        Vector values =
                validity == null ? vector : withoutStrayValues(type, vector, validity, scratch);
        return switch (values) {
            case LongVector longs -> IntegerEncoder.write(longs.values(), count, head, scratch);
            case DoubleVector doubles ->
                    FloatCodec.write(
                            doubles.values(), count, type.kind() == Kind.FLOAT32, head, scratch);
            case WideVector wide -> {
                IntegerEncoder.write(wide.high(), count, head, scratch);
                yield IntegerEncoder.write(wide.low(), count, head, scratch);
            }
            case DictionaryVector coded -> {
                long[] codes = scratch.longs(count);
                int[] narrow = coded.codes();
                for (int i = 0; i < count; i++) {
                    codes[i] = narrow[i];
                }
                Encoding.DICTIONARY.write(head);
                IntegerEncoder.write(codes, count, head, scratch);
                yield Encoding.DICTIONARY;
            }
            case BytesVector strings -> TextCodec.write(strings, head, tail, scratch);
            case ListVector list -> {
                IntegerEncoder.writeLengths(list.offsets(), count, head, scratch);
                yield write(
                        type.element(),
                        list.elements().slice(0, list.offsets()[count], scratch),
                        head,
                        tail,
                        scratch);
            }
            case TupleVector tuple -> {
                Encoding last = Encoding.CONSTANT;
                for (int i = 0; i < tuple.fields().size(); i++) {
                    last =
                            write(
                                    type.elements().get(i),
                                    tuple.fields().get(i),
                                    head,
                                    tail,
                                    scratch);
                }
                yield last;
            }
            case ConstantVector _, BitVector _ -> throw new IllegalArgumentException("not flat");
        };
    }

    /// Puts under each NULL what costs least: nothing for a string or an array, and else a
    /// neighbour's value.
    private static Vector withoutStrayValues(
            DataType type, Vector vector, long[] validity, Scratch scratch) {
        int count = vector.size();
        if (vector instanceof BytesVector || vector instanceof ListVector) {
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
            source = Bits.get(validity, i) ? i : source;
            sources[i] = source;
        }
        return vector.gather(sources, count, scratch);
    }
}
