package io.coppice.postgres.function.money;

import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.WideVector;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.MoneyType;
import io.coppice.postgres.type.Numeric;
import java.util.ArrayList;
import java.util.List;

/// The arithmetic and the casts of `money`, which works on whole cents.
public final class MoneyRoutines {
    private static final String OF_CENTS = "_money_of_cents(any)";
    private static final DataType MONEY = MoneyType.MONEY;

    private MoneyRoutines() {}

    public static List<Routine> all() {
        String sum = "The sum or difference.";
        String scaled =
                "A multiple or a part. A quotient by an integer is cut to cents, and any other result is rounded.";
        List<Routine> routines =
                new ArrayList<>(
                        List.of(
                                routine("+(money, money) money")
                                        .is(sum)
                                        .binds(MONOTONIC, call -> onCents(call, "+")),
                                routine("-(money, money) money")
                                        .is(sum)
                                        .binds(MONOTONIC, call -> onCents(call, "-")),
                                Rowwise.rowwise(
                                        "/(money, money) float8",
                                        "The ratio.",
                                        (row, out) ->
                                                out.appendDouble(
                                                        (double) row.integer(0)
                                                                / divisor(
                                                                        (double) row.integer(1)))),
                                Rowwise.rowwise(
                                        "cashlarger(money, money) money",
                                        "The greater.",
                                        (row, out) ->
                                                out.appendLong(
                                                        Math.max(row.integer(0), row.integer(1)))),
                                Rowwise.rowwise(
                                        "cashsmaller(money, money) money",
                                        "The lesser.",
                                        (row, out) ->
                                                out.appendLong(
                                                        Math.min(row.integer(0), row.integer(1)))),
                                routine("sum(money) money")
                                        .is("The sum.")
                                        .gathers(call ->
                                                Routine.call(
                                                        call.environment(),
                                                        OF_CENTS,
                                                        call.of(
                                                                "_wideSum",
                                                                Relabelling.as(
                                                                        call.environment(),
                                                                        call.argument(0),
                                                                        DataType.INT64)))),
                                Rowwise.rowwise(
                                        OF_CENTS + " money",
                                        "So many cents.",
                                        (row, out) ->
                                                out.appendLong(
                                                        MoneyType.cents(
                                                                row.numeric(0)
                                                                        .exact()
                                                                        .movePointLeft(2)))),
                                Routine.cast("money", "numeric", CastContext.ASSIGNMENT)
                                        .binds(
                                                MONOTONIC,
                                                call ->
                                                        call.returns(DataType.decimal(19, 2))
                                                                .computes(
                                                                        (arguments,
                                                                                rows,
                                                                                scratch) ->
                                                                                WideVector.ofLongs(
                                                                                        arguments[0]
                                                                                                .longs(
                                                                                                        scratch),
                                                                                        rows,
                                                                                        scratch))
                                                                .monotonic())));
        for (String type : List.of("int4", "int8", "numeric")) {
            routines.add(
                    Rowwise.declared(
                            Routine.cast(type, "money", CastContext.ASSIGNMENT),
                            false,
                            () ->
                                    (row, out) -> {
                                        Numeric amount = row.numeric(0);
                                        if (!amount.isFinite()) {
                                            throw MoneyType.outOfRange();
                                        }
                                        out.appendLong(MoneyType.cents(amount.exact()));
                                    }));
        }
        for (String type : List.of("int2", "int4", "int8")) {
            routines.add(
                    routine("*(money, " + type + ") money")
                            .is(scaled)
                            .binds(PIECEWISE, call -> onCents(call, "*")));
            routines.add(
                    routine("*(" + type + ", money) money")
                            .is(scaled)
                            .binds(PIECEWISE, call -> onCents(call, "*")));
            routines.add(
                    routine("/(money, " + type + ") money")
                            .is(scaled)
                            .binds(PIECEWISE, call -> onCents(call, "/")));
        }
        for (String type : List.of("float4", "float8")) {
            routines.add(
                    Rowwise.rowwise(
                            "*(money, " + type + ") money",
                            scaled,
                            (row, out) ->
                                    out.appendLong(
                                            rounded((double) row.integer(0) * row.real(1)))));
            routines.add(
                    Rowwise.rowwise(
                            "*(" + type + ", money) money",
                            scaled,
                            (row, out) ->
                                    out.appendLong(
                                            rounded(row.real(0) * (double) row.integer(1)))));
            routines.add(
                    Rowwise.rowwise(
                            "/(money, " + type + ") money",
                            scaled,
                            (row, out) ->
                                    out.appendLong(
                                            rounded(
                                                    (double) row.integer(0)
                                                            / divisor(row.real(1))))));
        }
        return routines;
    }

    /// An operator of `bigint`, with its errors and its bounds.
    private static Expression onCents(CallSite call, String symbol) {
        Expression[] cents =
                call.arguments().stream()
                        .map(value ->
                                value.type().isInteger()
                                        ? call.cast(value, DataType.INT64)
                                        : Relabelling.as(call.environment(), value, DataType.INT64))
                        .toArray(Expression[]::new);
        return Relabelling.as(
                call.environment(),
                Routine.call(call.environment(), symbol + "(int8,int8)", cents),
                MONEY);
    }

    private static double divisor(double value) {
        if (value == 0) {
            throw Numeric.divisionByZero();
        }
        return value;
    }

    private static long rounded(double cents) {
        double whole = Math.rint(cents);
        if (!(whole >= -0x1p63 && whole < 0x1p63)) {
            throw MoneyType.outOfRange();
        }
        return (long) whole;
    }
}
