package io.coppice.core.function.string;

import static com.google.common.base.Utf8.isWellFormed;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.text.TextBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// The validity, the normal forms and the character sets of text, and its coding for XML.
public final class UnicodeFunctions {
    private static final Pattern ENTITY =
            Pattern.compile("&(lt|gt|amp|quot|apos|#[0-9]{1,7}|#[xX]\\p{XDigit}{1,6});");

    private UnicodeFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("isValidUTF8")
                                        .is("Whether the bytes are UTF-8.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .truths(in ->
                                                                row ->
                                                                        isWellFormed(
                                                                                in.bytes(0),
                                                                                in.start(0, row),
                                                                                in.text(0)
                                                                                        .length(
                                                                                                row)))),
                                function("isValidASCII", "isASCII")
                                        .is("Whether the bytes are ASCII.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .truths(in ->
                                                                row ->
                                                                        Utf8.isAscii(
                                                                                in.bytes(0),
                                                                                in.start(0, row),
                                                                                in.end(0, row)))),
                                function("toValidUTF8")
                                        .is(
                                                "With one U+FFFD for each run of bytes that are not UTF-8.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow().changing(UnicodeFunctions::repair)),
                                function("convertCharset")
                                        .is("The text in another character set.")
                                        .takes(
                                                TEXT,
                                                TEXT.named("charset").constant(),
                                                TEXT.named("charset").constant())
                                        .binds(call -> {
                                            Charset source = charset(call, 1);
                                            // ClickHouse writes UTF-16 little-endian, after a mark
                                            // that says so.
                                            Charset target =
                                                    charset(call, 2).equals(StandardCharsets.UTF_16)
                                                            ? Charset.forName("x-UTF-16LE-BOM")
                                                            : charset(call, 2);
                                            return call.byRow()
                                                    .changing((text, from, to, out) ->
                                                            out.append(
                                                                    new String(
                                                                                    text, from,
                                                                                    to - from,
                                                                                    source)
                                                                            .getBytes(target)));
                                        }),
                                function("encodeXMLComponent")
                                        .is("With entities for `<`, `>`, `&` and both quotes.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .changing((text, from, to, out) -> {
                                                            for (int at = from; at < to; at++) {
                                                                switch (text[at]) {
                                                                    case '<' -> out.append("&lt;");
                                                                    case '>' -> out.append("&gt;");
                                                                    case '&' -> out.append("&amp;");
                                                                    case '"' ->
                                                                            out.append("&quot;");
                                                                    case '\'' ->
                                                                            out.append("&apos;");
                                                                    default -> out.append(text[at]);
                                                                }
                                                            }
                                                        })),
                                function("decodeXMLComponent")
                                        .is(
                                                "With characters for those entities, and for numeric ones.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .changing(UnicodeFunctions::decodeXml))));
        for (Normalizer.Form form : Normalizer.Form.values()) {
            functions.add(
                    function("normalizeUTF8" + form)
                            .is("The text in Unicode's form " + form + ".")
                            .takes(TEXT)
                            .binds(call ->
                                    call.byRow()
                                            .changing((text, from, to, out) -> {
                                                if (Utf8.isAscii(text, from, to)) {
                                                    out.append(text, from, to);
                                                } else {
                                                    out.append(
                                                            Normalizer.normalize(
                                                                    new String(
                                                                            text, from, to - from,
                                                                            UTF_8),
                                                                    form));
                                                }
                                            })));
        }
        return functions;
    }

    private static Charset charset(CallSite call, int argument) {
        String name = call.constantText(argument).replaceFirst("(?i)^utf(\\d)", "UTF-$1");
        if (!name.matches("\\w[\\w.:+-]*")
                || !Charset.isSupported(name)
                || !Charset.forName(name).canEncode()) {
            throw call.badArgument("there is no character set '" + name + "'");
        }
        return Charset.forName(name);
    }

    private static void repair(byte[] text, int from, int to, TextBuffer out) {
        if (isWellFormed(text, from, to - from)) {
            out.append(text, from, to);
            return;
        }
        boolean replaced = false;
        for (int at = from; at < to; ) {
            int next = Utf8.next(text, at, to);
            boolean valid = isWellFormed(text, at, next - at);
            if (valid) {
                out.append(text, at, next);
            } else if (!replaced) {
                out.append("\uFFFD");
            }
            replaced = !valid;
            at = valid ? next : at + 1;
        }
    }

    private static void decodeXml(byte[] text, int from, int to, TextBuffer out) {
        int copied = 0;
        for (Matcher entity = ENTITY.matcher(new String(text, from, to - from, ISO_8859_1));
                entity.find(); ) {
            String name = entity.group(1);
            int character =
                    switch (name) {
                        case "lt" -> '<';
                        case "gt" -> '>';
                        case "amp" -> '&';
                        case "quot" -> '"';
                        case "apos" -> '\'';
                        default ->
                                Character.isDigit(name.charAt(1))
                                        ? Integer.parseInt(name.substring(1))
                                        : Integer.parseInt(name.substring(2), 16);
                    };
            if (Character.isValidCodePoint(character)) {
                out.append(text, from + copied, from + entity.start())
                        .append(Character.toString(character));
                copied = entity.end();
            }
        }
        out.append(text, from + copied, to);
    }
}
