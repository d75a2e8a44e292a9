package io.coppice.formats.input;

import static java.util.Objects.requireNonNull;

import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.Field;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// What [Inference] has seen of one input. Those of several inputs give one set of types, which
/// holds the values of all.
public final class Findings {
    private final Dialect dialect;
    private final InputFormat format;
    private final List<String> keys;
    private final List<TypeGuess> columns;
    private final List<String> firstRow;
    private final List<TypeGuess> firstRowGuesses;

    /// @param keys the names that the rows give, or else `c1`, `c2` and so on
    /// @param firstRow the names that the format states, or the row that may be a header
    /// @param firstRowGuesses empty unless the first row is one of cells
    Findings(
            Dialect dialect,
            InputFormat format,
            List<String> keys,
            List<TypeGuess> columns,
            List<String> firstRow,
            List<TypeGuess> firstRowGuesses) {
        this.dialect = dialect;
        this.format = format;
        this.keys = keys;
        this.columns = columns;
        this.firstRow = firstRow;
        this.firstRowGuesses = firstRowGuesses;
    }

    /// The layout of each input. Columns of the same name get the same type. An input without rows
    /// has no fields.
    public static List<Layout> layouts(List<Findings> inputs) {
        // A first row of names from the headers of other files is a header, even with nothing under
        // it.
        Set<String> headers =
                inputs.stream()
                        .filter(Findings::firstRowIsHeader)
                        .flatMap(input -> input.firstRow.stream())
                        .collect(Collectors.toSet());
        Map<String, TypeGuess> merged = new HashMap<>();
        for (Findings input : inputs) {
            int headerRows = input.headerRows(headers);
            List<String> names = input.names(headerRows);
            for (int column = 0; column < names.size(); column++) {
                TypeGuess guess =
                        merged.computeIfAbsent(
                                names.get(column),
                                _ ->
                                        new TypeGuess(
                                                ZoneOffsets.of(input.dialect.settings().zone())));
                guess.merge(input.columns.get(column));
                if (headerRows == 0 && !input.firstRowGuesses.isEmpty()) {
                    guess.merge(input.firstRowGuesses.get(column));
                }
            }
        }
        return inputs.stream()
                .map(input -> input.layout(input.headerRows(headers), merged))
                .toList();
    }

    private Layout layout(int headerRows, Map<String, TypeGuess> guesses) {
        return new Layout(
                format.withHeaderRows(headerRows),
                names(headerRows).stream()
                        .map(name -> new Field(name, requireNonNull(guesses.get(name)).type()))
                        .toList(),
                true);
    }

    private int headerRows(Set<String> headers) {
        return format.headerRows() == 0
                        && !firstRowGuesses.isEmpty()
                        && !headers.isEmpty()
                        && headers.containsAll(firstRow)
                        && firstRow.stream().anyMatch(name -> !name.isEmpty())
                ? 1
                : format.headerRows();
    }

    private List<String> names(int headerRows) {
        boolean named = !firstRow.isEmpty() && (headerRows > 0 || firstRowGuesses.isEmpty());
        Set<String> names = new LinkedHashSet<>();
        for (int column = 0; column < keys.size(); column++) {
            String wanted =
                    named && !firstRow.get(column).isEmpty()
                            ? firstRow.get(column)
                            : keys.get(column);
            String name = wanted;
            for (int suffix = 1; !names.add(name); suffix++) {
                name = wanted + "_" + suffix;
            }
        }
        return List.copyOf(names);
    }

    /// A header is all text, and has a name over a column whose values are of another kind.
    private boolean firstRowIsHeader() {
        return dialect.settings().detectHeader()
                && firstRowGuesses.stream().allMatch(TypeGuess::isText)
                && IntStream.range(0, firstRowGuesses.size()).anyMatch(this::standsOut);
    }

    private boolean standsOut(int column) {
        TypeGuess name = firstRowGuesses.get(column);
        TypeGuess values = columns.get(column);
        return name.hasSeenValue()
                && firstRow.get(column).codePoints().anyMatch(Character::isLetter)
                && (!values.isText() || (values.isCodes() && !name.isCodes()));
    }
}
