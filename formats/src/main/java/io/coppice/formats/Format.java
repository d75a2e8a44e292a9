package io.coppice.formats;

import java.util.List;
import java.util.Set;

/// One format, under all its names. [Formats] declares them.
///
/// @param names the first is its title
/// @param headerRows 1 if the columns' names come first, and 2 if their types follow
public record Format(List<String> names, Family family, int headerRows, Set<Trait> traits) {
    /// The formats that share a reader and a writer.
    public enum Family {
        TSV("text/tab-separated-values"),
        TSV_RAW("text/tab-separated-values"),
        CSV("text/csv"),
        TSKV("text/plain"),
        LINES("text/plain"),
        REGEXP("text/plain"),
        VALUES("text/plain"),
        JSON_OBJECT_LINES("application/x-ndjson"),
        JSON_ARRAY_LINES("application/x-ndjson"),
        JSON_OBJECTS("application/json"),
        JSON_ARRAYS("application/json"),
        JSON_NAMED_ROWS("application/json"),
        XML("application/xml"),
        SQL_INSERT("text/plain"),
        PROMETHEUS("text/plain"),
        BLOB(Family.BINARY),
        ROW_BINARY(Family.BINARY),
        ROW_BINARY_WITH_DEFAULTS(Family.BINARY),
        NATIVE(Family.BINARY),
        ARROW_FILE(Family.BINARY),
        ARROW_STREAM(Family.BINARY),
        AVRO(Family.BINARY),
        PARQUET(Family.BINARY),
        WORKBOOK(Family.BINARY),
        PRETTY("text/plain"),
        PRETTY_COMPACT("text/plain"),
        PRETTY_SPACE("text/plain"),
        VERTICAL("text/plain"),
        MARKDOWN("text/markdown"),
        NOTHING("text/plain");

        private static final String BINARY = "application/octet-stream";

        private final String media;

        Family(String media) {
            this.media = media;
        }
    }

    /// What can be done with a format, and how it differs from the rest of its family.
    public enum Trait {
        READ,
        WRITTEN,
        /// Every value of JSON is a string.
        STRINGS,
        /// Each JSON object is the value of one column.
        WHOLE_OBJECTS,
        /// It is spelled as a spreadsheet saves or needs it.
        SPREADSHEET
    }

    public String title() {
        return names.getFirst();
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    public boolean isBinary() {
        return family.media.equals(Family.BINARY);
    }

    public String contentType() {
        return isBinary() ? family.media : family.media + "; charset=UTF-8";
    }
}
