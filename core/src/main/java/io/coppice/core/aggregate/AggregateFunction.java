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
    public String name() {
        return names.getFirst();
    }
}
