package io.coppice.postgres.function.comparison;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Likeness;
import io.coppice.postgres.function.number.Numerics;
import io.coppice.postgres.function.time.TimeRoutines;
import io.coppice.postgres.routine.Collations;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.type.OwnType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.TextType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// The six comparisons of every type. They become the engine's own, over stand-ins where the engine
/// would compare the values otherwise, and so skip data as those do.
public final class Comparisons {
    public static final List<String> SYMBOLS = List.of("=", "<>", "<", "<=", ">", ">=");

    private static final List<String> FUNCTIONS =
            List.of("equals", "notEquals", "less", "lessOrEquals", "greater", "greaterOrEquals");

    /// These are compared as another type is, or not at all.
    private static final Set<String> WITHOUT_OWN =
            Set.of(
                    "varchar",
                    "json",
                    "jsonpath",
                    "enum",
                    "cidr",
                    "regclass",
                    "regtype",
                    "regnamespace");

    private static final String FLOAT_KEY = "_float_key(float8)";

    private Comparisons() {}

    public static List<Routine> all() {
        List<String> pairs =
                new ArrayList<>(
                        List.of(
                                "float4, float8",
                                "float8, float4",
                                "name, text",
                                "text, name",
                                "anyenum, anyenum",
                                "anyarray, anyarray"));
        Stream.of(Base.values())
                .map(base -> base.single().name())
                .filter(name -> !WITHOUT_OWN.contains(name))
                .forEach(name -> pairs.add(name + ", " + name));
        List<Routine> routines = new ArrayList<>();
        for (int i = 0; i < SYMBOLS.size(); i++) {
            int relation = i;
            for (String pair : pairs) {
                Routine.Draft draft =
                        routine(SYMBOLS.get(i) + "(" + pair + ") bool")
                                .is("A comparison. NaN equals NaN, and is the greatest number.");
                routines.add(
                        (i < 2 ? draft : draft.collated())
                                .binds(RANGE_TEST, call -> compare(call, relation)));
            }
        }
        routines.add(
                routine("_float_key(float8) int8")
                        .is("An integer that orders as the float does.")
                        .binds(MONOTONIC, Comparisons::floatKey));
        routines.add(
                routine("_ranked(any, any) int4")
                        .is(
                                "-1, 0 or 1, as an array or a record is less than another, equal or greater.")
                        .binds(FEW_VALUES, Comparisons::ranked));
        return routines;
    }

    /// Whether PostgreSQL compares two types with no conversion of either.
    public static boolean areKin(PostgresType a, PostgresType b) {
        return a.equals(b)
                || Stream.of(
                                Set.of(Base.INT2, Base.INT4, Base.INT8),
                                Set.of(Base.DATE, Base.TIMESTAMP, Base.TIMESTAMPTZ))
                        .anyMatch(kin ->
                                !a.array() && kin.contains(a.base()) && kin.contains(b.base()));
    }

    private static Expression compare(CallSite call, int relation) {
        for (int side = 0; side < 2 && call.type(0).isFloat(); side++) {
            Literal constant = call.constant(side);
            if (constant != null && !Double.isNaN(constant.doubleValue())) {
                // The engine finds NaN neither less nor greater, so `x > 1` is `NOT x <= 1`.
                boolean holdsForNaN = relation >= 2 && (relation >= 4) == (side == 1);
                Expression test =
                        call.environment()
                                .call(
                                        FUNCTIONS.get(holdsForNaN ? 7 - relation : relation),
                                        call.arguments());
                return holdsForNaN ? call.call("not", test) : test;
            }
        }
        List<Expression> sides =
                standIns(
                        call.environment(),
                        asDays(call.arguments()),
                        relation < 2 ? Likeness.EQUALITY : Likeness.ORDER);
        if (call.type(0).isComposite()
                && (call.type(0).kind() == Kind.TUPLE
                        || call.type(0).holds(DataType::isFloat)
                        || !sides.getFirst().type().bare().equals(sides.getLast().type().bare()))) {
            return call.call(
                    FUNCTIONS.get(relation),
                    Routine.call(
                            call.environment(),
                            "_ranked(any,any)",
                            sides.getFirst(),
                            sides.getLast()),
                    Literal.of(DataType.INT32, 0));
        }
        return call.environment().call(FUNCTIONS.get(relation), sides);
    }

    /// A date that meets a constant midnight, as in `day < date '2024-01-01' + interval '1 year'`,
    /// is compared as it is stored.
    private static List<Expression> asDays(List<Expression> sides) {
        for (int side = 0; side < 2; side++) {
            if (sides.get(side) instanceof Call cast
                    && cast.name().equals(OwnType.PREFIX + "::(date,timestamp)")
                    && sides.get(1 - side) instanceof Literal time
                    && !time.isNull()
                    && PostgresType.of(time.type()).equals(Base.TIMESTAMP.single())) {
                long day = 86_400 * (long) Math.pow(10, time.type().scale());
                Expression date = cast.arguments().getFirst();
                if (time.longValue() % day == 0) {
                    Literal days = Literal.of(date.type().bare(), time.longValue() / day);
                    return side == 0 ? List.of(date, days) : List.of(days, date);
                }
            }
        }
        return sides;
    }

    /// Inside arrays and records, NULL equals NULL and is the greatest value.
    private static Expression ranked(CallSite call) {
        call.coerced(CommonTypes.of(List.of(call.type(0), call.type(1))));
        return Row.computes(
                        call,
                        DataType.INT32,
                        (row, out) ->
                                out.appendLong(
                                        Integer.signum(
                                                RowOrder.compare(
                                                        row.type(0),
                                                        row.vector(0),
                                                        row.index(0),
                                                        row.vector(1),
                                                        row.index(1)))))
                .unbounded();
    }

    /// Values of one type of PostgreSQL, as values that the engine compares in the same way.
    public static List<Expression> standIns(
            FunctionEnvironment environment, List<Expression> given, Likeness question) {
        PostgresType type = PostgresType.of(given.getFirst().type());
        List<Expression> values = given;
        if (type.equals(Base.NUMERIC.single())) {
            return Numerics.standIns(environment, TimeRoutines.compared(environment, values));
        }
        if (given.getFirst().type().isFloat()) {
            boolean listed = given.size() > 2;
            return listed
                    ? given
                    : given.stream().map(value -> floatKey(environment, value)).toList();
        }
        if (type.equals(Base.BPCHAR.single())) {
            values = alikePadded(environment, values, question);
        }
        if (type.equals(Base.CITEXT.single()) && question == Likeness.EQUALITY) {
            values =
                    values.stream()
                            .map(value ->
                                    Collations.applied(
                                            environment, value, TextType.of(DataType.STRING)))
                            .toList();
        }
        return values.stream()
                .map(value ->
                        value.type().hasKey(question)
                                ? environment.call(question.function(), List.of(value))
                                : Numerics.unwidened(value))
                .toList();
    }

    /// Where one string is a `char(n)`, constants get its padding, so that it is compared as it is
    /// stored.
    private static List<Expression> alikePadded(
            FunctionEnvironment environment, List<Expression> values, Likeness question) {
        int[] lengths =
                values.stream()
                        .filter(value -> !(value instanceof Literal))
                        .mapToInt(value -> TextType.of(value.type()).length())
                        .distinct()
                        .toArray();
        int length = question == Likeness.EQUALITY && lengths.length == 1 ? lengths[0] : 0;
        return values.stream()
                .<Expression>map(value -> {
                    if (length == 0) {
                        TextType own = TextType.of(value.type());
                        return Relabelling.as(
                                environment,
                                value,
                                new TextType(Base.BPCHAR, 0, own.collation(), own.explicit())
                                        .type());
                    }
                    if (!(value instanceof Literal constant)) {
                        return value;
                    }
                    String text =
                            constant.isNull()
                                    ? null
                                    : constant.stringValue().replaceFirst("(?<! ) ++\\z", "");
                    return text == null
                            ? Literal.nullOf(DataType.STRING)
                            : Literal.of(
                                    text
                                            + " "
                                                    .repeat(
                                                            Math.max(
                                                                    0,
                                                                    length
                                                                            - text.codePointCount(
                                                                                    0,
                                                                                    text
                                                                                            .length()))));
                })
                .toList();
    }

    public static Expression floatKey(FunctionEnvironment environment, Expression value) {
        return Routine.call(environment, FLOAT_KEY, value);
    }

    /// NaN has one key, the greatest, and both zeros have one.
    public static long floatKey(double value) {
        return SortOrder.ordered(Double.doubleToLongBits(value + 0.0));
    }

    private static Expression floatKey(CallSite call) {
        return call.returns(DataType.INT64)
                .computes((arguments, rows, scratch) -> {
                    double[] values = arguments[0].doubles(scratch);
                    return RowKernels.longs(rows, scratch, row -> floatKey(values[row]));
                })
                .bounds(arguments -> {
                    Range.Doubles range = Rules.doubles(arguments[0]);
                    return StepChain.between(
                            floatKey(range.min()),
                            floatKey(range.mayBeNaN() ? Double.NaN : range.max()));
                });
    }
}
