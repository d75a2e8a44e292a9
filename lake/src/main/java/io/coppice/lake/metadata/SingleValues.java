package io.coppice.lake.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Single values, as the metadata holds them in bounds, partitions and defaults.
///
/// Each is read into a form that a promotion of its type does not change: a `Long` for truth
/// values, whole numbers, dates and times, a `Double`, a `BigInteger` for a decimal's digits, and a
/// `ByteBuffer` for the rest.
public final class SingleValues {
    private static final long SECONDS_A_DAY = 86_400;

    private SingleValues() {}

    /// A bound of a type, or `null` if it is none. One that is too short is from before a
    /// promotion.
    public static @Nullable Object ofBound(DataType type, @Nullable ByteBuffer stored) {
        if (stored == null || type.kind() == Kind.STRING) {
            return stored;
        }
        ByteBuffer bytes = stored.slice().order(ByteOrder.LITTLE_ENDIAN);
        int length = bytes.remaining();
        if (type.isDecimal()) {
            return length == 0 || length > 16 ? null : new BigInteger(array(bytes));
        }
        if (type.kind() == Kind.UUID) {
            return length == 16 ? stored : null;
        }
        if (type.kind() == Kind.BOOL) {
            return length == 1 ? Long.valueOf(bytes.get() == 0 ? 0 : 1) : null;
        }
        if (length != 4 && length != 8) {
            return null;
        }
        if (type.isFloat()) {
            return length == 4 ? (double) bytes.getFloat() : bytes.getDouble();
        }
        if (length == 8) {
            return bytes.getLong();
        }
        long number = bytes.getInt();
        return !type.isDateTime()
                ? Long.valueOf(number)
                : Math.abs(number) < Long.MAX_VALUE / ticksADay(type)
                        ? Long.valueOf(number * ticksADay(type))
                        : null;
    }

    public static long ticksADay(DataType type) {
        return type.isDateTime() ? SECONDS_A_DAY * Math.powExact(10L, type.scale()) : 1;
    }

    public static byte[] array(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        return bytes;
    }

    /// A value as a vector of one row.
    ///
    /// @throws IllegalArgumentException if the type does not hold it
    public static Vector vector(DataType type, @Nullable Object value) {
        VectorBuilder out = new VectorBuilder(type, 1);
        append(value, out);
        return out.build();
    }

    /// The value of a field that a file lacks.
    public static Vector initial(IcebergField field) {
        VectorBuilder out = new VectorBuilder(field.type(), 1);
        append(field, field.initial(), out);
        return out.build();
    }

    private static void append(@Nullable Object value, VectorBuilder out) {
        DataType type = out.type();
        switch (value) {
            case null -> {
                if (!type.nullable()) {
                    throw new IllegalArgumentException("it is required, and has no value");
                }
                out.appendNull();
            }
            case Long number when type.lane() == Lane.LONG && !type.isDecimal() ->
                    out.appendLong(number);
            case Double number when type.isFloat() -> out.appendDouble(number);
            case BigInteger digits when type.isDecimal() && type.lane() == Lane.WIDE ->
                    out.appendWide(digits.shiftRight(Long.SIZE).longValue(), digits.longValue());
            case BigInteger digits when type.isDecimal() && digits.bitLength() < Long.SIZE ->
                    out.appendLong(digits.longValue());
            case ByteBuffer bytes when type.kind() == Kind.STRING ->
                    out.appendBytes(array(bytes), 0, bytes.remaining());
            case ByteBuffer bytes when type.kind() == Kind.UUID && bytes.remaining() == 16 ->
                    out.appendWide(bytes.slice().getLong(0), bytes.slice().getLong(8));
            default ->
                    throw new IllegalArgumentException(
                            "its value is not of the type " + type.bare());
        }
    }

    private static void append(IcebergField field, @Nullable JsonNode json, VectorBuilder out) {
        if (json == null || json.isNull()) {
            append(null, out);
            return;
        }
        List<IcebergField> children = field.children();
        switch (field.declared()) {
            case "struct" -> {
                for (int i = 0; i < children.size(); i++) {
                    IcebergField child = children.get(i);
                    String id = Integer.toString(child.id());
                    append(child, json.has(id) ? json.get(id) : child.initial(), out.child(i));
                }
            }
            case "list" ->
                    json.forEach(element -> append(children.getFirst(), element, out.child(0)));
            case "map" -> {
                List<IcebergField> sides = children.getFirst().children();
                for (int i = 0; i < json.required("keys").size(); i++) {
                    append(sides.get(0), json.required("keys").get(i), out.child(0).child(0));
                    append(sides.get(1), json.required("values").get(i), out.child(0).child(1));
                    out.child(0).endRow();
                }
            }
            default -> {
                append(ofJson(field, json.asText()), out);
                return;
            }
        }
        out.endRow();
    }

    private static Object ofJson(IcebergField field, String text) {
        DataType type = field.type();
        return switch (field.declared()) {
            case "boolean" -> Boolean.parseBoolean(text) ? 1L : 0L;
            case "int", "long" -> Long.parseLong(text);
            case "float" -> (double) Float.parseFloat(text);
            case "double" -> Double.parseDouble(text);
            case "date" -> LocalDate.parse(text).toEpochDay();
            case "time" -> LocalTime.parse(text).toNanoOfDay() / 1000;
            case "timestamp", "timestamp_ns" ->
                    ticks(
                            LocalDateTime.parse(text.contains("T") ? text : text + "T00:00")
                                    .toInstant(ZoneOffset.UTC),
                            type);
            case "timestamptz", "timestamptz_ns" ->
                    ticks(OffsetDateTime.parse(text).toInstant(), type);
            case "string" -> ByteBuffer.wrap(text.getBytes(UTF_8));
            default ->
                    type.isDecimal()
                            ? new BigDecimal(text).setScale(type.scale()).unscaledValue()
                            : ByteBuffer.wrap(HexFormat.of().parseHex(text.replace("-", "")));
        };
    }

    private static long ticks(Instant time, DataType type) {
        return Math.addExact(
                Math.multiplyExact(time.getEpochSecond(), Math.powExact(10L, type.scale())),
                time.getNano() / Math.powExact(10L, 9 - type.scale()));
    }
}
