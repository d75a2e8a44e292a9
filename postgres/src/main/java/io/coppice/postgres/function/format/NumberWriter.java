package io.coppice.postgres.function.format;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.postgres.type.Numeric;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;

/// Prints numbers by a picture, for one thread.
final class NumberWriter {
    private static final int ROMAN_WIDTH = 15;
    static final int MOST_ROMAN = 3999;

    private final NumberPicture picture;
    private final boolean filled;
    private final int whole;
    private final Numeric factor;
    private final Numeric exact = new Numeric();

    /// The number without its sign.
    private final TextBuffer digits = new TextBuffer();

    private boolean negative;

    NumberWriter(NumberPicture picture) {
        this.picture = picture;
        filled = picture.has(NumberPicture.Mark.FM);
        whole = picture.whole + picture.shifted;
        factor = new Numeric().set(BigDecimal.TEN.pow(picture.shifted));
    }

    static String roman(int number) {
        StringBuilder text = new StringBuilder("M".repeat(number / 1000));
        for (int place = 0, unit = 100; unit > 0; place += 2, unit /= 10) {
            String letters = "MDCLXVI".substring(place, place + 3);
            String one = letters.substring(2);
            int digit = number / unit % 10;
            text.append(
                    digit % 5 == 4
                            ? one + letters.charAt(digit == 4 ? 1 : 0)
                            : (digit >= 5 ? letters.substring(1, 2) : "") + one.repeat(digit % 5));
        }
        return text.toString();
    }

    /// Prints a number, which it changes.
    void write(Numeric value, TextBuffer out) {
        if (picture.has(NumberPicture.Mark.EEEE)) {
            scientific(value, RoundingMode.HALF_UP, out);
            return;
        }
        (picture.shifted > 0 ? value.multiply(factor) : value)
                .round(picture.fraction, RoundingMode.HALF_UP);
        negative = value.signum() < 0;
        digits.clear();
        (negative ? value.negate() : value).print(digits);
        layOut(picture.fraction, out);
    }

    /// A float shows no more digits than it is sure of.
    void write(double given, boolean single, TextBuffer out) {
        double value =
                single
                        ? (float) (given * (float) Math.pow(10, picture.shifted))
                        : given * Math.pow(10, picture.shifted);
        if (!Double.isFinite(value)) {
            if (picture.has(NumberPicture.Mark.EEEE)) {
                scientific(exact.setSpecial(value), RoundingMode.HALF_EVEN, out);
                return;
            }
            negative = value < 0;
            digits.clear();
            digits.append(Double.toString(Math.abs(value)));
            layOut(Math.clamp((single ? 6L : 15L) - digits.size(), 0, picture.fraction), out);
            return;
        }
        BigDecimal size = new BigDecimal(Math.abs(value));
        if (picture.has(NumberPicture.Mark.EEEE)) {
            scientific(exact.set(new BigDecimal(value)), RoundingMode.HALF_EVEN, out);
            return;
        }
        int fraction =
                Math.clamp(
                        (single ? 6L : 15L) - size.setScale(0, RoundingMode.HALF_EVEN).precision(),
                        0,
                        picture.fraction);
        negative = Math.copySign(1, value) < 0;
        digits.clear();
        digits.append(size.setScale(fraction, RoundingMode.HALF_EVEN).toPlainString());
        layOut(fraction, out);
    }

    private void scientific(Numeric value, RoundingMode mode, TextBuffer out) {
        if (!value.isFinite()) {
            out.append(" " + "#".repeat(picture.whole) + "." + "#".repeat(picture.fraction + 4));
            return;
        }
        // Only a float is brought back below 10 after it is rounded.
        BigDecimal size =
                mode == RoundingMode.HALF_UP
                        ? value.exact().abs()
                        : value.exact().abs().round(new MathContext(picture.fraction + 1, mode));
        int exponent = size.signum() == 0 ? 0 : size.precision() - size.scale() - 1;
        out.append(value.signum() < 0 ? '-' : ' ')
                .append(
                        size.scaleByPowerOfTen(-exponent)
                                .setScale(picture.fraction, mode)
                                .toPlainString());
        out.append(exponent < 0 ? "e-" : "e+")
                .append(Math.abs(exponent) < 10 ? "0" : "")
                .append(Integer.toString(Math.abs(exponent)));
    }

    private String roman(boolean upper) {
        int number =
                negative || digits.size() > 4 || digits.bytes()[0] > '9'
                        ? 0
                        : Integer.parseInt(digits.toString());
        String text = number < 1 || number > MOST_ROMAN ? "#".repeat(ROMAN_WIDTH) : roman(number);
        return " ".repeat(filled ? 0 : ROMAN_WIDTH - text.length())
                + (upper ? text : text.toLowerCase(Locale.ROOT));
    }

    private void layOut(int fraction, TextBuffer out) {
        boolean roman = picture.has(NumberPicture.Mark.RN);
        boolean pointed = picture.has(NumberPicture.Mark.POINT);
        int point = 0;
        while (point < digits.size() && digits.bytes()[point] != '.') {
            point++;
        }
        if (point > whole && !roman) {
            digits.clear();
            digits.append("#".repeat(whole) + "." + "#".repeat(fraction));
            point = whole;
        }
        byte[] text = digits.bytes();
        int size = digits.size();
        int blanks = whole - point;
        // With FM, the zeros that end a fraction are left out, unless the picture has them.
        int last = size - 1;
        while (filled
                && pointed
                && last > point
                && text[last] == '0'
                && last > picture.throughZeros - blanks) {
            last--;
        }
        boolean bare = picture.firstZero == Integer.MAX_VALUE && text[0] == '0' && fraction != 0;
        boolean onlyZero = filled && pointed && last == point;
        boolean brackets = picture.has(NumberPicture.Mark.PR) && (negative || !filled);
        boolean anchored = picture.has(NumberPicture.Mark.S);
        boolean signDue =
                !picture.has(NumberPicture.Mark.MI) && !picture.has(NumberPicture.Mark.SG);
        int places = whole + fraction + (pointed ? 1 : 0);
        boolean afterDigit = false;
        int place = 0;
        for (NumberPicture.Node node : picture.nodes) {
            switch (node.mark()) {
                case NINE, ZERO, POINT -> {
                    if (roman) {
                        continue;
                    }
                    int at = place - blanks;
                    boolean hidden = at == 0 && bare && !onlyZero;
                    if (signDue && (at >= 0 || place == picture.firstZero) && !hidden) {
                        out.append(
                                anchored
                                        ? (!picture.signLeads() ? "" : negative ? "-" : "+")
                                        : negative ? (brackets ? "<" : "-") : filled ? "" : " ");
                        signDue = false;
                    }
                    afterDigit =
                            at < 0
                                    ? place >= picture.firstZero
                                    : !(at == 0 && bare) && at <= last && text[at] != '.';
                    if (at >= size
                            && !(filled
                                    && fraction > 0
                                    && node.mark() == NumberPicture.Mark.NINE)) {
                        // A number without a fraction ends where its point would be.
                        return;
                    } else if (at < 0 ? !afterDigit : hidden) {
                        out.append(filled ? "" : " ");
                    } else if (at <= last) {
                        out.append(at < 0 ? (byte) '0' : text[at]);
                    }
                    if (++place == places) {
                        out.append(
                                brackets
                                        ? (negative ? ">" : " ")
                                        : !anchored || picture.signLeads()
                                                ? ""
                                                : negative ? "-" : "+");
                    }
                }
                case COMMA -> out.append(afterDigit ? "," : filled ? "" : " ");
                case L -> out.append(' ');
                case MI -> out.append(negative ? "-" : filled ? "" : " ");
                case PL -> out.append(!negative ? "+" : filled ? "" : " ");
                case SG -> out.append(negative ? '-' : '+');
                case RN -> out.append(roman(node.text().equals("RN")));
                case TH -> {
                    if (!roman && !negative && !pointed && text[0] != '#') {
                        if (text[size - 1] > '9' || text[size - 1] == '.') {
                            throw new CoppiceException(
                                    ErrorCode.CANNOT_PARSE_TEXT,
                                    "TH needs a number, and " + digits + " is none");
                        }
                        out.append(
                                TimePicture.ordinal(
                                        (size > 1 ? 10L * (text[size - 2] - '0') : 0)
                                                + text[size - 1]
                                                - '0',
                                        node.text().equals("TH")));
                    }
                }
                case LITERAL -> out.append(node.text());
                default -> {}
            }
        }
    }
}
