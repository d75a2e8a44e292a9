package io.coppice.formats.parquet;

import io.coppice.core.text.Int128;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.UUID;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/// A column as the file stores it, and how its values become those of a [DataType].
///
/// @param index its place among a row group's chunks
/// @param width the bytes of a value, or 0 for booleans and strings
/// @param repetition the greatest repetition level
/// @param definition the definition level of a value that is not NULL
/// @param annotation what the schema says that the values are
/// @param calendar that of its dates or instants, if it is not today's
record Leaf(
        int index,
        String path,
        Type physical,
        int width,
        int repetition,
        int definition,
        DataType type,
        LogicalType annotation,
        @Nullable LegacyCalendar calendar) {
    static final String OUT_OF_RANGE = "a value is out of the range of ";
    private static final long JULIAN_DAY_OF_1970 = 2_440_588;
    private static final long SECONDS_A_DAY = 86_400;
    private static final int LONGEST_DECIMAL = 1000;
    private static final int LONGEST_FIXED = 1 << 20;

    static Leaf of(
            SchemaElement element,
            int index,
            String path,
            int repetition,
            int definition,
            boolean nullable,
            ValueRules rules,
            String column) {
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
        LogicalType annotation = LogicalTypes.annotation(element);
        boolean int96 = element.type == Type.INT96;
        DataType type =
                int96
                        ? DataType.dateTime64(rules.inMicroseconds().test(column) ? 6 : 9, null)
                        : isWide(element.type, annotation) && rules.asText().test(column)
                                ? DataType.STRING
                                : LogicalTypes.read(element);
        return new Leaf(
                index,
                path,
                element.type,
                width,
                repetition,
                definition,
                type.withNullable(nullable || type.nullable()),
                annotation,
                int96
                        ? rules.int96Calendar()
                        : type.isDate() || (type.isDateTime() && type.zone() == null)
                                ? rules.calendar()
                                : null);
    }

    private static boolean isWide(Type physical, LogicalType annotation) {
        return (physical == Type.BYTE_ARRAY || physical == Type.FIXED_LEN_BYTE_ARRAY)
                && annotation.isSetDECIMAL()
                && annotation.getDECIMAL().precision > DataType.MAX_PRECISION;
    }

    /// Whether the file may hold values here that the type does not, and that another type would.
    boolean mayOverflow() {
        return physical == Type.INT96
                ? type.scale() == 9
                : type.isDecimal() && isWide(physical, annotation);
    }

    /// Whether the values are ordered as the type orders them, in a file that says so. The format
    /// gives some annotations, and may give later ones, no order at all.
    boolean hasOrder() {
        return physical != Type.INT96
                && (type.kind() != Kind.STRING
                        || (physical == Type.BYTE_ARRAY
                                && (!annotation.isSet()
                                        || annotation.isSetSTRING()
                                        || annotation.isSetENUM()
                                        || annotation.isSetJSON()
                                        || annotation.isSetBSON())));
    }

    /// The values of a physical vector in this column's type, possibly in the same array. One that
    /// the type cannot hold is refused.
    Vector convert(Vector stored) {
        Vector values = stored;
        if (values instanceof BytesVector bytes
                && (type.kind() != Kind.STRING || annotation.isSetDECIMAL())) {
            VectorBuilder out = new VectorBuilder(type, bytes.size());
            for (int i = 0; i < bytes.size(); i++) {
                Malformed.unless(
                        width == 0 || bytes.length(i) == width,
                        "a value is not of its fixed length");
                convert(bytes.bytes(), bytes.offsets()[i], bytes.offsets()[i + 1], out);
            }
            values = out.build();
        }
        if (values instanceof LongVector longs && calendar != null) {
            calendar.rebase(longs.values(), longs.size(), type);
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
            case DATE_TIME64 ->
                    out.appendLong(
                            int96(
                                    Words.getInt(bytes, from + 8) - JULIAN_DAY_OF_1970,
                                    Words.getLong(bytes, from)));
            case STRING -> out.appendString(spelledOut(bytes, from, to));
            default -> decimal(bytes, from, to, out);
        }
    }

    private long int96(long day, long nanoseconds) {
        boolean fine = type.scale() == 9;
        try {
            return Math.addExact(
                    Math.multiplyExact(day, SECONDS_A_DAY * (fine ? 1_000_000_000 : 1_000_000)),
                    fine ? nanoseconds : Math.floorDiv(nanoseconds, 1000));
        } catch (ArithmeticException overflow) {
            throw outOfRange();
        }
    }

    /// A decimal that no type holds keeps all its digits as text.
    private String spelledOut(byte[] bytes, int from, int to) {
        int scale = annotation.getDECIMAL().scale;
        Malformed.unless(
                to - from <= LONGEST_DECIMAL && Math.abs((long) scale) <= LONGEST_DECIMAL,
                "a decimal has more than the limit of 1000 bytes or places");
        return from == to
                ? "0"
                : new BigDecimal(new BigInteger(bytes, from, to - from), scale)
                        .stripTrailingZeros()
                        .toPlainString();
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
        return new Malformed(OUT_OF_RANGE + type.bare());
    }
}
