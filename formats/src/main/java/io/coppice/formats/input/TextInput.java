package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.outline.DataRows;
import io.coppice.formats.outline.Expected;
import io.coppice.formats.outline.HeaderNames;
import io.coppice.formats.outline.Outline;
import io.coppice.formats.spelling.Habits;
import io.coppice.formats.spelling.SpelledColumn;
import io.coppice.formats.spelling.Spelling;
import io.coppice.formats.text.Chunk;
import io.coppice.formats.text.Syntax;
import io.coppice.formats.text.TextDialect;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// An input in any of the text formats. It is cut into chunks of whole records, which all threads
/// parse.
final class TextInput implements Input {
    private final ChunkReader reader;
    private final TextDialect dialect;
    private final InputLayout layout;
    private final InputContext context;
    private final List<Integer> wanted;
    private final ColumnMatcher matcher;
    private final List<Field> parsedFields;
    private final List<Integer> targets;
    private final List<SpelledColumn> spellings;
    private final boolean tolerant;
    private @Nullable Chunk first;

    static Input open(
            InputStream stream,
            String name,
            InputLayout layout,
            ColumnMatcher matcher,
            InputContext context) {
        return !SpreadTuples.arePossible(layout)
                ? openCells(stream, name, layout, matcher, context)
                : SpreadTuples.open(
                        stream,
                        layout,
                        matcher.wanted(),
                        context.settings(),
                        (text, cells, wanted) ->
                                openCells(
                                        text,
                                        name,
                                        cells,
                                        ColumnMatcher.of(cells, wanted, context.settings()),
                                        context));
    }

    private static TextInput openCells(
            InputStream stream,
            String name,
            InputLayout layout,
            ColumnMatcher matcher,
            InputContext context) {
        int headerRows = layout.format().headerRows();
        Expected expected =
                layout.inferred() != null
                        ? Expected.inferred(headerRows)
                        : new Expected(headerRows, layout.fields(), matcher::field, layout.file());
        ChunkReader reader =
                new ChunkReader(
                        stream,
                        name,
                        layout.format(),
                        expected,
                        context.settings(),
                        context.notices());
        try {
            return new TextInput(reader, layout, matcher, context);
        } catch (RuntimeException failure) {
            reader.close();
            throw failure;
        }
    }

    private TextInput(
            ChunkReader reader, InputLayout layout, ColumnMatcher asked, InputContext context) {
        this.reader = reader;
        this.layout = layout;
        this.context = context;
        wanted = asked.wanted();
        dialect = reader.dialect();
        FormatSettings settings = dialect.settings();
        if ((dialect.syntax() == Syntax.LINE || layout.format().wholeObjects())
                && layout.fields().size() != 1) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    (layout.format().wholeObjects() ? "A whole JSON object" : "LineAsString")
                            + " fills one column, not "
                            + layout.fields().size());
        }
        // Which rows are bad, and how numbers are spelled, must not depend on which columns a query
        // names.
        ColumnMatcher all = asked.wantingAll();
        tolerant = settings.allowedErrors() > 0 && dialect.syntax() != Syntax.VALUES;
        matcher = tolerant ? all : asked;
        parsedFields = matcher.wantedFields();
        Chunk chunk = reader.next();
        first = chunk;
        List<String> header = takeHeader(chunk);
        InputLayout.Inferred inferred = layout.inferred();
        List<Integer> fields =
                inferred != null
                        ? inferred.cells()
                        : header.isEmpty() ? all.wanted() : all.targets(header, dialect.name());
        targets =
                IntStream.range(0, fields.size())
                        .mapToObj(cell ->
                                inferred == null
                                                && fields.get(cell) < 0
                                                && header.get(cell).isEmpty()
                                                && all.refusesUnknowns()
                                        ? SeparatedParser.UNNAMED
                                        : matcher.wanted().indexOf(fields.get(cell)))
                        .toList();
        Map<String, Spelling> found =
                inferred != null
                        ? inferred.spellings()
                        : chunk != null
                                        && (reader.outline() != null
                                                || dialect.syntax() == Syntax.REGEXP)
                                ? Habits.sample(dialect, chunk, layout.fields(), fields)
                                : Map.of();
        spellings =
                parsedFields.stream()
                        .map(field -> new SpelledColumn(field, found.get(field.name()), settings))
                        .toList();
    }

    /// The names that the input gives its columns, if any. They are taken off the first chunk.
    private List<String> takeHeader(@Nullable Chunk chunk) {
        Outline outline = reader.outline();
        if (outline == null) {
            return chunk == null || dialect.syntax() != Syntax.JSON_COMPACT
                    ? List.of()
                    : layout.format().document()
                            ? reader.statedNames()
                            : JsonRecords.takeHeader(dialect, chunk, layout.format().headerRows());
        }
        InputLayout.Inferred inferred = layout.inferred();
        if (chunk != null && inferred != null && inferred.dropsFirstRow()) {
            DataRows rows = outline.rows(chunk);
            rows.next();
            rows.cells.consume(chunk);
        }
        List<String> cells = outline.header();
        List<String> names = HeaderNames.of(cells);
        return IntStream.range(0, cells.size())
                .mapToObj(cell ->
                        matcher.knows(names.get(cell))
                                        && !(matcher.knows(cells.get(cell))
                                                && !cells.get(cell).equals(cells.get(cell).strip()))
                                ? names.get(cell)
                                : matcher.knows(cells.get(cell))
                                        ? cells.get(cell)
                                        : cells.get(cell).strip())
                .toList();
    }

    @Override
    public void close() {
        reader.close();
    }

    @Override
    public @Nullable Piece next() {
        Chunk chunk = first != null ? first : reader.next();
        first = null;
        return chunk == null
                ? null
                : (scratch, rows) -> {
                    ParsedRows parsed =
                            tolerant ? parseGoodRows(chunk, scratch) : parse(chunk, scratch);
                    reader.release(chunk);
                    rows.accept(parsed, chunk.size());
                };
    }

    private ParsedRows parseGoodRows(Chunk chunk, Scratch scratch) {
        ParsedRows all;
        try {
            all = parse(chunk.copy(), scratch);
        } catch (CoppiceException _) {
            RowCollector rows = new RowCollector(parsedFields, dialect.settings(), chunk, scratch);
            chunk.forEachRecord(
                    dialect,
                    record -> parse(record, rows),
                    (record, failure) -> {
                        rows.dropRow();
                        context.rejections().add(dialect, record, failure);
                    });
            all = rows.build();
        }
        return new ParsedRows(
                new Batch(wanted.stream().map(all.batch()::column).toList(), all.batch().rows()),
                wanted.stream().map(all.omitted()::get).toList());
    }

    private ParsedRows parse(Chunk chunk, Scratch scratch) {
        RowCollector rows = new RowCollector(parsedFields, dialect.settings(), chunk, scratch);
        parse(chunk, rows);
        return rows.build();
    }

    private void parse(Chunk chunk, RowCollector rows) {
        if (layout.format().wholeObjects()) {
            WholeObjects.parse(dialect, chunk, rows);
            return;
        }
        switch (dialect.syntax()) {
            case JSON, JSON_COMPACT ->
                    JsonRecords.walk(
                            dialect,
                            chunk,
                            targets.size(),
                            new JsonRowParser(
                                    dialect.settings(),
                                    layout.format().strings(),
                                    matcher,
                                    targets,
                                    spellings,
                                    rows));
            case VALUES ->
                    new ValuesParser(dialect, targets, context.constants(), chunk, rows).parse();
            case TSKV ->
                    new SeparatedParser(dialect, layout, spellings, rows)
                            .parseKeyed(chunk, matcher);
            default ->
                    new SeparatedParser(dialect, layout, spellings, rows)
                            .parse(chunk, reader.outline(), targets);
        }
    }
}
