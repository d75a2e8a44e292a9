package io.coppice.postgres.typing;

import io.coppice.core.aggregate.AggregateFunction;
import io.coppice.core.aggregate.AggregateLibrary;
import io.coppice.core.function.FunctionLibrary;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.postgres.function.aggregate.Accumulators;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.type.OwnType;
import io.coppice.sql.dialect.Dialect;
import org.jspecify.annotations.Nullable;

/// Gives the engine the dialect's functions and accumulators, by the names that plans hold.
public final class PostgresLibrary implements FunctionLibrary, AggregateLibrary {
    @Override
    public String name() {
        return Dialect.STANDARD;
    }

    @Override
    public @Nullable ScalarFunction function(String identity) {
        Routine routine = Routines.withKey(identity.substring(OwnType.PREFIX.length()));
        return routine == null ? null : routine.function();
    }

    @Override
    public @Nullable AggregateFunction aggregate(String name) {
        return Accumulators.ALL.stream()
                .filter(function -> function.name().equals(name))
                .findFirst()
                .orElse(null);
    }
}
