package io.coppice.engine.rollup;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.ProvidedType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.Assignment;
import java.util.List;
import java.util.stream.Stream;

/// Makes the columns and the calls that are added to a bound plan.
final class Expressions {
    /// The binder counts its columns from 0, and never gets this far.
    private static final int FIRST_ID = 1 << 28;

    private final FunctionContext context;
    private int next = FIRST_ID;

    Expressions(FunctionContext context) {
        this.context = context;
    }

    FunctionContext context() {
        return context;
    }

    Column column(DataType type) {
        return new Column(next++, "", type);
    }

    Assignment assign(Expression value) {
        return new Assignment(column(value.type()), value);
    }

    Expression call(String function, Expression... arguments) {
        return FunctionRegistry.builtIn().call(function, List.of(arguments), context);
    }

    /// A function of the dialect that has provided the type of its first argument.
    Expression routine(String name, Expression... arguments) {
        ProvidedType type = (ProvidedType) arguments[0].type().base();
        return requireNonNull(
                        Dialect.named(type.dialect())
                                .typing(new Typing.Place(context, "", _ -> null)))
                .call(name, Operand.of(List.of(arguments)));
    }

    Expression cast(Expression value, DataType type) {
        return value.type().equals(type) ? value : Casts.cast(value, type, context);
    }

    Expression isPositive(Expression count) {
        return call("greater", count, Literal.of(DataType.INT64, 0));
    }

    /// Stands for a column that nothing reads.
    static Literal unread(DataType type) {
        return Literal.ofRow(type, Vectors.defaults(type, 1, Scratch.HEAP).flat(Scratch.HEAP), 0);
    }

    static BoundAggregate aggregate(String name, Expression... arguments) {
        return AggregateRegistry.bind(
                name, List.of(), Stream.of(arguments).map(Expression::type).toList(), false);
    }
}
