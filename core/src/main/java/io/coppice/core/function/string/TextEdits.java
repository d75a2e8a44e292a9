package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.codec.language.Soundex;

/// Functions that change or pick a part of a string.
public final class TextEdits {
    private TextEdits() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("concatAssumeInjective")
                                        .is("As `concat`.")
                                        .takes(ANY, ANY.repeated())
                                        .binds(call -> call.as("concat")),
                                function("appendTrailingCharIfAbsent")
                                        .is(
                                                "The string, with a character at its end unless it is empty or has it.")
                                        .takes(TEXT, TEXT.named("separator").constant())
                                        .binds(call -> {
                                            byte[] last =
                                                    requireNonNull(call.constant(1)).bytesValue();
                                            if (last.length != 1) {
                                                throw call.badArgument(
                                                        "the character must be one byte");
                                            }
                                            return call.byRow()
                                                    .changing((text, from, to, out) ->
                                                            out.append(text, from, to)
                                                                    .append(
                                                                            last,
                                                                            0,
                                                                            to > from
                                                                                            && text[
                                                                                                            to
                                                                                                                    - 1]
                                                                                                    != last[
                                                                                                            0]
                                                                                    ? 1
                                                                                    : 0));
                                        }),
                                function("soundex")
                                        .is("The Soundex code of the ASCII letters.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .text(in ->
                                                                (row, out) ->
                                                                        out.append(
                                                                                (Soundex
                                                                                                        .US_ENGLISH_SIMPLIFIED
                                                                                                        .soundex(
                                                                                                                in.string(
                                                                                                                                0,
                                                                                                                                row)
                                                                                                                        .replaceAll(
                                                                                                                                "[^A-Za-z]",
                                                                                                                                ""))
                                                                                                + "0000")
                                                                                        .substring(
                                                                                                0,
                                                                                                4)))),
                                function("firstLine")
                                        .is("The text before the first line break.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .changing((text, from, to, out) ->
                                                                out.append(
                                                                        text,
                                                                        from,
                                                                        before(
                                                                                text, from, to,
                                                                                '\n', '\r')))),
                                function("toStringCutToZero")
                                        .is("The bytes before the first zero byte.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .changing((text, from, to, out) ->
                                                                out.append(
                                                                        text,
                                                                        from,
                                                                        before(
                                                                                text, from, to,
                                                                                '\0', '\0')))),
                                function("initcap")
                                        .is(
                                                "Each run of ASCII letters and digits with only its first in upper case.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .changing((text, from, to, out) -> {
                                                            for (int at = from; at < to; at++) {
                                                                boolean inWord =
                                                                        at > from
                                                                                && text[at - 1] > 0
                                                                                && Character
                                                                                        .isLetterOrDigit(
                                                                                                text[
                                                                                                        at
                                                                                                                - 1]);
                                                                out.append(
                                                                        text[at] < 0
                                                                                ? text[at]
                                                                                : (byte)
                                                                                        (inWord
                                                                                                ? Character
                                                                                                        .toLowerCase(
                                                                                                                text[
                                                                                                                        at])
                                                                                                : Character
                                                                                                        .toUpperCase(
                                                                                                                text[
                                                                                                                        at])));
                                                            }
                                                        })),
                                function("initcapUTF8")
                                        .is("The same for all letters.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .text(in ->
                                                                (row, out) -> {
                                                                    boolean inWord = false;
                                                                    for (int next :
                                                                            in.string(0, row)
                                                                                    .codePoints()
                                                                                    .toArray()) {
                                                                        out.append(
                                                                                Character.toString(
                                                                                        inWord
                                                                                                ? Character
                                                                                                        .toLowerCase(
                                                                                                                next)
                                                                                                : Character
                                                                                                        .toUpperCase(
                                                                                                                next)));
                                                                        inWord =
                                                                                Character
                                                                                        .isLetterOrDigit(
                                                                                                next);
                                                                    }
                                                                })),
                                function("regexpQuoteMeta")
                                        .is(
                                                "With a backslash before each character that a regular expression gives a meaning.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .changing((text, from, to, out) -> {
                                                            for (int at = from; at < to; at++) {
                                                                ("\0\\|()^$.[]?*+{:-"
                                                                                                .indexOf(
                                                                                                        text[
                                                                                                                at])
                                                                                        >= 0
                                                                                ? out.append('\\')
                                                                                : out)
                                                                        .append(text[at]);
                                                            }
                                                        })),
                                function("substringIndex", "substring_index", "substringIndexUTF8")
                                        .is(
                                                "What lies before so many separators, or after so many from the end if negative.")
                                        .takes(
                                                TEXT,
                                                TEXT.named("separator").constant(),
                                                INTEGER.named("count"))
                                        .binds(call -> {
                                            Expression parts =
                                                    call.call(
                                                            "splitByString",
                                                            call.argument(1),
                                                            call.argument(0));
                                            Expression count =
                                                    call.call("toInt64", call.argument(2));
                                            Expression negative =
                                                    call.call(
                                                            "less",
                                                            count,
                                                            Literal.of(DataType.INT64, 0));
                                            return call.call(
                                                    "arrayStringConcat",
                                                    call.call(
                                                            "arraySlice",
                                                            parts,
                                                            call.call(
                                                                    "if",
                                                                    negative,
                                                                    count,
                                                                    Literal.of(DataType.INT64, 1)),
                                                            call.call(
                                                                    "toInt64",
                                                                    call.call("abs", count))),
                                                    call.argument(1));
                                        })));
        for (String suffix : List.of("", "UTF8")) {
            boolean characters = !suffix.isEmpty();
            String unit = characters ? "character" : "byte";
            functions.add(
                    function("translate" + suffix)
                            .is(
                                    "Each "
                                            + unit
                                            + " of the second string becomes that of the third, or is dropped if that has ended.")
                            .takes(TEXT, TEXT.constant(), TEXT.constant())
                            .binds(call -> translate(call, characters)));
            functions.add(
                    function("overlay" + suffix)
                            .is(
                                    "The string with another in place of so many "
                                            + unit
                                            + "s from a position, or of as many as that has.")
                            .takes(
                                    TEXT,
                                    TEXT,
                                    INTEGER.named("position"),
                                    INTEGER.named("length").optional())
                            .binds(call -> overlay(call, characters)));
        }
        return functions;
    }

    private static int before(byte[] text, int from, int to, char one, char other) {
        int at = from;
        while (at < to && text[at] != one && text[at] != other) {
            at++;
        }
        return at;
    }

    private static Expression translate(CallSite call, boolean characters) {
        Charset charset = characters ? UTF_8 : ISO_8859_1;
        int[] sources =
                new String(requireNonNull(call.constant(1)).bytesValue(), charset)
                        .codePoints()
                        .toArray();
        int[] targets =
                new String(requireNonNull(call.constant(2)).bytesValue(), charset)
                        .codePoints()
                        .toArray();
        if (targets.length > sources.length) {
            throw call.badArgument("the third string cannot be longer than the second");
        }
        Map<Integer, byte[]> changes = new HashMap<>();
        for (int i = 0; i < sources.length; i++) {
            int key = 0;
            for (byte next : Character.toString(sources[i]).getBytes(charset)) {
                key = key << 8 | (next & 0xFF);
            }
            changes.put(
                    key,
                    i < targets.length
                            ? Character.toString(targets[i]).getBytes(charset)
                            : new byte[0]);
        }
        int[] keys = changes.keySet().stream().mapToInt(key -> key).sorted().toArray();
        byte[][] values = IntStream.of(keys).mapToObj(changes::get).toArray(byte[][]::new);
        return call.byRow()
                .changing((text, from, to, out) -> {
                    for (int at = from; at < to; ) {
                        int start = at;
                        int key = 0;
                        for (int next = characters ? Utf8.next(text, at, to) : at + 1;
                                at < next;
                                at++) {
                            key = key << 8 | (text[at] & 0xFF);
                        }
                        int found = Arrays.binarySearch(keys, key);
                        if (found < 0) {
                            out.append(text, start, at);
                        } else {
                            out.append(values[found]);
                        }
                    }
                });
    }

    private static Expression overlay(CallSite call, boolean characters) {
        return call.byRow()
                .text(in ->
                        (row, out) -> {
                            byte[] text = in.bytes(0);
                            int start = in.start(0, row);
                            int end = in.end(0, row);
                            int size = characters ? Utf8.count(text, start, end) : end - start;
                            int position = in.small(2, row);
                            int kept =
                                    Math.clamp(
                                            position > 0 ? position - 1L : (long) size + position,
                                            0,
                                            size);
                            int length =
                                    in.count() > 3 && in.small(3, row) >= 0
                                            ? in.small(3, row)
                                            : characters
                                                    ? Utf8.count(
                                                            in.bytes(1),
                                                            in.start(1, row),
                                                            in.end(1, row))
                                                    : in.text(1).length(row);
                            int cut = characters ? Utf8.skip(text, start, end, kept) : start + kept;
                            in.text(1).appendTo(out.append(text, start, cut), row);
                            out.append(
                                    text,
                                    characters
                                            ? Utf8.skip(text, cut, end, length)
                                            : cut + Math.min(length, end - cut),
                                    end);
                        });
    }
}
