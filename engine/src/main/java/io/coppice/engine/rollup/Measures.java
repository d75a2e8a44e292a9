package io.coppice.engine.rollup;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Scratch;
import io.coppice.sql.plan.AggregateCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// What is stored for each group, so that its aggregates can follow added and removed rows.
///
/// | aggregate | stored |
/// |---|---|
/// | `count` | the count |
/// | `sum` and `avg` of integers and decimals | the exact sum, and the count of values |
/// | `sum` and `avg` of a `numeric` of any size | the same, and the greatest scale of its values |
/// | `min`, `max` | the extreme, and how many rows have it |
/// | a sum that cannot be undone exactly, as one of floats | its result, which is computed anew from the group's rows whenever one of them changes |
final class Measures {
    /// How a measure of some rows combines with that of others.
    enum Rule {
        /// They add up, and those of removed rows are subtracted.
        ADDED,
        /// The same for a sum of `numeric`s, unless that gives NaN or an infinity.
        ADDED_IF_FINITE,
        /// The [Extremes] of the two.
        EXTREME,
        /// The number of rows that have an extreme.
        TIES,
        /// The same where those rows may differ in what is [#CHOSEN], so that none can stand in for
        /// another.
        RIVALS,
        /// A value of a row that has an extreme.
        CHOSEN,
        /// They do not.
        RECOMPUTED
    }

    /// @param extreme the measure that it belongs to, for ties and chosen values
    record Measure(AggregateCall call, Rule rule, @Nullable Measure extreme) {
        Column column() {
            return call.target();
        }
    }

    private static final Pattern SUPPORTED =
            Pattern.compile("count|sum|avg|min|max|argMin|argMax|_wideSum|.*(numeric|real)_sum");

    private final Expressions make;
    private final List<Measure> all = new ArrayList<>();

    Measures(Expressions make) {
        this.make = make;
        Column _ = count(List.of(), null);
    }

    /// The first is the number of the group's rows.
    List<Measure> all() {
        return all;
    }

    Column rows() {
        return all.getFirst().column();
    }

    boolean has(Rule rule) {
        return all.stream().anyMatch(measure -> measure.rule == rule);
    }

    /// Adds what an aggregate needs, and gives its result in terms of that.
    Expression result(AggregateCall call) {
        String name = call.function().name().replaceFirst("OrNull$", "");
        if (!SUPPORTED.matcher(name).matches()) {
            throw new NotIncremental(
                    name.contains("Distinct") || name.equals("uniqExact")
                            ? "it has an aggregate with DISTINCT"
                            : "it has an aggregate other than count, sum, avg, min and max");
        }
        List<Expression> arguments = call.arguments();
        Expression condition = call.condition();
        if (name.equals("count")) {
            Column count = count(arguments, condition);
            return unlessEmpty(make.isPositive(count), count, call);
        }
        Expression value = arguments.getFirst();
        DataType type = value.type();
        boolean exact = type.isInteger() || type.isDecimal();
        if ((name.equals("sum") || name.equals("_wideSum")) && exact) {
            return unlessEmpty(
                    make.isPositive(count(arguments, condition)),
                    sum(name, value, condition),
                    call);
        }
        if (name.endsWith("numeric_sum") && type.isProvided()) {
            return unlessEmpty(
                    make.isPositive(count(arguments, condition)), numericSum(call), call);
        }
        if (name.equals("avg")
                && (type.isInteger()
                        || (type.isDecimal() && type.precision() <= DataType.MAX_LONG_PRECISION))) {
            Column count = count(arguments, condition);
            return unlessEmpty(
                    make.isPositive(count),
                    mean(sum(type.isInteger() ? "_wideSum" : "sum", value, condition), count),
                    call);
        }
        if ((name.equals("min") || name.equals("max")) && Extremes.suit(type)) {
            Column extreme = extreme(value, name.equals("max"), condition);
            return unlessEmpty(make.call("isNotNull", extreme), extreme, call);
        }
        if (name.startsWith("arg")
                && Extremes.suit(type)
                && Extremes.suit(arguments.getLast().type())) {
            return chosen(call, name);
        }
        return add(call.function(), arguments, condition, Rule.RECOMPUTED, null).column();
    }

    /// One of the spellings that a group's key has in its rows, such as 1.0 or 1.00.
    Expression spelling(Expression key) {
        if (key.type().isComposite()) {
            // In a tuple, a NULL array is a value that can be chosen.
            Expression whole = make.call("tuple", key);
            return make.call("tupleElement", any(whole), Literal.of(DataType.UINT8, 1));
        }
        // Only the sameness of values matters here, and not their order.
        return make.cast(
                key.type().lane() == Lane.WIDE || Extremes.suit(key.type())
                        ? extreme(key, false, null)
                        : any(key),
                key.type());
    }

    private Column any(Expression value) {
        return add(Expressions.aggregate("any", value), List.of(value), null, Rule.RECOMPUTED, null)
                .column();
    }

    private Column count(List<Expression> arguments, @Nullable Expression condition) {
        List<Expression> counted =
                arguments.stream()
                        .filter(value ->
                                value.type().nullable()
                                        || value.mayThrow()
                                        || value.type().isComposite())
                        .toList();
        return add(
                        Expressions.aggregate("count", counted.toArray(Expression[]::new)),
                        counted,
                        condition,
                        Rule.ADDED,
                        null)
                .column();
    }

    private Column sum(String name, Expression value, @Nullable Expression condition) {
        return add(Expressions.aggregate(name, value), List.of(value), condition, Rule.ADDED, null)
                .column();
    }

    /// The stored sum keeps the scale of values that are gone, and the result must not.
    private Expression numericSum(AggregateCall call) {
        Column sum =
                add(call.function(), call.arguments(), call.condition(), Rule.ADDED_IF_FINITE, null)
                        .column();
        Column scale =
                extreme(make.routine("scale", call.arguments().getFirst()), true, call.condition());
        return make.routine(
                "round", sum, make.call("ifNull", scale, Literal.of(DataType.INT32, 0)));
    }

    /// Whole numbers are divided, so the result is rounded once, as that of `avg` is.
    private Expression mean(Column sum, Column count) {
        long unit = Math.powExact(10L, sum.type().scale());
        Expression whole =
                make.cast(
                        make.call("multiply", sum, Literal.of(DataType.INT64, unit)),
                        DataType.decimal(DataType.MAX_PRECISION, 0)
                                .withNullable(sum.type().nullable()));
        return make.call(
                "divide",
                make.call("toFloat64", whole),
                make.call("multiply", make.call("toFloat64", count), Literal.of((double) unit)));
    }

    private Column extreme(Expression value, boolean greatest, @Nullable Expression condition) {
        return extreme(value, greatest, condition, Rule.TIES).column();
    }

    private Measure extreme(
            Expression value, boolean greatest, @Nullable Expression condition, Rule ties) {
        Measure extreme =
                add(
                        new Extremes(value.type(), greatest, false),
                        List.of(value),
                        condition,
                        Rule.EXTREME,
                        null);
        Measure _ =
                add(
                        new Extremes(value.type(), greatest, true),
                        List.of(value),
                        condition,
                        ties,
                        extreme);
        return extreme;
    }

    /// The value of the row with the least or the greatest key, as the minimum by a collation is.
    private Expression chosen(AggregateCall call, String name) {
        Expression value = call.arguments().getFirst();
        Expression key = call.arguments().getLast();
        Expression ranked =
                make.call(
                        "if",
                        make.call("isNotNull", value),
                        key,
                        Literal.nullOf(key.type().withNullable(true)));
        Measure extreme = extreme(ranked, name.equals("argMax"), call.condition(), Rule.RIVALS);
        return unlessEmpty(
                make.call("isNotNull", extreme.column()),
                add(
                                Expressions.aggregate(name, value, key),
                                call.arguments(),
                                call.condition(),
                                Rule.CHOSEN,
                                extreme)
                        .column(),
                call);
    }

    /// A value where the aggregate has had rows, and else what it gives for none.
    private Expression unlessEmpty(Expression hasRows, Expression value, AggregateCall call) {
        DataType type = call.target().type();
        Accumulator none = call.function().newAccumulator();
        none.grow(1);
        Literal empty = Literal.ofRow(type, none.finish(0, 1, Scratch.HEAP).flat(Scratch.HEAP), 0);
        return make.cast(
                make.call(
                        "if",
                        hasRows,
                        make.cast(value, type.withNullable(value.type().nullable())),
                        empty),
                type);
    }

    private Measure add(
            BoundAggregate function,
            List<Expression> arguments,
            @Nullable Expression condition,
            Rule rule,
            @Nullable Measure extreme) {
        for (Measure known : all) {
            if (known.rule == rule
                    && known.call.function().equals(function)
                    && known.call.arguments().equals(arguments)
                    && Objects.equals(known.call.condition(), condition)) {
                return known;
            }
        }
        all.add(
                new Measure(
                        new AggregateCall(
                                make.column(function.type()), function, arguments, condition),
                        rule,
                        extreme));
        return all.getLast();
    }
}
