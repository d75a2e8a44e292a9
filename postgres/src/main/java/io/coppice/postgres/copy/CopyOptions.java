package io.coppice.postgres.copy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.postgres.script.ConnectionStatement;
import io.coppice.postgres.wire.SqlStateException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/// How the rows of a COPY are spelled.
public record CopyOptions(
        boolean csv,
        boolean binary,
        boolean header,
        byte delimiter,
        byte quote,
        byte escape,
        String nullText) {
    private static final Set<String> KNOWN =
            Set.of(
                    "FORMAT",
                    "HEADER",
                    "DELIMITER",
                    "NULL",
                    "QUOTE",
                    "ESCAPE",
                    "ENCODING",
                    "FREEZE");

    public static CopyOptions of(List<ConnectionStatement.CopyOption> options) {
        Map<String, String> given = new HashMap<>();
        options.forEach(option -> put(given, option.name(), option.value()));
        return of(given);
    }

    private static void put(Map<String, String> given, String name, String value) {
        String option = name.toUpperCase(Locale.ROOT);
        if (!KNOWN.contains(option)) {
            throw SqlStateException.unsupported(
                    "COPY does not support "
                            + option
                            + ". Its options are "
                            + String.join(", ", new TreeSet<>(KNOWN)));
        }
        if (given.put(option, value) != null) {
            throw new CoppiceException(
                    ErrorCode.SYNTAX_ERROR, "COPY's option " + option + " is given twice");
        }
    }

    private static CopyOptions of(Map<String, String> given) {
        String format = choice(given, "FORMAT", "text", "text|csv|binary");
        boolean csv = format.equalsIgnoreCase("csv");
        boolean binary = format.equalsIgnoreCase("binary");
        String _ = choice(given, "FREEZE", "false", "true|false|on|off|1|0");
        if (binary && Stream.of("HEADER", "DELIMITER", "NULL").anyMatch(given::containsKey)) {
            throw new CoppiceException(
                    ErrorCode.SYNTAX_ERROR, "A binary COPY takes no HEADER, DELIMITER or NULL");
        }
        boolean header =
                choice(given, "HEADER", "false", "true|false|on|off|1|0").matches("(?i)true|on|1");
        String _ = choice(given, "ENCODING", "UTF8", "UTF-?8");
        if (!csv && (given.containsKey("QUOTE") || given.containsKey("ESCAPE"))) {
            throw SqlStateException.unsupported("QUOTE and ESCAPE are for CSV");
        }
        byte delimiter = character(given, "DELIMITER", csv ? ',' : '\t');
        byte quote = character(given, "QUOTE", '"');
        String nullText = given.getOrDefault("NULL", csv ? "" : "\\N");
        if (csv ? delimiter == quote : String.valueOf((char) delimiter).matches("[\\\\.a-z0-9]")) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "COPY's delimiter cannot be " + (char) delimiter);
        }
        if (nullText.chars()
                .anyMatch(next ->
                        next == delimiter
                                || next == '\n'
                                || next == '\r'
                                || (csv && next == quote))) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "COPY's text for NULL cannot hold the delimiter, the quote or a line break");
        }
        return new CopyOptions(
                csv,
                binary,
                header,
                delimiter,
                quote,
                character(given, "ESCAPE", (char) quote),
                nullText);
    }

    private static String choice(
            Map<String, String> given, String name, String absent, String accepted) {
        String value = given.getOrDefault(name, absent);
        if (!value.matches("(?i)" + accepted)) {
            throw SqlStateException.unsupported(
                    "COPY does not support "
                            + name
                            + " "
                            + value
                            + ". Its values match "
                            + accepted);
        }
        return value;
    }

    private static byte character(Map<String, String> given, String name, char absent) {
        String value = given.getOrDefault(name, String.valueOf(absent));
        if (!value.matches("[\\x01-\\x7F&&[^\r\n]]")) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "COPY's " + name + " is one ASCII character other than a line break");
        }
        return (byte) value.charAt(0);
    }
}
