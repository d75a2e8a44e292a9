package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Scratch;
import io.coppice.sql.syntax.ExpressionSyntax;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Knows which floats of a statement stand for exact decimals.
///
/// A literal with a point is a Float64, as in ClickHouse. But it has an exact twin, and so has what
/// is computed from such literals and integers alone. Where one of them meets a decimal, its twin
/// takes its place: `price * (1 + 0.08)` has no float in it.
final class ExactNumbers {
    /// The functions that give a twin where their float arguments have one.
    private static final Set<String> EXACT =
            Set.of(
                    "plus",
                    "minus",
                    "multiply",
                    "negate",
                    "abs",
                    "if",
                    "multiif",
                    "coalesce",
                    "ifnull",
                    "nvl",
                    "nullif",
                    "least",
                    "greatest",
                    "array",
                    "arrayelement",
                    "tuple",
                    "map");

    /// With those above, the functions whose arguments are combined or compared.
    private static final Set<String> MEETING =
            Set.of(
                    "divide",
                    "modulo",
                    "mod",
                    "moduloorzero",
                    "intdiv",
                    "div",
                    "intdivorzero",
                    "equals",
                    "notequals",
                    "less",
                    "lessorequals",
                    "greater",
                    "greaterorequals",
                    "isdistinctfrom",
                    "isnotdistinctfrom",
                    "has",
                    "hasany",
                    "hasall",
                    "indexof",
                    "arrayconcat",
                    "arrayintersect",
                    "arraypushback",
                    "arraypushfront");

    /// A double tells apart all numbers of this many digits.
    private static final int FLOAT_DIGITS = 15;

    private static final int LONGEST_TEXT = 2000;

    private final FunctionContext context;

    // By identity, since toFloat64(0.1) equals 0.1 and is meant to be a float.
    private final IdentityHashMap<Expression, Expression> twins = new IdentityHashMap<>();

    /// The literals that are floats only for their many digits, as the big numbers that they spell.
    private final IdentityHashMap<Expression, Literal> bigTwins = new IdentityHashMap<>();

    ExactNumbers(FunctionContext context) {
        this.context = context;
    }

    /// The value's twin, or else the value.
    Expression of(Expression value) {
        return twins.getOrDefault(value, value);
    }

    boolean knows(Expression value) {
        return twins.containsKey(value);
    }

    /// The value as it goes into a column, or is cast.
    Expression towards(DataType target, Expression value) {
        if (target.holds(DataType::isBigNumber) && !target.holds(DataType::isFloat)) {
            return asBig(value);
        }
        return target.holds(type -> type.isDecimal() || type.isInteger())
                        && !target.holds(type -> type.isFloat() || type.lane() == Lane.BYTES)
                ? of(value)
                : value;
    }

    /// The value as it is combined or compared with one of another type.
    Expression beside(DataType other, Expression value) {
        if (other.holds(DataType::isBigNumber)) {
            Literal big = bigTwins.get(value);
            boolean decimal = other.holds(DataType::isAnyDecimal);
            return big != null && (decimal || !big.type().holds(DataType::isAnyDecimal))
                    ? big
                    : decimal ? of(value) : value;
        }
        DataType exact = of(value).type();
        boolean fit =
                !exact.isDecimal()
                        || exact.precision() - exact.scale() + other.scale()
                                <= DataType.MAX_PRECISION
                        || !(of(value) instanceof Literal);
        return other.holds(DataType::isDecimal) && fit ? of(value) : value;
    }

    void add(Expression value, Expression twin) {
        twins.putIfAbsent(value, twin);
    }

    /// Binds a literal. One with more digits than a decimal holds is only a float.
    Literal written(ExpressionSyntax.Constant syntax) {
        Literal literal = Literals.of(syntax);
        if (syntax instanceof ExpressionSyntax.FloatLiteral number) {
            read(number.text()).ifPresent(exact -> addConstant(literal, exact));
            BigDecimal spelled = BigNumberType.spelledBy(number.text());
            Literal big =
                    spelled != null
                                    && (spelled.scale() == 0 || !knows(literal))
                                    && spelled.precision() > FLOAT_DIGITS
                            ? BigNumbers.literal(spelled)
                            : null;
            if (big != null) {
                bigTwins.put(literal, big);
            }
        }
        return literal;
    }

    /// The least decimal that holds what a text spells, if there is one.
    static @Nullable DataType typeOf(String text) {
        return read(text).map(ExactNumbers::typeOf).orElse(null);
    }

    private static Optional<BigDecimal> read(String text) {
        try {
            return text.length() > LONGEST_TEXT
                    ? Optional.empty()
                    : Optional.of(new BigDecimal(text));
        } catch (NumberFormatException notFinite) {
            return Optional.empty();
        }
    }

    private static @Nullable DataType typeOf(BigDecimal written) {
        BigDecimal number =
                digits(written) > DataType.MAX_PRECISION && written.scale() > 0
                        ? written.stripTrailingZeros()
                        : written;
        return digits(number) > DataType.MAX_PRECISION
                ? null
                : DataType.decimal((int) digits(number), Math.max(0, number.scale()));
    }

    private void addConstant(Expression value, BigDecimal number) {
        DataType type = typeOf(number);
        if (type != null) {
            add(
                    value,
                    new Literal(
                            type.withNullable(value.type().nullable()),
                            Exact.vector(
                                    type,
                                    1,
                                    Scratch.HEAP,
                                    _ -> number.setScale(type.scale()).unscaledValue())));
        }
    }

    private static long digits(BigDecimal number) {
        return Math.max((long) number.precision() - Math.min(0, number.scale()), number.scale());
    }

    /// Gives a value that is passed on from another, such as a subquery's column, the same twin.
    void pass(Expression source, Expression copy) {
        if (!knows(source) || !source.type().holds(DataType::isFloat)) {
            return;
        }
        Expression twin = of(source);
        DataType type = twin.type().withNullable(copy.type().nullable());
        Expression converted = Casts.assign(copy, type, context);
        // An outer join may put another value in a constant's column.
        add(
                copy,
                twin instanceof Literal && type.precision() > FLOAT_DIGITS
                        ? call(
                                "if",
                                List.of(call("equals", List.of(copy, source)), twin, converted))
                        : converted);
    }

    /// The arguments of a call, with twins in the place of the floats that meet a decimal.
    List<Expression> meeting(String function, List<Expression> arguments) {
        String name = function.toLowerCase(Locale.ROOT);
        if (arguments.stream().noneMatch(value -> knows(value) || bigTwins.containsKey(value))) {
            return arguments;
        }
        if (name.matches("tou?int(128|256)|todecimal256")) {
            return arguments.stream().map(this::asBig).toList();
        }
        if (name.matches("todecimal\\d+")) {
            return arguments.stream().map(this::of).toList();
        }
        if (name.equals("tofloat64")) {
            return arguments.stream().map(this::asFloat).toList();
        }
        if (name.equals("tuple")
                || name.equals("arrayelement")
                || !(EXACT.contains(name) || MEETING.contains(name))) {
            return arguments;
        }
        return arguments.stream()
                .map(Expression::type)
                .filter(type -> type.holds(part -> part.isDecimal() || part.isBigNumber()))
                .findFirst()
                .map(decimal ->
                        arguments.stream().map(argument -> beside(decimal, argument)).toList())
                .orElse(arguments);
    }

    /// An equal value without a twin.
    Expression asFloat(Expression value) {
        return !knows(value) || !value.type().holds(DataType::isFloat)
                ? value
                : switch (value) {
                    case Literal literal -> new Literal(literal.type(), literal.value());
                    case Column column -> new Column(column.id(), column.name(), column.type());
                    case Call call -> call.withArguments(call.arguments());
                };
    }

    /// Finds the twin of a call's result, if it has one.
    void follow(String function, List<Expression> arguments, Expression result) {
        String name = function.toLowerCase(Locale.ROOT);
        if (EXACT.contains(name)
                && result.type().holds(DataType::isFloat)
                && arguments.stream().anyMatch(bigTwins::containsKey)) {
            followBig(name, arguments, result);
        }
        if (!result.type().holds(DataType::isFloat) || arguments.stream().noneMatch(this::knows)) {
            return;
        }
        List<Expression> exact = arguments.stream().map(this::of).toList();
        if (exact.stream()
                .anyMatch(argument ->
                        argument.type().holds(type -> type.isFloat() || type.isBigNumber()))) {
            return;
        }
        if (name.equals("divide")) {
            followQuotient(exact, result);
        } else if (EXACT.contains(name)) {
            Expression twin = call(name, exact);
            if (twin instanceof Literal) {
                add(result, twin);
            } else if (!(result instanceof Literal)) {
                // The float stays inside, since it may be what the query groups by.
                add(result, Casts.assign(result, twin.type(), context));
            }
        }
    }

    /// Gives a constant such as an array of long literals a twin of big numbers.
    private void followBig(String name, List<Expression> arguments, Expression result) {
        List<Expression> exact = arguments.stream().map(this::asBig).toList();
        try {
            if (call(name, exact) instanceof Literal twin) {
                bigTwins.put(result, twin);
            }
        } catch (CoppiceException _) {
            // No exact type holds them all, so they stay floats.
        }
    }

    private Expression asBig(Expression value) {
        Literal big = bigTwins.get(value);
        return big != null ? big : of(value);
    }

    /// `8.25 / 100` is exact, and `1.0 / 3` is not.
    private void followQuotient(List<Expression> operands, Expression result) {
        if (operands.getFirst() instanceof Literal dividend
                && operands.getLast() instanceof Literal divisor
                && !dividend.isNull()
                && !divisor.isNull()
                && number(divisor).signum() != 0) {
            BigDecimal quotient = number(dividend).divide(number(divisor), MathContext.DECIMAL128);
            if (quotient.multiply(number(divisor)).compareTo(number(dividend)) == 0) {
                addConstant(result, quotient);
            }
        }
    }

    /// An integer or a decimal.
    static BigDecimal number(Literal literal) {
        return new BigDecimal(Exact.at(literal.type(), literal.value(), 0), literal.type().scale());
    }

    private Expression call(String name, List<Expression> arguments) {
        return FunctionRegistry.builtIn().call(name, arguments, context);
    }
}
