package io.coppice.core.function.comparison;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.text.CompactTimes;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.TimeParser;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/// Where a constant lies among the values of a type in the long or wide lane: at the unscaled value
/// `floor` if `exact`, else between it and the next. It may lie far outside the type's range.
record ConstantPlace(BigInteger floor, boolean exact) {
    private static final BigDecimal BEYOND_ALL = new BigDecimal("1e60");

    static boolean isTime(DataType type) {
        return type.isDate() || type.isDateTime();
    }

    /// Whether [#of] takes constants of type `source` to `target`.
    static boolean exists(DataType target, DataType source) {
        if (target.kind() == Kind.INTERVAL) {
            return source.unit() == target.unit();
        }
        boolean numeric = source.isNumber() || source.kind() == Kind.STRING;
        return isTime(target)
                ? numeric || isTime(source)
                : (target.isInteger() || target.isDecimal() || target.isEnum()) && numeric;
    }

    /// The place of a row, or none for NaN and for a name that an enum lacks.
    static @Nullable ConstantPlace of(
            DataType target, DataType source, Vector values, int row, CallSite call) {
        if (values instanceof BytesVector strings) {
            return ofText(target, strings.get(row), call);
        }
        if (values instanceof DoubleVector doubles) {
            double value = doubles.values()[row];
            if (!Double.isFinite(value)) {
                return Double.isNaN(value)
                        ? null
                        : ofNumber(value < 0 ? BEYOND_ALL.negate() : BEYOND_ALL, 0);
            }
            // Beside a decimal, the literal 0.1 means a tenth rather than the double nearest to it.
            return ofNumber(
                    target.scale() > 0 ? BigDecimal.valueOf(value) : new BigDecimal(value),
                    target.scale());
        }
        BigDecimal number = new BigDecimal(Exact.at(source, values, row), source.scale());
        if (source.isDateTime() && target.isDate()) {
            return ofInstant(number, call.offsets(source.zone()));
        }
        if (source.isDate() && target.isDateTime()) {
            number = BigDecimal.valueOf(call.offsets(target.zone()).startOfDay(number.longValue()));
        }
        return ofNumber(number, target.scale());
    }

    private static ConstantPlace ofNumber(BigDecimal number, int scale) {
        BigDecimal unscaled = number.scaleByPowerOfTen(scale);
        BigDecimal floor = unscaled.setScale(0, RoundingMode.FLOOR);
        return new ConstantPlace(floor.toBigInteger(), floor.compareTo(unscaled) == 0);
    }

    /// A day counts as its first instant.
    private static ConstantPlace ofInstant(BigDecimal seconds, ZoneOffsets zone) {
        ConstantPlace second = ofNumber(seconds, 0);
        long instant = second.floor.longValue();
        long day = zone.localDay(instant);
        day += zone.startOfDay(day + 1) <= instant ? 1 : 0;
        return new ConstantPlace(
                BigInteger.valueOf(day), second.exact && zone.startOfDay(day) == instant);
    }

    private static @Nullable ConstantPlace ofText(DataType target, byte[] text, CallSite call) {
        NumberParser numbers = new NumberParser();
        TimeParser times = new TimeParser();
        if (target.isEnum()) {
            String name = new String(text, UTF_8);
            return target.labels().stream()
                    .filter(label -> label.name().equals(name))
                    .findFirst()
                    .map(label -> new ConstantPlace(BigInteger.valueOf(label.value()), true))
                    .orElse(null);
        }
        if (target.isDate() && text.length <= 10 && times.date(text, 0, text.length)) {
            return new ConstantPlace(BigInteger.valueOf(times.value()), true);
        }
        if (target.kind() == Kind.BOOL && numbers.bool(text, 0, text.length)) {
            return new ConstantPlace(BigInteger.valueOf(numbers.value()), true);
        }
        if (target.isDateTime() && CompactTimes.isCompact(text, 0, text.length)) {
            TextBuffer spelled = new TextBuffer();
            CompactTimes.spellOut(text, 0, text.length, spelled);
            return ofText(target, spelled.toByteArray(), call);
        }
        if (!target.isDate() && numbers.decimal(text, 0, text.length, 38, 0)) {
            BigDecimal number = new BigDecimal(new String(text, UTF_8));
            return ofNumber(number, target.scale());
        }
        if (isTime(target) && !numbers.float64(text, 0, text.length)) {
            ZoneOffsets zone = target.isDate() ? ZoneOffsets.UTC : call.offsets(target.zone());
            if (times.timestamp(text, 0, text.length, 0, zone)) {
                BigDecimal seconds =
                        BigDecimal.valueOf(times.value())
                                .add(BigDecimal.valueOf(times.nanosecond(), 9));
                return target.isDate()
                        ? ofInstant(seconds, zone)
                        : ofNumber(seconds, target.scale());
            }
        }
        throw ValueReader.of(target, call.environment().sessionZone())
                .refusal(text, 0, text.length);
    }

    /// Whether the place is one of the type's values.
    boolean isValueOf(DataType type) {
        return exact
                && floor.compareTo(Exact.min(type)) >= 0
                && floor.compareTo(Exact.max(type)) <= 0;
    }
}
