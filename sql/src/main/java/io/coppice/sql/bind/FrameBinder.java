package io.coppice.sql.bind;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Likeness;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.Frame;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TypeSyntax;
import io.coppice.sql.syntax.WindowSyntax;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Binds the frame of one window.
final class FrameBinder {
    private static final String PLACE = "a window's frame";

    private final Binding binding;
    private final ExpressionBinder binder;
    private final List<SortKey> order;
    private final Position position;

    /// @param order the keys as they were written
    FrameBinder(Binding binding, ExpressionBinder binder, List<SortKey> order, Position position) {
        this.binding = binding;
        this.binder = binder;
        this.order = order;
        this.position = position;
    }

    Frame bind(WindowSyntax.@Nullable Frame frame) {
        return frame == null
                ? Frame.UP_TO_PEERS
                : new Frame(
                        edge(frame.unit(), frame.start()),
                        edge(frame.unit(), frame.end()),
                        frame.exclusion());
    }

    private Frame.Edge edge(WindowSyntax.Unit unit, WindowSyntax.Bound bound) {
        ExpressionSyntax offset = bound.offset();
        boolean preceding = bound.side() == WindowSyntax.Side.PRECEDING;
        if (offset == null && bound.side() != WindowSyntax.Side.CURRENT_ROW) {
            return new Frame.Unbounded();
        }
        if (offset != null && unit == WindowSyntax.Unit.RANGE) {
            if (order.size() != 1) {
                throw position.error(
                        ErrorCode.BAD_ARGUMENTS,
                        "RANGE with an offset needs exactly one key in ORDER BY.");
            }
            Typing typing = binding.typing();
            return typing != null
                    ? typed(offset, preceding, typing)
                    : atValue(binder.constant(offset, PLACE), preceding);
        }
        long distance =
                offset == null
                        ? 0
                        : Math.min(binder.count(offset, "A frame's offset"), Windows.FARTHEST)
                                * (preceding ? -1 : 1);
        return unit == WindowSyntax.Unit.ROWS
                ? new Frame.RowsAway(distance)
                : new Frame.PeersAway(distance);
    }

    /// The standard's offset is a number for a key that is one, and else an interval.
    private Frame.Edge typed(ExpressionSyntax syntax, boolean preceding, Typing typing) {
        SortKey sorted = order.getFirst();
        DataType type = sorted.value().type();
        DataType numeric = named("numeric", typing);
        boolean exact = type.isInteger() || type.isDecimal();
        Literal written = binder.constant(syntax, PLACE);
        if (exact && (written.type().isInteger() || written.type().isDecimal())) {
            return atValue(written, preceding);
        }
        DataType step =
                type.isFloat()
                        ? DataType.FLOAT64
                        : exact || type.base().getClass().equals(numeric.base().getClass())
                                ? numeric
                                : named("interval", typing);
        Operand offset =
                Operand.of(
                        binding.typed(
                                position, () -> typing.assigned(binder.operand(syntax), step)));
        Expression valid =
                binding.call(
                        "and",
                        position,
                        call(
                                typing,
                                "greaterOrEquals",
                                offset,
                                new Operand.Untyped(Literal.of("0"))),
                        call(typing, "less", offset, new Operand.Untyped(Literal.of("infinity"))));
        if (!(valid instanceof Literal truth) || truth.isNull() || truth.longValue() == 0) {
            throw position.error(
                    ErrorCode.BAD_ARGUMENTS,
                    "The offset of RANGE must be finite, and not negative.");
        }
        if (type.bare().equals(named("timetz", typing))) {
            throw position.error(
                    ErrorCode.NOT_IMPLEMENTED,
                    "RANGE cannot count from a time with a time zone. Cast it to time.");
        }
        // A time of day would wrap at midnight.
        Operand key =
                Operand.of(
                        type.base().getClass().equals(named("time", typing).base().getClass())
                                ? binding.typed(
                                        position,
                                        () -> typing.cast(Operand.of(sorted.value()), step))
                                : sorted.value());
        Expression limit =
                call(typing, preceding == sorted.descending() ? "plus" : "minus", key, offset);
        List<Expression> both =
                binding.unified(List.of(key, Operand.of(limit)), "RANGE", position).stream()
                        .map(value -> binding.ordered(sorted.map(_ -> value)).value())
                        .map(value ->
                                value.type().hasKey(Likeness.ORDER)
                                        ? binding.call(Likeness.ORDER.function(), position, value)
                                        : value)
                        .toList();
        DataType common = Binding.holding(both);
        return new Frame.AtValue(
                binding.cast(both.getFirst(), common, position),
                binding.cast(both.getLast(), common, position));
    }

    private DataType named(String name, Typing typing) {
        return requireNonNull(typing.type(new TypeSyntax(name, List.of(), position)));
    }

    private Expression call(Typing typing, String operator, Operand left, Operand right) {
        return binding.typed(position, () -> typing.call(operator, List.of(left, right)));
    }

    private Frame.Edge atValue(Literal offset, boolean preceding) {
        boolean interval = offset.type().kind() == Kind.INTERVAL;
        boolean valid =
                !offset.isNull()
                        && (interval
                                ? offset.longValue() >= 0
                                : offset.type().isNumber()
                                        && Literal.of(true)
                                                .equals(
                                                        binding.call(
                                                                "greaterOrEquals",
                                                                position,
                                                                offset,
                                                                Literal.of(DataType.UINT8, 0))));
        if (!valid) {
            throw position.error(
                    ErrorCode.BAD_ARGUMENTS,
                    "The offset of RANGE must be a number or an interval that is not negative.");
        }
        Expression key = widened(order.getFirst().value(), offset);
        // Beside a decimal, 0.1 means exactly that.
        Expression step =
                key.type().isDecimal() && offset.type().isFloat()
                        ? ErrorPositions.at(
                                position,
                                () -> Casts.cast(offset, key.type().bare(), binding.context()))
                        : offset;
        Expression limit =
                binding.call(
                        preceding == order.getFirst().descending() ? "plus" : "minus",
                        position,
                        key,
                        step);
        return new Frame.AtValue(binding.cast(key, limit.type(), position), limit);
    }

    /// The key in a type in which adding the offset cannot wrap.
    private Expression widened(Expression key, Literal offset) {
        DataType type = key.type();
        boolean time = type.isDate() || type.isDateTime();
        if (offset.type().kind() == Kind.INTERVAL ? !time : !time && !type.isNumber()) {
            throw position.error(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "RANGE cannot count " + offset.type() + " from a key of type " + type + ".");
        }
        if (offset.type().kind() == Kind.INTERVAL) {
            return type.kind() == Kind.DATE_TIME64
                    ? key
                    : as(
                            key,
                            DataType.timestamp(0, type.isDate() ? ZoneId.of("UTC") : type.zone()));
        }
        if (type.isFloat()) {
            return as(key, DataType.FLOAT64);
        }
        int scale =
                Math.max(
                        type.scale(),
                        offset.type().isFloat()
                                ? Math.clamp(
                                        BigDecimal.valueOf(offset.doubleValue()).scale(),
                                        0,
                                        DataType.WIDE_SCALE)
                                : offset.type().scale());
        boolean narrow =
                scale == 0
                        && offset.type().isInteger()
                        && offset.type().bits() < Long.SIZE
                        && (time || (type.isInteger() && type.bits() < Long.SIZE));
        return narrow
                ? as(key, DataType.INT64)
                : as(
                        time && type.scale() == 0 ? as(key, DataType.INT64) : key,
                        DataType.decimal(DataType.MAX_PRECISION, scale));
    }

    private Expression as(Expression value, DataType type) {
        return binding.cast(value, type.withNullable(value.type().nullable()), position);
    }
}
