package io.coppice.postgres.function.number;

import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.PostgresType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;

/// The casts among numbers and truth values.
final class NumberCasts {
    /// Each widens to those after it by itself, and narrows in an assignment.
    private static final List<String> LADDER =
            List.of("int2", "int4", "int8", "numeric", "float4", "float8");

    private NumberCasts() {}

    static List<Routine> all() {
        List<Routine> casts = new ArrayList<>();
        for (String from : LADDER) {
            for (String to : LADDER) {
                if (!from.equals(to) || to.equals("numeric")) {
                    casts.add(
                            Routine.cast(
                                            from,
                                            to,
                                            LADDER.indexOf(from) <= LADDER.indexOf(to)
                                                    ? CastContext.IMPLICIT
                                                    : CastContext.ASSIGNMENT)
                                    .binds(
                                            MONOTONIC,
                                            to.equals("numeric")
                                                    ? NumberCasts::toNumeric
                                                    : to.startsWith("int")
                                                            ? NumberCasts::toInteger
                                                            : NumberCasts::toFloat));
                }
            }
        }
        casts.add(
                Routine.cast("bool", "int4", CastContext.EXPLICIT)
                        .binds(MONOTONIC, call -> call.cast(call.argument(0), DataType.INT32)));
        casts.add(
                Routine.cast("int4", "bool", CastContext.EXPLICIT)
                        .binds(
                                RANGE_TEST,
                                call ->
                                        call.call(
                                                "notEquals",
                                                call.argument(0),
                                                Literal.of(DataType.INT32, 0))));
        return casts;
    }

    private static Expression assigned(CallSite call, Expression value, DataType target) {
        return call.call(
                "_assign", value, CallSite.witness(target.withNullable(value.type().nullable())));
    }

    private static Expression toInteger(CallSite call) {
        DataType target = PostgresType.of(Routine.target(call)).usual();
        DataType source = call.type(0);
        if (source.isInteger()) {
            return source.bits() <= target.bits()
                    ? call.cast(call.argument(0), target)
                    : assigned(call, call.argument(0), target);
        }
        if (source.isFloat()) {
            return call.returns(target)
                    .mayThrow(true)
                    .computes((arguments, rows, scratch) -> {
                        double[] values = arguments[0].doubles(scratch);
                        double limit = -(double) target.minValue();
                        return RowKernels.longs(
                                rows,
                                scratch,
                                row -> {
                                    double whole = Math.rint(values[row]);
                                    if (!(whole >= -limit && whole < limit)) {
                                        throw IntegerRoutines.outOfRange(target);
                                    }
                                    return (long) whole;
                                });
                    })
                    .monotonic();
        }
        Expression whole = NumericRoutines.roundedDecimal(call, 0, RoundingMode.HALF_UP);
        if (whole != null) {
            return assigned(call, whole, target);
        }
        Kernel kernel =
                Row.kernel(
                        call,
                        target,
                        () ->
                                (row, out) -> {
                                    Numeric value = row.numeric(0).round(0, RoundingMode.HALF_UP);
                                    if (!value.isFinite()
                                            || (value.isSmall()
                                                    ? value.unscaled() < target.minValue()
                                                            || value.unscaled() > target.maxValue()
                                                    : value.exact().toBigInteger().bitLength()
                                                            >= target.bits())) {
                                        throw IntegerRoutines.outOfRange(target);
                                    }
                                    out.appendLong(
                                            value.isSmall()
                                                    ? value.unscaled()
                                                    : value.exact().longValue());
                                });
        return call.returns(target)
                .computes(kernel)
                .mayThrow(true)
                .costs(15)
                .bounds(NumericBounds.monotonic(call, kernel, target));
    }

    private static Expression toFloat(CallSite call) {
        DataType target = Routine.target(call);
        boolean single = target.kind() == Kind.FLOAT32;
        DataType source = call.type(0);
        if (source.isInteger() || source.kind() == Kind.FLOAT32) {
            return call.cast(call.argument(0), target);
        }
        if (source.isFloat()) {
            return call.returns(target)
                    .mayThrow(true)
                    .computes(
                            Kernels.onDouble(value -> {
                                FloatRoutines.limits(value, 0, (float) value, value != 0);
                                return (float) value;
                            }))
                    .monotonic();
        }
        Numerics.Fixed fixed = Numerics.fixed(call.argument(0));
        if (fixed != null
                && !single
                && Numerics.digits(fixed.value()) <= 15
                && fixed.value().type().lane() == Lane.LONG) {
            return call.cast(fixed.value(), target);
        }
        Kernel kernel =
                Row.kernel(
                        call,
                        target,
                        () ->
                                (row, out) -> {
                                    Numeric value = row.numeric(0);
                                    double result =
                                            single && value.isFinite()
                                                    ? value.exact().floatValue()
                                                    : value.toDouble();
                                    if (value.isFinite()) {
                                        FloatRoutines.limits(0, 0, result, value.signum() != 0);
                                    }
                                    out.appendDouble(result);
                                });
        return call.returns(target)
                .computes(kernel)
                .mayThrow(true)
                .costs(10)
                .bounds(NumericBounds.monotonic(call, kernel, target));
    }

    private static Expression toNumeric(CallSite call) {
        DataType source = call.type(0);
        DataType target =
                Routine.target(call).isInteger()
                        ? Numerics.decimalFor(Routine.target(call))
                        : Routine.target(call);
        if (source.isInteger()) {
            return call.cast(call.argument(0), Numerics.decimalFor(source));
        }
        if (source.isFloat()) {
            // Only the digits that the float is sure of count.
            MathContext digits =
                    new MathContext(source.kind() == Kind.FLOAT32 ? 6 : 15, RoundingMode.HALF_EVEN);
            return NumericRoutines.monotonic(
                    call,
                    NumericType.ANY,
                    row ->
                            Double.isFinite(row.real(0))
                                    ? new Numeric()
                                            .set(
                                                    new BigDecimal(row.real(0))
                                                            .round(digits)
                                                            .stripTrailingZeros())
                                    : new Numeric().setSpecial(row.real(0)));
        }
        if (target.equals(NumericType.ANY)) {
            return Numerics.open(call.environment(), call.argument(0));
        }
        Expression rounded =
                target.isDecimal()
                        ? NumericRoutines.roundedDecimal(call, target.scale(), RoundingMode.HALF_UP)
                        : null;
        return rounded != null
                ? assigned(call, rounded, target)
                : NumericRoutines.monotonic(call, target, row -> row.numeric(0));
    }
}
