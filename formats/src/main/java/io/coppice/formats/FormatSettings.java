package io.coppice.formats;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;

/// The settings that reading and writing formats obey.
///
/// @param zone for times whose type names none
/// @param csvDelimiter 0 if none was set: a comma, except that `file()` then looks which one the
///   file uses
/// @param nullAsDefault whether a NULL for a column that is not nullable becomes its default, or is
///   refused
public record FormatSettings(
        ZoneId zone,
        byte csvDelimiter,
        String csvNull,
        String tsvNull,
        int csvSkippedLines,
        int tsvSkippedLines,
        boolean detectHeader,
        boolean skipUnknownFields,
        boolean nullAsDefault,
        boolean quoteLongIntegers,
        boolean escapeFormulas) {

    /// The settings' names, with their defaults.
    public static final Map<String, String> DEFAULTS =
            Map.of(
                    "format_csv_delimiter", "",
                    "format_csv_null_representation", "\\N",
                    "format_tsv_null_representation", "\\N",
                    "input_format_csv_skip_first_lines", "0",
                    "input_format_tsv_skip_first_lines", "0",
                    "input_format_csv_detect_header", "1",
                    "input_format_skip_unknown_fields", "1",
                    "input_format_null_as_default", "1",
                    "output_format_json_quote_64bit_integers", "0",
                    "output_format_csv_escape_formulas", "0");

    /// Takes the names that it knows from `values`.
    public static FormatSettings of(ZoneId zone, Map<String, String> values) {
        return new FormatSettings(
                zone,
                delimiter(text(values, "format_csv_delimiter")),
                text(values, "format_csv_null_representation"),
                text(values, "format_tsv_null_representation"),
                count(values, "input_format_csv_skip_first_lines"),
                count(values, "input_format_tsv_skip_first_lines"),
                flag(values, "input_format_csv_detect_header"),
                flag(values, "input_format_skip_unknown_fields"),
                flag(values, "input_format_null_as_default"),
                flag(values, "output_format_json_quote_64bit_integers"),
                flag(values, "output_format_csv_escape_formulas"));
    }

    /// These settings for a table whose NOT NULL is a constraint.
    public FormatSettings refusingNulls() {
        return new FormatSettings(
                zone,
                csvDelimiter,
                csvNull,
                tsvNull,
                csvSkippedLines,
                tsvSkippedLines,
                detectHeader,
                skipUnknownFields,
                false,
                quoteLongIntegers,
                escapeFormulas);
    }

    public byte csvDelimiterOrComma() {
        return csvDelimiter == 0 ? (byte) ',' : csvDelimiter;
    }

    private static String text(Map<String, String> values, String name) {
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

    private static int count(Map<String, String> values, String name) {
        String value = text(values, name);
        if (!value.matches("[0-9]{1,9}")) {
            throw refusal(name, value, "a whole number");
        }
        return Integer.parseInt(value);
    }

    private static boolean flag(Map<String, String> values, String name) {
        String value = text(values, name);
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
