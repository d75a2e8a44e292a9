package io.coppice.sql.dialect;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// The rules of a dialect that gives expressions their types in its own way: which function or
/// operator a name means for some arguments, and how values are converted. One serves the names of
/// one database, in one statement.
///
/// Errors carry no position. The binder adds it.
public interface Typing {
    /// What a typing may ask about the place where it is used.
    ///
    /// @param collation the database's default
    /// @param namedTypes the database's own types
    record Place(
            FunctionContext context,
            String collation,
            Function<String, @Nullable DataType> namedTypes) {}

    /// The result of a function that gives rows.
    ///
    /// @param rows an array, of tuples with names if the function has several columns
    /// @param column the name of its one column, if it has one of its own
    record Rows(Expression rows, @Nullable String column) {}

    /// What a name stands for.
    enum Role {
        SCALAR,
        /// A function that gives rows.
        ROWS,
        AGGREGATE
    }

    /// A number, in the type that its spelling gives it.
    Literal number(ExpressionSyntax.Constant written);

    /// Null for a name that the dialect leaves to ClickHouse's. An operator has its name in the
    /// syntax tree.
    @Nullable Role role(String name);

    Expression call(String name, List<Operand> arguments);

    Rows rows(String name, List<Operand> arguments);

    Expression aggregate(Gathering call);

    /// The type that a name means, or null if the dialect leaves it to ClickHouse's.
    @Nullable DataType type(TypeSyntax written);

    /// `CAST(value AS target)`.
    Expression cast(Operand value, DataType target);

    /// The value as it goes into a column, of that type but for its nullability.
    Expression assigned(Operand value, DataType column);

    /// The value where nothing else gives it a type.
    Expression settled(Operand value);

    /// The value as an argument of one of ClickHouse's functions.
    Expression lent(Operand value);

    /// The result of one of ClickHouse's aggregates or window functions, as this dialect types it.
    Expression borrowed(String function, Expression result);

    /// The value as a condition, or an error.
    Expression condition(Operand value, String clause);

    /// The values in one type, but for nullability, as the branches of a UNION or of VALUES.
    List<Expression> unified(List<Operand> values, String construct);

    /// Stand-ins for the values that the engine's own `equals` and `in` find equal just where the
    /// dialect's `=` does. Those of constants are constants.
    List<Expression> comparable(List<Operand> values);

    /// The key by which the engine sorts as the dialect does. It differs in its value alone.
    SortKey ordered(SortKey key);
}
