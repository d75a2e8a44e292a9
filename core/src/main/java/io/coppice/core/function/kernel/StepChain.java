package io.coppice.core.function.kernel;

import io.coppice.core.bounds.Arcs;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Gap;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Kernel;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/// A function of one long, as a chain of steps that each know their own shape. The chain is both
/// the kernel, with one tight loop a step, and the bounds rule, so the two cannot drift apart.
///
/// `toDayOfMonth` of a timestamp is `toLocal(zone)`, then `floorDivide(86400)`, then a `cyclic`
/// step. Between steps, values order as signed numbers.
public final class StepChain implements Kernel {
    public static final StepChain NONE = new StepChain(new Step[0]);

    /// No two UTC offsets differ by this much, so only transitions this near an end of a range
    /// matter.
    private static final long OFFSET_REACH = 3L * Civil.SECONDS_PER_DAY;

    /// Bounds a step's results for the inputs from `min` to `max`, where `min < max`.
    public interface Shape {
        Bounds image(long min, long max);
    }

    private record Step(LongUnaryOperator operation, Shape shape) {}

    private final Step[] steps;

    private StepChain(Step[] steps) {
        this.steps = steps;
    }

    public static Bounds between(long min, long max) {
        return Bounds.of(new Range.Longs(min, max), false);
    }

    public StepChain then(LongUnaryOperator operation, Shape shape) {
        return then(new StepChain(new Step[] {new Step(operation, shape)}));
    }

    public StepChain then(StepChain next) {
        Step[] longer = Arrays.copyOf(steps, steps.length + next.steps.length);
        System.arraycopy(next.steps, 0, longer, steps.length, next.steps.length);
        return new StepChain(longer);
    }

    /// A step that never falls.
    public StepChain rising(LongUnaryOperator operation) {
        return then(
                operation,
                (min, max) -> between(operation.applyAsLong(min), operation.applyAsLong(max)));
    }

    /// A step that rises within `[first, last]` through each period, and then starts over.
    ///
    /// @param period numbers the periods one after another
    public StepChain cyclic(
            LongUnaryOperator operation, LongUnaryOperator period, long first, long last) {
        return then(
                operation,
                (min, max) -> {
                    long turns = period.applyAsLong(max) - period.applyAsLong(min);
                    if (turns == 0) {
                        return between(operation.applyAsLong(min), operation.applyAsLong(max));
                    }
                    return turns == 1
                            ? Gap.around(
                                    first,
                                    operation.applyAsLong(max),
                                    operation.applyAsLong(min),
                                    last)
                            : between(first, last);
                });
    }

    /// A step on instants that never falls while the zone's offset stays, and moves none by over a
    /// day.
    public StepChain risingBetweenTransitions(ZoneOffsets zone, LongUnaryOperator operation) {
        return zone.isFixed()
                ? rising(operation)
                : then(operation, (min, max) -> acrossBreaks(zone, false, operation, min, max));
    }

    /// The extremes of a function that rises between breaks lie at the range's ends or beside a
    /// break.
    private static Bounds acrossBreaks(
            ZoneOffsets zone, boolean local, LongUnaryOperator operation, long min, long max) {
        long least = operation.applyAsLong(min);
        long most = operation.applyAsLong(max);
        for (int side = 0; side < 2; side++) {
            long end = side == 0 ? min : max;
            for (long at = zone.nextTransition(end - OFFSET_REACH);
                    at <= end + OFFSET_REACH;
                    at = zone.nextTransition(at)) {
                long start = local ? at + zone.offsetAt(at - 1) : at;
                if (start > min && start <= max) {
                    least = Math.min(least, operation.applyAsLong(start));
                    most = Math.max(most, operation.applyAsLong(start - 1));
                }
            }
        }
        return between(least, most);
    }

    /// From an instant in seconds to the reading of the zone's clocks.
    public StepChain toLocal(ZoneOffsets zone) {
        return zone.isFixed()
                ? plus(zone.offsetAt(0))
                : risingBetweenTransitions(zone, zone::toLocal);
    }

    public StepChain toInstant(ZoneOffsets zone) {
        return zone.isFixed()
                ? plus(-zone.offsetAt(0))
                : then(
                        zone::toInstant,
                        (min, max) -> acrossBreaks(zone, true, zone::toInstant, min, max));
    }

    public StepChain plus(long addend) {
        return addend == 0 ? this : rising(value -> Exact.saturatedSum(value, addend));
    }

    /// By a positive factor, stopping at the limits of a long.
    public StepChain times(long factor) {
        return factor == 1 ? this : rising(value -> Exact.saturatedProduct(value, factor));
    }

    public StepChain floorDivide(long divisor) {
        return divisor == 1 ? this : rising(Divider.by(divisor)::floored);
    }

    public StepChain truncateDivide(long divisor) {
        return divisor == 1 ? this : rising(Divider.by(divisor)::truncated);
    }

    /// Rounds down to a multiple.
    public StepChain floorTo(long multiple) {
        Divider divider = Divider.by(multiple);
        return multiple == 1
                ? this
                : rising(value -> Exact.saturatedProduct(divider.floored(value), multiple));
    }

    /// The remainder that is never negative, plus `first`.
    public StepChain floorModulo(long divisor, long first) {
        Divider divider = Divider.by(divisor);
        return cyclic(
                value -> value - divider.floored(value) * divisor + first,
                divider::floored,
                first,
                first + divisor - 1);
    }

    /// Values outside the type become its nearest limit.
    public StepChain clampTo(DataType type) {
        long min = type.base().firstStop();
        long max = type.ordersUnsigned() ? Long.MAX_VALUE : type.base().lastStop();
        return rising(value -> value < min ? min : value > max ? max : value);
    }

    /// Keeps the low bits, as an integer, a Date or a DateTime does.
    public StepChain wrapTo(DataType type) {
        long first = type.minValue();
        long last = type.maxValue();
        long mask = last - first;
        if (mask == -1) {
            return this;
        }
        return cyclic(
                value -> ((value - first) & mask) + first,
                value -> Math.floorDiv((value >> 1) - (first >> 1), (mask >> 1) + 1),
                first,
                last);
    }

    /// How a time type takes a value outside it: Date and DateTime wrap, the wider ones stop at
    /// their limits.
    public StepChain fitTo(DataType type) {
        return type.kind() == Kind.DATE32 || type.kind() == Kind.DATE_TIME64
                ? clampTo(type)
                : wrapTo(type);
    }

    public boolean isEmpty() {
        return steps.length == 0;
    }

    public long apply(long input) {
        long value = input;
        for (Step step : steps) {
            value = step.operation.applyAsLong(value);
        }
        return value;
    }

    @Override
    public Vector apply(Vector[] arguments, int rows, Scratch scratch) {
        if (steps.length == 0) {
            return arguments[0];
        }
        long[] values = arguments[0].longs(scratch);
        long[] out = scratch.longs(rows);
        for (Step step : steps) {
            Loops.of(step.operation, rows).map(step.operation, values, out, rows);
            values = out;
        }
        return new LongVector(out, rows);
    }

    /// The results for a range of inputs, in signed order.
    public Bounds image(Range.Longs inputs) {
        long min = inputs.min();
        long max = inputs.max();
        Bounds last = null;
        for (Step step : steps) {
            if (min == max) {
                min = step.operation.applyAsLong(min);
                max = min;
                last = null;
            } else {
                last = step.shape.image(min, max);
                min = ((Range.Longs) last.range()).min();
                max = ((Range.Longs) last.range()).max();
            }
        }
        return last == null ? between(min, max) : last;
    }

    /// The chain as the rule of a call whose first argument is its input.
    public BoundsRule rule(DataType result) {
        return arguments -> {
            Bounds image = image(Arcs.signed(arguments[0]));
            Range.Longs range = (Range.Longs) image.range();
            return result.ordersUnsigned()
                    ? Arcs.of(result, range.min(), range.max() - range.min())
                    : image;
        };
    }
}
