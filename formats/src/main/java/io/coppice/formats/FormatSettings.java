package io.coppice.formats;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueWriter;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The settings that reading and writing formats obey, each checked once. It never changes.
public final class FormatSettings {
    /// The settings' names, with their defaults.
    public static final Map<String, String> DEFAULTS =
            Map.ofEntries(
                    Map.entry("format_csv_delimiter", ""),
                    Map.entry("format_csv_null_representation", "\\N"),
                    Map.entry("format_tsv_null_representation", "\\N"),
                    Map.entry("format_regexp", ""),
                    Map.entry("format_regexp_skip_unmatched", "0"),
                    Map.entry("input_format_csv_skip_first_lines", "0"),
                    Map.entry("input_format_tsv_skip_first_lines", "0"),
                    Map.entry("input_format_csv_detect_header", "1"),
                    Map.entry("input_format_assume_header", "0"),
                    Map.entry("input_format_csv_backslash_escapes", "0"),
                    Map.entry("input_format_doubtful_lines", "refuse"),
                    Map.entry("input_format_encoding", ""),
                    Map.entry("input_format_sheet", ""),
                    Map.entry("input_format_archive_entry", ""),
                    Map.entry("input_format_first_year", "0"),
                    Map.entry("input_format_no_null_words_in", ""),
                    Map.entry("input_format_skip_unknown_fields", "0"),
                    Map.entry("input_format_null_as_default", "1"),
                    Map.entry("input_format_date_order", ""),
                    Map.entry("input_format_decimal_separator", ""),
                    Map.entry("input_format_ambiguous_as_text", "1"),
                    Map.entry("input_format_skip_empty_rows", "auto"),
                    Map.entry("input_format_allow_errors_num", "0"),
                    Map.entry("input_format_record_errors_file_path", ""),
                    Map.entry("input_format_max_compression_ratio", "500"),
                    Map.entry("low_cardinality_allow_in_native_format", "1"),
                    Map.entry("output_format_parquet_compression_method", "zstd"),
                    Map.entry("output_format_parquet_row_group_size", "131072"),
                    Map.entry("output_format_json_quote_64bit_integers", "0"),
                    Map.entry("output_format_csv_escape_formulas", "0"),
                    Map.entry("output_format_json_quote_64bit_floats", "0"),
                    Map.entry("output_format_json_quote_decimals", "0"),
                    Map.entry("output_format_json_quote_denormals", "0"),
                    Map.entry("output_format_json_escape_forward_slashes", "1"),
                    Map.entry("output_format_json_named_tuples_as_objects", "1"),
                    Map.entry("output_format_json_array_of_rows", "0"),
                    Map.entry("output_format_pretty_max_rows", "0"),
                    Map.entry("output_format_sql_insert_table_name", "table"),
                    Map.entry("output_format_sql_insert_max_batch_size", "65409"),
                    Map.entry("output_format_sql_insert_include_column_names", "1"),
                    Map.entry("output_format_sql_insert_use_replace", "0"),
                    Map.entry("date_time_output_format", "simple"),
                    Map.entry("output_format_write_statistics", "1"),
                    Map.entry("output_format_csv_crlf_end_of_line", "0"),
                    Map.entry("output_format_tsv_crlf_end_of_line", "0"),
                    Map.entry("input_format_binary_read_json_as_string", "0"),
                    Map.entry("output_format_binary_write_json_as_string", "0"),
                    Map.entry("output_format_native_write_json_as_string", "0"));

    private static final Pattern COUNT = Pattern.compile("[0-9]{1,9}");

    /// What becomes of a line that may or may not be a row.
    public enum DoubtfulLines {
        REFUSE,
        SKIP,
        KEEP,
        /// Even the lines below the header that are surely no rows are read as rows.
        KEEP_ALL
    }

    /// How JSON is written.
    ///
    /// @param quotesDenormals whether NaN and the infinities are strings, and not `null`
    /// @param arrayOfRows whether the rows of JSONEachRow stand in one array
    public record JsonStyle(
            boolean quotesLongIntegers,
            boolean quotesLongFloats,
            boolean quotesDecimals,
            boolean quotesDenormals,
            boolean escapesSlashes,
            boolean tuplesAsObjects,
            boolean arrayOfRows) {}

    /// How SQLInsert is written.
    public record SqlInserts(
            String table, int rowsOfStatement, boolean namesColumns, boolean replaces) {}

    private final ZoneId zone;
    private final Map<String, String> values;
    private final Set<String> notNull;
    private final byte csvDelimiter;
    private final int csvSkippedLines;
    private final int tsvSkippedLines;
    private final boolean detectHeader;
    private final boolean skipUnknownFields;
    private final boolean skipUnmatched;
    private final boolean nullAsDefault;
    private final JsonStyle json;
    private final SqlInserts sqlInserts;
    private final int shownRows;
    private final boolean escapeFormulas;
    private final ValueWriter.Times times;
    private final boolean writesStatistics;
    private final boolean csvCrlf;
    private final boolean tsvCrlf;
    private final boolean readsBinaryJsonAsString;
    private final boolean writesBinaryJsonAsString;
    private final boolean writesNativeJsonAsString;
    private final String dateOrder;
    private final String decimalSeparator;
    private final boolean ambiguousAsText;
    private final @Nullable Boolean skipEmptyRows;
    private final boolean assumeHeader;
    private final boolean backslashEscapes;
    private final DoubtfulLines doubtfulLines;
    private final int firstYear;
    private final @Nullable Charset encoding;
    private final int allowedErrors;
    private final int maxCompressionRatio;
    private final String parquetCodec;
    private final int parquetGroupRows;

    private static final String REVISION = "client_protocol_version";

    private final boolean dictionaries;

    private FormatSettings(ZoneId zone, Map<String, String> values, Set<String> notNull) {
        this.notNull = notNull;
        this.zone = zone;
        this.values = values;
        csvDelimiter = delimiter(text("format_csv_delimiter"));
        csvSkippedLines = count("input_format_csv_skip_first_lines");
        tsvSkippedLines = count("input_format_tsv_skip_first_lines");
        dictionaries = flag("low_cardinality_allow_in_native_format");
        readsBinaryJsonAsString = flag("input_format_binary_read_json_as_string");
        writesBinaryJsonAsString = flag("output_format_binary_write_json_as_string");
        writesNativeJsonAsString = flag("output_format_native_write_json_as_string");
        detectHeader = flag("input_format_csv_detect_header");
        skipUnknownFields = flag("input_format_skip_unknown_fields");
        skipUnmatched = flag("format_regexp_skip_unmatched");
        nullAsDefault = flag("input_format_null_as_default");
        json =
                new JsonStyle(
                        flag("output_format_json_quote_64bit_integers"),
                        flag("output_format_json_quote_64bit_floats"),
                        flag("output_format_json_quote_decimals"),
                        flag("output_format_json_quote_denormals"),
                        flag("output_format_json_escape_forward_slashes"),
                        flag("output_format_json_named_tuples_as_objects"),
                        flag("output_format_json_array_of_rows"));
        sqlInserts =
                new SqlInserts(
                        text("output_format_sql_insert_table_name"),
                        Math.max(1, count("output_format_sql_insert_max_batch_size")),
                        flag("output_format_sql_insert_include_column_names"),
                        flag("output_format_sql_insert_use_replace"));
        shownRows = count("output_format_pretty_max_rows");
        escapeFormulas = flag("output_format_csv_escape_formulas");
        times =
                ValueWriter.Times.valueOf(
                        choice("date_time_output_format", "simple", "iso", "unix_timestamp")
                                .toUpperCase(Locale.ROOT));
        writesStatistics = flag("output_format_write_statistics");
        csvCrlf = flag("output_format_csv_crlf_end_of_line");
        tsvCrlf = flag("output_format_tsv_crlf_end_of_line");
        dateOrder = choice("input_format_date_order", "", "dmy", "mdy");
        decimalSeparator = choice("input_format_decimal_separator", "", ".", ",");
        ambiguousAsText = flag("input_format_ambiguous_as_text");
        skipEmptyRows =
                text("input_format_skip_empty_rows").equalsIgnoreCase("auto")
                        ? null
                        : flag("input_format_skip_empty_rows");
        assumeHeader = flag("input_format_assume_header");
        backslashEscapes = flag("input_format_csv_backslash_escapes");
        doubtfulLines =
                DoubtfulLines.valueOf(
                        choice("input_format_doubtful_lines", "refuse", "skip", "keep", "keep_all")
                                .toUpperCase(Locale.ROOT));
        firstYear = count("input_format_first_year");
        if (firstYear != 0 && (firstYear < 1000 || firstYear > 9900)) {
            throw refusal(
                    "input_format_first_year",
                    text("input_format_first_year"),
                    "a year of four digits");
        }
        encoding = charset(text("input_format_encoding"));
        allowedErrors = count("input_format_allow_errors_num");
        maxCompressionRatio = count("input_format_max_compression_ratio");
        parquetCodec =
                choice(
                        "output_format_parquet_compression_method",
                        "zstd",
                        "snappy",
                        "lz4",
                        "gzip",
                        "none");
        parquetGroupRows = count("output_format_parquet_row_group_size");
        if (parquetGroupRows == 0) {
            throw refusal("output_format_parquet_row_group_size", "0", "a number above 0");
        }
    }

    /// Takes the names that it knows from `values`, which must not change afterwards.
    public static FormatSettings of(ZoneId zone, Map<String, String> values) {
        return new FormatSettings(zone, values, Set.of());
    }

    public FormatSettings with(String name, String value) {
        Map<String, String> changed = new HashMap<>(values);
        changed.put(name, value);
        return new FormatSettings(zone, changed, notNull);
    }

    /// These settings for a table in which some columns are declared NOT NULL.
    public FormatSettings refusingNulls(Set<String> columns) {
        return columns.isEmpty() ? this : new FormatSettings(zone, values, columns);
    }

    /// For times whose type names no zone.
    public ZoneId zone() {
        return zone;
    }

    /// 0 if none was set. Then a comma is written, and a reader looks which one the data uses.
    public byte csvDelimiter() {
        return csvDelimiter;
    }

    public byte csvDelimiterOrComma() {
        return csvDelimiter == 0 ? (byte) ',' : csvDelimiter;
    }

    public String csvNull() {
        return text("format_csv_null_representation");
    }

    public String tsvNull() {
        return text("format_tsv_null_representation");
    }

    public String regexp() {
        return text("format_regexp");
    }

    public boolean skipUnmatched() {
        return skipUnmatched;
    }

    public int csvSkippedLines() {
        return csvSkippedLines;
    }

    public int tsvSkippedLines() {
        return tsvSkippedLines;
    }

    public boolean detectHeader() {
        return detectHeader;
    }

    public boolean skipUnknownFields() {
        return skipUnknownFields;
    }

    /// Whether the user has said what becomes of unknown fields.
    public boolean decidesUnknownFields() {
        return values.containsKey("input_format_skip_unknown_fields");
    }

    /// Whether a first row of words over other words is a header, where nothing speaks against it.
    public boolean assumeHeader() {
        return assumeHeader;
    }

    /// Whether a backslash escapes the next character inside CSV's quotes.
    public boolean backslashEscapes() {
        return backslashEscapes;
    }

    public DoubtfulLines doubtfulLines() {
        return doubtfulLines;
    }

    /// The first of the hundred years that two digits stand for, or 0 if they are not read.
    public int firstYear() {
        return firstYear;
    }

    /// Whether words such as `n/a` are NULL in a column of numbers or times.
    public boolean takesNullWords(String column) {
        return !("," + text("input_format_no_null_words_in") + ",").contains("," + column + ",");
    }

    /// The encoding of text without a byte order mark, or `null` if none was named.
    public @Nullable Charset encoding() {
        return encoding;
    }

    /// Whether the bytes of text are taken as they are, whatever they spell.
    public boolean isBinaryText() {
        return text("input_format_encoding").equalsIgnoreCase("binary");
    }

    /// The name of a workbook's sheet, or empty for the one that has a table.
    public String sheet() {
        return text("input_format_sheet");
    }

    /// A pattern for the names of a zip archive's entries, or empty for those that hold data.
    public String archiveEntry() {
        return text("input_format_archive_entry");
    }

    /// Whether a NULL for a column that is not nullable becomes its default, or is refused.
    public boolean nullAsDefault() {
        return nullAsDefault;
    }

    /// Like [#nullAsDefault()], for one column.
    public boolean nullAsDefault(String column) {
        return nullAsDefault && !notNull.contains(column);
    }

    public JsonStyle json() {
        return json;
    }

    public SqlInserts sqlInserts() {
        return sqlInserts;
    }

    /// How many rows the formats for people show.
    public long shownRows() {
        return shownRows == 0 ? Long.MAX_VALUE : shownRows;
    }

    /// What prints a result's values of a type.
    public ValueWriter writer(DataType type) {
        return ValueWriter.of(type, zone, times);
    }

    /// Whether a JSON document ends with the time taken and the rows read.
    public boolean writesStatistics() {
        return writesStatistics;
    }

    /// Whether the lines that are written end with a carriage return too.
    public boolean endsWithCrlf(boolean csv) {
        return csv ? csvCrlf : tsvCrlf;
    }

    public boolean escapeFormulas() {
        return escapeFormulas;
    }

    /// `dmy`, `mdy`, or empty to go by the data.
    public String dateOrder() {
        return dateOrder;
    }

    /// A point, a comma, or empty to go by the data.
    public String decimalSeparator() {
        return decimalSeparator;
    }

    /// Whether a column that could be read in two ways is inferred as text, or refused.
    public boolean ambiguousAsText() {
        return ambiguousAsText;
    }

    /// Whether a line of delimiters alone is no row.
    ///
    /// @param usually the answer unless the user has given one
    public boolean skipEmptyRows(boolean usually) {
        return skipEmptyRows == null ? usually : skipEmptyRows;
    }

    public int allowedErrors() {
        return allowedErrors;
    }

    /// Where rejected rows are recorded; empty for nowhere.
    public String errorsFile() {
        return text("input_format_record_errors_file_path");
    }

    /// 0 for no limit.
    public int maxCompressionRatio() {
        return maxCompressionRatio;
    }

    /// These settings for a client that speaks a revision of ClickHouse's protocol.
    public FormatSettings atRevision(int revision) {
        return revision == 0 ? this : with(REVISION, Integer.toString(revision));
    }

    /// 0 for any other client.
    public int revision() {
        return Integer.parseInt(values.getOrDefault(REVISION, "0"));
    }

    public boolean readsBinaryJsonAsString() {
        return readsBinaryJsonAsString;
    }

    public boolean writesBinaryJsonAsString() {
        return writesBinaryJsonAsString;
    }

    public boolean writesNativeJsonAsString() {
        return writesNativeJsonAsString;
    }

    public boolean writesDictionaries() {
        return dictionaries;
    }

    public String parquetCodec() {
        return parquetCodec;
    }

    public int parquetGroupRows() {
        return parquetGroupRows;
    }

    private String choice(String name, String... choices) {
        for (String choice : choices) {
            if (choice.equalsIgnoreCase(text(name))) {
                return choice;
            }
        }
        throw refusal(name, text(name), "one of '" + String.join("', '", choices) + "'");
    }

    private String text(String name) {
        return values.getOrDefault(name, requireNonNull(DEFAULTS.get(name)));
    }

    private static byte delimiter(String value) {
        if (value.length() > 1
                || value.chars().anyMatch(c -> c > 127 || c == '"' || c == '\n' || c == '\r')) {
            throw refusal(
                    "format_csv_delimiter",
                    value,
                    "one ASCII character other than a double quote or a line break");
        }
        return value.isEmpty() ? 0 : (byte) value.charAt(0);
    }

    private static @Nullable Charset charset(String name) {
        try {
            return name.isEmpty() || name.equalsIgnoreCase("binary") ? null : Charset.forName(name);
        } catch (IllegalArgumentException unknown) {
            throw refusal(
                    "input_format_encoding",
                    name,
                    "the name of an encoding, such as 'windows-1252', 'UTF-16LE' or 'Shift_JIS', or 'binary'");
        }
    }

    private int count(String name) {
        String value = text(name);
        if (!COUNT.matcher(value).matches()) {
            throw refusal(name, value, "a whole number");
        }
        return Integer.parseInt(value);
    }

    private boolean flag(String name) {
        String value = text(name);
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "1", "true" -> true;
            case "0", "false" -> false;
            default -> throw refusal(name, value, "0 or 1");
        };
    }

    private static CoppiceException refusal(String name, String value, String expected) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                "The setting " + name + " takes " + expected + ", not '" + value + "'");
    }
}
