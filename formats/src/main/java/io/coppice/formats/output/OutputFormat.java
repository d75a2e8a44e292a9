package io.coppice.formats.output;

import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.formats.Format;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.Formats;
import java.io.OutputStream;
import java.util.List;

/// Writes results in a format.
public record OutputFormat(Format format) {
    public static final OutputFormat TAB_SEPARATED = named("TabSeparated");
    public static final OutputFormat TAB_SEPARATED_RAW = named("TabSeparatedRaw");
    public static final OutputFormat PRETTY_COMPACT = named("PrettyCompact");
    public static final OutputFormat NULL = named("Null");

    public static OutputFormat named(String name) {
        return new OutputFormat(Formats.named(name, Format.Trait.WRITTEN));
    }

    public String title() {
        return format.title();
    }

    /// Whether the output is no text, so that a message cannot be appended to it.
    public boolean isBinary() {
        return format.isBinary();
    }

    public String contentType() {
        return format.contentType();
    }

    public ResultWriter open(List<Field> fields, OutputStream stream, FormatSettings settings) {
        return isBinary()
                        && format.family() != Format.Family.NATIVE
                        && format.family() != Format.Family.ROW_BINARY
                ? ExportingWriter.around(
                        fields, settings.zone(), exported -> writer(exported, stream, settings))
                : writer(fields, stream, settings);
    }

    private ResultWriter writer(List<Field> fields, OutputStream stream, FormatSettings settings) {
        Output output = new Output(fields, stream, settings);
        int headerRows = format.headerRows();
        boolean strings = format.is(Format.Trait.STRINGS);
        return switch (format.family()) {
            case TSV -> new SeparatedWriter(output, SeparatedWriter.Style.ESCAPED, headerRows);
            case TSV_RAW, LINES ->
                    new SeparatedWriter(output, SeparatedWriter.Style.RAW, headerRows);
            case TSKV -> new SeparatedWriter(output, SeparatedWriter.Style.KEYED, 0);
            case CSV ->
                    new SeparatedWriter(
                            output,
                            format.is(Format.Trait.SPREADSHEET)
                                    ? SeparatedWriter.Style.SPREADSHEET
                                    : SeparatedWriter.Style.QUOTED,
                            headerRows);
            case NATIVE -> new NativeWriter(output);
            case ARROW_FILE -> GatheringWriter.arrow(output, true);
            case ARROW_STREAM -> GatheringWriter.arrow(output, false);
            case AVRO -> GatheringWriter.avro(output);
            case VALUES -> new ValuesWriter(output, null);
            case SQL_INSERT -> new ValuesWriter(output, settings.sqlInserts());
            case XML -> new XmlWriter(output);
            case PROMETHEUS -> new PrometheusWriter(output);
            case BLOB -> new BlobWriter(output);
            case JSON_NAMED_ROWS -> new JsonWriter(output, JsonWriter.Style.NAMED_ROWS, false, 0);
            case JSON_OBJECT_LINES ->
                    new JsonWriter(
                            output,
                            settings.json().arrayOfRows()
                                    ? JsonWriter.Style.LISTED_ROWS
                                    : JsonWriter.Style.OBJECT_LINES,
                            strings,
                            0);
            case JSON_OBJECTS ->
                    new JsonWriter(output, JsonWriter.Style.OBJECT_DOCUMENT, strings, 0);
            case JSON_ARRAYS -> new JsonWriter(output, JsonWriter.Style.ARRAY_DOCUMENT, strings, 0);
            case JSON_ARRAY_LINES ->
                    new JsonWriter(output, JsonWriter.Style.ARRAY_LINES, strings, headerRows);
            case ROW_BINARY ->
                    headerRows > 1
                            ? TypedRowBinary.writer(output)
                            : new RowBinaryWriter(output, headerRows);
            case PARQUET -> new ParquetResult(fields, stream, settings);
            case PRETTY -> new PrettyWriter(output, PrettyWriter.Style.FULL);
            case PRETTY_COMPACT -> new PrettyWriter(output, PrettyWriter.Style.COMPACT);
            case PRETTY_SPACE -> new PrettyWriter(output, PrettyWriter.Style.SPACE);
            case VERTICAL -> new VerticalWriter(output);
            case MARKDOWN -> new MarkdownWriter(output);
            case NOTHING ->
                    new RowWriter(output) {
                        @Override
                        void writeRow(Batch batch, int row) {}
                    };
            case REGEXP, ROW_BINARY_WITH_DEFAULTS, WORKBOOK ->
                    throw new IllegalStateException("no writer of " + title());
        };
    }
}
