package io.coppice.core.function.arithmetic;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.RuleName.INTERVAL_ARITHMETIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.bounds.Arcs;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Gap;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Truths;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Divider;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.List;
import java.util.function.LongUnaryOperator;

/// Integer division and remainders. Operands count by value, whatever their signedness.
public final class DivisionFunctions {
    private static final Parameter DIVIDEND =
            NUMBER.or(
                            Parameter.of(
                                    "Date or DateTime",
                                    type ->
                                            type.kind() == Kind.DATE
                                                    || type.kind() == Kind.DATE_TIME))
                    .named("number");

    private DivisionFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("intDiv", "div")
                        .is("The quotient, rounded towards zero.")
                        .takes(DIVIDEND, NUMBER)
                        .binds(INTERVAL_ARITHMETIC, DivisionFunctions::quotient),
                function("modulo", "mod")
                        .is("The operator `%`. The result has the dividend's sign.")
                        .takes(DIVIDEND, NUMBER)
                        .binds(PIECEWISE, DivisionFunctions::remainder),
                function("intDivOrZero")
                        .is("Like `intDiv`, but 0 for a divisor of 0.")
                        .takes(NUMBER, NUMBER)
                        .binds(INTERVAL_ARITHMETIC, call -> orZero(call, "intDiv")),
                function("moduloLegacy")
                        .is("As `modulo`, but in the divisor's width, where it may wrap.")
                        .takes(INTEGER, INTEGER)
                        .binds(call ->
                                call.cast(
                                        call.as("modulo"),
                                        DataType.integer(
                                                call.type(1).bits(),
                                                call.type(0).isSignedInteger()))),
                function("moduloOrZero")
                        .is("Like `modulo`, but 0 for a divisor of 0.")
                        .takes(NUMBER, NUMBER)
                        .binds(PIECEWISE, call -> orZero(call, "modulo")),
                function("positiveModulo", "pmod", "positive_modulo")
                        .is("The remainder that is never negative.")
                        .takes(INTEGER, INTEGER)
                        .binds(PIECEWISE, DivisionFunctions::positiveRemainder));
    }

    static CoppiceException divisionByZero() {
        return new CoppiceException(
                ErrorCode.ILLEGAL_DIVISION,
                "Division by zero. Guard the divisor with if or nullIf, or use intDivOrZero or moduloOrZero");
    }

    private static Expression orZero(CallSite call, String name) {
        Expression result = call.call(name, call.argument(0), call.argument(1));
        Literal zero = Literal.of(DataType.UINT8, 0);
        Expression guard =
                call.call(
                        "and",
                        call.call("equals", call.argument(1), zero),
                        call.call("isNotNull", call.argument(0)));
        DataType dividend = call.type(0);
        if (name.equals("intDiv")
                && dividend.isInteger()
                && dividend.minValue() < 0
                && call.type(1).isInteger()) {
            // The one quotient that overflows.
            guard =
                    call.call(
                            "or",
                            guard,
                            call.call(
                                    "and",
                                    call.call(
                                            "equals",
                                            call.argument(1),
                                            Literal.of(DataType.INT8, -1)),
                                    call.call(
                                            "equals",
                                            call.argument(0),
                                            Literal.of(dividend, dividend.minValue()))));
        }
        return call.call("if", guard, call.cast(zero, result.type()), result);
    }

    private static void timeAsInteger(CallSite call) {
        if (!call.type(0).isNumber()) {
            call.coerced(0, call.type(0).isDate() ? DataType.UINT16 : DataType.UINT32);
        }
    }

    /// The divisor if it is a constant above zero, else 0.
    private static long positiveDivisor(CallSite call) {
        Literal constant = call.constant(1);
        return constant == null ? 0 : Math.max(constant.longValue(), 0);
    }

    private static Expression quotient(CallSite call) {
        timeAsInteger(call);
        DataType left = call.type(0);
        DataType right = call.type(1);
        if (!left.isInteger() || !right.isInteger()) {
            int bits = left.isInteger() ? left.bits() : left.kind() == Kind.FLOAT32 ? 32 : 64;
            Expression ratio = call.call("divide", call.argument(0), call.argument(1));
            return call.call(
                    "_assign",
                    ratio,
                    CallSite.witness(
                            DataType.integer(bits, true).withNullable(ratio.type().nullable())));
        }
        DataType type =
                DataType.integer(left.bits(), left.isSignedInteger() || right.isSignedInteger());
        StepChain wrap = StepChain.NONE.wrapTo(type);
        long divisor = positiveDivisor(call);
        if (divisor > 0 && (left.isSignedInteger() || !type.isSignedInteger())) {
            Divider divider = Divider.by(divisor);
            LongUnaryOperator operation =
                    left.isSignedInteger() ? divider::truncated : divider::unsigned;
            return call.returns(type)
                    .computes(Kernels.onLong(operation))
                    .bounds(arguments -> {
                        Range.Longs range = Rules.longs(arguments[0]);
                        return StepChain.between(
                                operation.applyAsLong(range.min()),
                                operation.applyAsLong(range.max()));
                    });
        }
        long leftSign = signMask(left);
        long rightSign = signMask(right);
        long least = left.isSignedInteger() && right.isSignedInteger() ? left.minValue() : 0;
        Kernel exact =
                Kernels.onLongs((a, b) -> {
                    if (b == 0) {
                        throw divisionByZero();
                    }
                    if (b == -1 && a == least && least != 0) {
                        throw new CoppiceException(
                                ErrorCode.ILLEGAL_DIVISION,
                                "The quotient of "
                                        + a
                                        + " and -1 does not fit "
                                        + type
                                        + ". Cast the dividend to a wider type");
                    }
                    long sign = ((a & leftSign) ^ (b & rightSign)) >> 63;
                    return (Long.divideUnsigned(magnitude(a, leftSign), magnitude(b, rightSign))
                                    ^ sign)
                            - sign;
                });
        BoundsRule corners = Rules.monotonic(exact, DataType.INT64);
        return call.returns(type)
                .computes(Kernels.chain(exact, wrap))
                .mayThrow(true)
                .costs(8)
                .bounds(arguments -> {
                    if (Truths.mayBeFalse(arguments[1], right)
                            || (left.ordersUnsigned() && Rules.longs(arguments[0]).max() < 0)) {
                        return type.isSignedInteger()
                                ? Rules.ANY_VALUE
                                : StepChain.between(0, Rules.longs(arguments[0]).max());
                    }
                    return wrap.image(Rules.longs(corners.apply(arguments)));
                });
    }

    private static long signMask(DataType type) {
        return type.ordersUnsigned() ? 0 : Long.MIN_VALUE;
    }

    private static long magnitude(long value, long signMask) {
        return (value & signMask) != 0 ? -value : value;
    }

    private static Expression remainder(CallSite call) {
        timeAsInteger(call);
        if (ArithmeticFunctions.anyFloat(call)) {
            return floatRemainder(call);
        }
        if (ArithmeticFunctions.anyDecimal(call)) {
            return DecimalArithmetic.modulo(call);
        }
        DataType left = call.type(0);
        DataType right = call.type(1);
        boolean signed = left.isSignedInteger();
        DataType type =
                DataType.integer(signed ? Math.min(64, 2 * right.bits()) : right.bits(), signed);
        long divisor = positiveDivisor(call);
        if (divisor > 0) {
            Divider divider = Divider.by(divisor);
            Kernel kernel =
                    signed
                            ? Kernels.onLong(value -> value - divider.truncated(value) * divisor)
                            : Kernels.onLong(value -> value - divider.unsigned(value) * divisor);
            return call.returns(type)
                    .computes(kernel)
                    .costs(2)
                    .bounds(arguments -> remainders(Rules.longs(arguments[0]), signed, divisor));
        }
        long leftSign = signMask(left);
        long rightSign = signMask(right);
        return call.returns(type)
                .mayThrow(true)
                .costs(8)
                .computes(
                        Kernels.onLongs((a, b) -> {
                            if (b == 0) {
                                throw divisionByZero();
                            }
                            long rest =
                                    Long.remainderUnsigned(
                                            magnitude(a, leftSign), magnitude(b, rightSign));
                            return (a & leftSign) != 0 ? -rest : rest;
                        }))
                .bounds(arguments -> {
                    Range.Longs a = Rules.longs(arguments[0]);
                    Range.Longs b = Arcs.signed(arguments[1]);
                    long most = Math.max(Math.abs(b.min()), Math.abs(b.max()));
                    if (b.min() == Long.MIN_VALUE
                            || (right.ordersUnsigned() && b.min() < 0)
                            || most == 0) {
                        return Rules.ANY_VALUE;
                    }
                    if (b.min() == b.max()) {
                        return remainders(a, signed, most);
                    }
                    return signed
                            ? StepChain.between(
                                    Math.clamp(a.min(), 1 - most, 0),
                                    Math.clamp(a.max(), 0, most - 1))
                            : StepChain.between(
                                    0, a.max() < 0 ? most - 1 : Math.min(a.max(), most - 1));
                });
    }

    /// A remainder rises with the dividend between two multiples of the divisor, and through zero.
    private static Bounds remainders(Range.Longs range, boolean signed, long divisor) {
        long min = range.min();
        long max = range.max();
        if (signed && min < 0 && max > 0) {
            long lowest = Math.max(min, 1 - divisor);
            long highest = Math.min(max, divisor - 1);
            return StepChain.between(lowest, highest);
        }
        long start = signed ? min % divisor : Long.remainderUnsigned(min, divisor);
        long end = signed ? max % divisor : Long.remainderUnsigned(max, divisor);
        long first = signed && min < 0 ? 1 - divisor : 0;
        long last = first + divisor - 1;
        if (Long.compareUnsigned(max - min, divisor) >= 0) {
            return StepChain.between(first, last);
        }
        return start <= end ? StepChain.between(start, end) : Gap.around(first, end, start, last);
    }

    private static Expression floatRemainder(CallSite call) {
        return call.coerced(DataType.FLOAT64)
                .returns(DataType.FLOAT64)
                .computes(Kernels.onDoubles((a, b) -> a % b))
                .costs(10)
                .bounds(arguments -> {
                    Range.Doubles a = Rules.doubles(arguments[0]);
                    Range.Doubles b = Rules.doubles(arguments[1]);
                    double most = Math.max(Math.abs(b.min()), Math.abs(b.max()));
                    boolean nan =
                            a.mayBeNaN()
                                    || b.mayBeNaN()
                                    || !ArithmeticFunctions.isFinite(a)
                                    || ArithmeticFunctions.holdsZero(b);
                    return Bounds.of(
                            new Range.Doubles(
                                    Math.min(-0.0, Math.max(a.min(), -most)),
                                    Math.max(0.0, Math.min(a.max(), most)),
                                    nan),
                            false);
                });
    }

    private static Expression positiveRemainder(CallSite call) {
        DataType type = DataType.integer(call.type(1).bits(), false);
        long divisor = positiveDivisor(call);
        if (divisor > 0 && !call.type(0).ordersUnsigned()) {
            return call.returns(type).by(StepChain.NONE.floorModulo(divisor, 0));
        }
        Expression rest = call.call("modulo", call.argument(0), call.argument(1));
        Expression lift =
                call.call(
                        "multiply",
                        call.call("less", rest, Literal.of(DataType.UINT8, 0)),
                        call.call("abs", call.argument(1)));
        return call.cast(call.call("plus", rest, lift), type);
    }
}
