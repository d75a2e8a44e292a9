package io.coppice.formats.input;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.formats.FormatSettings;
import java.io.InputStream;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// An input in any of the text formats. It is cut into chunks of whole records, which all threads
/// parse.
final class TextInput implements Input {
    private final ChunkReader reader;
    private final Dialect dialect;
    private final Layout layout;
    private final InputContext context;
    private final List<Integer> wanted;
    private final ColumnMatcher matcher;
    private final List<Field> parsedFields;
    private final List<Integer> targets;
    private final List<Spelling> spellings;
    private final boolean tolerant;
    private @Nullable Chunk first;

    TextInput(
            InputStream stream,
            String name,
            Layout layout,
            List<Integer> wanted,
            InputContext context) {
        this.layout = layout;
        this.wanted = wanted;
        this.context = context;
        FormatSettings settings = context.settings();
        reader =
                new ChunkReader(
                        stream,
                        name,
                        layout.format(),
                        settings,
                        layout.inferred() ? 0 : layout.fields().size());
        dialect = reader.dialect();
        if (dialect.syntax() == InputFormat.Syntax.LINE && layout.fields().size() != 1) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "LineAsString fills one column, not " + layout.fields().size());
        }
        // Which rows are bad, and how numbers are spelled, must not depend on which columns a query
        // names.
        ColumnMatcher all =
                new ColumnMatcher(
                        layout.fields(),
                        IntStream.range(0, layout.fields().size()).boxed().toList());
        tolerant = settings.allowedErrors() > 0 && dialect.syntax() != InputFormat.Syntax.VALUES;
        matcher = tolerant ? all : new ColumnMatcher(layout.fields(), wanted);
        parsedFields = matcher.wantedFields();
        Chunk chunk = reader.next();
        first = chunk;
        List<String> header =
                chunk == null
                        ? List.of()
                        : switch (dialect.syntax()) {
                            case CSV, TSV -> takeHeader(chunk);
                            case JSON_COMPACT ->
                                    layout.format().document()
                                            ? reader.statedNames()
                                            : JsonRecords.takeHeader(
                                                    dialect, chunk, layout.format().headerRows());
                            default -> List.of();
                        };
        List<Integer> fields =
                header.isEmpty() || layout.inferred()
                        ? all.wanted()
                        : all.targets(header, name, settings);
        targets = fields.stream().map(matcher.wanted()::indexOf).toList();
        boolean sampled =
                chunk != null
                        && !layout.inferred()
                        && EnumSet.of(
                                        InputFormat.Syntax.CSV,
                                        InputFormat.Syntax.TSV,
                                        InputFormat.Syntax.REGEXP)
                                .contains(dialect.syntax());
        Map<String, Spelling> found =
                sampled
                        ? Habits.sample(dialect, requireNonNull(chunk), layout.fields(), fields)
                        : layout.spellings();
        spellings =
                parsedFields.stream()
                        .map(field ->
                                found.getOrDefault(
                                        field.name(),
                                        Habits.hasSpelling(field.type())
                                                ? Spelling.prescribed(
                                                        !field.type().isNumber(), settings)
                                                : Spelling.PLAIN))
                        .toList();
    }

    /// Takes titles and the header off the chunk, if the format has a header or a row spells the
    /// columns' names.
    private List<String> takeHeader(Chunk chunk) {
        int headerRows = layout.format().headerRows();
        if (layout.inferred()) {
            Titles.skip(dialect, chunk, headerRows > 0);
        } else {
            Titles.skipTo(
                    dialect,
                    chunk,
                    headerRows > 0
                            ? row -> row.stream().anyMatch(matcher::knows)
                            : this::spellsColumns);
        }
        if (headerRows == 0 && (layout.inferred() || !dialect.settings().detectHeader())) {
            return List.of();
        }
        Cells cells = new Cells(dialect, chunk.copy());
        List<String> names = cells.nextFilled() ? cells.texts() : List.of();
        if (headerRows == 0 && !spellsColumns(names)) {
            return List.of();
        }
        if (headerRows == 2) {
            cells.nextFilled();
        }
        cells.consume(chunk);
        return headerRows == 0
                ? Findings.columnNames(names)
                : names.stream().map(name -> matcher.knows(name) ? name : name.strip()).toList();
    }

    /// Unless a column takes numbers or times, the row might be data, and so must have all their
    /// names exactly.
    private boolean spellsColumns(List<String> row) {
        List<String> names = Findings.columnNames(row);
        if (row.stream().allMatch(String::isBlank) || !names.stream().allMatch(matcher::knows)) {
            return false;
        }
        return (names.size() > 1 && names.size() < layout.fields().size())
                || names.stream()
                        .anyMatch(name ->
                                Habits.hasSpelling(layout.fields().get(matcher.field(name)).type()))
                || names.containsAll(layout.fields().stream().map(Field::name).toList());
    }

    @Override
    public @Nullable Piece next() {
        Chunk chunk = first != null ? first : reader.next();
        first = null;
        return chunk == null
                ? null
                : (scratch, rows) ->
                        rows.accept(
                                tolerant ? parseGoodRows(chunk, scratch) : parse(chunk, scratch),
                                chunk.size());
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
            default -> new SeparatedParser(dialect, layout, spellings, rows).parse(chunk, targets);
        }
    }
}
