package io.coppice.formats.input;

import io.coppice.core.expression.Literal;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Scratch;
import io.coppice.formats.FormatSettings;
import java.io.InputStream;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// One input, open for reading into known columns. One thread at a time takes chunks, and any
/// parses them.
public final class TextInput {
    private final ChunkReader reader;
    private final Dialect dialect;
    private final ColumnMatcher matcher;
    private final List<Field> wantedFields;
    private final Layout layout;
    private final Function<String, Literal> constants;
    private final List<Integer> targets;
    private @Nullable Chunk first;

    /// What an input holds.
    ///
    /// @param inferred whether [Inference] made this from the same input. Then the fields are its
    ///   cells in order, and the format says exactly whether it has a header.
    public record Layout(InputFormat format, List<Field> fields, boolean inferred) {}

    /// @param name what errors call the input
    /// @param wanted the indexes of the fields to read
    /// @param constants evaluates a constant SQL expression in Values, on any thread
    public TextInput(
            InputStream stream,
            String name,
            Layout layout,
            List<Integer> wanted,
            FormatSettings settings,
            Function<String, Literal> constants) {
        this.layout = layout;
        this.constants = constants;
        reader = new ChunkReader(stream, name, layout.format.syntax(), settings, layout.inferred);
        dialect = reader.dialect();
        matcher = new ColumnMatcher(layout.fields, wanted);
        wantedFields = wanted.stream().map(layout.fields::get).toList();
        first = reader.next();
        boolean separated =
                layout.format.syntax() == InputFormat.Syntax.CSV
                        || layout.format.syntax() == InputFormat.Syntax.TSV;
        List<String> header = separated && first != null ? takeHeader(first) : null;
        targets =
                header == null || layout.inferred
                        ? IntStream.range(0, layout.fields.size())
                                .mapToObj(wanted::indexOf)
                                .toList()
                        : byName(header);
    }

    /// Takes the header off the chunk, if the format has one or the first row spells the columns'
    /// names.
    private @Nullable List<String> takeHeader(Chunk chunk) {
        if (layout.format.headerRows() == 0
                && (layout.inferred || !dialect.settings().detectHeader())) {
            return null;
        }
        Cells cells = new Cells(dialect, chunk.copy());
        List<String> names = cells.nextFilled() ? cells.texts() : List.of();
        if (layout.format.headerRows() == 0
                && !(names.size() == layout.fields.size()
                        && names.containsAll(layout.fields.stream().map(Field::name).toList()))) {
            return null;
        }
        if (layout.format.headerRows() == 2) {
            cells.nextFilled();
        }
        cells.consume(chunk);
        return names.isEmpty() ? null : names;
    }

    private List<Integer> byName(List<String> header) {
        for (String name : header) {
            if (!matcher.knows(name)
                    && (!dialect.settings().skipUnknownFields()
                            || header.stream().noneMatch(matcher::knows))) {
                throw dialect.error("header", matcher.unknown(name));
            }
        }
        List<Integer> columns = header.stream().map(matcher::target).toList();
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i) >= 0 && columns.indexOf(columns.get(i)) < i) {
                throw dialect.error("header", "the column " + header.get(i) + " is named twice");
            }
        }
        return columns;
    }

    public @Nullable Chunk next() {
        Chunk chunk = first;
        first = null;
        return chunk != null ? chunk : reader.next();
    }

    /// The chunk's rows, in arrays from `scratch`. There may be none.
    public ParsedRows parse(Chunk chunk, Scratch scratch) {
        RowCollector rows = new RowCollector(wantedFields, dialect.settings(), chunk, scratch);
        switch (dialect.syntax()) {
            case CSV, TSV ->
                    new SeparatedParser(dialect, targets, layout.inferred).parse(chunk, rows);
            case JSON ->
                    JsonRecords.walk(
                            dialect, chunk, new JsonRowParser(dialect.settings(), matcher, rows));
            case VALUES -> new ValuesParser(dialect, targets, constants, chunk, rows).parse();
        }
        return rows.build();
    }
}
