package io.coppice.embedded;

import static java.util.Objects.requireNonNull;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Reads the flat vectors of one type as Java's values.
final class JavaValues {
    private final DataType type;
    private final ZoneId zone;
    private final ValueWriter writer;
    private final List<JavaValues> elements;

    JavaValues(DataType type, ZoneId sessionZone) {
        this.type = type;
        zone = Objects.requireNonNullElse(type.zone(), sessionZone);
        writer = ValueWriter.of(type, sessionZone);
        elements =
                type.elements().stream()
                        .map(element -> new JavaValues(element, sessionZone))
                        .toList();
    }

    static Class<?> classOf(DataType type) {
        return switch (type.kind()) {
            case BOOL -> Boolean.class;
            case INT8, INT16, INT32, UINT8, UINT16 -> Integer.class;
            case INT64, UINT32 -> Long.class;
            case UINT64, INT128, UINT128, INT256, UINT256 -> BigInteger.class;
            case FLOAT32 -> Float.class;
            case FLOAT64 -> Double.class;
            case DECIMAL, DECIMAL256 -> BigDecimal.class;
            case DATE, DATE32 -> LocalDate.class;
            case DATE_TIME, DATE_TIME64 -> OffsetDateTime.class;
            case UUID -> UUID.class;
            case ARRAY, TUPLE -> List.class;
            case MAP -> Map.class;
            case AGGREGATE_FUNCTION -> byte[].class;
            default -> String.class;
        };
    }

    boolean isBigNumber() {
        return type.isBigNumber();
    }

    long asLong(Vector vector, int row) {
        if (type.isInteger()
                && vector instanceof LongVector longs
                && (longs.values()[row] >= 0 || !type.ordersUnsigned())) {
            return longs.values()[row];
        }
        return new BigDecimal(number(vector, row).toString()).longValueExact();
    }

    double asDouble(Vector vector, int row) {
        return vector instanceof DoubleVector doubles
                ? doubles.values()[row]
                : number(vector, row).doubleValue();
    }

    private Number number(Vector vector, int row) {
        return switch (asObject(vector, row)) {
            case Number number -> number;
            case Boolean truth -> truth ? 1 : 0;
            case null, default ->
                    throw new IllegalArgumentException(
                            "A value of the type " + type + " is not a number");
        };
    }

    String asString(Vector vector, int row) {
        TextBuffer text = new TextBuffer();
        writer.write(vector, row, text);
        return text.toString();
    }

    @Nullable Object asObject(Vector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        }
        long value = vector instanceof LongVector longs ? longs.values()[row] : 0;
        return switch (type.kind()) {
            case BOOL -> value != 0;
            case INT8, INT16, INT32, UINT8, UINT16 -> Integer.valueOf((int) value);
            case INT64, UINT32 -> Long.valueOf(value);
            case UINT64 -> new BigInteger(Long.toUnsignedString(value));
            case FLOAT32 -> Float.valueOf((float) asDouble(vector, row));
            case FLOAT64 -> Double.valueOf(asDouble(vector, row));
            case DECIMAL ->
                    new BigDecimal(asString(vector, row))
                            .setScale(type.scale(), RoundingMode.UNNECESSARY);
            case DATE, DATE32 -> LocalDate.ofEpochDay(value);
            case DATE_TIME, DATE_TIME64 -> {
                long ticks = Math.powExact(10L, type.scale());
                yield OffsetDateTime.ofInstant(
                        Instant.ofEpochSecond(
                                Math.floorDiv(value, ticks),
                                Math.floorMod(value, ticks) * (1_000_000_000 / ticks)),
                        zone);
            }
            case INT128, UINT128, INT256, UINT256 -> new BigInteger(asString(vector, row));
            case DECIMAL256 -> new BigDecimal(asString(vector, row)).setScale(type.scale());
            case UUID -> UUID.fromString(asString(vector, row));
            case ARRAY -> items((ListVector) vector, row);
            case TUPLE ->
                    IntStream.range(0, elements.size())
                            .<@Nullable Object>mapToObj(i ->
                                    elements.get(i)
                                            .asObject(((TupleVector) vector).fields().get(i), row))
                            .toList();
            case MAP -> {
                Map<Object, @Nullable Object> map = new LinkedHashMap<>();
                for (Object item : items((ListVector) vector, row)) {
                    List<?> pair = (List<?>) requireNonNull(item);
                    if (!map.containsKey(pair.getFirst())) {
                        map.put(requireNonNull(pair.getFirst()), pair.getLast());
                    }
                }
                yield map;
            }
            case AGGREGATE_FUNCTION -> ((BytesVector) vector).get(row);
            default -> asString(vector, row);
        };
    }

    private List<@Nullable Object> items(ListVector lists, int row) {
        return IntStream.range(lists.offsets()[row], lists.offsets()[row + 1])
                .<@Nullable Object>mapToObj(i -> elements.getFirst().asObject(lists.elements(), i))
                .toList();
    }
}
