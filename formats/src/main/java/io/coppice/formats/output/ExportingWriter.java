package io.coppice.formats.output;

import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.formats.block.TextExport;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/// Hands a writer the [text][TextExport] of the values that its format has no place for.
final class ExportingWriter implements ResultWriter {
    private final List<TextExport> columns;
    private final ResultWriter writer;

    private ExportingWriter(List<TextExport> columns, ResultWriter writer) {
        this.columns = columns;
        this.writer = writer;
    }

    /// The writer itself, if no column needs that.
    ///
    /// @param opener starts the writer, given the columns as it will get them
    static ResultWriter around(
            List<Field> fields, ZoneId zone, Function<List<Field>, ResultWriter> opener) {
        if (fields.stream().noneMatch(field -> TextExport.isNeeded(field.type()))) {
            return opener.apply(fields);
        }
        return new ExportingWriter(
                fields.stream().map(field -> new TextExport(field.type(), zone)).toList(),
                opener.apply(
                        fields.stream()
                                .map(field ->
                                        new Field(
                                                field.name(),
                                                new TextExport(field.type(), zone).exported()))
                                .toList()));
    }

    private Batch exported(Batch batch) {
        return new Batch(
                IntStream.range(0, columns.size())
                        .mapToObj(i -> columns.get(i).apply(batch.column(i), Scratch.HEAP))
                        .toList(),
                batch.rows());
    }

    @Override
    public void write(Batch batch) {
        writer.write(exported(batch));
    }

    @Override
    public void append(Appendix appendix, Batch rows) {
        writer.append(appendix, exported(rows));
    }

    @Override
    public void finish(Duration elapsed, long rowsRead, long bytesRead) {
        writer.finish(elapsed, rowsRead, bytesRead);
    }
}
