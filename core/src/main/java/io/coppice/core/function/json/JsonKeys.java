package io.coppice.core.function.json;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.text.JsonText.ABSENT;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.JsonType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Likeness;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/// The keys by which `jsonb` values are compared: `1.0` equals `1.00`, and `9` is less than `10`.
public final class JsonKeys {
    private static final long LARGEST_EXPONENT = 1 << 30;

    // The first byte of a value's order key.
    private static final byte EMPTY_DOCUMENT = 0;
    private static final byte NULL = 1;
    private static final byte STRING = 2;
    private static final byte NEGATIVE = 3;
    private static final byte ZERO = 4;
    private static final byte POSITIVE = 5;
    private static final byte FALSE = 6;
    private static final byte TRUE = 7;
    private static final byte ARRAY = 8;
    private static final byte OBJECT = 9;

    private final StringOrder strings;
    private final TextBuffer plain = new TextBuffer();

    private JsonKeys(StringOrder strings) {
        this.strings = strings;
    }

    /// Appends bytes that order as a string does, for one thread.
    public interface StringOrder {
        void append(byte[] text, int from, int to, TextBuffer out);
    }

    static List<ScalarFunction> all() {
        return Stream.of(Likeness.values())
                .map(question ->
                        ScalarFunction.function(JsonType.keyOfJsonb(question))
                                .is("What a jsonb value is compared by.")
                                .takes(
                                        Parameter.of(
                                                "json",
                                                type ->
                                                        type.isJson()
                                                                || type.kind() == Kind.STRING))
                                .binds(
                                        FEW_VALUES,
                                        call ->
                                                bind(
                                                        call.coerced(0, DataType.JSONB),
                                                        question,
                                                        () ->
                                                                (text, from, to, out) ->
                                                                        out.append(
                                                                                text, from, to))))
                .toList();
    }

    /// Binds a call as the key of its first argument.
    public static Expression bind(CallSite call, Likeness question, Supplier<StringOrder> orders) {
        return call.returns(DataType.STRING)
                .costs(30)
                .computes((arguments, rows, scratch) -> {
                    Texts documents = Texts.of(arguments[0], scratch);
                    JsonText json = new JsonText(documents.bytes());
                    JsonKeys keys = new JsonKeys(orders.get());
                    return RowKernels.text(
                            rows,
                            documents.totalLength(rows) + 8L * rows,
                            scratch,
                            (row, out) -> {
                                int start = documents.start(row);
                                json.endingAt(documents.end(row));
                                if (question == Likeness.EQUALITY) {
                                    equality(json, start, documents.end(row), out);
                                } else if (json.at(start) == '[' && json.first(start) == ABSENT) {
                                    out.append(EMPTY_DOCUMENT);
                                } else if (documents.length(row) > 0) {
                                    keys.order(json, start, out);
                                }
                            });
                })
                .unbounded();
    }

    /// The text, with each number's key in its place.
    private static void equality(JsonText json, int from, int to, TextBuffer out) {
        int copied = from;
        for (int at = from; at < to; ) {
            int first = json.at(at);
            boolean number = first == '-' || (first >= '0' && first <= '9');
            int next = number || first == '"' ? Math.max(at + 1, json.end(at)) : at + 1;
            if (number) {
                number(json, at, next, out.append(json.bytes(), copied, at));
                copied = next;
            }
            at = next;
        }
        out.append(json.bytes(), copied, to);
    }

    private static void count(long count, TextBuffer out) {
        for (int shift = 24; shift >= 0; shift -= 8) {
            out.append((byte) (count >> shift));
        }
    }

    /// An array or an object with more items is the greater, and then the items decide in turn.
    private void order(JsonText json, int value, TextBuffer out) {
        switch (json.at(value)) {
            case 'n' -> out.append(NULL);
            case 'f' -> out.append(FALSE);
            case 't' -> out.append(TRUE);
            case '"' -> {
                out.append(STRING);
                plain.clear();
                json.unquote(value, plain);
                strings.append(plain.bytes(), 0, plain.size(), out);
                out.append((byte) 0).append((byte) 0);
            }
            case '[', '{' -> {
                boolean object = json.at(value) == '{';
                out.append(object ? OBJECT : ARRAY);
                count(json.length(value), out);
                for (int item = json.first(value); item != ABSENT; item = json.next(item)) {
                    order(json, item, out);
                    if (object) {
                        order(json, json.valueOf(item), out);
                    }
                }
            }
            default -> number(json, value, json.end(value), out);
        }
    }

    /// The sign, the place of the first digit that is not zero, the digits up to the last such, and
    /// a zero byte. All after the sign is inverted for a negative number.
    private static void number(JsonText json, int from, int to, TextBuffer out) {
        int first = -1;
        int last = -1;
        int point = -1;
        int end = from;
        for (; end < to && (json.at(end) | 0x20) != 'e'; end++) {
            point = json.at(end) == '.' ? end : point;
            last = json.at(end) > '0' ? end : last;
            first = first < 0 ? last : first;
        }
        boolean negative = json.at(from) == '-';
        out.append(first < 0 ? ZERO : negative ? NEGATIVE : POSITIVE);
        if (first < 0) {
            return;
        }
        long exponent = 0;
        for (int at = end + 1; at < to; at++) {
            exponent =
                    json.at(at) < '0'
                            ? 0
                            : Math.min(LARGEST_EXPONENT, exponent * 10 + json.at(at) - '0');
        }
        point = point < 0 ? end : point;
        int start = out.size();
        count(
                (1L << 31)
                        + (json.at(end + 1) == '-' ? -exponent : exponent)
                        + point
                        - first
                        + (first > point ? 1 : 0),
                out);
        out.append(json.bytes(), first, first < point && point < last ? point : last + 1);
        if (first < point && point < last) {
            out.append(json.bytes(), point + 1, last + 1);
        }
        out.append((byte) 0);
        for (int at = start; negative && at < out.size(); at++) {
            out.bytes()[at] = (byte) ~out.bytes()[at];
        }
    }
}
