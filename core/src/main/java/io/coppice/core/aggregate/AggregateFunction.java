package io.coppice.core.aggregate;

import java.util.List;
import java.util.function.Function;

/// The one declaration of an aggregate function.
public record AggregateFunction(
        List<String> names,
        int fewestArguments,
        int mostArguments,
        String summary,
        Function<AggregateCallSite, Recipe> binder) {
    /// @param names with spaces between them
    static AggregateFunction aggregate(
            String names,
            int fewestArguments,
            int mostArguments,
            String summary,
            Function<AggregateCallSite, Recipe> binder) {
        return new AggregateFunction(
                List.of(names.split(" ")), fewestArguments, mostArguments, summary, binder);
    }

    public String name() {
        return names.getFirst();
    }
}
