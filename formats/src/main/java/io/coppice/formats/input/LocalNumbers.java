package io.coppice.formats.input;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.vector.Words;

/// Rewrites numbers that have a decimal comma, or their thousands set apart.
final class LocalNumbers {
    private LocalNumbers() {}

    /// Groups must have three digits each, after a first of one to three. Any other text that has
    /// neither a point nor a comma is left to the plain reader.
    static Spelling.Outcome respell(
            byte[] text, int from, int to, boolean decimalComma, TextBuffer out) {
        int first = from < to && (text[from] == '-' || text[from] == '+') ? from + 1 : from;
        int at = skipDigits(text, first, to);
        if (at == to) {
            return Spelling.Outcome.SAME;
        }
        out.append(text, from, at);
        boolean changed = false;
        boolean mayGroup = at > first && at - first <= 3 && text[first] != '0';
        for (int mark = mark(text, at, to, decimalComma);
                mayGroup && mark > 0 && skipDigits(text, at + mark, to) == at + mark + 3;
                mark = mark(text, at, to, decimalComma)) {
            out.append(text, at + mark, at + mark + 3);
            at += mark + 3;
            changed = true;
        }
        if (at < to && text[at] == (decimalComma ? ',' : '.')) {
            out.append('.');
            at++;
            changed |= decimalComma;
        }
        if (ByteSearch.find(text, at, to, '.', ',', ' ') < to) {
            return Spelling.Outcome.INVALID;
        }
        out.append(text, at, to);
        return changed ? Spelling.Outcome.CHANGED : Spelling.Outcome.SAME;
    }

    /// The length of the mark that sets thousands apart, or 0. With a decimal comma it is a point,
    /// a space, or one of the two no-break spaces.
    private static int mark(byte[] text, int at, int to, boolean decimalComma) {
        if (to - at < 4 || !decimalComma) {
            return to - at >= 4 && text[at] == ',' ? 1 : 0;
        }
        return text[at] == '.' || text[at] == ' '
                ? 1
                : Words.getPartial(text, at, 2) == 0xA0C2
                        ? 2
                        : Words.getPartial(text, at, 3) == 0xAF80E2 ? 3 : 0;
    }

    static int skipDigits(byte[] text, int from, int to) {
        int at = from;
        while (at < to && text[at] >= '0' && text[at] <= '9') {
            at++;
        }
        return at;
    }
}
