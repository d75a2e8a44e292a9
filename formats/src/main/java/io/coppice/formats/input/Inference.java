package io.coppice.formats.input;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonToken;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.formats.FormatSettings;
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
public final class Inference {
    private static final int MAX_COLUMNS = 10_000;

    private final ChunkReader reader;
    private final Dialect dialect;
    private final InputFormat format;
    private final ZoneOffsets zone;
    private final Map<String, ColumnGuess> guesses = new HashMap<>();
    // Where each column was first seen: its chunk's line, and its place among the chunk's columns.
    private final Map<String, Long> firstSeen = new HashMap<>();
    private final List<String> firstRow = new ArrayList<>();
    private final List<ColumnGuess> firstRowGuesses = new ArrayList<>();
    private @Nullable Chunk first;

    public Inference(InputStream stream, String name, InputFormat format, FormatSettings settings) {
        this.format = format;
        reader = new ChunkReader(stream, name, format, settings, 0);
        dialect = reader.dialect();
        zone = ZoneOffsets.of(settings.zone());
        Chunk chunk = reader.next();
        first = chunk;
        if (chunk != null) {
            switch (format.syntax()) {
                case CSV, TSV -> takeFirstRow(chunk);
                case REGEXP -> firstRow.addAll(new LinePattern(settings).names());
                case JSON_COMPACT ->
                        firstRow.addAll(
                                format.document()
                                        ? reader.statedNames()
                                        : JsonRecords.takeHeader(
                                                dialect, chunk, format.headerRows()));
                default -> {}
            }
        }
    }

    /// Sets the first row aside, until the others tell whether it is a header.
    private void takeFirstRow(Chunk chunk) {
        Titles.skip(dialect, chunk, format.headerRows() > 0);
        Cells cells = new Cells(dialect, chunk);
        if (cells.nextFilled()) {
            checkWidth(cells.count);
            firstRow.addAll(cells.texts());
            firstRow.forEach(_ -> firstRowGuesses.add(new ColumnGuess(zone)));
            see(cells, firstRowGuesses);
        }
        if (format.headerRows() == 2) {
            cells.nextFilled();
        }
        cells.consume(chunk);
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
        merge(found, number);
    }

    private void look(Chunk chunk, Map<String, ColumnGuess> found) {
        IntStream.range(0, firstRow.size())
                .forEach(column -> found.putIfAbsent(position(column), new ColumnGuess(zone)));
        if (format.syntax() == InputFormat.Syntax.JSON
                || format.syntax() == InputFormat.Syntax.JSON_COMPACT) {
            JsonRecords.walk(
                    dialect,
                    chunk,
                    firstRow.isEmpty() ? -1 : firstRow.size(),
                    new JsonRecords.Visitor() {
                        @Override
                        public void field(String name, JsonRecords records) throws IOException {
                            ColumnGuess guess =
                                    found.computeIfAbsent(name, _ -> new ColumnGuess(zone));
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
                            field(position(index), records);
                        }

                        @Override
                        public void endRow() {}
                    });
        } else if (format.syntax() == InputFormat.Syntax.TSKV) {
            for (Cells cells = new Cells(dialect, chunk);
                    cells.nextFilled();
                    checkWidth(found.size())) {
                for (int cell = 0; cell < cells.count; cell++) {
                    if (!cells.key(cell).isEmpty()) {
                        cells.show(
                                cell,
                                found.computeIfAbsent(cells.key(cell), _ -> new ColumnGuess(zone)));
                    }
                }
            }
        } else {
            List<ColumnGuess> columns = List.copyOf(found.values());
            for (Cells cells = new Cells(dialect, chunk); cells.nextFilled(); ) {
                cells.checkWidth(columns.size());
                see(cells, columns);
            }
        }
    }

    static String position(int column) {
        return "c" + (column + 1);
    }

    private static void see(Cells cells, List<ColumnGuess> columns) {
        for (int cell = 0; cell < columns.size(); cell++) {
            cells.show(cell, columns.get(cell));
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
            guesses.computeIfAbsent(column.getKey(), _ -> new ColumnGuess(zone))
                    .merge(column.getValue());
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
