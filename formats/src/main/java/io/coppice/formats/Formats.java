package io.coppice.formats;

import static io.coppice.formats.Format.Trait.READ;
import static io.coppice.formats.Format.Trait.SPREADSHEET;
import static io.coppice.formats.Format.Trait.STRINGS;
import static io.coppice.formats.Format.Trait.WRITTEN;
import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.formats.Format.Family;
import io.coppice.formats.Format.Trait;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/// Declares every format once: its names, whether it is read and written, and the endings of the
/// files that have it.
public final class Formats {
    private static final List<String> HEADERS = List.of("", "WithNames", "WithNamesAndTypes");
    private static final Map<String, Format> BY_NAME = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /// By a file's ending, the format in which it is read, and that in which it is written.
    private static final Map<Trait, Map<String, Format>> BY_ENDING =
            Map.of(READ, new HashMap<>(), WRITTEN, new HashMap<>());

    static {
        withHeaders("TabSeparated TSV", Family.TSV, READ, WRITTEN);
        withHeaders("TabSeparatedRaw TSVRaw Raw", Family.TSV_RAW, WRITTEN);
        plain("TSVAuto", Family.TSV, READ, SPREADSHEET).reads("tsv", "tab");
        withHeaders("CSV", Family.CSV, READ, WRITTEN).reads("csv").withNames().writes("csv");
        declare("CSVForSpreadsheets", Family.CSV, 1, WRITTEN, SPREADSHEET);
        plain("TSKV", Family.TSKV, READ, WRITTEN).reads("tskv");
        plain("LineAsString", Family.LINES, READ, WRITTEN);
        plain("Regexp", Family.REGEXP, READ);
        plain("Values", Family.VALUES, READ, WRITTEN).reads("values");
        plain("JSONEachRow JSONLines NDJSON", Family.JSON_OBJECT_LINES, READ, WRITTEN)
                .reads("json", "jsonl", "ndjson")
                .writes("json", "jsonl", "ndjson");
        plain("JSONAsObject", Family.JSON_OBJECT_LINES, READ, Trait.WHOLE_OBJECTS);
        plain("JSONAsString", Family.JSON_OBJECT_LINES, READ, Trait.WHOLE_OBJECTS, STRINGS);
        plain("JSONStringsEachRow", Family.JSON_OBJECT_LINES, READ, WRITTEN, STRINGS);
        withHeaders("JSONCompactEachRow", Family.JSON_ARRAY_LINES, READ, WRITTEN);
        withHeaders("JSONCompactStringsEachRow", Family.JSON_ARRAY_LINES, READ, WRITTEN, STRINGS);
        plain("JSON", Family.JSON_OBJECTS, READ, WRITTEN);
        plain("JSONStrings", Family.JSON_OBJECTS, READ, WRITTEN, STRINGS);
        plain("JSONCompact", Family.JSON_ARRAYS, READ, WRITTEN);
        plain("JSONCompactStrings", Family.JSON_ARRAYS, READ, WRITTEN, STRINGS);
        withHeaders("RowBinary", Family.ROW_BINARY, READ, WRITTEN);
        plain("RowBinaryWithDefaults", Family.ROW_BINARY_WITH_DEFAULTS, READ);
        plain("Native", Family.NATIVE, READ, WRITTEN).reads("native").writes("native");
        plain("Arrow", Family.ARROW_FILE, READ, WRITTEN)
                .reads("arrow", "feather")
                .writes("arrow", "feather");
        plain("ArrowStream", Family.ARROW_STREAM, READ, WRITTEN).reads("arrows").writes("arrows");
        plain("Avro", Family.AVRO, READ, WRITTEN).reads("avro").writes("avro");
        plain("Parquet", Family.PARQUET, READ, WRITTEN).reads("parquet").writes("parquet");
        plain("XLSX", Family.WORKBOOK, READ).reads("xlsx", "xlsm");
        declare("XLSXWithNames", Family.WORKBOOK, 1, READ);
        pretty("Pretty", Family.PRETTY);
        pretty("PrettyCompact", Family.PRETTY_COMPACT);
        pretty("PrettySpace", Family.PRETTY_SPACE);
        plain("JSONObjectEachRow", Family.JSON_NAMED_ROWS, WRITTEN);
        plain("XML", Family.XML, WRITTEN).writes("xml");
        plain("SQLInsert", Family.SQL_INSERT, WRITTEN).writes("sql");
        plain("RawBLOB", Family.BLOB, WRITTEN);
        plain("Prometheus", Family.PROMETHEUS, WRITTEN);
        plain("Vertical", Family.VERTICAL, WRITTEN);
        plain("Markdown MD", Family.MARKDOWN, WRITTEN).writes("md");
        plain("Null", Family.NOTHING, WRITTEN);
    }

    /// A format whose endings can be added.
    private record Declared(Format format) {
        Declared reads(String... endings) {
            Stream.of(endings).forEach(ending -> endings(READ).put(ending, format));
            return this;
        }

        void writes(String... endings) {
            Stream.of(endings).forEach(ending -> endings(WRITTEN).put(ending, format));
        }

        Declared withNames() {
            return new Declared(named(format.title() + HEADERS.get(1), WRITTEN));
        }
    }

    private Formats() {}

    private static Map<String, Format> endings(Trait use) {
        return requireNonNull(BY_ENDING.get(use));
    }

    /// @param names with spaces between them
    private static Declared declare(String names, Family family, int headerRows, Trait... traits) {
        Format format =
                new Format(List.of(names.split(" ", -1)), family, headerRows, Set.of(traits));
        format.names().forEach(name -> BY_NAME.put(name, format));
        return new Declared(format);
    }

    private static Declared plain(String names, Family family, Trait... traits) {
        return declare(names, family, 0, traits);
    }

    /// No table has colours or is split, so the forms without those are the same.
    private static void pretty(String name, Family family) {
        plain(
                String.join(" " + name, name, "NoEscapes", "MonoBlock", "NoEscapesMonoBlock"),
                family,
                WRITTEN);
    }

    /// Declares its forms with a header too.
    private static Declared withHeaders(String names, Family family, Trait... traits) {
        for (int rows = 1; rows < HEADERS.size(); rows++) {
            declare(
                    names.replace(" ", HEADERS.get(rows) + " ") + HEADERS.get(rows),
                    family,
                    rows,
                    traits);
        }
        return plain(names, family, traits);
    }

    /// Those that are read, or those that are written, by title.
    public static List<Format> all(Trait use) {
        return BY_NAME.values().stream().filter(format -> format.is(use)).distinct().toList();
    }

    /// Finds one that is read, or one that is written, by a name in any letter case.
    public static Format named(String name, Trait use) {
        Format format = BY_NAME.get(name);
        if (format == null || !format.is(use)) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FORMAT,
                    "There is no "
                            + (use == READ ? "input" : "output")
                            + " format "
                            + name
                            + "."
                            + Suggestions.hint(
                                    name,
                                    all(use).stream()
                                            .flatMap(other -> other.names().stream())
                                            .toList()));
        }
        return format;
    }

    /// The format in which a file with some ending is read, or written.
    public static Optional<Format> ofEnding(String ending, Trait use) {
        return Optional.ofNullable(endings(use).get(ending.toLowerCase(Locale.ROOT)));
    }
}
