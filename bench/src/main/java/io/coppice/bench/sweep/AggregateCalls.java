package io.coppice.bench.sweep;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.DataType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/// Makes calls of every declared aggregate, one for each of the usual types that it takes.
final class AggregateCalls {
    private static final List<String> FIRST_ARGUMENTS = List.of("amount", "ratio", "price", "word");
    private static final List<String> SECOND_ARGUMENTS = List.of("", "exact", "url");

    private AggregateCalls() {}

    static List<String> all(Predicate<String> wanted) {
        List<String> calls = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (String name : AggregateRegistry.names()) {
            // An alias has its function's summary.
            if (seen.add(AggregateRegistry.summary(name)) && wanted.test(name)) {
                for (String first : FIRST_ARGUMENTS) {
                    SECOND_ARGUMENTS.stream()
                            .flatMap(second ->
                                    Stream.of(
                                            call(name, List.of(), first, second),
                                            call(name, List.of(0.5, 0.9), first, second)))
                            .flatMap(Optional::stream)
                            .findFirst()
                            .ifPresent(calls::add);
                }
            }
        }
        return calls;
    }

    private static Optional<String> call(
            String name, List<Object> parameters, String first, String second) {
        List<String> arguments = second.isEmpty() ? List.of(first) : List.of(first, second);
        try {
            AggregateRegistry.bind(
                    new AggregateSignature(
                            name,
                            parameters,
                            arguments.stream().map(AggregateCalls::typeOf).toList()));
        } catch (CoppiceException unsuitable) {
            return Optional.empty();
        }
        return Optional.of(
                name
                        + (parameters.isEmpty()
                                ? ""
                                : parameters.toString().replace('[', '(').replace(']', ')'))
                        + "("
                        + String.join(", ", arguments)
                        + ")");
    }

    private static DataType typeOf(String column) {
        return SampleTable.COLUMNS.stream()
                .filter(source -> source.name().equals(column))
                .findAny()
                .orElseThrow()
                .type();
    }
}
