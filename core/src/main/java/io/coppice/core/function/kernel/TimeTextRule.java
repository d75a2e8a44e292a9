package io.coppice.core.function.kernel;

import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.IsoTimes;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.expression.Kernel;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.time.ZoneId;

/// The bounds rule of a kernel that reads a date or a time from its first argument, for zones whose
/// strings are all [IsoTimes]. It runs the kernel on the two ends. Other arguments must be unused.
public final class TimeTextRule implements BoundsRule {
    private static final long TWO_DAYS = 2L * Civil.SECONDS_PER_DAY;

    private final Kernel kernel;
    private final DataType type;
    private final ZoneOffsets zone;
    private final boolean lenient;

    private TimeTextRule(Kernel kernel, DataType type, ZoneOffsets zone, boolean lenient) {
        this.kernel = kernel;
        this.type = type;
        this.zone = zone;
        this.lenient = lenient;
    }

    /// Makes the rule, which knows nothing if the result is not a date or a time.
    ///
    /// @param zone of the texts that name none, unless the type has its own
    /// @param lenient whether a text that cannot be read gives the type's default
    public static BoundsRule of(Kernel kernel, DataType result, ZoneId zone, boolean lenient) {
        return result.isDate() || result.isDateTime()
                ? new TimeTextRule(
                        kernel,
                        result,
                        ZoneOffsets.of(result.zone() == null ? zone : result.zone()),
                        lenient)
                : BoundsRule.UNKNOWN;
    }

    @Override
    public Bounds apply(Bounds[] arguments) {
        if (!(arguments[0].range() instanceof Range.Bytes text) || !text.isoTimes()) {
            return Bounds.unknown(type);
        }
        Vector ends =
                kernel.apply(new Vector[] {requireNonNull(Ranges.ends(text))}, 2, Scratch.HEAP)
                        .flat(Scratch.HEAP);
        long first = ends.longs(Scratch.HEAP)[0];
        long last = ends.longs(Scratch.HEAP)[1];
        if (ends.nullCount() > 0 || (lenient && (first == 0 || last == 0))) {
            return Bounds.unknown(type);
        }
        long min = Math.min(first, last);
        long max = Math.max(first, last);
        long slack = slack(text, min, max);
        if (min < type.minValue() + slack || max > type.maxValue() - slack) {
            return Bounds.unknown(type);
        }
        // A format may take some numbers of digits and not others.
        boolean mayFail = lenient && text.minLength() != text.maxLength();
        return Bounds.of(
                mayFail && !type.nullable()
                        ? new Range.Longs(Math.min(0, min - slack), Math.max(0, max + slack))
                        : new Range.Longs(min - slack, max + slack),
                mayFail);
    }

    /// How far a time may lie outside those of the ends: fractions of different lengths are out of
    /// order within their second, and readings of a clock where it is changed.
    private long slack(Range.Bytes text, long min, long max) {
        boolean ragged = text.minLength() != text.maxLength();
        boolean zoned = IsoTimes.hasZone(text.min());
        if (type.isDate()) {
            return zoned ? 1 : 0;
        }
        long ticks = PowersOfTen.of(type.scale());
        boolean changes =
                !zoned
                        && !zone.isFixed()
                        && zone.nextTransition(Math.floorDiv(min, ticks) - TWO_DAYS)
                                <= Math.floorDiv(max, ticks) + TWO_DAYS;
        return ticks * (changes ? Civil.SECONDS_PER_DAY : ragged ? 1 : 0);
    }
}
