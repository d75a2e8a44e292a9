package io.coppice.core.function.string;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// One of ClickHouse's ways to cut text into tokens. It is written as in a text index:
/// `splitByNonAlpha`, `splitByString([', ', ';'])`, `ngrams(3)`, `asciiCJK` or `array`.
public sealed interface Tokenizer {
    String DEFAULT = "splitByNonAlpha";

    /// Is told where each token lies, in order.
    interface Sink {
        void token(int from, int to);
    }

    void cut(byte[] text, int from, int to, Sink sink);

    /// Whether a token is never part of a longer run of letters and digits.
    default boolean keepsWordsWhole() {
        return this instanceof Words || this instanceof Whole;
    }

    default List<byte[]> tokens(byte[] text) {
        List<byte[]> tokens = new ArrayList<>();
        cut(text, 0, text.length, (from, to) -> tokens.add(Arrays.copyOfRange(text, from, to)));
        return tokens;
    }

    static Tokenizer parse(String written) {
        Matcher call = Pattern.compile("(?s)\\s*(\\w+)\\s*(?:\\((.*)\\))?\\s*").matcher(written);
        boolean wellFormed = call.matches();
        String arguments = wellFormed && call.group(2) != null ? call.group(2).strip() : "";
        return switch (wellFormed ? call.group(1) : "") {
            case String name when name.equals(DEFAULT) && arguments.isEmpty() -> new Words();
            case String name when name.equals("array") && arguments.isEmpty() -> new Whole();
            case String name when name.matches("asciiCJK|unicodeWord") && arguments.isEmpty() ->
                    new Connected();
            case String name when name.equals("ngrams") && arguments.matches("\\d{0,9}") ->
                    new Runs(arguments.isEmpty() ? 3 : Integer.parseInt(arguments));
            case String name
                    when name.equals("splitByString") && arguments.matches("(?s)(\\[.*])?") ->
                    new Separated(separators(arguments.isEmpty() ? "[' ']" : arguments));
            case "sparseGrams" ->
                    throw new CoppiceException(
                            ErrorCode.NOT_IMPLEMENTED,
                            "The tokens of sparseGrams are not supported. Search with LIKE, which a text index serves too");
            default ->
                    throw new CoppiceException(
                            ErrorCode.BAD_ARGUMENTS,
                            "Unknown tokenizer "
                                    + written
                                    + ". There are splitByNonAlpha, splitByString([separators]), ngrams(n), asciiCJK and array");
        };
    }

    private static List<byte[]> separators(String array) {
        return Pattern.compile("(?s)'((?:[^'\\\\]|\\\\.)*+)'")
                .matcher(array)
                .results()
                .map(quoted ->
                        Pattern.compile("(?s)\\\\(.)")
                                .matcher(quoted.group(1))
                                .replaceAll(escape -> {
                                    int known = "ntr0bf".indexOf(escape.group(1));
                                    return Matcher.quoteReplacement(
                                            known < 0
                                                    ? escape.group(1)
                                                    : "\n\t\r\0\b\f".substring(known, known + 1));
                                }))
                .map(separator -> separator.getBytes(UTF_8))
                .toList();
    }

    private static boolean isLetter(byte value) {
        return (value | 0x20) >= 'a' && (value | 0x20) <= 'z';
    }

    private static boolean isDigit(byte value) {
        return value >= '0' && value <= '9';
    }

    /// The runs of letters, digits and bytes beyond ASCII.
    record Words() implements Tokenizer {
        @Override
        public void cut(byte[] text, int from, int to, Sink sink) {
            for (int start = from, end = from; start < to; start = ++end) {
                while (end < to && (text[end] < 0 || isLetter(text[end]) || isDigit(text[end]))) {
                    end++;
                }
                if (end > start) {
                    sink.token(start, end);
                }
            }
        }
    }

    /// The whole text, unless it is empty.
    record Whole() implements Tokenizer {
        @Override
        public void cut(byte[] text, int from, int to, Sink sink) {
            if (to > from) {
                sink.token(from, to);
            }
        }
    }

    /// Every run of so many characters.
    record Runs(long length) implements Tokenizer {
        public Runs {
            if (length < 1) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS, "The length of ngrams must be positive");
            }
        }

        @Override
        public void cut(byte[] text, int from, int to, Sink sink) {
            for (int start = from, end = Utf8.skip(text, from, to, length - 1);
                    end < to;
                    start = Utf8.next(text, start, to)) {
                end = Utf8.next(text, end, to);
                sink.token(start, end);
            }
        }
    }

    /// What lies between separators. Where several start, the first in the list counts.
    record Separated(List<byte[]> separators) implements Tokenizer {
        public Separated {
            if (separators.isEmpty() || separators.stream().anyMatch(each -> each.length == 0)) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "splitByString needs separators, none of which is empty");
            }
        }

        @Override
        public void cut(byte[] text, int from, int to, Sink sink) {
            int start = from;
            for (int at = from; at <= to; ) {
                int length = at == to ? 1 : separatorAt(text, at, to);
                if (length > 0 && at > start) {
                    sink.token(start, at);
                }
                at += Math.max(1, length);
                start = length > 0 ? at : start;
            }
        }

        private int separatorAt(byte[] text, int at, int to) {
            for (int i = 0; i < separators.size(); i++) {
                byte[] each = separators.get(i);
                if (text[at] == each[0]
                        && Arrays.equals(
                                text, at, Math.min(to, at + each.length), each, 0, each.length)) {
                    return each.length;
                }
            }
            return 0;
        }
    }

    /// ASCII words, such as `a_b`, `it's` and `1.5`, and each other character by itself.
    record Connected() implements Tokenizer {
        @Override
        public void cut(byte[] text, int from, int to, Sink sink) {
            for (int start = from, end = from; start < to; start = end) {
                boolean counts = text[start] < 0;
                while (end < to
                        && (text[end] == '_'
                                || isLetter(text[end])
                                || isDigit(text[end])
                                || (end > start
                                        && end + 1 < to
                                        && connects(text[end - 1], text[end], text[end + 1])))) {
                    counts |= text[end++] != '_';
                }
                end = end > start ? end : text[start] < 0 ? Utf8.next(text, start, to) : start + 1;
                if (counts) {
                    sink.token(start, end);
                }
            }
        }

        private static boolean connects(byte before, byte sign, byte after) {
            boolean letters = isLetter(before) && isLetter(after);
            return sign == ':'
                    ? letters
                    : (sign == '.' || sign == '\'')
                            && (letters || (isDigit(before) && isDigit(after)));
        }
    }
}
