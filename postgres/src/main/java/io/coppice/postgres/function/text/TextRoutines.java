package io.coppice.postgres.function.text;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.postgres.routine.Routine;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Stream;

/// All routines of strings, arrays and JSON.
public final class TextRoutines {
    private TextRoutines() {}

    /// Under the titles that the reference gives them.
    public static SequencedMap<String, List<Routine>> families() {
        SequencedMap<String, List<Routine>> families = new LinkedHashMap<>();
        families.put("String types", TextCasts.all());
        families.put(
                "Arrays",
                List.of(
                        routine("_stacked(any) any")
                                .is("An array of arrays, which must be alike.")
                                .binds(FEW_VALUES, call -> call.argument(0))));
        families.put(
                "Patterns",
                Stream.of("~~", "!~~", "~~*", "!~~*")
                        .map(symbol ->
                                routine(symbol + "(text, text) bool")
                                        .is("LIKE.")
                                        .binds(
                                                RANGE_TEST,
                                                call ->
                                                        call.environment()
                                                                .call(
                                                                        Map.of(
                                                                                        "~~",
                                                                                        "like",
                                                                                        "!~~",
                                                                                        "notLike",
                                                                                        "~~*",
                                                                                        "ilike")
                                                                                .getOrDefault(
                                                                                        symbol,
                                                                                        "notILike"),
                                                                        call.arguments())))
                        .toList());
        return families;
    }
}
