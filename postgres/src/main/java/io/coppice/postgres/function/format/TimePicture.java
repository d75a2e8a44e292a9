package io.coppice.postgres.function.format;

import io.coppice.postgres.time.Unit;
import io.coppice.postgres.type.TextReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/// A picture of a time, such as `FMDDth Month YYYY`, as its fields and its other characters.
record TimePicture(List<Node> nodes) {
    private static final List<Map.Entry<String, TimeCode>> CODES =
            Stream.of(TimeCode.values())
                    .flatMap(code -> code.names().stream().map(name -> Map.entry(name, code)))
                    .toList();
    private static final List<TimeCode> RISING =
            List.of(
                    TimeCode.YEAR,
                    TimeCode.MM,
                    TimeCode.DD,
                    TimeCode.HH24,
                    TimeCode.MI,
                    TimeCode.SS);

    /// A field with its modifiers, or a character.
    ///
    /// @param filled whether it has FM, and so no padding
    /// @param translated whether it has TM, which leaves a name without padding
    /// @param ordinal `TH`, `th` or nothing
    record Node(TimeCode code, String text, boolean filled, boolean translated, String ordinal) {
        int digits() {
            return switch (code) {
                case YEAR, ISO_YEAR -> text.length();
                case FF -> text.charAt(2) - '0';
                default -> code.digits;
            };
        }

        boolean isField() {
            return code != TimeCode.LITERAL && code != TimeCode.SEPARATOR;
        }
    }

    static TimePicture of(String text) {
        List<Node> nodes = new ArrayList<>();
        for (int at = 0; at < text.length(); ) {
            boolean filled = hasWord(text, at, "FM");
            boolean translated = hasWord(text, at, "TM");
            int start = at + (filled || translated ? 2 : 0);
            Map.Entry<String, TimeCode> field =
                    CODES.stream()
                            .filter(code -> text.startsWith(code.getKey(), start))
                            .findFirst()
                            .orElse(null);
            if (field == null) {
                at =
                        start == text.length()
                                ? start
                                : literal(
                                        text,
                                        start,
                                        (character, quoted) ->
                                                nodes.add(
                                                        new Node(
                                                                !quoted
                                                                                && isSeparator(
                                                                                        character
                                                                                                .charAt(
                                                                                                        0))
                                                                        ? TimeCode.SEPARATOR
                                                                        : TimeCode.LITERAL,
                                                                character,
                                                                false,
                                                                false,
                                                                "")));
                continue;
            }
            at = start + field.getKey().length();
            String ordinal = hasWord(text, at, "TH") ? text.substring(at, at + 2) : "";
            at += !ordinal.isEmpty() || text.startsWith("SP", at) ? 2 : 0;
            nodes.add(new Node(field.getValue(), field.getKey(), filled, translated, ordinal));
        }
        return new TimePicture(List.copyOf(nodes));
    }

    /// Whether a word is at a place, all in upper or all in lower case.
    static boolean hasWord(String text, int at, String word) {
        return text.startsWith(word, at) || text.startsWith(word.toLowerCase(Locale.ROOT), at);
    }

    /// Whether it is a blank, or any other ASCII but a letter or a digit.
    static boolean isSeparator(char character) {
        return character < 0x7F
                && !Character.isLetterOrDigit(character)
                && (character > ' ' || TextReader.isBlank((byte) character));
    }

    /// Hands on one character of any picture, or all that are in quotes, and gives where they end.
    static int literal(String text, int start, BiConsumer<String, Boolean> characters) {
        boolean quoted = text.charAt(start) == '"';
        int at = quoted ? start + 1 : start;
        while (at < text.length() && (quoted ? text.charAt(at) != '"' : at == start)) {
            at +=
                    text.charAt(at) == '\\'
                                    && at + 1 < text.length()
                                    && (quoted || text.charAt(at + 1) == '"')
                            ? 1
                            : 0;
            String character = Character.toString(text.codePointAt(at));
            characters.accept(character, quoted);
            at += character.length();
        }
        return quoted ? at + 1 : at;
    }

    /// `TH` or `th` for a number that ends in these two digits, in the same case.
    static String ordinal(long number, boolean upper) {
        long last = Math.abs(number % 100) / 10 == 1 ? 0 : Math.abs(number % 10);
        String suffix = last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th";
        return upper ? suffix.toUpperCase(Locale.ROOT) : suffix;
    }

    /// The unit throughout which the text stays the same. It is at most a month.
    Unit finest() {
        return nodes.stream()
                .map(node -> node.code.steady)
                .min(Comparator.naturalOrder())
                .orElse(Unit.MONTH);
    }

    /// The start whose text orders as the times of the years 1 to 9999 do.
    TimePicture risingStart() {
        int count = 0;
        for (int next = 0; count < nodes.size(); count++) {
            Node node = nodes.get(count);
            if (node.isField()
                    && (next == RISING.size()
                            || node.code != RISING.get(next++)
                            || node.filled
                            || node.digits() != node.code.digits)) {
                break;
            }
        }
        return new TimePicture(nodes.subList(0, count));
    }
}
