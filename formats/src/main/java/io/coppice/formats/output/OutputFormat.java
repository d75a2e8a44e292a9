package io.coppice.formats.output;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.formats.FormatSettings;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.Stream;

/// The formats that a result can be written in.
public enum OutputFormat {
    TAB_SEPARATED(Media.TSV, "TabSeparated", "TSV"),
    TAB_SEPARATED_RAW(Media.TSV, "TabSeparatedRaw", "TSVRaw"),
    TAB_SEPARATED_WITH_NAMES(Media.TSV, "TabSeparatedWithNames", "TSVWithNames"),
    TAB_SEPARATED_WITH_NAMES_AND_TYPES(
            Media.TSV, "TabSeparatedWithNamesAndTypes", "TSVWithNamesAndTypes"),
    TSKV(Media.TEXT, "TSKV"),
    LINE_AS_STRING(Media.TEXT, "LineAsString"),
    CSV(Media.CSV, "CSV"),
    CSV_WITH_NAMES(Media.CSV, "CSVWithNames"),
    CSV_WITH_NAMES_AND_TYPES(Media.CSV, "CSVWithNamesAndTypes"),
    CSV_FOR_SPREADSHEETS(Media.CSV, "CSVForSpreadsheets"),
    VALUES(Media.TEXT, "Values"),
    JSON_EACH_ROW(Media.JSON_LINES, "JSONEachRow", "JSONLines", "NDJSON"),
    JSON(Media.JSON, "JSON"),
    JSON_STRINGS_EACH_ROW(Media.JSON_LINES, "JSONStringsEachRow"),
    JSON_STRINGS(Media.JSON, "JSONStrings"),
    JSON_COMPACT(Media.JSON, "JSONCompact"),
    JSON_COMPACT_STRINGS(Media.JSON, "JSONCompactStrings"),
    JSON_COMPACT_EACH_ROW(Media.JSON_LINES, "JSONCompactEachRow"),
    JSON_COMPACT_EACH_ROW_WITH_NAMES(Media.JSON_LINES, "JSONCompactEachRowWithNames"),
    JSON_COMPACT_EACH_ROW_WITH_NAMES_AND_TYPES(
            Media.JSON_LINES, "JSONCompactEachRowWithNamesAndTypes"),
    JSON_COMPACT_STRINGS_EACH_ROW(Media.JSON_LINES, "JSONCompactStringsEachRow"),
    JSON_COMPACT_STRINGS_EACH_ROW_WITH_NAMES(
            Media.JSON_LINES, "JSONCompactStringsEachRowWithNames"),
    JSON_COMPACT_STRINGS_EACH_ROW_WITH_NAMES_AND_TYPES(
            Media.JSON_LINES, "JSONCompactStringsEachRowWithNamesAndTypes"),
    ROW_BINARY(Media.BINARY, "RowBinary"),
    ROW_BINARY_WITH_NAMES(Media.BINARY, "RowBinaryWithNames"),
    ROW_BINARY_WITH_NAMES_AND_TYPES(Media.BINARY, "RowBinaryWithNamesAndTypes"),
    NATIVE(Media.BINARY, "Native"),
    PARQUET(Media.BINARY, "Parquet"),
    PRETTY(Media.TEXT, "Pretty"),
    PRETTY_COMPACT(Media.TEXT, "PrettyCompact"),
    PRETTY_SPACE(Media.TEXT, "PrettySpace"),
    VERTICAL(Media.TEXT, "Vertical"),
    MARKDOWN(Media.MARKDOWN, "Markdown", "MD"),
    NULL(Media.TEXT, "Null");

    private static final class Media {
        static final String TSV = "text/tab-separated-values";
        static final String CSV = "text/csv";
        static final String TEXT = "text/plain";
        static final String MARKDOWN = "text/markdown";
        static final String JSON = "application/json";
        static final String JSON_LINES = "application/x-ndjson";
        static final String BINARY = "application/octet-stream";
    }

    private final String media;
    private final String title;
    private final String alias;
    private final String otherAlias;

    OutputFormat(String media, String... names) {
        this.media = media;
        this.title = names[0];
        this.alias = names[Math.min(1, names.length - 1)];
        this.otherAlias = names[names.length - 1];
    }

    public static OutputFormat named(String name) {
        for (OutputFormat format : values()) {
            if (name.equalsIgnoreCase(format.title)
                    || name.equalsIgnoreCase(format.alias)
                    || name.equalsIgnoreCase(format.otherAlias)) {
                return format;
            }
        }
        throw new CoppiceException(
                ErrorCode.UNKNOWN_FORMAT,
                "There is no output format "
                        + name
                        + "."
                        + Suggestions.hint(
                                name, Stream.of(values()).map(OutputFormat::title).toList()));
    }

    public String title() {
        return title;
    }

    /// Whether the output is no text, so that a message cannot be appended to it.
    public boolean isBinary() {
        return media.equals(Media.BINARY);
    }

    public String contentType() {
        return isBinary() ? media : media + "; charset=UTF-8";
    }

    public ResultWriter open(List<Field> fields, OutputStream stream, FormatSettings settings) {
        Output output = new Output(fields, stream, settings);
        int headerRows =
                title.endsWith("WithNames") ? 1 : title.endsWith("WithNamesAndTypes") ? 2 : 0;
        boolean strings = title.contains("Strings");
        return switch (this) {
            case TAB_SEPARATED, TAB_SEPARATED_WITH_NAMES, TAB_SEPARATED_WITH_NAMES_AND_TYPES ->
                    new SeparatedWriter(output, SeparatedWriter.Style.ESCAPED, headerRows);
            case TAB_SEPARATED_RAW, LINE_AS_STRING ->
                    new SeparatedWriter(output, SeparatedWriter.Style.RAW, 0);
            case TSKV -> new SeparatedWriter(output, SeparatedWriter.Style.KEYED, 0);
            case CSV, CSV_WITH_NAMES, CSV_WITH_NAMES_AND_TYPES ->
                    new SeparatedWriter(output, SeparatedWriter.Style.QUOTED, headerRows);
            case CSV_FOR_SPREADSHEETS ->
                    new SeparatedWriter(output, SeparatedWriter.Style.SPREADSHEET, 1);
            case NATIVE -> new NativeWriter(output);
            case VALUES -> new ValuesWriter(output);
            case JSON_EACH_ROW, JSON_STRINGS_EACH_ROW ->
                    new JsonWriter(output, JsonWriter.Style.OBJECT_LINES, strings, 0);
            case JSON, JSON_STRINGS ->
                    new JsonWriter(output, JsonWriter.Style.OBJECT_DOCUMENT, strings, 0);
            case JSON_COMPACT, JSON_COMPACT_STRINGS ->
                    new JsonWriter(output, JsonWriter.Style.ARRAY_DOCUMENT, strings, 0);
            case JSON_COMPACT_EACH_ROW,
                    JSON_COMPACT_EACH_ROW_WITH_NAMES,
                    JSON_COMPACT_EACH_ROW_WITH_NAMES_AND_TYPES,
                    JSON_COMPACT_STRINGS_EACH_ROW,
                    JSON_COMPACT_STRINGS_EACH_ROW_WITH_NAMES,
                    JSON_COMPACT_STRINGS_EACH_ROW_WITH_NAMES_AND_TYPES ->
                    new JsonWriter(output, JsonWriter.Style.ARRAY_LINES, strings, headerRows);
            case ROW_BINARY, ROW_BINARY_WITH_NAMES, ROW_BINARY_WITH_NAMES_AND_TYPES ->
                    new RowBinaryWriter(output, headerRows);
            case PARQUET -> new ParquetResult(fields, stream, settings);
            case PRETTY -> new PrettyWriter(output, PrettyWriter.Style.FULL);
            case PRETTY_COMPACT -> new PrettyWriter(output, PrettyWriter.Style.COMPACT);
            case PRETTY_SPACE -> new PrettyWriter(output, PrettyWriter.Style.SPACE);
            case VERTICAL -> new VerticalWriter(output);
            case MARKDOWN -> new MarkdownWriter(output);
            case NULL ->
                    new RowWriter(output) {
                        @Override
                        void writeRow(Batch batch, int row) {}
                    };
        };
    }
}
