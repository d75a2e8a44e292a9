package io.coppice.formats.parquet;

import io.coppice.core.text.Int128;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Words;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/// A column as the file stores it, and how its values become those of a [DataType].
///
/// @param index its place among a row group's chunks
/// @param width the bytes of a value, or 0 for booleans and strings
/// @param repetition the greatest repetition level
/// @param definition the definition level of a value that is not NULL
record Leaf(
        int index,
        String path,
        Type physical,
        int width,
        int repetition,
        int definition,
        DataType type) {
    private static final long JULIAN_DAY_OF_1970 = 2_440_588;
    private static final long NANOSECONDS_A_DAY = 86_400_000_000_000L;
    private static final int LONGEST_FIXED = 1 << 20;

    static Leaf of(
            SchemaElement element,
            int index,
            String path,
            int repetition,
            int definition,
            boolean nullable) {
        int width =
                switch (element.type) {
                    case BOOLEAN, BYTE_ARRAY -> 0;
                    case INT32, FLOAT -> 4;
                    case INT64, DOUBLE -> 8;
                    case INT96 -> 12;
                    case FIXED_LEN_BYTE_ARRAY -> element.type_length;
                };
        Malformed.unless(
                width >= 0 && width <= LONGEST_FIXED,
                "a fixed length is negative, or above the limit of 1 MiB");
        return new Leaf(
                index,
                path,
                element.type,
                width,
                repetition,
                definition,
                LogicalTypes.read(element).withNullable(nullable));
    }

    /// The values of a physical vector in this column's type, possibly in the same array. One that
    /// the type cannot hold is refused.
    Vector convert(Vector values) {
        if (values instanceof BytesVector bytes && type.kind() != Kind.STRING) {
            VectorBuilder out = new VectorBuilder(type, bytes.size());
            for (int i = 0; i < bytes.size(); i++) {
                Malformed.unless(
                        width == 0 || bytes.length(i) == width,
                        "a value is not of its fixed length");
                convert(bytes.bytes(), bytes.offsets()[i], bytes.offsets()[i + 1], out);
            }
            return out.build();
        }
        if (values instanceof LongVector longs && type.bits() != 64) {
            long mask = type.kind() == Kind.UINT32 ? 0xFFFF_FFFFL : -1;
            long min = type.minValue();
            long max = type.maxValue();
            long[] numbers = longs.values();
            for (int i = 0; i < longs.size(); i++) {
                numbers[i] &= mask;
                if (numbers[i] < min || numbers[i] > max) {
                    throw outOfRange();
                }
            }
        }
        return values;
    }

    private void convert(byte[] bytes, int from, int to, VectorBuilder out) {
        switch (type.kind()) {
            case UUID ->
                    out.appendWide(
                            Long.reverseBytes(Words.getLong(bytes, from)),
                            Long.reverseBytes(Words.getLong(bytes, from + 8)));
            case FLOAT32 ->
                    out.appendDouble(
                            Float.float16ToFloat((short) Words.getPartial(bytes, from, 2)));
            case DATE_TIME64 -> {
                try {
                    out.appendLong(
                            Math.addExact(
                                    Math.multiplyExact(
                                            Words.getInt(bytes, from + 8) - JULIAN_DAY_OF_1970,
                                            NANOSECONDS_A_DAY),
                                    Words.getLong(bytes, from)));
                } catch (ArithmeticException overflow) {
                    throw outOfRange();
                }
            }
            default -> decimal(bytes, from, to, out);
        }
    }

    /// Big-endian two's complement of any length.
    private void decimal(byte[] bytes, int from, int to, VectorBuilder out) {
        long high = from < to && bytes[from] < 0 ? -1 : 0;
        long low = high;
        for (int at = from; at < to; at++) {
            if (high >> 55 != high >> 63) {
                throw outOfRange();
            }
            high = high << 8 | low >>> 56;
            low = low << 8 | (bytes[at] & 0xFF);
        }
        if (!Int128.hasAtMostDigits(high, low, type.precision())) {
            throw outOfRange();
        }
        if (type.lane() == Lane.WIDE) {
            out.appendWide(high, low);
        } else {
            out.appendLong(low);
        }
    }

    private Malformed outOfRange() {
        return new Malformed("a value is out of the range of " + type.bare());
    }
}
