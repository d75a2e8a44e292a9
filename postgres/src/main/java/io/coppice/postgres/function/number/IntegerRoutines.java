package io.coppice.postgres.function.number;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.bounds.Range;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.PostgresType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongBinaryOperator;

/// Arithmetic on `smallint`, `integer` and `bigint`. A result that its type cannot hold is an
/// error.
final class IntegerRoutines {
    static final List<DataType> TYPES = List.of(DataType.INT16, DataType.INT32, DataType.INT64);

    private IntegerRoutines() {}

    static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        for (DataType type : TYPES) {
            String name = PostgresType.of(type).name();
            String one = "(" + name + ") " + name;
            String two = "(" + name + ", " + name + ") " + name;
            String shifted = "(" + name + ", int4) " + name;
            int spare = Long.SIZE - type.bits();
            int mask = Math.max(Integer.SIZE, type.bits()) - 1;
            Routine modulo =
                    routine("%" + two)
                            .is("The remainder, with the dividend's sign.")
                            .binds(
                                    PIECEWISE,
                                    call -> division(call, "modulo", (a, b) -> a % nonZero(b)));
            Routine absolute =
                    routine("abs" + one)
                            .is("The absolute value.")
                            .binds(PIECEWISE, IntegerRoutines::absolute);
            routines.addAll(
                    List.of(
                            routine("+" + two)
                                    .is("The sum.")
                                    .binds(
                                            MONOTONIC,
                                            call ->
                                                    checked(
                                                                    call,
                                                                    Long::sum,
                                                                    (a, b) -> Math.addExact(a, b))
                                                            .monotonic()),
                            routine("-" + two)
                                    .is("The difference.")
                                    .binds(
                                            MONOTONIC,
                                            call ->
                                                    checked(
                                                                    call,
                                                                    (a, b) -> a - b,
                                                                    (a, b) ->
                                                                            Math.subtractExact(
                                                                                    a, b))
                                                            .monotonic()),
                            routine("*" + two)
                                    .is("The product.")
                                    .binds(
                                            MONOTONIC,
                                            call ->
                                                    checked(
                                                                    call,
                                                                    (a, b) -> a * b,
                                                                    (a, b) ->
                                                                            Math.multiplyExact(
                                                                                    a, b))
                                                            .monotonic()),
                            routine("/" + two)
                                    .is("The quotient, cut towards zero.")
                                    .binds(
                                            MONOTONIC,
                                            call ->
                                                    division(
                                                            call,
                                                            "intDiv",
                                                            (a, b) ->
                                                                    Math.divideExact(
                                                                            a, nonZero(b)))),
                            modulo,
                            modulo.alias("mod"),
                            absolute,
                            absolute.alias("@"),
                            routine("+" + one)
                                    .is("The number.")
                                    .binds(MONOTONIC, call -> call.argument(0)),
                            routine("-" + one)
                                    .is("The negated number.")
                                    .binds(
                                            MONOTONIC,
                                            call ->
                                                    Routine.call(
                                                            call.environment(),
                                                            "-(" + name + "," + name + ")",
                                                            Literal.of(type, 0),
                                                            call.argument(0))),
                            routine("&" + two)
                                    .is("The bits that both have.")
                                    .binds(
                                            PIECEWISE,
                                            call ->
                                                    call.call(
                                                            "bitAnd",
                                                            call.argument(0),
                                                            call.argument(1))),
                            routine("|" + two)
                                    .is("The bits that either has.")
                                    .binds(
                                            PIECEWISE,
                                            call ->
                                                    call.call(
                                                            "bitOr",
                                                            call.argument(0),
                                                            call.argument(1))),
                            routine("#" + two)
                                    .is("The bits that just one has.")
                                    .binds(
                                            PIECEWISE,
                                            call ->
                                                    call.call(
                                                            "bitXor",
                                                            call.argument(0),
                                                            call.argument(1))),
                            routine("~" + one)
                                    .is("The number with all bits flipped.")
                                    .binds(
                                            MONOTONIC,
                                            call ->
                                                    call.returns(type)
                                                            .computes(
                                                                    Kernels.onLong(value -> ~value))
                                                            .monotonic()),
                            routine("<<" + shifted)
                                    .is("Shifts the bits to the left.")
                                    .binds(
                                            FEW_VALUES,
                                            call ->
                                                    call.returns(type)
                                                            .computes(
                                                                    Kernels.onLongs((a, b) ->
                                                                            a
                                                                                    << (b & mask)
                                                                                    << spare
                                                                                    >> spare))
                                                            .unbounded()),
                            routine(">>" + shifted)
                                    .is("Shifts the bits to the right.")
                                    .binds(
                                            MONOTONIC,
                                            call -> {
                                                CallSite.Result result =
                                                        call.returns(type)
                                                                .computes(
                                                                        Kernels.onLongs((a, b) ->
                                                                                a >> (b & mask)));
                                                return call.constant(1) != null
                                                        ? result.monotonic()
                                                        : result.unbounded();
                                            })));
            if (type.bits() > Short.SIZE) {
                routines.add(
                        routine("gcd" + two)
                                .is("The greatest common divisor.")
                                .binds(
                                        FEW_VALUES,
                                        call -> exact(call, IntegerRoutines::gcd).unbounded()));
                routines.add(
                        routine("lcm" + two)
                                .is("The least common multiple.")
                                .binds(
                                        FEW_VALUES,
                                        call ->
                                                exact(
                                                                call,
                                                                (a, b) ->
                                                                        a == 0 || b == 0
                                                                                ? 0
                                                                                : Math.absExact(
                                                                                        Math
                                                                                                .multiplyExact(
                                                                                                        a
                                                                                                                / gcd(
                                                                                                                        a,
                                                                                                                        b),
                                                                                                        b)))
                                                        .unbounded()));
            }
        }
        return routines;
    }

    static CoppiceException outOfRange(DataType type) {
        return new CoppiceException(
                ErrorCode.ARGUMENT_OUT_OF_BOUND,
                "A result is out of range for type " + PostgresType.of(type).sqlName());
    }

    private static long nonZero(long divisor) {
        if (divisor == 0) {
            throw Numeric.divisionByZero();
        }
        return divisor;
    }

    private static long gcd(long a, long b) {
        return BigInteger.valueOf(a).gcd(BigInteger.valueOf(b)).longValueExact();
    }

    /// Narrow integers cannot overflow the lane, so they are checked afterwards, all at once.
    private static CallSite.Result checked(
            CallSite call, LongBinaryOperator plain, LongBinaryOperator exact) {
        DataType type = call.type(0);
        return exact(call, type.bits() < Long.SIZE ? plain : exact)
                .mayThrow(mayOverflow(call, exact));
    }

    /// Whether any values of the operands' own types, or their constants, leave the range.
    private static boolean mayOverflow(CallSite call, LongBinaryOperator exact) {
        try {
            for (long a : ends(call.argument(0))) {
                for (long b : ends(call.argument(1))) {
                    long result = exact.applyAsLong(a, b);
                    if (result < call.type(0).minValue() || result > call.type(0).maxValue()) {
                        return true;
                    }
                }
            }
            // What lies under a NULL may be any value of the lane.
            return call.arguments().stream().anyMatch(argument -> argument.type().nullable());
        } catch (ArithmeticException _) {
            return true;
        }
    }

    private static long[] ends(Expression operand) {
        DataType type = Numerics.unwidened(operand).type();
        return operand instanceof Literal constant
                ? new long[] {constant.longValue()}
                : new long[] {type.minValue(), type.maxValue()};
    }

    private static CallSite.Result exact(CallSite call, LongBinaryOperator operation) {
        DataType type = call.type(0);
        Kernel kernel = Kernels.onLongs(operation);
        return call.returns(type)
                .mayThrow(true)
                .computes((arguments, rows, scratch) -> {
                    try {
                        return within(type, kernel.apply(arguments, rows, scratch), scratch);
                    } catch (ArithmeticException _) {
                        throw outOfRange(type);
                    }
                });
    }

    /// Refuses values that a narrow type cannot hold.
    static Vector within(DataType type, Vector values, Scratch scratch) {
        if (type.bits() < Long.SIZE) {
            long[] longs = values.longs(scratch);
            long least = type.minValue();
            long seen = 0;
            for (int row = 0; row < values.size(); row++) {
                seen |= longs[row] - least;
            }
            if (seen >>> type.bits() != 0) {
                throw outOfRange(type);
            }
        }
        return values;
    }

    /// By a constant other than 0 and -1, nothing can fail.
    private static Expression division(
            CallSite call, String function, LongBinaryOperator operation) {
        Literal divisor = call.constant(1);
        return divisor != null && divisor.longValue() != 0 && divisor.longValue() != -1
                ? call.call(function, call.argument(0), divisor)
                : exact(call, operation).costs(5).unbounded();
    }

    private static Expression absolute(CallSite call) {
        DataType type = call.type(0);
        return call.returns(type)
                .mayThrow(true)
                .computes((arguments, rows, scratch) -> {
                    long[] values = arguments[0].longs(scratch);
                    return RowKernels.longs(
                            rows,
                            scratch,
                            row -> {
                                if (values[row] == type.minValue()) {
                                    throw outOfRange(type);
                                }
                                return Math.abs(values[row]);
                            });
                })
                .bounds(arguments -> {
                    Range.Longs range = Rules.longs(arguments[0]);
                    long below = -Math.max(range.min(), -type.maxValue());
                    return StepChain.between(
                            Math.max(
                                    0,
                                    Math.max(
                                            range.min(), -Math.max(range.max(), -type.maxValue()))),
                            Math.max(below, range.max()));
                });
    }
}
