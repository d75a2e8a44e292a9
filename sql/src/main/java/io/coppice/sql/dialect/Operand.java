package io.coppice.sql.dialect;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.List;
import java.util.function.Function;

/// An argument whose type may still be open, as that of `'2024-01-31'` is in standard SQL until it
/// meets a date.
public sealed interface Operand {
    static Operand of(Expression value) {
        return value instanceof Literal literal && value.type().kind() == Kind.NOTHING
                ? new Untyped(literal)
                : new Typed(value);
    }

    static List<Operand> of(List<? extends Expression> values) {
        return values.stream().map(Operand::of).toList();
    }

    record Typed(Expression value) implements Operand {}

    /// A string in quotes, or NULL.
    record Untyped(Literal text) implements Operand {}

    /// A parameter that came without a type, and gives its value in any that is asked for.
    record Open(Function<DataType, Expression> value) implements Operand {}

    /// `ROW(a, b)`, or `(a, b)`.
    record Row(List<Operand> fields) implements Operand {}

    /// `name => value`.
    record Named(String name, Operand value) implements Operand {}
}
