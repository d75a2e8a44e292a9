package io.coppice.postgres.function.time;

import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Range;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.time.Civil;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Extremes;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.time.Interval;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.time.Unit;
import io.coppice.postgres.time.ZonedTime;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.OwnType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.SpanType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/// `extract`, which gives a `numeric`, and `date_part`, which gives a float.
///
/// A field of a column is extracted as a Decimal, so that what is computed from it stays fast. No
/// Decimal is infinite, so there `extract` refuses the year of an infinity, unless it is only
/// compared with constants. `date_part` gives it.
final class Extraction {
    private static final Set<Unit> RISING =
            EnumSet.of(
                    Unit.YEAR,
                    Unit.DECADE,
                    Unit.CENTURY,
                    Unit.MILLENNIUM,
                    Unit.ISOYEAR,
                    Unit.JULIAN,
                    Unit.EPOCH);

    private static final String CLAMPED = "_clamped_field(text, any)";

    /// One field of one type.
    ///
    /// @param steps from a value to the field in units of `10^-scale`, unless it is an interval's
    private record Part(Unit unit, Base base, StepChain steps, int scale) {
        Part(String name, Base base, ZoneOffsets zone) {
            this(Fields.unit(name, base), base, zone);
        }

        Part(Unit unit, Base base, ZoneOffsets zone) {
            this(unit, base, Fields.steps(unit, base, zone), Fields.scale(unit, base));
        }

        /// Whether it is infinite for an infinity. If not, it is NULL.
        boolean rises() {
            return RISING.contains(unit)
                    || (base == Base.INTERVAL && (unit == Unit.HOUR || unit == Unit.DAY));
        }

        boolean isJulianTime() {
            return unit == Unit.JULIAN && base != Base.DATE;
        }

        /// Whole seconds and their fraction become floats apart, as in PostgreSQL.
        double real(long field) {
            if (isJulianTime()) {
                return (double) Times.day(field)
                        + seconds(Times.timeOfDay(field), 1) / Civil.SECONDS_PER_DAY;
            }
            return scale == 0
                    ? (double) field
                    : unit == Unit.EPOCH ? field / 1e6 : seconds(field, scale == 6 ? 1 : 1000);
        }

        private static double seconds(long micros, double factor) {
            long whole = micros / Times.SECOND;
            return (double) whole * factor + (double) (micros % Times.SECOND) / (1e6 / factor);
        }

        /// -1 or 1 for an infinity, and else 0.
        int infinity(Vector values, int row) {
            if (base == Base.INTERVAL) {
                Interval value = SpanType.at(values, row);
                return value.isFinite() ? 0 : value.signum();
            }
            long value = ((LongVector) values).values()[row];
            return base == Base.TIME
                            || base == Base.TIMETZ
                            || (base == Base.DATE
                                    ? StandardDays.isFinite(value)
                                    : Times.isFinite(value))
                    ? 0
                    : Long.signum(value);
        }

        long field(Vector values, int row) {
            return base == Base.INTERVAL
                    ? Fields.of(SpanType.at(values, row), unit)
                    : steps.apply(((LongVector) values).values()[row]);
        }

        double real(Vector values, int row) {
            if (base == Base.INTERVAL && unit == Unit.EPOCH) {
                Interval value = SpanType.at(values, row);
                return value.micros() / 1e6
                        + (double)
                                Fields.calendarSeconds(
                                        new Interval(value.months() - value.months() % 12, 0, 0))
                        + (double) Fields.calendarSeconds(new Interval(value.months() % 12, 0, 0))
                        + 86_400.0 * value.days();
            }
            if (base == Base.TIMETZ && unit == Unit.EPOCH) {
                long packed = ((LongVector) values).values()[row];
                return ZonedTime.time(packed) / 1e6 - ZonedTime.offset(packed);
            }
            return real(field(values, row));
        }

        Numeric exact(Vector values, int row) {
            if (base == Base.INTERVAL && unit == Unit.EPOCH) {
                Interval value = SpanType.at(values, row);
                return new Numeric()
                        .set(value.micros(), 6)
                        .add(new Numeric().set(Fields.calendarSeconds(value), 0));
            }
            long field = field(values, row);
            return isJulianTime()
                    ? new Numeric()
                            .set(Times.timeOfDay(field), 0)
                            .divide(new Numeric().set(Times.DAY, 0))
                            .add(new Numeric().set(Times.day(field), 0))
                    : new Numeric().set(field, scale);
        }
    }

    private Extraction() {}

    static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        for (String type :
                List.of("date", "timestamp", "timestamptz", "time", "timetz", "interval")) {
            routines.add(
                    routine("extract(text, " + type + ") numeric")
                            .is("A field, such as `year`, `dow` or `epoch`.")
                            .binds(PIECEWISE, call -> bind(call, true)));
            routines.add(
                    routine("date_part(text, " + type + ") float8")
                            .is("The same as a float.")
                            .binds(
                                    PIECEWISE,
                                    call ->
                                            type.equals("date")
                                                    ? Routine.call(
                                                            call.environment(),
                                                            "date_part(text,timestamp)",
                                                            call.argument(0),
                                                            TimeCasts.cast(
                                                                    call,
                                                                    call.argument(1),
                                                                    "timestamp"))
                                                    : bind(call, false)));
        }
        routines.add(
                routine(CLAMPED + " numeric")
                        .is(
                                "A rising field, which stops at the limits of its type where it is larger or infinite.")
                        .binds(MONOTONIC, Extraction::clamped));
        return routines;
    }

    /// Beside smaller constants, a field need not be exact where it is huge, and then never fails.
    static List<Expression> compared(FunctionEnvironment environment, List<Expression> values) {
        return values.stream()
                .map(value ->
                        value instanceof Call call
                                        && call.name().startsWith(OwnType.PREFIX + "extract(")
                                        && call.type().isDecimal()
                                        && call.implementation().mayThrow()
                                        && !call.arguments().getLast().type().isProvided()
                                        && values.stream()
                                                .allMatch(other ->
                                                        other.equals(value)
                                                                || isSmallFor(other, call.type()))
                                ? Routine.call(
                                        environment,
                                        CLAMPED.replace(" ", ""),
                                        call.arguments().getFirst(),
                                        call.arguments().getLast())
                                : value)
                .toList();
    }

    private static boolean isSmallFor(Expression value, DataType field) {
        return value instanceof Literal constant
                && constant.type().isDecimal()
                && !constant.isNull()
                && new Numeric().load(constant.type(), constant.value(), 0).wholeDigits()
                        < field.precision() - field.scale();
    }

    private static Expression clamped(CallSite call) {
        Part part =
                new Part(
                        call.constantText(0),
                        PostgresType.of(call.type(1)).base(),
                        TimeSteps.zoneOf(call, 1));
        long most = decimal(part).maxValue();
        long below = part.steps.apply(call.type(1).minValue());
        long above = Math.min(most, part.steps.apply(call.type(1).maxValue()));
        return call.returns(decimal(part))
                .by(
                        part.steps.rising(
                                field -> field <= below ? -most : field >= above ? most : field),
                        1);
    }

    private static Expression bind(CallSite call, boolean exact) {
        Base base = PostgresType.of(call.type(1)).base();
        ZoneOffsets zone = TimeSteps.zoneOf(call, 1);
        Part known = call.constant(0) == null ? null : new Part(call.constantText(0), base, zone);
        if (known == null
                || call.constant(1) != null
                || (exact && known.isJulianTime())
                || (!exact && base == Base.TIMETZ)) {
            return Rowwise.bind(
                    call,
                    (exact ? NumericType.ANY : DataType.FLOAT64).withNullable(true),
                    () ->
                            (row, out) ->
                                    append(
                                            known != null
                                                    ? known
                                                    : new Part(row.text(0), base, zone),
                                            row,
                                            exact,
                                            out));
        }
        if (base == Base.INTERVAL) {
            return ofIntervals(call, known, exact);
        }
        boolean mayBeInfinite = base != Base.TIME && base != Base.TIMETZ;
        Kernel kernel =
                exact
                        ? (arguments, rows, scratch) ->
                                known.steps.apply(new Vector[] {arguments[1]}, rows, scratch)
                        : reals(known, mayBeInfinite);
        BoundsRule rule =
                exact
                        ? arguments -> known.steps.image(Rules.longs(arguments[1]))
                        : arguments -> realBounds(known, Rules.longs(arguments[1]));
        DataType type = exact ? decimal(known) : DataType.FLOAT64;
        if (mayBeInfinite && !known.rises()) {
            return call.returns(type.withNullable(true))
                    .costs(3)
                    .computes(Infinities.nullIfInfinite(call, 1, kernel))
                    .bounds(Infinities.nullIfInfinite(call, 1, rule));
        }
        if (!mayBeInfinite || !exact) {
            return call.returns(type).costs(3).computes(kernel).bounds(rule);
        }
        long after =
                known.unit == Unit.EPOCH && base != Base.DATE
                        ? type.maxValue()
                        : call.type(1).maxValue();
        long before = call.type(1).minValue();
        return call.returns(type)
                .costs(3)
                .mayThrow(true)
                .computes((arguments, rows, scratch) -> {
                    long[] values = arguments[1].longs(scratch);
                    if (Extremes.min(values, rows) <= before
                            || Extremes.max(values, rows) >= after) {
                        throw tooLarge();
                    }
                    return kernel.apply(arguments, rows, scratch);
                })
                .bounds(arguments ->
                        Rules.longs(arguments[1]).max() < after
                                ? rule.apply(arguments)
                                : Rules.ANY_VALUE);
    }

    private static DataType decimal(Part part) {
        return DataType.decimal(
                part.unit == Unit.EPOCH
                        ? DataType.MAX_LONG_PRECISION
                        : part.base == Base.INTERVAL ? 10 : 8,
                part.scale);
    }

    private static CoppiceException tooLarge() {
        return new CoppiceException(
                ErrorCode.NOT_IMPLEMENTED,
                "From a column, extract gives neither an infinity nor an epoch of over 31,000 years. Use date_part, or leave such rows out with isfinite");
    }

    private static void append(Part part, Row row, boolean exact, VectorBuilder out) {
        Vector values = row.vector(1);
        int at = row.index(1);
        int infinity = part.infinity(values, at);
        if (infinity != 0 && !part.rises()) {
            out.appendNull();
        } else if (exact) {
            row.append(
                    infinity != 0
                            ? new Numeric().setSpecial(infinity * Double.POSITIVE_INFINITY)
                            : part.exact(values, at),
                    out);
        } else {
            out.appendDouble(
                    infinity != 0 ? infinity * Double.POSITIVE_INFINITY : part.real(values, at));
        }
    }

    private static Kernel reals(Part part, boolean mayBeInfinite) {
        return (arguments, rows, scratch) -> {
            long[] values = arguments[1].longs(scratch);
            long[] fields =
                    part.steps.apply(new Vector[] {arguments[1]}, rows, scratch).longs(scratch);
            return RowKernels.doubles(
                    rows,
                    scratch,
                    row ->
                            mayBeInfinite && !Times.isFinite(values[row])
                                    ? (double) values[row] * Double.POSITIVE_INFINITY
                                    : part.real(fields[row]));
        };
    }

    private static Bounds realBounds(Part part, Range.Longs values) {
        Bounds image = part.steps.image(values);
        Range.Longs fields = Rules.longs(image);
        double least =
                values.min() <= Times.MINUS_INFINITY
                        ? Double.NEGATIVE_INFINITY
                        : part.real(fields.min());
        double most =
                values.max() >= Times.INFINITY ? Double.POSITIVE_INFINITY : part.real(fields.max());
        Vector few = image.values();
        return new Bounds(
                false,
                new Range.Doubles(least, most, false),
                few == null || part.rises()
                        ? null
                        : RowKernels.doubles(
                                few.size(),
                                Scratch.HEAP,
                                row -> part.real(((LongVector) few).values()[row])),
                null);
    }

    private static Expression ofIntervals(CallSite call, Part part, boolean exact) {
        DataType type = exact ? decimal(part) : DataType.FLOAT64;
        boolean rises = part.rises();
        long most = type.maxValue();
        return call.returns(type.withNullable(!rises))
                .mayThrow(exact && rises)
                .costs(5)
                .computes((arguments, rows, scratch) -> {
                    Vector values = arguments[1].flat(scratch);
                    Vector fields =
                            exact
                                    ? RowKernels.longs(
                                            rows,
                                            scratch,
                                            row -> {
                                                long field = part.field(values, row);
                                                if (rises
                                                        && (field > most
                                                                || field < -most
                                                                || part.infinity(values, row)
                                                                        != 0)) {
                                                    throw tooLarge();
                                                }
                                                return field;
                                            })
                                    : RowKernels.doubles(
                                            rows,
                                            scratch,
                                            row ->
                                                    part.infinity(values, row) != 0
                                                            ? part.infinity(values, row)
                                                                    * Double.POSITIVE_INFINITY
                                                            : part.real(values, row));
                    return rises
                            ? fields
                            : fields.withValidity(
                                    RowKernels.truths(
                                                    rows,
                                                    scratch,
                                                    row -> part.infinity(values, row) == 0)
                                            .bits(),
                                    scratch);
                })
                .unbounded();
    }
}
