package io.coppice.lake.scan;

import com.dynatrace.hash4j.hashing.Hasher32;
import com.dynatrace.hash4j.hashing.Hashing;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.WideVector;
import io.coppice.lake.metadata.PartitionField;
import io.coppice.lake.metadata.SingleValues;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Tells from the values of a partition field what its source column may hold.
///
/// Iceberg's own planner projects a predicate onto the partition, which works for comparisons only.
/// This goes the other way: `day(ts) = 19723` becomes a range of `ts`, and a bucket becomes a
/// [Probe]. The evaluator then prunes through any function of the column.
final class TransformBounds {
    private static final int HOURS_A_DAY = 24;

    private TransformBounds() {}

    /// @param lower with `upper`, the ends of the field's values as [SingleValues]. Absent if all
    ///   are NULL.
    static Bounds of(
            PartitionField field,
            DataType type,
            @Nullable Object lower,
            @Nullable Object upper,
            boolean hasNull,
            boolean mayBeNaN) {
        if (!field.transform().matches("identity|year|month|day|hour") && field.parameter() == 0) {
            return Bounds.unknown(type);
        }
        if (lower == null || upper == null) {
            return Bounds.ONLY_NULL;
        }
        if (field.transform().equals("bucket")) {
            return new Bounds(
                    hasNull,
                    Range.ANY,
                    null,
                    lower instanceof Long first && upper instanceof Long last
                            ? new Buckets(type, field.parameter(), first, last)
                            : null);
        }
        try {
            return Bounds.of(
                    switch (field.transform()) {
                        case "identity" -> between(type, lower, upper, mayBeNaN);
                        case "truncate" -> truncated(type, lower, upper, field.parameter());
                        default ->
                                lower instanceof Long first
                                                && upper instanceof Long last
                                                && (type.isDate() || type.isDateTime())
                                        // Old writers put some times before 1970 into the following
                                        // period.
                                        ? between(
                                                type,
                                                start(field, type, first <= 0 ? first - 1 : first),
                                                start(field, type, last + 1) - 1,
                                                false)
                                        : Range.ANY;
                    },
                    hasNull);
        } catch (ArithmeticException | DateTimeException _) {
            return Bounds.of(Range.ANY, hasNull);
        }
    }

    /// The first value of a period, which is counted from 1970 in UTC.
    private static long start(PartitionField field, DataType type, long period) {
        long day = SingleValues.ticksADay(type);
        return switch (field.transform()) {
            case "year" -> Math.multiplyExact(LocalDate.EPOCH.plusYears(period).toEpochDay(), day);
            case "month" ->
                    Math.multiplyExact(LocalDate.EPOCH.plusMonths(period).toEpochDay(), day);
            case "day" -> Math.multiplyExact(period, day);
            default ->
                    Math.multiplyExact(
                            period, Math.divideExact(day, type.isDate() ? 0 : HOURS_A_DAY));
        };
    }

    private static Range truncated(DataType type, Object lower, Object upper, int width) {
        return switch (upper) {
            // The least numbers of a type wrap around into the greatest partition.
            case Long last when last <= Integer.MAX_VALUE && last + width - 1 > Integer.MAX_VALUE ->
                    Range.ANY;
            case Long last -> between(type, lower, Math.addExact(last, width - 1), false);
            case BigInteger last ->
                    between(type, lower, last.add(BigInteger.valueOf(width - 1)), false);
            case ByteBuffer last ->
                    between(
                            type,
                            lower,
                            last.remaining() < width ? last : pastPrefix(SingleValues.array(last)),
                            false);
            default -> Range.ANY;
        };
    }

    /// A string above all that start with a prefix, if there is one.
    private static @Nullable ByteBuffer pastPrefix(byte[] prefix) {
        for (int i = prefix.length - 1; i >= 0; i--) {
            if (++prefix[i] != 0) {
                return ByteBuffer.wrap(prefix, 0, i + 1);
            }
        }
        return null;
    }

    /// The range between two of the [SingleValues]. Ends that are missing or invalid tell nothing.
    static Range between(
            DataType type, @Nullable Object lower, @Nullable Object upper, boolean mayBeNaN) {
        if (type.kind() == Kind.STRING && lower instanceof ByteBuffer least) {
            byte[] min = SingleValues.array(least);
            byte[] max = upper instanceof ByteBuffer greatest ? SingleValues.array(greatest) : null;
            return max != null && Arrays.compareUnsigned(min, max) > 0
                    ? Range.ANY
                    : new Range.Bytes(min, max, 0, Integer.MAX_VALUE);
        }
        if (type.isFloat() && lower instanceof Double min && upper instanceof Double max) {
            // Not all writers tell the zeros apart.
            return min <= max
                    ? new Range.Doubles(min == 0 ? -0.0 : min, max == 0 ? 0.0 : max, mayBeNaN)
                    : Range.ANY;
        }
        boolean ordered =
                switch (lower) {
                    case Long min ->
                            upper instanceof Long max
                                    && type.lane() == Lane.LONG
                                    && !type.isDecimal()
                                    && type.minValue() <= min
                                    && min <= max
                                    && max <= type.maxValue();
                    case BigInteger min ->
                            upper instanceof BigInteger max
                                    && type.isDecimal()
                                    && min.compareTo(max) <= 0
                                    && min.abs()
                                                    .max(max.abs())
                                                    .compareTo(BigInteger.TEN.pow(type.precision()))
                                            < 0;
                    // Some writers order UUIDs as signed numbers, and some as unsigned ones.
                    case ByteBuffer min ->
                            type.kind() == Kind.UUID && min.remaining() == 16 && min.equals(upper);
                    case null, default -> false;
                };
        if (!ordered) {
            return Range.ANY;
        }
        VectorBuilder ends = new VectorBuilder(type, 2);
        ends.appendRow(SingleValues.vector(type, lower), 0);
        ends.appendRow(SingleValues.vector(type, upper), 0);
        return Ranges.hull(type, ends.build());
    }

    /// Allows the values that hash into the buckets from `first` to `last`.
    private record Buckets(DataType type, int count, long first, long last) implements Probe {
        private static final Hasher32 MURMUR = Hashing.murmur3_32();

        @Override
        public boolean mayEqual(Vector values, int row) {
            byte[] bytes = hashed(values, row);
            if (bytes == null) {
                return true;
            }
            int bucket = (MURMUR.hashBytesToInt(bytes) & Integer.MAX_VALUE) % count;
            return first <= bucket && bucket <= last;
        }

        private byte @Nullable [] hashed(Vector values, int row) {
            return switch (values) {
                case LongVector longs when type.isDecimal() ->
                        BigInteger.valueOf(longs.values()[row]).toByteArray();
                case LongVector longs ->
                        ByteBuffer.allocate(Long.BYTES)
                                .order(ByteOrder.LITTLE_ENDIAN)
                                .putLong(
                                        Math.floorDiv(
                                                longs.values()[row],
                                                type.isDateTime() && type.scale() == 9 ? 1000 : 1))
                                .array();
                case WideVector wide -> {
                    byte[] bytes =
                            ByteBuffer.allocate(16)
                                    .putLong(wide.high()[row])
                                    .putLong(wide.low()[row])
                                    .array();
                    yield type.isDecimal() ? new BigInteger(bytes).toByteArray() : bytes;
                }
                case BytesVector strings -> strings.get(row);
                default -> null;
            };
        }
    }
}
