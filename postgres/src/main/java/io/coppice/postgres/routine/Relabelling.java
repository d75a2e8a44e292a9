package io.coppice.postgres.routine;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.type.DataType;
import io.coppice.postgres.type.OwnType;

/// Gives values another type that holds them in the same way.
public final class Relabelling {
    public static final Routine ROUTINE =
            Routine.routine("_relabel(any, any) any")
                    .is("The value, with the type of the second argument's elements.")
                    .binds(
                            RuleName.MONOTONIC,
                            call ->
                                    call.returns(call.type(1).element())
                                            .costs(0)
                                            .bounds(Rules.SAME));

    private Relabelling() {}

    /// The value keeps its own nullability.
    public static Expression as(FunctionEnvironment environment, Expression value, DataType type) {
        if (value.type().bare().equals(type.bare())) {
            return value;
        }
        Expression source =
                value instanceof Call call
                                && call.name().equals(OwnType.PREFIX + ROUTINE.signature().key())
                        ? call.arguments().getFirst()
                        : value;
        return source.type().bare().equals(type.bare())
                ? source
                : Routine.call(
                        environment,
                        ROUTINE.signature().key(),
                        source,
                        CallSite.witness(type.bare()));
    }
}
