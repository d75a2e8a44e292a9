package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/// The formats that rows can be read from.
///
/// @param headerRows 1 if the names come first, and 2 if the types follow them
public record InputFormat(Syntax syntax, int headerRows) {
    /// How records and values are spelled.
    public enum Syntax {
        CSV,
        TSV,
        JSON,
        VALUES
    }

    private static final Map<String, InputFormat> BY_NAME =
            new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    static {
        List<String> suffixes = List.of("", "WithNames", "WithNamesAndTypes");
        for (int rows = 0; rows < suffixes.size(); rows++) {
            BY_NAME.put("CSV" + suffixes.get(rows), new InputFormat(Syntax.CSV, rows));
            BY_NAME.put("TSV" + suffixes.get(rows), new InputFormat(Syntax.TSV, rows));
            BY_NAME.put("TabSeparated" + suffixes.get(rows), new InputFormat(Syntax.TSV, rows));
        }
        List.of("JSONEachRow", "JSONLines", "NDJSON")
                .forEach(name -> BY_NAME.put(name, new InputFormat(Syntax.JSON, 0)));
        BY_NAME.put("Values", new InputFormat(Syntax.VALUES, 0));
    }

    public static InputFormat named(String name) {
        InputFormat format = BY_NAME.get(name);
        if (format == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FORMAT,
                    "There is no input format "
                            + name
                            + "."
                            + Suggestions.hint(name, BY_NAME.keySet()));
        }
        return format;
    }

    /// The format that a file's name suggests.
    public static InputFormat ofFile(String fileName) {
        return switch (fileName.substring(fileName.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT)) {
            case "csv" -> named("CSV");
            case "tsv", "tab" -> named("TSV");
            case "json", "jsonl", "ndjson" -> named("JSONEachRow");
            case "values" -> named("Values");
            default ->
                    throw new CoppiceException(
                            ErrorCode.UNKNOWN_FORMAT,
                            "The name "
                                    + fileName
                                    + " does not tell the file's format. Give it as the second argument: 'CSV', 'TSV' or 'JSONEachRow'");
        };
    }
}
