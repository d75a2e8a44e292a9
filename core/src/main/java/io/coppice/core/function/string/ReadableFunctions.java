package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Bars, spans of time and sizes for people to read, and the ways back from them.
public final class ReadableFunctions {
    private static final int WIDEST_BAR = 1000;
    private static final List<String> UNITS =
            List.of(
                    "year",
                    "month",
                    "day",
                    "hour",
                    "minute",
                    "second",
                    "millisecond",
                    "microsecond",
                    "nanosecond");

    /// A year has 365 days, and a month 30.5.
    private static final double[] SECONDS = {
        31_536_000, 2_635_200, 86_400, 3600, 60, 1, 1e-3, 1e-6, 1e-9
    };

    private static final int SECOND = UNITS.indexOf("second");
    private static final List<String> SPELLINGS =
            List.of(
                    "years?|yr|y",
                    "months?|mo",
                    "days?|d",
                    "hours?|hr|h",
                    "minutes?|min|m",
                    "seconds?|sec|s",
                    "milliseconds?|millisec|msec|ms",
                    "microseconds?|microsec|[uμµ]sec|[uμµ]s",
                    "nanoseconds?|nanosec|nsec|ns");
    private static final Pattern SPAN =
            Pattern.compile(
                    "\\G\\s*(\\d+(?:\\.\\d*)?|\\.\\d+)\\s*(\\p{L}+?)(?:\\s*(?:[-+,;:]|(?<=\\s)and)|(?!\\p{L}))\\s*");
    private static final Pattern SIZE =
            Pattern.compile(
                    "(?i)\\+?((?:\\d{1,30}(?:\\.\\d{0,30})?|\\.\\d{1,30})(?:e[-+]?\\d{1,2})?)\\s*(?:([kmgtpe])(i?))?b");

    private ReadableFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("bar")
                                        .is(
                                                "A bar for a number between two others, of 80 or so many characters at most.")
                                        .takes(
                                                NUMBER,
                                                NUMBER.named("least"),
                                                NUMBER.named("greatest"),
                                                NUMBER.named("width").optional())
                                        .binds(ReadableFunctions::bar),
                                function("visibleWidth")
                                        .is(
                                                "How many columns of a terminal the value's text takes.")
                                        .takes(ANY)
                                        .binds(call ->
                                                call.type(0).kind() != Kind.STRING
                                                        ? call.call(
                                                                call.name(), call.as("toString"))
                                                        : call.byRow()
                                                                .integers(
                                                                        DataType.UINT64,
                                                                        in ->
                                                                                row ->
                                                                                        in.string(
                                                                                                        0,
                                                                                                        row)
                                                                                                .codePoints()
                                                                                                .map(
                                                                                                        ReadableFunctions
                                                                                                                ::columns)
                                                                                                .sum())),
                                function("formatReadableTimeDelta")
                                        .is(
                                                "Seconds in words, from a greatest unit down to a least, such as `'hours'`.")
                                        .takes(
                                                NUMBER,
                                                TEXT.named("units").constant().optional(),
                                                TEXT.named("units").constant().optional())
                                        .binds(ReadableFunctions::span),
                                function("parseTimeDelta")
                                        .is("The seconds in a text such as `1h 30min`.")
                                        .takes(TEXT.named("span"))
                                        .binds(call ->
                                                call.byRow()
                                                        .failing()
                                                        .floats(
                                                                DataType.FLOAT64,
                                                                in ->
                                                                        row ->
                                                                                seconds(
                                                                                        call,
                                                                                        in.string(
                                                                                                0,
                                                                                                row)))),
                                function("toDecimalString")
                                        .is("A number with so many digits after the point.")
                                        .takes(NUMBER, INTEGER.named("digits"))
                                        .binds(ReadableFunctions::fixedPoint)));
        for (String suffix : List.of("", "OrNull", "OrZero")) {
            functions.add(
                    function("parseReadableSize" + suffix)
                            .is(
                                    suffix.isEmpty()
                                            ? "The bytes in a text such as `1.5 KiB`."
                                            : "The same, or "
                                                    + (suffix.equals("OrNull") ? "NULL." : "zero."))
                            .takes(TEXT.named("readable size"))
                            .binds(call ->
                                    call.byRow()
                                            .failing(suffix.isEmpty())
                                            .built(
                                                    DataType.UINT64.withNullable(
                                                            suffix.equals("OrNull")),
                                                    in ->
                                                            (row, out) -> {
                                                                BigInteger bytes =
                                                                        bytes(in.string(0, row));
                                                                if (bytes != null) {
                                                                    out.appendLong(
                                                                            bytes.longValue());
                                                                } else if (suffix.isEmpty()) {
                                                                    throw call.badArgument(
                                                                            "'"
                                                                                    + in.string(
                                                                                            0, row)
                                                                                    + "' is no size such as 1.5 KiB");
                                                                } else {
                                                                    out.appendDefault();
                                                                }
                                                            })));
        }
        return functions;
    }

    private static int columns(int character) {
        int kind = Character.getType(character);
        if (kind == Character.NON_SPACING_MARK
                || kind == Character.FORMAT
                || kind == Character.CONTROL) {
            return 0;
        }
        // Besides ideographs and emoji: the punctuation and syllables of East Asia, and full-width
        // forms.
        return Character.isIdeographic(character)
                        || Character.isEmojiPresentation(character)
                        || (character >= 0x2E80 && character <= 0xA4CF)
                        || (character >= 0xAC00 && character <= 0xD7A3)
                        || (character >= 0xFF01 && character <= 0xFF60)
                ? 2
                : 1;
    }

    private static Expression bar(CallSite call) {
        return call.coerced(DataType.FLOAT64)
                .byRow()
                .failing()
                .text(in ->
                        (row, out) -> {
                            double widest = in.count() > 3 ? in.real(3, row) : 80;
                            if (!(widest >= 1 && widest <= WIDEST_BAR)) {
                                throw new CoppiceException(
                                        ErrorCode.ARGUMENT_OUT_OF_BOUND,
                                        "Function bar takes a width of 1 to " + WIDEST_BAR);
                            }
                            double value = in.real(0, row);
                            double least = in.real(1, row);
                            double greatest = in.real(2, row);
                            int eighths =
                                    (int)
                                            (8
                                                    * (value <= least
                                                            ? 0
                                                            : value >= greatest
                                                                    ? widest
                                                                    : (value - least)
                                                                            / (greatest - least)
                                                                            * widest));
                            out.append("█".repeat(eighths / 8))
                                    .append(
                                            eighths % 8 == 0
                                                    ? ""
                                                    : Character.toString('█' + 8 - eighths % 8));
                        });
    }

    private static int unit(CallSite call, int argument, int absent) {
        String name = argument < call.count() ? call.constantText(argument) : "";
        int unit =
                name.isEmpty()
                        ? absent
                        : name.endsWith("s")
                                ? UNITS.indexOf(name.substring(0, name.length() - 1))
                                : -1;
        if (unit < 0) {
            throw call.badArgument("'" + name + "' is none of " + String.join("s, ", UNITS) + "s");
        }
        return unit;
    }

    private static Expression span(CallSite call) {
        int greatest = unit(call, 1, 0);
        int least = unit(call, 2, Math.max(SECOND, greatest > SECOND ? UNITS.size() - 1 : 0));
        if (least < greatest) {
            throw call.badArgument("the least unit is above the greatest");
        }
        return call.coerced(0, DataType.FLOAT64)
                .byRow()
                .text(in ->
                        (row, out) -> {
                            double value = in.real(0, row);
                            if (!Double.isFinite(value)) {
                                NumberPrinter.float64(out, value);
                                return;
                            }
                            BigDecimal left = BigDecimal.valueOf(Math.abs(value));
                            List<String> parts = new ArrayList<>();
                            for (int unit = greatest; unit <= least; unit++) {
                                BigDecimal[] split =
                                        left.divideAndRemainder(BigDecimal.valueOf(SECONDS[unit]));
                                BigInteger count = split[0].toBigInteger();
                                left = split[1];
                                if (count.signum() > 0 || (unit == least && parts.isEmpty())) {
                                    parts.add(
                                            count
                                                    + " "
                                                    + UNITS.get(unit)
                                                    + (count.equals(BigInteger.ONE) ? "" : "s"));
                                }
                            }
                            String last = parts.removeLast();
                            out.append(value < 0 ? "-" : "")
                                    .append(
                                            parts.isEmpty()
                                                    ? last
                                                    : String.join(", ", parts) + " and " + last);
                        });
    }

    private static double seconds(CallSite call, String text) {
        double seconds = 0;
        int read = -1;
        for (Matcher part = SPAN.matcher(text); part.find(); read = part.end()) {
            String name = part.group(2);
            double unit =
                    name.matches("weeks?|w")
                            ? 7 * 86_400
                            : IntStream.range(0, SECONDS.length)
                                    .filter(i -> name.matches(SPELLINGS.get(i)))
                                    .mapToDouble(i -> SECONDS[i])
                                    .findFirst()
                                    .orElse(Double.NaN);
            seconds += Double.parseDouble(part.group(1)) * unit;
        }
        if (read != text.length() || Double.isNaN(seconds)) {
            throw call.badArgument("'" + text + "' is no span such as 1h 30min");
        }
        return seconds;
    }

    private static @Nullable BigInteger bytes(String text) {
        Matcher size = SIZE.matcher(text);
        if (!size.matches()) {
            return null;
        }
        int power =
                size.group(2) == null
                        ? 0
                        : 1 + "kmgtpe".indexOf(size.group(2).toLowerCase(Locale.ROOT));
        BigInteger bytes =
                new BigDecimal(size.group(1))
                        .multiply(
                                BigDecimal.valueOf(
                                                power > 0 && !size.group(3).isEmpty() ? 1024 : 1000)
                                        .pow(power))
                        .setScale(0, RoundingMode.CEILING)
                        .toBigInteger();
        return bytes.bitLength() > Long.SIZE ? null : bytes;
    }

    private static Expression fixedPoint(CallSite call) {
        boolean isFloat = call.type(0).isFloat();
        ValueWriter writer =
                ValueWriter.of(
                        call.type(0).kind() == Kind.BOOL ? DataType.UINT8 : call.type(0),
                        ZoneOffset.UTC);
        return call.byRow()
                .failing()
                .text(in ->
                        (row, out) -> {
                            int digits = in.small(1, row);
                            if (digits < 0
                                    || digits > 77
                                    || (isFloat && !Double.isFinite(in.real(0, row)))) {
                                throw call.badArgument(
                                        "it takes a finite number, and 0 to 77 digits");
                            }
                            TextBuffer text = new TextBuffer();
                            writer.write(in.flat(0), row, text);
                            out.append(
                                    (isFloat
                                                    ? new BigDecimal(in.real(0, row))
                                                    : new BigDecimal(text.toString()))
                                            .setScale(digits, RoundingMode.HALF_UP)
                                            .toPlainString());
                        });
    }
}
