package io.coppice.formats.input;

import static java.util.Objects.requireNonNull;

import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import java.util.HashMap;
import java.util.LinkedHashMap;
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
    private final List<ColumnGuess> columns;
    private final List<String> firstRow;
    private final List<ColumnGuess> firstRowGuesses;

    /// @param keys the names that the rows give, or else `c1`, `c2` and so on
    /// @param firstRow the names that the format states, or the row that may be a header
    /// @param firstRowGuesses empty unless the first row is one of cells
    Findings(
            Dialect dialect,
            InputFormat format,
            List<String> keys,
            List<ColumnGuess> columns,
            List<String> firstRow,
            List<ColumnGuess> firstRowGuesses) {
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
        Map<String, ColumnGuess> merged = new LinkedHashMap<>();
        for (Findings input : inputs) {
            int headerRows = input.headerRows(headers);
            List<String> names = input.names(headerRows);
            for (int column = 0; column < names.size(); column++) {
                ColumnGuess guess =
                        merged.computeIfAbsent(
                                names.get(column),
                                _ ->
                                        new ColumnGuess(
                                                ZoneOffsets.of(input.dialect.settings().zone())));
                guess.merge(input.columns.get(column));
                if (headerRows == 0 && !input.firstRowGuesses.isEmpty()) {
                    guess.merge(input.firstRowGuesses.get(column));
                }
            }
        }
        if (inputs.isEmpty()) {
            return List.of();
        }
        Dialect dialect = inputs.getFirst().dialect;
        Habits habits = new Habits(merged.values(), dialect.delimiter() != ',', dialect.settings());
        Map<String, Spelling> spellings = new HashMap<>();
        Map<String, DataType> types = new HashMap<>();
        merged.forEach((name, guess) -> {
            String doubt = dialect.settings().ambiguousAsText() ? null : habits.doubt(guess);
            if (doubt != null) {
                throw dialect.error(
                        "column " + name,
                        doubt + ", or keep the text with input_format_ambiguous_as_text = 1");
            }
            Spelling spelling = habits.of(guess);
            spellings.put(name, spelling);
            types.put(name, guess.in(spelling).type());
        });
        return inputs.stream()
                .map(input -> input.layout(input.headerRows(headers), types, spellings))
                .toList();
    }

    private Layout layout(
            int headerRows, Map<String, DataType> types, Map<String, Spelling> spellings) {
        return new Layout(
                format.withHeaderRows(headerRows),
                names(headerRows).stream()
                        .map(name -> new Field(name, requireNonNull(types.get(name))))
                        .toList(),
                true,
                spellings);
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
        return named ? columnNames(firstRow) : keys;
    }

    /// A header's cells as names: an empty one is named for its place, and a repeated one gets a
    /// number.
    static List<String> columnNames(List<String> header) {
        Set<String> names = new LinkedHashSet<>();
        for (String cell : header) {
            String wanted = cell.isBlank() ? Inference.position(names.size()) : cell.strip();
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
                && firstRowGuesses.stream().allMatch(guess -> guess.in(Spelling.PLAIN).isText())
                && IntStream.range(0, firstRowGuesses.size()).anyMatch(this::standsOut);
    }

    private boolean standsOut(int column) {
        TypeGuess name = firstRowGuesses.get(column).in(Spelling.PLAIN);
        TypeGuess values = columns.get(column).in(Spelling.PLAIN);
        return name.hasSeenValue()
                && firstRow.get(column).codePoints().anyMatch(Character::isLetter)
                && !firstRowGuesses.get(column).isTyped()
                && (columns.get(column).isTyped() || (values.isCodes() && !name.isCodes()));
    }
}
