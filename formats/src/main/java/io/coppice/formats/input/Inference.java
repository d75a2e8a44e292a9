package io.coppice.formats.input;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonToken;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.outline.DataRows;
import io.coppice.formats.outline.Expected;
import io.coppice.formats.outline.HeaderNames;
import io.coppice.formats.outline.Outline;
import io.coppice.formats.spelling.ColumnGuess;
import io.coppice.formats.spelling.TypeGuess;
import io.coppice.formats.text.Cells;
import io.coppice.formats.text.Chunk;
import io.coppice.formats.text.LinePattern;
import io.coppice.formats.text.Syntax;
import io.coppice.formats.text.TextDialect;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Finds an input's columns and their types. It looks at every row, since a sample could pick a
/// type that harms a later value. One thread at a time takes chunks, and any looks at them.
public final class Inference implements AutoCloseable {
    private static final int MAX_COLUMNS = 10_000;

    private final ChunkReader reader;
    private final TextDialect dialect;
    private final InputFormat format;

    private final Map<String, ColumnGuess> guesses = new HashMap<>();
    // Where each column was first seen: its chunk's line, and its place among the chunk's columns.
    private final Map<String, Long> firstSeen = new HashMap<>();
    private final List<String> firstRow = new ArrayList<>();
    private final List<ColumnGuess> firstRowGuesses = new ArrayList<>();
    private @Nullable Chunk first;

    public Inference(InputStream stream, String name, InputFormat format, FormatSettings settings) {
        this.format = format;
        // What is passed over is told when the input is read.
        reader =
                new ChunkReader(
                        stream,
                        name,
                        format,
                        Expected.inferred(format.headerRows()),
                        settings,
                        _ -> {});
        dialect = reader.dialect();
        try {
            first = reader.next();
            takeNames(first);
        } catch (RuntimeException failure) {
            reader.close();
            throw failure;
        }
    }

    /// Without a header, the first row is set aside until all others tell whether it is one after
    /// all.
    private void takeNames(@Nullable Chunk chunk) {
        Outline outline = reader.outline();
        if (outline != null) {
            checkWidth(outline.width());
            firstRow.addAll(outline.header());
            if (firstRow.isEmpty() && chunk != null) {
                takeFirstRow(outline, chunk);
            }
            Map<String, ColumnGuess> columns = new LinkedHashMap<>();
            addColumns(columns);
            merge(columns, 0);
        } else if (chunk != null && format.syntax() == Syntax.REGEXP) {
            firstRow.addAll(new LinePattern(dialect.settings()).names());
        } else if (chunk != null && format.syntax() == Syntax.JSON_COMPACT) {
            firstRow.addAll(
                    format.document()
                            ? reader.statedNames()
                            : JsonRecords.takeHeader(dialect, chunk, format.headerRows()));
        }
    }

    private void takeFirstRow(Outline outline, Chunk chunk) {
        DataRows rows = outline.rows(chunk);
        if (rows.next()) {
            for (int cell = 0; cell < outline.width(); cell++) {
                firstRow.add(cell < rows.cells.count ? rows.cells.text(cell) : "");
                firstRowGuesses.add(newGuess());
            }
            see(rows.cells, firstRowGuesses);
        }
        rows.cells.consume(chunk);
    }

    private ColumnGuess newGuess() {
        return new ColumnGuess(dialect.settings());
    }

    private void addColumns(Map<String, ColumnGuess> found) {
        IntStream.range(0, firstRow.size())
                .forEach(column ->
                        found.computeIfAbsent(HeaderNames.forPlace(column), _ -> newGuess()));
    }

    @Override
    public void close() {
        reader.close();
    }

    private void checkWidth(int columns) {
        if (columns > MAX_COLUMNS) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE,
                    dialect.name()
                            + " has more than the limit of "
                            + MAX_COLUMNS
                            + " columns. Name those that you need in a structure, as the third argument");
        }
    }

    public @Nullable Chunk next() {
        Chunk chunk = first;
        first = null;
        return chunk != null ? chunk : reader.next();
    }

    /// Notes the values of a chunk.
    ///
    /// @param number the chunk's place in the input
    public void look(Chunk chunk, long number) {
        Map<String, ColumnGuess> found = new LinkedHashMap<>();
        if (dialect.settings().allowedErrors() == 0) {
            look(chunk, found);
        } else {
            try {
                look(chunk.copy(), found);
            } catch (CoppiceException _) {
                // The bad rows are counted and recorded when the input is read.
                chunk.forEachRecord(dialect, record -> look(record, found), (_, _) -> {});
            }
        }
        reader.release(chunk);
        merge(found, number);
    }

    private void look(Chunk chunk, Map<String, ColumnGuess> found) {
        addColumns(found);
        Outline outline = reader.outline();
        if (format.syntax() == Syntax.JSON || format.syntax() == Syntax.JSON_COMPACT) {
            JsonRecords.walk(
                    dialect,
                    chunk,
                    firstRow.isEmpty() ? -1 : firstRow.size(),
                    new JsonRecords.Visitor() {
                        @Override
                        public void field(String name, JsonRecords records) throws IOException {
                            ColumnGuess guess = found.computeIfAbsent(name, _ -> newGuess());
                            if (records.parser.currentToken() == JsonToken.VALUE_STRING) {
                                records.loadText();
                                guess.seeString(records.text.bytes(), 0, records.text.size());
                            } else {
                                see(records, guess.common);
                            }
                            checkWidth(found.size());
                        }

                        @Override
                        public void element(int index, JsonRecords records) throws IOException {
                            field(HeaderNames.forPlace(index), records);
                        }

                        @Override
                        public void endRow(JsonRecords records) {}
                    });
        } else if (format.syntax() == Syntax.TSKV) {
            for (Cells cells = new Cells(dialect, chunk);
                    cells.nextFilled();
                    checkWidth(found.size())) {
                for (int cell = 0; cell < cells.count; cell++) {
                    if (!cells.key(cell).isEmpty()) {
                        found.computeIfAbsent(cells.key(cell), _ -> newGuess()).see(cells, cell);
                    }
                }
            }
        } else {
            List<ColumnGuess> columns = List.copyOf(found.values());
            DataRows rows = outline == null ? null : outline.rows(chunk);
            Cells cells = rows == null ? new Cells(dialect, chunk) : rows.cells;
            while (rows == null ? cells.nextFilled() : rows.next()) {
                see(cells, columns);
            }
        }
    }

    private static void see(Cells cells, List<ColumnGuess> columns) {
        for (int cell = 0; cell < columns.size(); cell++) {
            columns.get(cell).see(cells, cell);
        }
    }

    private static void see(JsonRecords records, TypeGuess guess) throws IOException {
        switch (records.parser.currentToken()) {
            case VALUE_NULL -> {}
            case START_ARRAY -> {
                TypeGuess elements = guess.seeArray();
                while (records.parser.nextToken() != JsonToken.END_ARRAY) {
                    see(records, elements);
                }
            }
            case START_OBJECT -> {
                guess.seeOnlyText();
                records.parser.skipChildren();
            }
            case VALUE_STRING -> {
                records.loadText();
                guess.seeString(records.text.bytes(), 0, records.text.size());
            }
            default -> {
                records.loadText();
                guess.see(records.text.bytes(), 0, records.text.size(), true);
            }
        }
    }

    private synchronized void merge(Map<String, ColumnGuess> found, long number) {
        long place = number * MAX_COLUMNS;
        for (Map.Entry<String, ColumnGuess> column : found.entrySet()) {
            guesses.computeIfAbsent(column.getKey(), _ -> newGuess()).merge(column.getValue());
            firstSeen.merge(column.getKey(), place++, Math::min);
        }
        checkWidth(guesses.size());
    }

    /// The result, once all chunks have been looked at.
    public synchronized Findings findings() {
        List<String> names =
                firstSeen.entrySet().stream()
                        .sorted(Map.Entry.comparingByValue())
                        .map(Map.Entry::getKey)
                        .toList();
        return new Findings(
                dialect,
                format,
                names,
                names.stream().map(name -> requireNonNull(guesses.get(name))).toList(),
                firstRow,
                firstRowGuesses);
    }
}
