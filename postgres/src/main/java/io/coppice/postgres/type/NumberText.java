package io.coppice.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.ValueSink;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// PostgreSQL's text of numbers and truth values. Blanks may stand around a value. Integers and
/// numerics may have underscores between digits, and start with `0x`, `0o` or `0b`.
public final class NumberText {
    private static final String DIGITS = "[0-9]++(?:_[0-9]++)*+";
    private static final Pattern DECIMAL =
            Pattern.compile(
                    "[-+]?(?:"
                            + DIGITS
                            + "(?:\\.(?:"
                            + DIGITS
                            + ")?)?|\\."
                            + DIGITS
                            + ")(?:e[-+]?"
                            + DIGITS
                            + ")?");
    private static final Pattern WHOLE =
            Pattern.compile(
                    "([-+]?)(?:0x((?:_?[0-9a-f])++)|0o((?:_?[0-7])++)|0b((?:_?[01])++)|("
                            + DIGITS
                            + "))");
    private static final Pattern FLOAT =
            Pattern.compile("[-+]?(?:[0-9]++(?:\\.[0-9]*+)?|\\.[0-9]++)(?:e[-+]?[0-9]++)?");
    private static final Pattern NOT_ZERO = Pattern.compile("[-+0.]*+[1-9]");
    private static final int[] RADIXES = {16, 8, 2, 10};
    private static final int LONGEST = 2 * Numeric.MOST_WHOLE_DIGITS;

    private NumberText() {}

    public static TextReader integers(DataType type) {
        NumberParser plain = new NumberParser();
        String name = PostgresType.of(type).sqlName();
        return (text, from, to, out) -> {
            if (isPlain(text, from, to)
                    && plain.signed(text, from, to, type.minValue(), type.maxValue())) {
                out.appendLong(plain.value());
                return;
            }
            BigInteger value = whole(word(text, from, to));
            if (value == null) {
                throw TextReader.invalid(name, text, from, to);
            }
            if (value.bitLength() >= Long.SIZE
                    || value.longValue() < type.minValue()
                    || value.longValue() > type.maxValue()) {
                throw outOfRange(name, text, from, to);
            }
            out.appendLong(value.longValue());
        };
    }

    private static boolean isPlain(byte[] text, int from, int to) {
        int at = from < to && text[from] == '-' ? from + 1 : from;
        while (at < to && text[at] >= '0' && text[at] <= '9') {
            at++;
        }
        return at == to;
    }

    private static @Nullable BigInteger whole(String word) {
        Matcher parts = WHOLE.matcher(word);
        boolean matches = parts.matches();
        for (int i = 0; matches && i < RADIXES.length; i++) {
            if (parts.group(i + 2) != null) {
                return new BigInteger(
                        parts.group(1) + parts.group(i + 2).replace("_", ""), RADIXES[i]);
            }
        }
        return null;
    }

    private static String word(byte[] text, int from, int to) {
        if (to - from > LONGEST) {
            throw Numeric.overflow();
        }
        int start = TextReader.start(text, from, to);
        return new String(text, start, TextReader.end(text, start, to) - start, UTF_8)
                .toLowerCase(Locale.ROOT);
    }

    private static CoppiceException outOfRange(String type, byte[] text, int from, int to) {
        return new CoppiceException(
                ErrorCode.ARGUMENT_OUT_OF_BOUND,
                "The value "
                        + TextReader.shown(text, from, to)
                        + " is out of range for type "
                        + type);
    }

    /// NaN or an infinity, or else 0.
    private static double special(String word) {
        return switch (word) {
            case "nan" -> Double.NaN;
            case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            default -> 0;
        };
    }

    public static TextReader floats(DataType type) {
        NumberParser plain = new NumberParser();
        boolean single = type.kind() == Kind.FLOAT32;
        String name = PostgresType.of(type).sqlName();
        return (text, from, to, out) -> {
            if (from < to
                    && Character.isDigit(text[to - 1])
                    && (single ? plain.float32(text, from, to) : plain.float64(text, from, to))
                    && plain.real() != 0
                    && Double.isFinite(plain.real())) {
                out.appendDouble(plain.real());
                return;
            }
            String word = word(text, from, to);
            double value = special(word.endsWith("nan") ? word.replaceFirst("^[-+]", "") : word);
            if (value == 0) {
                if (!FLOAT.matcher(word).matches()) {
                    throw TextReader.invalid(name, text, from, to);
                }
                value = single ? Float.parseFloat(word) : Double.parseDouble(word);
                if (Double.isInfinite(value)
                        || (value == 0 && NOT_ZERO.matcher(word).lookingAt())) {
                    throw outOfRange(name, text, from, to);
                }
            }
            out.appendDouble(value);
        };
    }

    /// Reads a `numeric` into a register.
    public static Numeric numeric(byte[] text, int from, int to, Numeric out) {
        boolean negative = from < to && text[from] == '-';
        long digits = 0;
        int count = 0;
        int point = -1;
        int at = negative ? from + 1 : from;
        for (; at < to && count < DataType.MAX_LONG_PRECISION; at++) {
            if (text[at] >= '0' && text[at] <= '9') {
                digits = 10 * digits + text[at] - '0';
                count++;
            } else if (text[at] == '.' && point < 0) {
                point = count;
            } else {
                break;
            }
        }
        if (at == to && count > 0) {
            return out.set(negative ? -digits : digits, point < 0 ? 0 : count - point);
        }
        String word = word(text, from, to);
        if (special(word) != 0) {
            return out.setSpecial(special(word));
        }
        if (DECIMAL.matcher(word).matches()) {
            try {
                BigDecimal value = new BigDecimal(word.replace("_", ""));
                if (value.scale() > Numeric.MOST_SCALE) {
                    throw Numeric.overflow();
                }
                return value.signum() == 0
                        ? out.set(0, Math.max(0, value.scale()))
                        : out.set(value);
            } catch (NumberFormatException _) {
                throw Numeric.overflow();
            }
        }
        BigInteger value = whole(word);
        if (value == null) {
            throw TextReader.invalid("numeric", text, from, to);
        }
        return out.set(new BigDecimal(value));
    }

    /// Any start of `true`, `false`, `yes`, `no`, `on` and `off` that is no other's, or 1 or 0.
    public static void truth(byte[] text, int from, int to, ValueSink out) {
        String word = word(text, from, to);
        boolean holds =
                "true".startsWith(word)
                        || "yes".startsWith(word)
                        || "on".startsWith(word)
                        || word.equals("1");
        if (holds
                == ("false".startsWith(word)
                        || "no".startsWith(word)
                        || "off".startsWith(word)
                        || word.equals("0"))) {
            throw TextReader.invalid("boolean", text, from, to);
        }
        out.appendLong(holds ? 1 : 0);
    }

    /// The fewest digits that give the float back, with an exponent if it is very large or small.
    public static void print(double value, boolean single, TextBuffer out) {
        double size = Math.abs(value);
        if (!Double.isFinite(value)) {
            out.append(Double.toString(value));
        } else if (size == 0
                || (single ? size >= 1e-4f && size < 1e6 : size >= 1e-4 && size < 1e15)) {
            if (single) {
                NumberPrinter.float32(out, (float) value);
            } else {
                NumberPrinter.float64(out, value);
            }
        } else {
            BigDecimal shortest =
                    new BigDecimal(single ? Float.toString((float) size) : Double.toString(size))
                            .stripTrailingZeros();
            // Java gives two digits even where one is enough.
            BigDecimal one = shortest.round(new MathContext(1));
            shortest = (single ? one.floatValue() : one.doubleValue()) == size ? one : shortest;
            String digits = shortest.unscaledValue().toString();
            int exponent = digits.length() - 1 - shortest.scale();
            out.append(value < 0 ? "-" : "")
                    .append(digits.charAt(0))
                    .append(digits.length() > 1 ? "." : "")
                    .append(digits.substring(1))
                    .append(exponent < 0 ? "e-" : "e+");
            NumberPrinter.padded(out, Math.abs(exponent), Math.abs(exponent) < 100 ? 2 : 3);
        }
    }
}
