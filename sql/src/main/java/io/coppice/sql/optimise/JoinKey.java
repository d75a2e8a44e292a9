package io.coppice.sql.optimise;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The two sides of an equality, brought to one type for hashing.
///
/// @param exact whether equal keys mean equal values. If not, the join checks the equality again.
record JoinKey(Expression left, Expression right, boolean exact) {
    /// Null if no type serves both sides.
    static @Nullable JoinKey of(Expression left, Expression right, FunctionContext context) {
        DataType first = left.type().bare();
        DataType second = right.type().bare();
        if (first.equals(second)) {
            return new JoinKey(left, right, true);
        }
        if (first.kind() == Kind.UINT64 && second.isSignedInteger()) {
            return new JoinKey(left, unsigned(right, context), true);
        }
        if (second.kind() == Kind.UINT64 && first.isSignedInteger()) {
            return new JoinKey(unsigned(left, context), right, true);
        }
        DataType common = commonType(first, second);
        if (common == null) {
            return null;
        }
        boolean exact =
                (first.isInteger() && second.isInteger())
                        || (first.isDateTime() && first.withZone(second.zone()).equals(second));
        return new JoinKey(cast(left, common, context), cast(right, common, context), exact);
    }

    private static @Nullable DataType commonType(DataType first, DataType second) {
        if (first.isNumber() && second.isNumber() && (first.isFloat() || second.isFloat())) {
            return DataType.FLOAT64;
        }
        try {
            DataType common = Casts.commonType(List.of(first, second));
            return common.kind() == Kind.NOTHING ? null : common.bare();
        } catch (CoppiceException _) {
            return null;
        }
    }

    /// A negative number equals no UInt64, and neither does NULL.
    private static Expression unsigned(Expression signed, FunctionContext context) {
        FunctionRegistry functions = FunctionRegistry.builtIn();
        Expression negative =
                functions.call("less", List.of(signed, Literal.of(DataType.UINT8, 0)), context);
        return functions.call(
                "if",
                List.of(
                        negative,
                        Literal.nullOf(DataType.UINT64),
                        cast(signed, DataType.UINT64, context)),
                context);
    }

    private static Expression cast(Expression value, DataType type, FunctionContext context) {
        return value.type().bare().equals(type)
                ? value
                : Casts.cast(value, type.withNullable(value.type().nullable()), context);
    }
}
