package io.coppice.postgres.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.type.DataType;
import io.coppice.core.type.ValueParser;
import io.coppice.core.type.ValueSink;
import io.coppice.postgres.time.DateTimeParser;
import io.coppice.postgres.time.Times;
import java.util.function.LongUnaryOperator;

/// Reads PostgreSQL's text into the engine's dates and timestamps.
public final class TimeTypes {
    private TimeTypes() {}

    public static TextReader reader(DataType type, FunctionContext context) {
        DateTimeParser parser =
                new DateTimeParser(
                        type.zone() != null && !type.standard()
                                ? type.zone()
                                : context.sessionZone(),
                        context.now());
        if (type.isDate()) {
            return (text, from, to, out) -> append(parser.date(text, from, to), type, out);
        }
        if (type.isLocalTimestamp()) {
            return (text, from, to, out) -> append(parser.timestamp(text, from, to), type, out);
        }
        // Only the engine's own parser keeps nanoseconds.
        ValueParser finer =
                type.scale() > 6
                        ? type.base().parser(context.sessionZone(), true)
                        : ValueParser.REFUSING;
        return (text, from, to, out) -> {
            if (!finer.parse(text, from, to, out)) {
                append(parser.instant(text, from, to), type, out);
            }
        };
    }

    /// Appends days to a vector of dates, or microseconds to one of timestamps with any precision.
    public static void append(long value, DataType type, ValueSink out) {
        long held =
                type.isDate()
                        ? value
                        : type.scale() <= 6
                                ? Times.ticks(value, type.scale())
                                : Exact.saturatedProduct(value, PowersOfTen.of(type.scale() - 6));
        if (held < type.minValue()
                || held > type.maxValue()
                || held == Long.MIN_VALUE
                || held == Long.MAX_VALUE) {
            throw new CoppiceException(
                    ErrorCode.DATETIME_OVERFLOW, "The date or time is out of the range of " + type);
        }
        out.appendLong(held);
    }

    /// The microseconds of a value of any timestamp type. Finer digits are cut off.
    public static LongUnaryOperator micros(DataType type) {
        long factor = PowersOfTen.of(Math.abs(6 - type.scale()));
        return type.scale() <= 6 ? ticks -> ticks * factor : ticks -> Math.floorDiv(ticks, factor);
    }
}
