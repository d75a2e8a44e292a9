package io.coppice.core.function.json;

import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.string.SubstringSearch;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;

/// Reads a field of JSON that has no blanks, by a search for `"name":` at any depth.
final class SimpleJson {
    private SimpleJson() {}

    /// Appends what the text from `at` on gives.
    private interface Reader {
        void append(byte[] text, int at, int end, TextBuffer spare, VectorBuilder out);
    }

    static List<ScalarFunction> all() {
        return List.of(
                declare(
                        "Has",
                        "Whether the text holds `\"name\":`.",
                        DataType.TRUTH,
                        (_, _, _, _, out) -> out.appendLong(1)),
                declare(
                        "ExtractUInt",
                        "The digits after that, as a number.",
                        DataType.UINT64,
                        (text, at, end, _, out) -> out.appendLong(integer(text, at, end, false))),
                declare(
                        "ExtractInt",
                        "The same, with a sign.",
                        DataType.INT64,
                        (text, at, end, _, out) -> out.appendLong(integer(text, at, end, true))),
                declare(
                        "ExtractFloat",
                        "The same, as a float.",
                        DataType.FLOAT64,
                        SimpleJson::real),
                declare(
                        "ExtractBool",
                        "Whether `true` follows.",
                        DataType.TRUTH,
                        (text, at, end, _, out) ->
                                out.appendLong(
                                        end - at >= 4
                                                        && text[at] == 't'
                                                        && text[at + 1] == 'r'
                                                        && text[at + 2] == 'u'
                                                        && text[at + 3] == 'e'
                                                ? 1
                                                : 0)),
                declare(
                        "ExtractRaw",
                        "The value that follows, as it is written.",
                        DataType.STRING,
                        (text, at, end, _, out) ->
                                out.appendBytes(text, at, rawEnd(text, at, end) - at)),
                declare(
                        "ExtractString",
                        "The string that follows.",
                        DataType.STRING,
                        SimpleJson::string));
    }

    private static ScalarFunction declare(
            String name, String summary, DataType type, Reader reader) {
        return function("simpleJSON" + name, "visitParam" + name)
                .is(summary)
                .takes(TEXT.named("json"), TEXT.named("name").constant())
                .binds(call -> {
                    byte[] label =
                            new TextBuffer()
                                    .append('"')
                                    .append(requireNonNull(call.constant(1)).bytesValue())
                                    .append("\":")
                                    .toByteArray();
                    return call.byRow()
                            .built(
                                    type,
                                    in -> {
                                        TextBuffer spare = new TextBuffer();
                                        return (row, out) -> {
                                            int found =
                                                    SubstringSearch.find(
                                                            in.bytes(0),
                                                            in.start(0, row),
                                                            in.end(0, row),
                                                            label);
                                            if (found < 0) {
                                                out.appendDefault();
                                            } else {
                                                reader.append(
                                                        in.bytes(0),
                                                        found + label.length,
                                                        in.end(0, row),
                                                        spare,
                                                        out);
                                            }
                                        };
                                    });
                });
    }

    private static long integer(byte[] text, int from, int end, boolean signed) {
        int at = from < end && text[from] == '"' ? from + 1 : from;
        boolean negative = signed && at < end && text[at] == '-';
        at += negative || (at < end && text[at] == '+') ? 1 : 0;
        long value = 0;
        for (; at < end && text[at] >= '0' && text[at] <= '9'; at++) {
            value = 10 * value + text[at] - '0';
        }
        return negative ? -value : value;
    }

    private static void real(byte[] text, int from, int end, TextBuffer unused, VectorBuilder out) {
        int at = from < end && text[from] == '"' ? from + 1 : from;
        int last = at;
        while (last < end && "0123456789+-.eEinfa".indexOf(text[last]) >= 0 && last - at < 400) {
            last++;
        }
        NumberParser parser = new NumberParser();
        while (last > at && !parser.float64(text, at, last)) {
            last--;
        }
        out.appendDouble(last > at ? parser.real() : 0);
    }

    /// After the quote that closes the string at `from`, or -1.
    private static int stringEnd(byte[] text, int from, int end) {
        for (int at = from + 1; at < end; at += text[at] == '\\' ? 2 : 1) {
            if (text[at] == '"') {
                return at + 1;
            }
        }
        return -1;
    }

    /// The first comma or closing brace outside strings and brackets.
    private static int rawEnd(byte[] text, int from, int end) {
        int depth = 0;
        for (int at = from; at < end; at++) {
            byte next = text[at];
            if (next == '"') {
                at = stringEnd(text, at, end) - 1;
                if (at < 0) {
                    return end;
                }
            } else if (depth == 0 && (next == ',' || next == '}')) {
                return at;
            }
            depth +=
                    next == '[' || next == '{'
                            ? 1
                            : depth > 0 && (next == ']' || next == '}') ? -1 : 0;
        }
        return end;
    }

    private static void string(byte[] text, int at, int end, TextBuffer spare, VectorBuilder out) {
        int last = at < end && text[at] == '"' ? stringEnd(text, at, end) : -1;
        spare.clear();
        JsonText json = new JsonText(text);
        if (last > 0 && json.endingAt(last).start(at) != JsonText.ABSENT) {
            json.unquote(at, spare);
        }
        out.appendBytes(spare.bytes(), 0, spare.size());
    }
}
