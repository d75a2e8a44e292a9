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
    CSV(Media.CSV, "CSV"),
    CSV_WITH_NAMES(Media.CSV, "CSVWithNames"),
    CSV_WITH_NAMES_AND_TYPES(Media.CSV, "CSVWithNamesAndTypes"),
    VALUES(Media.TEXT, "Values"),
    JSON_EACH_ROW(Media.JSON_LINES, "JSONEachRow", "JSONLines", "NDJSON"),
    JSON(Media.JSON, "JSON"),
    PRETTY(Media.TEXT, "Pretty"),
    PRETTY_COMPACT(Media.TEXT, "PrettyCompact"),
    PRETTY_SPACE(Media.TEXT, "PrettySpace"),
    VERTICAL(Media.TEXT, "Vertical"),
    NULL(Media.TEXT, "Null");

    private static final class Media {
        static final String TSV = "text/tab-separated-values";
        static final String CSV = "text/csv";
        static final String TEXT = "text/plain";
        static final String JSON = "application/json";
        static final String JSON_LINES = "application/x-ndjson";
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
            if (Stream.of(format.title, format.alias, format.otherAlias)
                    .anyMatch(name::equalsIgnoreCase)) {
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

    public String contentType() {
        return media + "; charset=UTF-8";
    }

    public ResultWriter open(List<Field> fields, OutputStream stream, FormatSettings settings) {
        Output output = new Output(fields, stream, settings);
        return switch (this) {
            case TAB_SEPARATED -> new SeparatedWriter(output, SeparatedWriter.Style.ESCAPED, 0);
            case TAB_SEPARATED_RAW -> new SeparatedWriter(output, SeparatedWriter.Style.RAW, 0);
            case TAB_SEPARATED_WITH_NAMES ->
                    new SeparatedWriter(output, SeparatedWriter.Style.ESCAPED, 1);
            case TAB_SEPARATED_WITH_NAMES_AND_TYPES ->
                    new SeparatedWriter(output, SeparatedWriter.Style.ESCAPED, 2);
            case CSV -> new SeparatedWriter(output, SeparatedWriter.Style.QUOTED, 0);
            case CSV_WITH_NAMES -> new SeparatedWriter(output, SeparatedWriter.Style.QUOTED, 1);
            case CSV_WITH_NAMES_AND_TYPES ->
                    new SeparatedWriter(output, SeparatedWriter.Style.QUOTED, 2);
            case VALUES -> new ValuesWriter(output);
            case JSON_EACH_ROW -> new JsonWriter(output, false);
            case JSON -> new JsonWriter(output, true);
            case PRETTY -> new PrettyWriter(output, PrettyWriter.Style.FULL);
            case PRETTY_COMPACT -> new PrettyWriter(output, PrettyWriter.Style.COMPACT);
            case PRETTY_SPACE -> new PrettyWriter(output, PrettyWriter.Style.SPACE);
            case VERTICAL -> new VerticalWriter(output);
            case NULL ->
                    new RowWriter(output) {
                        @Override
                        void writeRow(Batch batch, int row) {}
                    };
        };
    }
}
