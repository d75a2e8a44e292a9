package io.coppice.postgres.typing;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Likeness;
import io.coppice.postgres.function.comparison.Comparisons;
import io.coppice.postgres.function.time.TimeRoutines;
import io.coppice.postgres.routine.AggregateSite;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.type.Collation;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.PostgresTypes;
import io.coppice.sql.dialect.Gathering;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// PostgreSQL's rules for expressions. [Overloads] finds routines, [Coercions] converts values, and
/// [Constructs] has what is no routine.
public final class PostgresTyping implements Typing {
    /// The operators that the syntax tree names as ClickHouse's functions.
    private static final Map<String, String> SYMBOLS =
            Map.ofEntries(
                    Map.entry("plus", "+"),
                    Map.entry("minus", "-"),
                    Map.entry("negate", "-"),
                    Map.entry("multiply", "*"),
                    Map.entry("divide", "/"),
                    Map.entry("modulo", "%"),
                    Map.entry("equals", "="),
                    Map.entry("notEquals", "<>"),
                    Map.entry("less", "<"),
                    Map.entry("lessOrEquals", "<="),
                    Map.entry("greater", ">"),
                    Map.entry("greaterOrEquals", ">="),
                    Map.entry("like", "~~"),
                    Map.entry("notLike", "!~~"),
                    Map.entry("ilike", "~~*"),
                    Map.entry("notILike", "!~~*"));

    /// These give a UInt64 that cannot outgrow `bigint`.
    private static final Pattern COUNTING =
            Pattern.compile(
                    "(?i)count.*|uniq.*|approx_count_distinct|row_?number|rank|dense_?rank|lengthUTF8");

    private final Place place;
    private final FunctionEnvironment environment;
    private final Coercions coercions;
    private final Calls calls;
    private final Constructs constructs;

    public PostgresTyping(Place place) {
        this.place = place;
        environment = FunctionRegistry.builtIn().environment(place.context());
        coercions = new Coercions(environment);
        calls = new Calls(environment, coercions, new Collation(place.collation()));
        constructs = new Constructs(environment, coercions, calls);
    }

    @Override
    public Literal number(ExpressionSyntax.Constant written) {
        if (written instanceof ExpressionSyntax.IntegerLiteral number
                && number.value().bitLength() < Long.SIZE) {
            return Literal.of(
                    number.value().bitLength() < Integer.SIZE ? DataType.INT32 : DataType.INT64,
                    number.value().longValue());
        }
        return (Literal)
                coercions.to(
                        new Operand.Untyped(Literal.of(SqlText.of(written))),
                        Base.NUMERIC.single(),
                        CastContext.IMPLICIT);
    }

    @Override
    public @Nullable Role role(String name) {
        List<Routine> routines = Routines.named(name);
        if (!routines.isEmpty() && (!name.startsWith("_") || name.startsWith("_pg_"))) {
            return routines.getFirst().gatherer() != null
                    ? Role.AGGREGATE
                    : routines.getFirst().signature().givesRows() ? Role.ROWS : Role.SCALAR;
        }
        return SYMBOLS.containsKey(name)
                        || Constructs.NAMES.contains(name)
                        // The cast to a geometric type, which is refused, and not the part of a
                        // URL.
                        || name.equals("path")
                        || !(Character.isLetter(name.charAt(0)) || name.startsWith("_"))
                        || castTarget(name) != null
                ? Role.SCALAR
                : null;
    }

    /// The type of a call such as `int4(x)`, which is a cast.
    private static @Nullable DataType castTarget(String name) {
        return Stream.of(Base.values())
                .filter(base ->
                        base != Base.RECORD
                                && base != Base.ENUM
                                && base != Base.CHAR
                                && !base.isObject()
                                && name.equalsIgnoreCase(base.name()))
                .findFirst()
                .map(base -> base.single().usual())
                .orElse(null);
    }

    @Override
    public Expression call(String name, List<Operand> arguments) {
        if (Constructs.NAMES.contains(name)) {
            return constructs.call(name, arguments);
        }
        DataType target =
                arguments.size() == 1
                                && Routines.named(name).stream()
                                        .noneMatch(routine ->
                                                routine.signature().parameters().size() == 1)
                        ? castTarget(name)
                        : null;
        return target != null
                ? cast(arguments.getFirst(), target)
                : constructs.operator(SYMBOLS.getOrDefault(name, name), arguments);
    }

    @Override
    public Rows rows(String name, List<Operand> arguments) {
        Calls.Prepared call = calls.prepare(name, arguments, false);
        return new Rows(calls.apply(call), call.routine().signature().result().name());
    }

    @Override
    public Expression aggregate(Gathering written) {
        List<Operand> operands =
                written.withinGroup()
                        ? Plans.concat(
                                written.arguments(),
                                Operand.of(written.order().stream().map(SortKey::value).toList()))
                        : written.arguments();
        Calls.Prepared call =
                calls.prepare(
                        written.name().toLowerCase(Locale.ROOT), operands, written.withinGroup());
        return calls.finished(
                call,
                requireNonNull(call.routine().gatherer())
                        .gather(new AggregateSite(call.arguments(), written, this, environment)));
    }

    @Override
    public @Nullable DataType type(TypeSyntax written) {
        return PostgresTypes.named(written, place.namedTypes());
    }

    @Override
    public Expression cast(Operand value, DataType target) {
        return target.equals(NumericType.ANY)
                ? coercions.to(value, Base.NUMERIC.single(), CastContext.EXPLICIT)
                : coercions.exactly(value, target, CastContext.EXPLICIT);
    }

    @Override
    public Expression assigned(Operand value, DataType column) {
        PostgresType target = PostgresType.of(column);
        Optional<PostgresType> source = coercions.typeOf(value);
        // What PostgreSQL has no rule for goes into the column as it does in ClickHouse's dialect.
        boolean foreign =
                column.holds(part ->
                        part.kind() == Kind.TUPLE
                                || part.isState()
                                || (PostgresType.of(part).equals(PostgresType.TEXT)
                                        && part.kind() != Kind.STRING));
        if (foreign
                || (source.isPresent()
                        && !Coercions.exists(source.get(), target, CastContext.ASSIGNMENT)
                        && !source.get().base().isText())) {
            return lent(value);
        }
        // A string from a query's select list has lost its openness, and is read all the same.
        boolean wasOpen =
                source.isPresent()
                        && source.get().base().isText()
                        && !Coercions.exists(source.get(), target, CastContext.ASSIGNMENT);
        Expression converted =
                coercions.exactly(
                        value,
                        column.bare(),
                        wasOpen ? CastContext.EXPLICIT : CastContext.ASSIGNMENT);
        return coercions.held(converted, column.bare(), CastContext.ASSIGNMENT);
    }

    @Override
    public Expression settled(Operand value) {
        return value instanceof Operand.Typed(Expression typed) ? typed : coercions.settled(value);
    }

    @Override
    public Expression lent(Operand value) {
        return value instanceof Operand.Untyped untyped
                ? untyped.text()
                : TimeRoutines.forEngine(settled(value));
    }

    @Override
    public Expression borrowed(String function, Expression result) {
        return result.type().kind() != Kind.UINT64
                ? result
                : function.equals("ntile")
                        ? coercions.engine(result, DataType.INT32)
                        : COUNTING.matcher(function).matches()
                                ? coercions.engine(result, DataType.INT64)
                                : result;
    }

    @Override
    public Expression condition(Operand value, String clause) {
        return constructs.condition(value, clause);
    }

    @Override
    public List<Expression> unified(List<Operand> values, String construct) {
        return coercions.unified(values, construct);
    }

    @Override
    public List<Expression> comparable(List<Operand> values) {
        return Comparisons.standIns(
                environment,
                values.size() == 2
                        ? calls.prepare("=", values, false).arguments()
                        : coercions.alike(values, "IN"),
                Likeness.EQUALITY);
    }

    @Override
    public SortKey ordered(SortKey key) {
        // The engine sorts NaN beside NULL, which is right where NULL is the greatest too.
        return key.map(value ->
                value.type().isFloat() && key.descending() != key.nullsFirst()
                        ? Comparisons.floatKey(environment, value)
                        : calls.inOrder(value));
    }
}
