package io.coppice.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Lane;
import io.coppice.core.type.Likeness;
import io.coppice.core.type.ValuePrinter;
import io.coppice.core.type.ValueSink;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.IntervalParser;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.Unit;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.sql.syntax.TypeSyntax;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// PostgreSQL's `interval`. It lies in memory as an [Interval], and is compared by its span, so `1
/// day` equals `24 hours`.
///
/// @param fields as `day to second`, or empty for all
/// @param digits after the seconds' point, or -1 if none are declared
public record SpanType(String fields, int digits) implements OwnType {
    public static final DataType ANY = DataType.of(new SpanType("", -1));

    /// The bit of each field in a `typmod`.
    private static final Map<Unit, Integer> BITS =
            Map.of(
                    Unit.MONTH,
                    1,
                    Unit.YEAR,
                    2,
                    Unit.DAY,
                    3,
                    Unit.HOUR,
                    10,
                    Unit.MINUTE,
                    11,
                    Unit.SECOND,
                    12);

    private static final Pattern FIELDS =
            Pattern.compile(
                    "(|year|month|day|hour|minute|year to month|day to hour|(?:day|hour) to minute|(?:(?:day|hour|minute) to )?second)(?:\\((\\d{1,9})\\))?");

    static DataType of(TypeSyntax syntax) {
        String fields = "";
        int digits = -1;
        for (TypeSyntax.Argument argument : syntax.arguments()) {
            Matcher label =
                    FIELDS.matcher(
                            argument instanceof TypeSyntax.Label(String text, _) ? text : "?");
            if (label.matches()) {
                fields = label.group(1);
                digits = label.group(2) == null ? digits : Integer.parseInt(label.group(2));
            } else if (argument instanceof TypeSyntax.Size(int size) && size >= 0) {
                digits = size;
            } else {
                throw new CoppiceException(
                        ErrorCode.SYNTAX_ERROR,
                        "An interval takes fields such as DAY TO SECOND, and a precision of 0 to 6");
            }
        }
        return DataType.of(new SpanType(fields, Math.min(6, digits)));
    }

    public static Literal constant(Interval value) {
        return new Literal(ANY, WideVector.of(value.high(), value.micros()));
    }

    /// The value at a row of a flat vector.
    public static Interval at(Vector vector, int row) {
        WideVector values = (WideVector) vector;
        return Interval.unpacked(values.high()[row], values.low()[row]);
    }

    public static void append(Interval value, ValueSink out) {
        out.appendWide(value.high(), value.micros());
    }

    /// An interval as a count of the engine's largest unit that divides it, unless it mixes months,
    /// days and time.
    public static Literal inOneUnit(Interval value) {
        for (IntervalUnit unit :
                List.of(
                        IntervalUnit.YEAR,
                        IntervalUnit.MONTH,
                        IntervalUnit.DAY,
                        IntervalUnit.HOUR,
                        IntervalUnit.MINUTE,
                        IntervalUnit.SECOND,
                        IntervalUnit.MILLISECOND,
                        IntervalUnit.MICROSECOND)) {
            Interval one = Interval.counting(1, unit);
            long count =
                    one.months() != 0
                            ? value.months() / one.months()
                            : one.days() != 0 ? value.days() : value.micros() / one.micros();
            if (Interval.counting(count, unit).equals(value)
                    && (count != 0 || unit == IntervalUnit.SECOND)) {
                return Literal.of(DataType.interval(unit), count);
            }
        }
        return constant(value);
    }

    private Unit last() {
        return fields.isEmpty()
                ? Unit.SECOND
                : requireNonNull(Unit.named(fields.substring(fields.lastIndexOf(' ') + 1)));
    }

    /// Drops what is finer than the last field, and rounds to the precision.
    public Interval fit(Interval value) {
        if (!value.isFinite() || (fields.isEmpty() && digits < 0)) {
            return value;
        }
        Unit last = last();
        if (last != Unit.SECOND) {
            return value.truncated(last);
        }
        try {
            return Interval.of(
                    value.months(),
                    value.days(),
                    Times.rounded(value.micros(), digits < 0 ? 6 : digits));
        } catch (ArithmeticException _) {
            throw Interval.outOfRange();
        }
    }

    @Override
    public Base postgres() {
        return Base.INTERVAL;
    }

    @Override
    public Lane lane() {
        return Lane.WIDE;
    }

    @Override
    public boolean ordersUnsigned() {
        return true;
    }

    @Override
    public String spelling() {
        String precision = digits < 0 ? "" : "(" + digits + ")";
        return fields.isEmpty() ? "interval" + precision : "interval('" + fields + precision + "')";
    }

    @Override
    public int modifier() {
        int mask = fields.isEmpty() ? 0x7FFF : 0;
        if (mask == 0) {
            for (Unit unit :
                    EnumSet.range(last(), requireNonNull(Unit.named(fields.split(" ", -1)[0])))) {
                mask |= BITS.containsKey(unit) ? 1 << BITS.get(unit) : 0;
            }
        }
        return fields.isEmpty() && digits < 0 ? -1 : mask << 16 | (digits & 0xFFFF);
    }

    @Override
    public TextReader reader(FunctionContext context) {
        Unit last = last();
        boolean inMinutes = fields.equals("minute to second");
        return (text, from, to, out) -> {
            Interval printed = IntervalParser.printed(text, from, to);
            append(
                    fit(
                            printed != null
                                    ? printed
                                    : IntervalParser.parse(
                                            new String(text, from, to - from, UTF_8),
                                            last,
                                            inMinutes)),
                    out);
        };
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return (high, low, out) -> Interval.unpacked(high, low).print(out);
    }

    @Override
    public String keyFunction(Likeness question) {
        return PREFIX + "_span(interval)";
    }
}
