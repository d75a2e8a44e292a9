package io.coppice.core.aggregate;

import java.util.List;
import java.util.function.Function;

/// The one declaration of an aggregate function.
record AggregateFunction(
        List<String> names,
        int fewestArguments,
        int mostArguments,
        String summary,
        Function<AggregateCallSite, Recipe> binder) {
    String name() {
        return names.getFirst();
    }
}
