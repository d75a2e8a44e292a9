package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Scratch;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// An input in any of the text formats. It is cut into chunks of whole records, which all threads
/// parse.
final class TextInput implements Input {
    private final ChunkReader reader;
    private final Dialect dialect;
    private final ColumnMatcher matcher;
    private final List<Field> wantedFields;
    private final Layout layout;
    private final InputContext context;
    private final List<Integer> targets;
    private @Nullable Chunk first;

    TextInput(
            InputStream stream,
            String name,
            Layout layout,
            ColumnMatcher matcher,
            InputContext context) {
        this.layout = layout;
        this.matcher = matcher;
        this.context = context;
        reader =
                new ChunkReader(
                        stream, name, layout.format(), context.settings(), layout.inferred());
        dialect = reader.dialect();
        wantedFields = matcher.wantedFields();
        if (dialect.syntax() == InputFormat.Syntax.LINE && layout.fields().size() != 1) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "LineAsString fills one column, not " + layout.fields().size());
        }
        first = reader.next();
        List<String> header =
                first == null
                        ? List.of()
                        : switch (dialect.syntax()) {
                            case CSV, TSV -> takeHeader(first);
                            case JSON_COMPACT ->
                                    layout.format().document()
                                            ? reader.statedNames()
                                            : JsonRecords.takeHeader(
                                                    dialect, first, layout.format().headerRows());
                            default -> List.of();
                        };
        targets =
                header.isEmpty() || layout.inferred()
                        ? matcher.inOrder()
                        : matcher.targets(header, name, dialect.settings());
    }

    /// Takes the header off the chunk, if the format has one or the first row spells the columns'
    /// names.
    private List<String> takeHeader(Chunk chunk) {
        int headerRows = layout.format().headerRows();
        if (headerRows == 0 && (layout.inferred() || !dialect.settings().detectHeader())) {
            return List.of();
        }
        Cells cells = new Cells(dialect, chunk.copy());
        List<String> names = cells.nextFilled() ? cells.texts() : List.of();
        if (headerRows == 0
                && !(names.size() == layout.fields().size()
                        && names.containsAll(layout.fields().stream().map(Field::name).toList()))) {
            return List.of();
        }
        if (headerRows == 2) {
            cells.nextFilled();
        }
        cells.consume(chunk);
        return names;
    }

    @Override
    public @Nullable Piece next() {
        Chunk chunk = first != null ? first : reader.next();
        first = null;
        return chunk == null
                ? null
                : (scratch, rows) -> rows.accept(parse(chunk, scratch), chunk.size());
    }

    private ParsedRows parse(Chunk chunk, Scratch scratch) {
        RowCollector rows = new RowCollector(wantedFields, dialect.settings(), chunk, scratch);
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
                                    rows));
            case VALUES ->
                    new ValuesParser(dialect, targets, context.constants(), chunk, rows).parse();
            case TSKV -> new SeparatedParser(dialect, layout, rows).parseKeyed(chunk, matcher);
            default -> new SeparatedParser(dialect, layout, rows).parse(chunk, targets);
        }
    }
}
