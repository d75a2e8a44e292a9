package io.coppice.formats.spelling;

import io.coppice.core.text.Words;
import io.coppice.formats.text.ByteSearch;

/// Rewrites numbers that have a decimal comma, their thousands set apart, a currency, a percent
/// sign, or a minus as accountants write it. A percentage becomes its fraction, as in a
/// spreadsheet.
final class LocalNumbers {
    private static final long MINUS_SIGN = 0x9288E2;

    private LocalNumbers() {}

    /// Text that is no such number, and has no point, comma or space, is left to the plain reader.
    static Spelling.Outcome respell(
            byte[] text, int from, int to, boolean decimalComma, RespelledValue out) {
        int first = from < to && (text[from] == '-' || text[from] == '+') ? from + 1 : from;
        if (skipDigits(text, first, to) == to) {
            return Spelling.Outcome.SAME;
        }
        if (isDigit(text[first]) && isDigit(text[to - 1])) {
            out.text.append(text, from, first);
            return digits(text, first, to, decimalComma, out);
        }
        if (amount(text, from, to, decimalComma, out)) {
            return Spelling.Outcome.CHANGED;
        }
        out.clear();
        out.text.append(text, from, first);
        return digits(text, first, to, decimalComma, out);
    }

    /// Takes a sign and a unit off the ends, in any order, and tells whether there was one around a
    /// number.
    private static boolean amount(
            byte[] text, int from, int to, boolean decimalComma, RespelledValue out) {
        int start = from;
        int end = to;
        int signs = 0;
        boolean negative = false;
        for (int length = -1; start < end && length != end - start; ) {
            length = end - start;
            if (length > 2 && text[start] == '(' && text[end - 1] == ')') {
                start++;
                end--;
                signs++;
                out.lateSign = true;
            } else if (length > 1 && (text[start] == '-' || text[start] == '+')) {
                negative = text[start++] == '-';
                signs++;
            } else if (length > 3 && Words.getPartial(text, start, 3) == MINUS_SIGN) {
                start += 3;
                negative = true;
                signs++;
            } else if (length > 1 && text[end - 1] == '-' && isDigit(text[end - 2])) {
                end--;
                signs++;
                out.lateSign = true;
            } else if (out.unit == 0
                    && !isDigit(text[start])
                    && (out.unit = Units.at(text, start, end, true)) != 0) {
                start += Units.length(out.unit);
                if (Units.isWord(out.unit) && space(text, start, end) == 0) {
                    return false;
                }
                while (space(text, start, end) > 0) {
                    start += space(text, start, end);
                }
            } else if (out.unit == 0
                    && !isDigit(text[end - 1])
                    && (out.unit = Units.at(text, start, end, false)) != 0) {
                end -= Units.length(out.unit);
                for (int width = 1; width <= 3 && width < end - start; width++) {
                    if (space(text, end - width, end) == width) {
                        end -= width;
                        break;
                    }
                }
            }
        }
        // A spreadsheet's accounting format shows zero as a dash.
        if (out.unit > RespelledValue.PERCENT && end - start == 1 && text[start] == '-') {
            out.text.append('0');
            return true;
        }
        if (signs > 1
                || start == end
                || !isDigit(text[end - 1])
                || (out.unit == 0 && start - from < 3 && !out.lateSign)) {
            return false;
        }
        out.text.append(negative || out.lateSign ? "-" : "");
        int digitsStart = out.text.size();
        if (digits(text, start, end, decimalComma, out) == Spelling.Outcome.INVALID) {
            return false;
        }
        int point = skipDigits(out.text.bytes(), digitsStart, out.text.size());
        boolean whole = point == out.text.size();
        if (!whole
                && (out.text.bytes()[point] != '.'
                        || skipDigits(out.text.bytes(), point + 1, out.text.size())
                                < out.text.size())) {
            return false;
        }
        // Nobody means a dollar and 200 thousandths by `$1,200`.
        if (decimalComma
                && out.text.size() - point == 4
                && out.unit != 0
                && "$£¥₹".contains(Units.name(out.unit))) {
            return false;
        }
        out.surelyNumber |= out.unit != 0;
        out.likeCode = out.unit == 0 && (out.likeCode || (out.lateSign && whole));
        out.text.append(out.unit == RespelledValue.PERCENT ? "e-2" : "");
        return true;
    }

    /// Groups have three digits each, after a first of one to three. In India all but the last have
    /// two.
    private static Spelling.Outcome digits(
            byte[] text, int from, int to, boolean decimalComma, RespelledValue out) {
        int at = skipDigits(text, from, to);
        out.text.append(text, from, at);
        int group = 0;
        boolean mayGroup = at > from && at - from <= 3 && text[from] != '0';
        for (int mark = mark(text, at, to, decimalComma);
                mayGroup && mark > 0;
                mark = mark(text, at, to, decimalComma)) {
            int length = skipDigits(text, at + mark, to) - at - mark;
            boolean lakh =
                    length == 2
                            && group != 3
                            && text[at] == ','
                            && at + 3 < to
                            && text[at + 3] == ',';
            if (length != 3 && !lakh) {
                break;
            }
            group = length;
            out.likeCode = text[at] == ' ';
            out.text.append(text, at + mark, at + mark + length);
            at += mark + length;
        }
        boolean changed = group > 0;
        if (at < to && text[at] == (decimalComma ? ',' : '.')) {
            out.text.append('.');
            at++;
            out.surelyNumber = changed;
            out.likeCode = false;
            changed |= decimalComma;
        }
        if (ByteSearch.find(text, at, to, '.', ',', ' ') < to) {
            return Spelling.Outcome.INVALID;
        }
        out.text.append(text, at, to);
        return changed ? Spelling.Outcome.CHANGED : Spelling.Outcome.SAME;
    }

    /// The length of the mark that sets thousands apart, or 0: a space, an apostrophe, or of point
    /// and comma the one that starts no fraction.
    private static int mark(byte[] text, int at, int to, boolean decimalComma) {
        if (to - at < 4) {
            return 0;
        }
        return text[at] == (decimalComma ? '.' : ',') || text[at] == '\''
                ? 1
                : Words.getPartial(text, at, 3) == 0x9980E2 ? 3 : space(text, at, to);
    }

    /// The length of the space or no-break space at a place, or 0.
    private static int space(byte[] text, int at, int to) {
        long next = at < to ? Words.getPartial(text, at, Math.min(3, to - at)) : 0;
        return (next & 0xFF) == ' ' ? 1 : (next & 0xFFFF) == 0xA0C2 ? 2 : next == 0xAF80E2 ? 3 : 0;
    }

    static boolean isDigit(byte value) {
        return value >= '0' && value <= '9';
    }

    static int skipDigits(byte[] text, int from, int to) {
        int at = from;
        while (at < to && isDigit(text[at])) {
            at++;
        }
        return at;
    }
}
