package io.coppice.formats.spelling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.text.NumberParser;
import io.coppice.core.text.TimeParser;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/// Narrows down the type of one column, as its values are seen. A type stays possible only while it
/// would hold every value unharmed: `00501`, `+4420` and a 25-digit id are text.
public final class TypeGuess {
    private static final int INT = 1;
    private static final int UINT = 2;
    private static final int FLOAT = 4;
    private static final int BOOL = 8;
    private static final int DATE = 16;
    private static final int DATE32 = 32;
    private static final int DATE_TIME = 64;
    private static final int DATE_TIME64 = 128;
    private static final int NANOSECONDS = 256;
    private static final int ARRAY = 512;
    private static final int ANY = 1023;
    private static final int TIMES = DATE | DATE32 | DATE_TIME | DATE_TIME64 | NANOSECONDS;

    private static final int EXACT_FLOAT_DIGITS = 15;
    private static final long EXACT_FLOAT_INTEGER = 1L << 53;
    private static final long NANOSECOND_RANGE_SECONDS = Long.MAX_VALUE / 1_000_000_000 - 1;
    private static final long FIRST_SECOND = DataType.dateTime64(0, null).minValue();
    private static final long LAST_SECOND = DataType.dateTime64(0, null).maxValue();

    private final NumberParser numbers = new NumberParser();
    private final TimeParser times = new TimeParser();
    private final ZoneOffsets zone;
    private int possible = ANY;
    private int fractionDigits;
    private boolean sawWord;
    // `+44` is a number only beside one that no phone has: a negative one, a fraction or zero.
    private boolean sawPlus;
    private boolean sawQuantity;
    private @Nullable TypeGuess elements;

    public TypeGuess(ZoneOffsets zone) {
        this.zone = zone;
    }

    public boolean hasSeenValue() {
        return possible != ANY;
    }

    public boolean isText() {
        return type().kind() == Kind.STRING;
    }

    /// Whether the values are text, but each has a digit, as postal codes and phone numbers do.
    public boolean isCodes() {
        return hasSeenValue() && !sawWord;
    }

    public boolean isOnlyText() {
        return possible == 0;
    }

    public void seeOnlyText() {
        possible = 0;
    }

    /// Notes an array, and gives the guess for its elements.
    public TypeGuess seeArray() {
        possible &= ARRAY;
        if (elements == null) {
            elements = new TypeGuess(zone);
        }
        return elements;
    }

    /// Notes a value that was written as a string, and so is a time or text.
    public void seeString(byte[] text, int from, int to) {
        possible &= (possible & TIMES) == 0 ? 0 : asTime(text, from, to);
    }

    /// Notes a value of any kind, which is not empty.
    public void see(byte[] text, int from, int to, boolean json) {
        if (!sawWord) {
            int at = from;
            while (at < to && (text[at] < '0' || text[at] > '9')) {
                at++;
            }
            sawWord = at == to;
        }
        if (possible != 0) {
            boolean plus = text[from] == '+' && to - from > 1 && text[from + 1] != '-';
            int fits =
                    (possible & (INT | UINT | FLOAT)) == 0
                            ? 0
                            : asNumber(text, plus ? from + 1 : from, to, json);
            sawPlus |= plus;
            sawQuantity |= fits == FLOAT || text[from] == '-' || text[from] == '0';
            if (fits == 0 && (possible & TIMES) != 0) {
                fits = asTime(text, from, to);
            }
            if (fits == 0
                    && (NumberParser.isWord(text, from, to, "true")
                            || NumberParser.isWord(text, from, to, "false"))) {
                fits = BOOL;
            }
            possible &= fits;
        }
    }

    private int asNumber(byte[] text, int from, int to, boolean json) {
        int first = text[from] == '-' ? from + 1 : from;
        int point = LocalNumbers.skipDigits(text, first, to);
        int whole = point - first;
        if (whole > 1 && text[first] == '0') {
            return 0;
        }
        if (point == to) {
            if (whole == 0 || (first > from && text[first] == '0')) {
                return whole == 0 ? 0 : FLOAT;
            }
            if (whole <= EXACT_FLOAT_DIGITS) {
                return INT | FLOAT | (first == from ? UINT : 0);
            }
            int fits = numbers.unsigned(text, from, to) ? UINT : 0;
            boolean signed = numbers.signed(text, from, to, Long.MIN_VALUE, Long.MAX_VALUE);
            return fits
                    | (signed ? INT : 0)
                    | (signed
                                    && numbers.value() <= EXACT_FLOAT_INTEGER
                                    && numbers.value() >= -EXACT_FLOAT_INTEGER
                            ? FLOAT
                            : 0);
        }
        if (whole == 0 && text[point] != '.') {
            return NumberParser.isWord(text, first, to, "nan")
                            || NumberParser.isWord(text, first, to, "inf")
                            || (json && NumberParser.isWord(text, first, to, "infinity"))
                    ? FLOAT
                    : 0;
        }
        int end = text[point] == '.' ? LocalNumbers.skipDigits(text, point + 1, to) : point;
        // Without a point or a signed exponent, `12e3` is as likely a code as a number.
        boolean spelled =
                end > point + 1
                        || (end == point
                                && (json
                                        || (end + 1 < to
                                                && (text[end + 1] == '-'
                                                        || text[end + 1] == '+'))));
        return spelled
                        && numbers.float64(text, from, to)
                        && (end - first - 1 <= EXACT_FLOAT_DIGITS || keepsDigits(text, from, to))
                ? FLOAT
                : 0;
    }

    /// Whether the float that was just parsed, printed to as many digits as the text has, is the
    /// text again.
    private boolean keepsDigits(byte[] text, int from, int to) {
        if (hasDigitsOf(Double.toString(numbers.real()), text, from, to)) {
            return true;
        }
        try {
            BigDecimal written =
                    new BigDecimal(new String(text, from, to - from, UTF_8)).stripTrailingZeros();
            return written.compareTo(BigDecimal.valueOf(numbers.real())) == 0
                    || written.compareTo(
                                    new BigDecimal(numbers.real())
                                            .round(new MathContext(written.precision())))
                            == 0;
        } catch (NumberFormatException hugeExponent) {
            return false;
        }
    }

    /// Whether two numbers have the same digits from the first that is not zero, up to any
    /// exponent.
    private static boolean hasDigitsOf(String printed, byte[] text, int from, int to) {
        int at = from;
        int place = 0;
        while (at < to && (text[at] < '1' || text[at] > '9') && (text[at] | 0x20) != 'e') {
            at++;
        }
        while (place < printed.length()
                && (printed.charAt(place) < '1' || printed.charAt(place) > '9')) {
            place++;
        }
        int end = printed.indexOf('E') < 0 ? printed.length() : printed.indexOf('E');
        for (; at < to && (text[at] | 0x20) != 'e'; at++) {
            place += place < end && printed.charAt(place) == '.' ? 1 : 0;
            if (text[at] != '.' && (place == end || printed.charAt(place++) != text[at])) {
                return false;
            }
        }
        return place == end;
    }

    private int asTime(byte[] text, int from, int to) {
        if (to - from < 10
                || (text[from + 4] != '-' && text[from + 4] != '/')
                || text[from + 7] != text[from + 4]
                || !times.timestamp(text, from, to, 0, zone)) {
            return 0;
        }
        long second = times.value();
        int fits = second >= FIRST_SECOND && second <= LAST_SECOND ? DATE_TIME64 : 0;
        fits |=
                second > -NANOSECOND_RANGE_SECONDS && second < NANOSECOND_RANGE_SECONDS
                        ? NANOSECONDS
                        : 0;
        int digits =
                to - from > 20 && text[from + 19] == '.'
                        ? LocalNumbers.skipDigits(text, from + 20, to) - (from + 20)
                        : times.nanosecond() == 0 ? 0 : 9;
        fractionDigits = Math.max(fractionDigits, digits);
        fits |= digits == 0 && second >= 0 && second <= 0xFFFF_FFFFL ? DATE_TIME : 0;
        if (to - from == 10 && times.date(text, from, to)) {
            fits |= holds(DataType.DATE, times.value()) ? DATE : 0;
            fits |= holds(DataType.DATE32, times.value()) ? DATE32 : 0;
        }
        return digits > 9 ? 0 : fits;
    }

    private static boolean holds(DataType type, long value) {
        return value >= type.minValue() && value <= type.maxValue();
    }

    /// Takes in what another guess for the same column has seen.
    public void merge(TypeGuess other) {
        possible &= other.possible;
        sawWord |= other.sawWord;
        sawPlus |= other.sawPlus;
        sawQuantity |= other.sawQuantity;
        fractionDigits = Math.max(fractionDigits, other.fractionDigits);
        if (other.elements != null) {
            seeArray().merge(other.elements);
        }
    }

    /// The narrowest type that is still possible. It is nullable, since a NULL may come later.
    public DataType type() {
        if (possible == ARRAY) {
            return DataType.array(requireNonNull(elements).type()).withNullable(true);
        }
        int left =
                hasSeenValue() && (sawQuantity || !sawPlus)
                        ? possible & ~(fractionDigits > 6 ? DATE_TIME64 : 0)
                        : 0;
        DataType type =
                switch (Integer.lowestOneBit(left)) {
                    case INT -> DataType.INT64;
                    case UINT -> DataType.UINT64;
                    case FLOAT -> DataType.FLOAT64;
                    case BOOL -> DataType.BOOL;
                    case DATE -> DataType.DATE;
                    case DATE32 -> DataType.DATE32;
                    case DATE_TIME -> DataType.DATE_TIME;
                    case DATE_TIME64, NANOSECONDS ->
                            DataType.dateTime64(Math.ceilDiv(fractionDigits, 3) * 3, null);
                    default -> DataType.STRING;
                };
        return type.withNullable(true);
    }
}
