package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Inputs;
import io.coppice.core.text.TextBuffer;
import java.util.List;

/// Parts of strings that do not go by bytes or characters: a page's text, and a run of bits.
public final class Excerpts {
    private static final String OPEN_DATA = "<![CDATA[";

    private Excerpts() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("extractTextFromHTML")
                        .is(
                                "The text without tags, comments, scripts and styles. Entities stay as they are.")
                        .takes(TEXT)
                        .binds(call -> call.byRow().changing(Excerpts::pageText)),
                function("bitSlice")
                        .is("So many bits from a position, or all, filled up to whole bytes.")
                        .takes(TEXT, INTEGER.named("position"), INTEGER.named("length").optional())
                        .binds(call -> call.byRow().text(in -> (row, out) -> bits(in, row, out))));
    }

    private static void bits(Inputs in, int row, TextBuffer out) {
        long size = 8L * in.text(0).length(row);
        long position = in.small(1, row);
        long start = position > 0 ? position - 1 : size + position;
        long length = in.count() > 2 ? in.small(2, row) : size - start;
        long from = Math.clamp(start, 0, size);
        long to = Math.clamp(length < 0 ? size + length : start + length, from, size);
        byte[] bytes = in.bytes(0);
        for (long bit = from; bit < to; bit += 8) {
            int at = in.start(0, row) + (int) (bit / 8);
            int pair =
                    (bytes[at] & 0xFF) << 8 | (at + 1 < in.end(0, row) ? bytes[at + 1] & 0xFF : 0);
            out.append((byte) ((pair >> (8 - bit % 8)) & (0xFF00 >> Math.min(8, to - bit))));
        }
    }

    /// Tags and runs of white space become one space between words. CDATA is copied as it is, and
    /// no space is put before it.
    private static void pageText(byte[] page, int from, int to, TextBuffer out) {
        int empty = out.size();
        boolean spaced = false;
        for (int at = from; at < to; ) {
            if (QueryTexts.isSpace(page[at])) {
                spaced = true;
                at++;
            } else if (page[at] != '<') {
                out.append(
                                spaced && out.size() > empty && out.bytes()[out.size() - 1] != ' '
                                        ? " "
                                        : "")
                        .append(page[at++]);
                spaced = false;
            } else if (startsWith(page, at, to, OPEN_DATA)) {
                int close = find(page, at, to, "]]>");
                out.append(page, at + OPEN_DATA.length(), close);
                spaced = false;
                at = close + 3;
            } else if (startsWith(page, at, to, "<!--")) {
                at = find(page, at + 4, to, "-->") + 3;
                spaced = true;
            } else {
                at = afterElement(page, at, to);
                spaced = true;
            }
        }
    }

    /// The end of a tag, or of the whole element if it is a script or a style.
    private static int afterElement(byte[] page, int from, int to) {
        int at = find(page, from, to, ">") + 1;
        for (String name : List.of("script", "style")) {
            if (isNamed(page, from + 1, to, name)) {
                while (at < to
                        && !(startsWith(page, at, to, "</") && isNamed(page, at + 2, to, name))) {
                    at = startsWith(page, at, to, OPEN_DATA) ? find(page, at, to, "]]>") : at + 1;
                }
                return find(page, at, to, ">") + 1;
            }
        }
        return at;
    }

    private static boolean isNamed(byte[] page, int from, int to, String name) {
        int at = from;
        while (at < to && QueryTexts.isSpace(page[at])) {
            at++;
        }
        int after = at + name.length();
        return after < to
                && startsWith(page, at, to, name)
                && (page[after] == '>' || QueryTexts.isSpace(page[after]));
    }

    private static int find(byte[] page, int from, int to, String wanted) {
        int at = Math.min(from, to);
        while (at < to && !startsWith(page, at, to, wanted)) {
            at++;
        }
        return at;
    }

    private static boolean startsWith(byte[] page, int at, int to, String wanted) {
        int same = 0;
        while (same < wanted.length() && at + same < to && page[at + same] == wanted.charAt(same)) {
            same++;
        }
        return same == wanted.length();
    }
}
