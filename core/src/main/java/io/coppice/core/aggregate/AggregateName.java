package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The name of an aggregate taken apart: `sumIfState` is `sum`, then `If`, then `State`.
///
/// @param suffixes innermost first
record AggregateName(AggregateFunction function, List<Suffix> suffixes) {
    private static final int MOST_SUFFIXES = 8;

    /// In the order in which they are tried.
    enum Suffix {
        SIMPLE_STATE("SimpleState"),
        STATE("State"),
        MERGE("Merge"),
        IF("If"),
        DISTINCT("Distinct"),
        ARRAY("Array"),
        FOR_EACH("ForEach"),
        MAP("Map"),
        RESAMPLE("Resample"),
        ARG_MIN("ArgMin"),
        ARG_MAX("ArgMax"),
        OR_NULL("OrNull"),
        OR_DEFAULT("OrDefault");

        final String text;

        Suffix(String text) {
            this.text = text;
        }
    }

    static @Nullable AggregateName parse(String written) {
        List<Suffix> suffixes = new ArrayList<>();
        String rest = written.toLowerCase(Locale.ROOT);
        while (suffixes.size() <= MOST_SUFFIXES) {
            AggregateFunction function = AggregateFunctions.named(rest);
            if (function != null) {
                return new AggregateName(function, List.copyOf(suffixes));
            }
            Suffix last = endOf(rest);
            if (last == null) {
                break;
            }
            suffixes.addFirst(last);
            rest = rest.substring(0, rest.length() - last.text.length());
        }
        return null;
    }

    private static @Nullable Suffix endOf(String name) {
        return Stream.of(Suffix.values())
                .filter(suffix -> name.endsWith(suffix.text.toLowerCase(Locale.ROOT)))
                .findFirst()
                .orElse(null);
    }

    boolean endsWith(Suffix suffix) {
        return !suffixes.isEmpty() && suffixes.getLast() == suffix;
    }

    /// Without the last suffix.
    AggregateName inner() {
        return new AggregateName(function, suffixes.subList(0, suffixes.size() - 1));
    }

    AggregateName distinct() {
        return new AggregateName(
                function, Stream.concat(Stream.of(Suffix.DISTINCT), suffixes.stream()).toList());
    }

    /// Without the suffixes that only choose the values, and so leave no trace in a state.
    AggregateName ofState() {
        return endsWith(Suffix.IF) || endsWith(Suffix.ARRAY) ? inner().ofState() : this;
    }

    /// The arguments that [#ofState] takes, given those of this function.
    List<DataType> argumentsOfState(List<DataType> arguments) {
        if (endsWith(Suffix.IF)) {
            return inner().argumentsOfState(arguments.subList(0, arguments.size() - 1));
        }
        return endsWith(Suffix.ARRAY)
                ? inner().argumentsOfState(AggregateRegistry.elementsOf(arguments))
                : arguments;
    }

    @Override
    public String toString() {
        return function.name()
                + suffixes.stream().map(suffix -> suffix.text).collect(Collectors.joining());
    }
}
