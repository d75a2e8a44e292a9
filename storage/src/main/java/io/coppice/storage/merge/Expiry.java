package io.coppice.storage.merge;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.time.Civil;
import io.coppice.core.type.DataType;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A table's TTL.
public final class Expiry {
    private static final FunctionContext UTC = FunctionContext.inZone(ZoneId.of("UTC"));
    private static final Literal NEVER = Literal.of(DataType.INT64, Long.MAX_VALUE);
    private static final Literal ZERO = Literal.of(DataType.UINT8, 0);
    private static final Pattern SHIFT = Pattern.compile("(add|subtract)\\w+");
    private static final Set<String> CHOICES =
            Set.of("if", "multiIf", "coalesce", "ifNull", "least", "greatest");

    private Expiry() {}

    /// The second from which a row with this TTL, a date or a time, is to go.
    ///
    /// Zero is what a time holds that was never set. So it never expires, and nor does a time that
    /// is counted from it. A time beyond its type's range does not wrap into the past.
    public static Expression second(Expression time) {
        Expression wide = widened(time);
        Expression second = call("toInt64", wide);
        Expression unset = call("or", isZero(wide), isZero(origin(time)));
        return call(
                "multiIf",
                unset,
                NEVER,
                wide.type().isDate()
                        ? call(
                                "multiply",
                                second,
                                Literal.of(DataType.INT64, Civil.SECONDS_PER_DAY))
                        : second);
    }

    private static Expression isZero(Expression time) {
        return call("equals", call("toInt64", time), ZERO);
    }

    /// The time that another is counted from: `at` for `toDate(at) + INTERVAL 1 DAY`.
    private static Expression origin(Expression time) {
        return time instanceof Call call
                        && (SHIFT.matcher(call.name()).matches()
                                || call.name().matches("to\\w+|date|_cast"))
                        && isTime(call.arguments().getFirst())
                ? origin(call.arguments().getFirst())
                : time;
    }

    private static Expression widened(Expression value) {
        if (!(value instanceof Call call) || !isTime(value)) {
            return Casts.widenedTime(value, UTC);
        }
        if (SHIFT.matcher(call.name()).matches() || CHOICES.contains(call.name())) {
            return call(
                    call.name(),
                    call.arguments().stream().map(Expiry::widened).toArray(Expression[]::new));
        }
        Expression wide = Casts.widenedTime(value, UTC);
        boolean converts =
                call.name().equals("_cast")
                        || (call.name().matches("date|toDate(32|Time)?")
                                && call.arguments().size() == 1);
        return converts && isTime(call.arguments().getFirst())
                ? Casts.cast(widened(call.arguments().getFirst()), wide.type(), UTC)
                : wide;
    }

    private static boolean isTime(Expression value) {
        return value.type().isDate() || value.type().isDateTime();
    }

    /// The first release stored each rule's time as a plain count of seconds. This puts [#second]
    /// in the place of those, and leaves any other expression as it is.
    private static Expression upgraded(Expression stored) {
        if (!(stored instanceof Call call)) {
            return stored;
        }
        List<Expression> arguments = call.arguments();
        return switch (call.name()) {
            case "toInt64" -> second(arguments.getFirst());
            case "multiply" -> upgraded(arguments.getFirst());
            case "if" -> call("if", arguments.getFirst(), upgraded(arguments.get(1)), NEVER);
            case "least", "ifNull" ->
                    call(
                            call.name(),
                            arguments.stream().map(Expiry::upgraded).toArray(Expression[]::new));
            default -> stored;
        };
    }

    public static Expression call(String name, Expression... arguments) {
        return FunctionRegistry.builtIn().call(name, List.of(arguments), UTC);
    }

    /// What holds for the rows that are to go by `now`, if the table has a TTL.
    public static @Nullable Expression condition(TableSchema schema, Instant now) {
        Expression second = schema.expiry();
        return second == null
                ? null
                : call(
                        "lessOrEquals",
                        upgraded(second),
                        Literal.of(DataType.INT64, now.getEpochSecond()));
    }

    /// What holds for the rows whose second has not come by `now`, or never will.
    public static Expression isAhead(Expression second, Instant now) {
        Expression ahead =
                call("greater", second, Literal.of(DataType.INT64, now.getEpochSecond()));
        return second.type().nullable() ? call("or", ahead, call("isNull", second)) : ahead;
    }

    /// Whether a part holds an expired row, as far as its statistics tell.
    public static boolean mayApply(TableVersion table, Expression expired) {
        return new TableScan(ScanRequest.of(table, List.of(), List.of(expired))).next() != null;
    }
}
