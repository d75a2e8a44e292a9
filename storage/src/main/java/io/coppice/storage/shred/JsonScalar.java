package io.coppice.storage.shred;

import io.coppice.core.text.JsonText;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.PowersOfTen;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.ValueForm;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import java.util.Arrays;

/// Tells the [form][ValueForm] of one JSON value after another, for one thread, and prints such
/// values again.
final class JsonScalar {
    /// A float is held with this many digits at most.
    private static final int LONGEST_FLOAT = 32;

    /// Up to here, a decimal's digits are the shortest that read as its double.
    private static final int EXACT_DIGITS = 15;

    /// Smaller floats are printed with an exponent.
    private static final double LEAST_PLAIN = 1e-5;

    /// An integer, or a float's bits.
    long number;

    /// The digits that a float has after its point if the last is a zero, and else 0.
    int padding;

    private final NumberParser parser = new NumberParser();
    private final TextBuffer printed = new TextBuffer();

    /// The form of the value that a [JsonText] has just passed over, which is no object.
    ValueForm formOf(JsonText json, int from, int to) {
        byte[] text = json.bytes();
        padding = 0;
        if (text[from] == '"') {
            return json.wasEscaped()
                    ? ValueForm.OTHER
                    : ValueForm.startsAsDate(text, from + 1, to - 1)
                            ? ValueForm.TIME
                            : ValueForm.STRING;
        }
        boolean negative = text[from] == '-';
        int first = negative ? from + 1 : from;
        int point = -1;
        long digits = 0;
        for (int at = first; at < to; at++) {
            int digit = text[at] - '0';
            if (digit >= 0 && digit <= 9) {
                digits = digits * 10 + digit;
            } else if (text[at] == '.') {
                point = at;
            } else {
                return ValueForm.OTHER;
            }
        }
        if (point >= 0) {
            return floatForm(
                    text, from, to, to - point - 1, to - first - 1 <= EXACT_DIGITS ? digits : -1);
        }
        number = negative ? -digits : digits;
        boolean fits =
                to - first <= DataType.MAX_LONG_PRECISION
                        || parser.signed(text, from, to, Long.MIN_VALUE, Long.MAX_VALUE);
        return fits && !(negative && digits == 0) ? ValueForm.INTEGER : ValueForm.OTHER;
    }

    /// @param digits the value without its sign and its point, or -1 if they are many
    private ValueForm floatForm(byte[] text, int from, int to, int places, long digits) {
        padding = text[to - 1] == '0' ? places : 0;
        double magnitude = digits < 0 ? 0 : (double) digits / PowersOfTen.of(places);
        if (magnitude >= LEAST_PLAIN) {
            number = Double.doubleToRawLongBits(text[from] == '-' ? -magnitude : magnitude);
            return ValueForm.FLOAT;
        }
        if (to - from > LONGEST_FLOAT || !parser.float64(text, from, to)) {
            return ValueForm.OTHER;
        }
        number = Double.doubleToRawLongBits(parser.real());
        printed.clear();
        printFloat(parser.real(), padding, printed);
        return Arrays.equals(printed.bytes(), 0, printed.size(), text, from, to)
                ? ValueForm.FLOAT
                : ValueForm.OTHER;
    }

    static void printFloat(double value, int padding, TextBuffer out) {
        int start = out.size();
        NumberPrinter.float64(out, value);
        if (padding > 0) {
            int point = Words.indexOf(out.bytes(), start, out.size(), (byte) '.');
            if (point == out.size()) {
                out.append('.');
            }
            while (out.size() - point <= padding) {
                out.append('0');
            }
        }
    }
}
