package io.coppice.postgres.function.number;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;
import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Lattice;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.WideVector;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericBytes;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.OwnType;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// The exact operations on `numeric`. [Numerics] tells how its values are held.
final class NumericRoutines {
    /// A sum or a product whose operands' types allow so many digits is still computed in 128 bits,
    /// since real values are far smaller. One that does not fit is an error.
    private static final int HOPEFUL_SUM = 40;

    private static final int HOPEFUL_PRODUCT = 50;

    /// Below this, a quotient's 16 digits are never rounded across a boundary of the final
    /// rounding.
    private static final long ROUNDS_ONCE = 10_000_000_000_000_000L;

    private static final String QUOTIENT = "/(numeric,numeric)";
    private static final List<RoundingMode> MODES =
            List.of(
                    RoundingMode.HALF_UP,
                    RoundingMode.DOWN,
                    RoundingMode.FLOOR,
                    RoundingMode.CEILING);

    private NumericRoutines() {}

    static List<Routine> all() {
        Routine ceiling =
                routine("ceil(numeric) numeric")
                        .is("The least whole number that is no less.")
                        .binds(MONOTONIC, call -> rounded(call, RoundingMode.CEILING));
        Routine modulo =
                routine("%(numeric, numeric) numeric")
                        .is("The remainder, with the dividend's sign.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        each(call, row -> row.numeric(0).remainder(row.numeric(1)))
                                                .unbounded());
        Routine absolute =
                routine("abs(numeric) numeric")
                        .is("The absolute value.")
                        .binds(PIECEWISE, call -> signed(call, "abs"));
        return List.of(
                routine("+(numeric, numeric) numeric")
                        .is("The sum.")
                        .binds(
                                MONOTONIC,
                                call ->
                                        arithmetic(
                                                call,
                                                "plus",
                                                row -> row.numeric(0).add(row.numeric(1)))),
                routine("-(numeric, numeric) numeric")
                        .is("The difference.")
                        .binds(
                                MONOTONIC,
                                call ->
                                        arithmetic(
                                                call,
                                                "minus",
                                                row ->
                                                        row.numeric(0)
                                                                .add(row.numeric(1).negate()))),
                routine("*(numeric, numeric) numeric")
                        .is("The product.")
                        .binds(
                                MONOTONIC,
                                call ->
                                        arithmetic(
                                                call,
                                                "multiply",
                                                row -> row.numeric(0).multiply(row.numeric(1)))),
                routine("/(numeric, numeric) numeric")
                        .is("The quotient, with at least 16 significant digits.")
                        .binds(MONOTONIC, NumericRoutines::quotient),
                modulo,
                modulo.alias("mod"),
                routine("div(numeric, numeric) numeric")
                        .is("The whole part of the quotient.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        each(
                                                        call,
                                                        row ->
                                                                row.numeric(0)
                                                                        .divide(
                                                                                row.numeric(1),
                                                                                0,
                                                                                RoundingMode.DOWN))
                                                .unbounded()),
                routine("+(numeric) numeric")
                        .is("The number.")
                        .binds(MONOTONIC, call -> call.argument(0)),
                routine("-(numeric) numeric")
                        .is("The negated number.")
                        .binds(MONOTONIC, call -> signed(call, "negate")),
                absolute,
                absolute.alias("@"),
                routine("sign(numeric) numeric")
                        .is("-1, 0 or 1.")
                        .binds(
                                MONOTONIC,
                                call ->
                                        monotonic(
                                                call,
                                                NumericType.ANY,
                                                row ->
                                                        row.numeric(0).isNaN()
                                                                ? row.numeric(0)
                                                                : row.numeric(0)
                                                                        .set(
                                                                                row.numeric(0)
                                                                                        .signum(),
                                                                                0))),
                routine("round(numeric, int4 = 0) numeric")
                        .is("Rounds to so many digits after the point, with a half away from zero.")
                        .binds(MONOTONIC, call -> rounded(call, RoundingMode.HALF_UP)),
                routine("trunc(numeric, int4 = 0) numeric")
                        .is("Cuts to so many digits after the point.")
                        .binds(MONOTONIC, call -> rounded(call, RoundingMode.DOWN)),
                routine("floor(numeric) numeric")
                        .is("The greatest whole number that is no greater.")
                        .binds(MONOTONIC, call -> rounded(call, RoundingMode.FLOOR)),
                ceiling,
                ceiling.alias("ceiling"),
                routine("scale(numeric) int4")
                        .is("The digits after the point.")
                        .binds(FEW_VALUES, call -> scale(call, false)),
                routine("min_scale(numeric) int4")
                        .is("The digits after the point, without zeros at the end.")
                        .binds(FEW_VALUES, call -> scale(call, true)),
                routine("trim_scale(numeric) numeric")
                        .is("The number without zeros at the end of its fraction.")
                        .binds(
                                MONOTONIC,
                                call ->
                                        monotonic(
                                                call,
                                                NumericType.ANY,
                                                row -> row.numeric(0).trim())),
                routine("_displayed(numeric, int4) numeric")
                        .is("A number, shown at a scale that holds all its digits.")
                        .binds(MONOTONIC, NumericRoutines::displayed),
                routine("_rounded_quotient(numeric, numeric, int4, int4) numeric")
                        .is("A quotient of Decimals that is rounded at once.")
                        .binds(MONOTONIC, NumericRoutines::roundedQuotient),
                routine("_numeric_key(numeric) bytea")
                        .is("The number without its scale.")
                        .binds(MONOTONIC, NumericRoutines::key));
    }

    /// Starts a result that is computed in registers.
    static CallSite.Result each(CallSite call, Function<Row, Numeric> operation) {
        return Row.computes(
                call, NumericType.ANY, (row, out) -> row.append(operation.apply(row), out));
    }

    static Expression monotonic(CallSite call, DataType type, Function<Row, Numeric> operation) {
        Kernel kernel =
                Row.kernel(call, type, () -> (row, out) -> row.append(operation.apply(row), out));
        return call.returns(type)
                .computes(kernel)
                .mayThrow(true)
                .costs(20)
                .bounds(NumericBounds.monotonic(call, kernel, type));
    }

    private static Expression displayed(CallSite call) {
        Kernel kernel =
                Row.kernel(
                        call,
                        NumericType.ANY,
                        () ->
                                (row, out) ->
                                        row.append(
                                                row.numeric(0)
                                                        .round(
                                                                Math.clamp(
                                                                        row.integer(1),
                                                                        0,
                                                                        DataType.MAX_PRECISION),
                                                                RoundingMode.DOWN),
                                                out));
        Bounds own = Bounds.of(new Range.Longs(call.type(0).scale(), call.type(0).scale()), false);
        BoundsRule rule = NumericBounds.monotonic(call, kernel, NumericType.ANY);
        return call.returns(NumericType.ANY)
                .computes(kernel)
                .costs(20)
                .bounds(arguments -> rule.apply(new Bounds[] {arguments[0], own}));
    }

    private static Expression key(CallSite call) {
        return call.returns(DataType.STRING)
                .costs(5)
                .computes((arguments, rows, scratch) -> {
                    Texts values = Texts.of(arguments[0], scratch);
                    return RowKernels.text(
                            rows,
                            values.totalLength(rows),
                            scratch,
                            (row, out) ->
                                    out.append(
                                            values.bytes(),
                                            values.start(row),
                                            Math.max(
                                                    values.start(row),
                                                    values.end(row) - NumericBytes.SCALE_BYTES)));
                })
                .bounds(NumericBounds::ofKeys);
    }

    private static Expression arithmetic(
            CallSite call, String function, Function<Row, Numeric> operation) {
        Numerics.Fixed a = Numerics.fixed(call.argument(0));
        Numerics.Fixed b = Numerics.fixed(call.argument(1));
        if (a != null
                && b != null
                && !(a.value() instanceof Literal && b.value() instanceof Literal)) {
            boolean product = function.equals("multiply");
            int left = a.value().type().scale();
            int right = b.value().type().scale();
            int scale = product ? left + right : Math.max(left, right);
            int widest = Math.max(Numerics.digits(a.value()), Numerics.digits(b.value()));
            int digits =
                    product
                            ? Numerics.digits(a.value()) + Numerics.digits(b.value())
                            : Numerics.digitsOfSum(a.value(), b.value());
            if (digits <= DataType.MAX_PRECISION
                    || (scale <= DataType.WIDE_SCALE
                            && (product
                                    ? digits <= HOPEFUL_PRODUCT && widest < DataType.MAX_PRECISION
                                    : digits <= HOPEFUL_SUM))) {
                // The engine's decimals take an integer beside them as it is.
                Expression second = Numerics.unwidened(b.value());
                Expression result =
                        call.call(
                                function,
                                second.type().isDecimal()
                                        ? Numerics.unwidened(a.value())
                                        : a.value(),
                                second);
                if (result.type().isDecimal() && result.type().scale() == scale) {
                    Expression shown =
                            call.cast(
                                    call.call(product ? "plus" : "greatest", a.scale(), b.scale()),
                                    DataType.INT32);
                    return Numerics.shown(call.environment(), new Numerics.Fixed(result, shown));
                }
            }
        }
        return monotonic(call, NumericType.ANY, operation);
    }

    private static Expression signed(CallSite call, String function) {
        Numerics.Fixed fixed = Numerics.fixed(call.argument(0));
        if (fixed != null) {
            return Numerics.shown(
                    call.environment(),
                    new Numerics.Fixed(call.call(function, fixed.value()), fixed.scale()));
        }
        return function.equals("negate")
                ? monotonic(call, NumericType.ANY, row -> row.numeric(0).negate())
                : each(
                                call,
                                row ->
                                        row.numeric(0).signum() < 0
                                                ? row.numeric(0).negate()
                                                : row.numeric(0))
                        .unbounded();
    }

    /// Quotients have different scales, so their bounds are those of the exact ones, rounded
    /// outwards to whole numbers.
    private static Expression quotient(CallSite call) {
        BoundsRule low =
                NumericBounds.monotonic(call, dividing(call, RoundingMode.FLOOR), NumericType.ANY);
        BoundsRule high =
                NumericBounds.monotonic(
                        call, dividing(call, RoundingMode.CEILING), NumericType.ANY);
        return each(call, row -> row.numeric(0).divide(row.numeric(1)))
                .costs(80)
                .bounds(
                        call.constant(1) == null
                                ? BoundsRule.UNKNOWN
                                : arguments ->
                                        Lattice.union(
                                                NumericType.ANY,
                                                low.apply(arguments),
                                                high.apply(arguments)));
    }

    private static Kernel dividing(CallSite call, RoundingMode mode) {
        return Row.kernel(
                call,
                NumericType.ANY,
                () ->
                        (row, out) ->
                                row.append(row.numeric(0).divide(row.numeric(1), 0, mode), out));
    }

    private static Expression rounded(CallSite call, RoundingMode mode) {
        long digits = call.count() == 1 || call.constant(1) != null ? call.constantLong(1, 0) : -1;
        Expression fast =
                digits < 0 || digits > DataType.MAX_PRECISION
                        ? null
                        : roundedDecimal(call, (int) digits, mode);
        if (fast != null) {
            return fast;
        }
        Function<Row, Numeric> operation =
                row -> row.numeric(0).round(row.count() == 1 ? 0 : row.integer(1), mode);
        return call.count() == 1 || call.constant(1) != null
                ? monotonic(call, NumericType.ANY, operation)
                : each(call, operation).unbounded();
    }

    /// A call's first argument rounded into a Decimal, if one is sure to hold it.
    static @Nullable Expression roundedDecimal(CallSite call, int scale, RoundingMode mode) {
        if (call.argument(0) instanceof Call quotient
                && quotient.name().equals(OwnType.PREFIX + QUOTIENT)) {
            Expression a = Numerics.unwidened(quotient.arguments().getFirst());
            Expression b = Numerics.unwidened(quotient.arguments().getLast());
            return !a.type().isNumber()
                            || !b.type().isNumber()
                            || quotientDigits(a, b, scale) > DataType.MAX_PRECISION
                    ? null
                    : Routine.call(
                            call.environment(),
                            "_rounded_quotient(numeric,numeric,int4,int4)",
                            a,
                            b,
                            Literal.of(DataType.INT32, scale),
                            Literal.of(DataType.INT32, MODES.indexOf(mode)));
        }
        Numerics.Fixed fixed = Numerics.fixed(call.argument(0));
        if (fixed == null) {
            return null;
        }
        Expression value = fixed.value();
        int own = value.type().scale();
        int digits = Numerics.digits(value) - own + scale + (scale < own ? 1 : 0);
        if (digits > DataType.MAX_PRECISION) {
            return null;
        }
        Expression whole =
                scale >= own
                        ? value
                        : mode == RoundingMode.FLOOR
                                ? call.call("floor", value)
                                : mode == RoundingMode.CEILING ? call.call("ceil", value) : value;
        return call.call(
                mode == RoundingMode.HALF_UP ? "_assign" : "_cast",
                whole,
                CallSite.witness(
                        DataType.decimal(Math.max(1, digits), scale)
                                .withNullable(value.type().nullable())));
    }

    private static int quotientDigits(Expression a, Expression b, int scale) {
        int least =
                b instanceof Literal constant && !constant.isNull()
                        ? Exact.at(b.type(), constant.value(), 0).abs().toString().length() - 1
                        : 0;
        return Math.max(0, Numerics.digits(a) - a.type().scale() + b.type().scale() - least)
                + scale
                + 1;
    }

    private static Expression roundedQuotient(CallSite call) {
        int scale = (int) call.constantLong(2, 0);
        RoundingMode mode = MODES.get((int) call.constantLong(3, 0));
        DataType left = call.type(0);
        DataType right = call.type(1);
        DataType type =
                DataType.decimal(quotientDigits(call.argument(0), call.argument(1), scale), scale);
        int shift = scale + right.scale() - left.scale();
        Kernel careful =
                Row.kernel(
                        call,
                        type,
                        () ->
                                (row, out) ->
                                        row.append(
                                                row.numeric(0)
                                                        .divide(row.numeric(1))
                                                        .round(scale, mode),
                                                out));
        boolean plain =
                left.lane() == Lane.LONG
                        && right.lane() == Lane.LONG
                        && !left.ordersUnsigned()
                        && !right.ordersUnsigned()
                        && Math.abs(shift) < Numeric.SIGNIFICANT_DIGITS;
        long up = plain ? PowersOfTen.of(Math.max(0, shift)) : 1;
        long down = plain ? PowersOfTen.of(Math.max(0, -shift)) : 1;
        Kernel kernel =
                !plain
                        ? careful
                        : (arguments, rows, scratch) -> {
                            long[] a = arguments[0].longs(scratch);
                            long[] b = arguments[1].longs(scratch);
                            long mostDividend = ROUNDS_ONCE / up;
                            long mostDivisor = Numeric.SIGNIFICANT_DIGITS * ROUNDS_ONCE / down;
                            for (int row = 0; row < rows; row++) {
                                if (b[row] == 0
                                        || a[row] <= -mostDividend
                                        || a[row] >= mostDividend
                                        || b[row] <= -mostDivisor
                                        || b[row] >= mostDivisor) {
                                    return careful.apply(arguments, rows, scratch);
                                }
                            }
                            LongVector quotients =
                                    RowKernels.longs(
                                            rows,
                                            scratch,
                                            row ->
                                                    Numeric.quotient(
                                                            a[row] * up, b[row] * down, mode));
                            return type.lane() == Lane.WIDE
                                    ? WideVector.ofLongs(quotients.values(), rows, scratch)
                                    : quotients;
                        };
        boolean known = call.constant(1) != null && plain;
        Literal divisor = call.constant(1);
        return call.returns(type)
                .computes(kernel)
                .costs(5)
                .mayThrow(!known || requireNonNull(divisor).longValue() == 0)
                .bounds(
                        !known
                                ? BoundsRule.UNKNOWN
                                : Rules.when(
                                        arguments ->
                                                Rules.longs(arguments[0]).min() > -ROUNDS_ONCE / up
                                                        && Rules.longs(arguments[0]).max()
                                                                < ROUNDS_ONCE / up,
                                        Rules.monotonic(kernel, type)));
    }

    private static Expression scale(CallSite call, boolean trims) {
        return Row.computes(
                        call,
                        DataType.INT32.withNullable(true),
                        (row, out) -> {
                            Numeric value = row.numeric(0);
                            if (value.isFinite()) {
                                out.appendLong((trims ? value.trim() : value).scale());
                            } else {
                                out.appendNull();
                            }
                        })
                .unbounded();
    }
}
