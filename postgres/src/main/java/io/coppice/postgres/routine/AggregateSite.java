package io.coppice.postgres.routine;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Likeness;
import io.coppice.sql.dialect.Gathering;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// A call of an aggregate that is being bound.
///
/// @param arguments converted to the parameters' types, with those of WITHIN GROUP last
public record AggregateSite(
        List<Expression> arguments,
        Gathering written,
        Typing typing,
        FunctionEnvironment environment) {
    public Expression argument(int index) {
        return arguments.get(index);
    }

    /// One of the engine's aggregates over the call's rows, with its DISTINCT.
    public Expression of(String aggregate, Expression... values) {
        return written.add(aggregate, written.distinct(), List.of(values));
    }

    /// The number of rows where a value is not NULL, or of its distinct values, as a `bigint`.
    public Expression count(Expression value) {
        return typing.borrowed(
                "count",
                of(
                        "count",
                        written.distinct() ? engine(Likeness.EQUALITY.function(), value) : value));
    }

    /// A function or an operator of the dialect, found by its arguments' types.
    public Expression call(String name, Expression... values) {
        return typing.call(name, Operand.of(List.of(values)));
    }

    /// A function of the engine.
    public Expression engine(String name, Expression... values) {
        return environment.call(name, List.of(values));
    }

    /// A value where a condition holds, and else NULL.
    public Expression onlyIf(Expression condition, Expression value) {
        return engine("if", condition, value, Literal.nullOf(value.type()));
    }

    /// A value of each row, NULLs too, as an array in the call's order and with its DISTINCT. It is
    /// NULL for no rows.
    public Expression collected(Expression value) {
        List<SortKey> order = new ArrayList<>(written.order());
        if (written.distinct()) {
            (value.type().kind() == Kind.TUPLE
                            ? IntStream.rangeClosed(1, value.type().elements().size())
                                    .mapToObj(i ->
                                            engine(
                                                    "tupleElement",
                                                    value,
                                                    Literal.of(DataType.INT32, i)))
                            : Stream.of(value))
                    .forEach(part -> order.add(new SortKey(part, false, false)));
        }
        Expression all =
                order.isEmpty() && !value.type().nullable()
                        ? of("groupArray", value)
                        : sorted(value, order);
        return onlyIf(engine("notEmpty", all), all);
    }

    /// A value of each row, NULLs too, as an array in some order. It is empty for no rows.
    public Expression sorted(Expression value, List<SortKey> order) {
        List<Expression> fields = new ArrayList<>(List.of(value));
        StringBuilder directions = new StringBuilder();
        for (SortKey key : order) {
            fields.add(engine(Likeness.ORDER.function(), typing.ordered(key).value()));
            directions.append((key.descending() ? 2 : 0) + (key.nullsFirst() ? 1 : 0));
        }
        return Routine.call(
                environment,
                "_sorted(any,text,bool)",
                of("groupArray", environment.call("tuple", fields)),
                Literal.of(directions.toString()),
                Literal.of(written.distinct()));
    }
}
