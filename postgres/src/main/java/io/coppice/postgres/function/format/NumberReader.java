package io.coppice.postgres.function.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.TextReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.stream.IntStream;

/// Reads one number by a picture. Each mark takes about one character, whatever that is.
final class NumberReader {
    private final NumberPicture picture;
    private final String text;
    private final StringBuilder digits = new StringBuilder();
    private int at;
    private int fraction = -1;
    private char sign;

    NumberReader(NumberPicture picture, String text) {
        this.picture = picture;
        this.text = text;
    }

    private char peek(int ahead) {
        return at + ahead < text.length() ? text.charAt(at + ahead) : 0;
    }

    private static boolean isSign(char character) {
        return character == '-' || character == '+';
    }

    private static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }

    private CoppiceException invalid() {
        return TextReader.invalid("numeric", text.getBytes(UTF_8), 0, text.getBytes(UTF_8).length);
    }

    Numeric read() {
        if (picture.has(NumberPicture.Mark.EEEE)) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED, "to_number takes no EEEE. Cast the text to numeric");
        }
        if (picture.has(NumberPicture.Mark.RN)) {
            String numeral =
                    text.stripLeading()
                            .toUpperCase(Locale.ROOT)
                            .replaceFirst("(?s)[^MDCLXVI].*", "");
            return new Numeric()
                    .set(
                            IntStream.rangeClosed(1, NumberWriter.MOST_ROMAN)
                                    .filter(number -> NumberWriter.roman(number).equals(numeral))
                                    .findFirst()
                                    .orElseThrow(this::invalid),
                            0);
        }
        for (int i = 0; i < picture.nodes.size() && at < text.length(); i++) {
            NumberPicture.Mark mark = picture.nodes.get(i).mark();
            switch (mark) {
                case NINE, ZERO, POINT -> digit(mark);
                case COMMA -> at += peek(0) == ',' && !picture.has(NumberPicture.Mark.FM) ? 1 : 0;
                case L -> skipWords(1);
                case TH -> skipWords(sign == '-' || picture.has(NumberPicture.Mark.POINT) ? 0 : 2);
                case MI, PL, SG -> {
                    if (isSign(peek(0))
                            && mark
                                    != (peek(0) == '-'
                                            ? NumberPicture.Mark.PL
                                            : NumberPicture.Mark.MI)) {
                        sign = text.charAt(at++);
                    } else {
                        skipWords(1);
                    }
                }
                case LITERAL -> at += Character.charCount(text.codePointAt(at));
                default -> {}
            }
        }
        if (digits.isEmpty()) {
            throw invalid();
        }
        int scale = Math.max(0, fraction);
        Numeric value =
                NumericType.fit(
                        new Numeric().set(new BigDecimal(new BigInteger(digits.toString()), scale)),
                        picture.whole + picture.shifted + scale,
                        scale);
        if (picture.has(NumberPicture.Mark.V)) {
            value.multiply(
                    new Numeric()
                            .set(
                                    BigDecimal.ONE
                                            .movePointLeft(picture.shifted)
                                            .setScale(
                                                    Numeric.SIGNIFICANT_DIGITS + picture.shifted,
                                                    RoundingMode.UNNECESSARY)));
        }
        return sign == '-' ? value.negate() : value;
    }

    /// Passes over characters that are no part of a number.
    private void skipWords(int most) {
        for (int i = 0;
                i < most && at < text.length() && "0123456789.,+-".indexOf(peek(0)) < 0;
                i++) {
            at += Character.charCount(text.codePointAt(at));
        }
    }

    private void digit(NumberPicture.Mark mark) {
        at += peek(0) == ' ' ? 1 : 0;
        if (sign == 0
                && digits.isEmpty()
                && mark != NumberPicture.Mark.POINT
                && (isSign(peek(0)) || (peek(0) == '<' && picture.has(NumberPicture.Mark.PR)))) {
            sign = text.charAt(at++) == '+' ? '+' : '-';
        }
        boolean taken =
                isDigit(peek(0))
                        ? fraction < picture.fraction
                        : peek(0) == '.' && fraction < 0 && picture.has(NumberPicture.Mark.POINT);
        if (taken) {
            fraction += fraction >= 0 || peek(0) == '.' ? 1 : 0;
            digits.append(peek(0) == '.' ? "" : peek(0));
        }
        if (sign == 0 && !digits.isEmpty()) {
            if (taken && picture.has(NumberPicture.Mark.S) && isSign(peek(1))) {
                sign = text.charAt(++at);
            } else if (!taken && picture.hasLooseSign() && isSign(peek(0))) {
                sign = peek(0);
            }
        }
        at++;
    }
}
