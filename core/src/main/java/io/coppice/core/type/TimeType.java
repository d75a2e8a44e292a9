package io.coppice.core.type;

import io.coppice.core.text.NumberParser;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TimePrinter;
import java.time.ZoneId;

/// A time of day or a span of time, in seconds: `-999:59:59` to `999:59:59`.
public record TimeType() implements BaseType {
    private static final int LONGEST = 1000 * 3600 - 1;

    @Override
    public Kind kind() {
        return Kind.TIME;
    }

    @Override
    public Lane lane() {
        return Lane.LONG;
    }

    @Override
    public long minValue() {
        return -LONGEST;
    }

    @Override
    public long maxValue() {
        return LONGEST;
    }

    @Override
    public int width() {
        return Integer.BYTES;
    }

    /// Reads `h:mm:ss`, `m:ss` or a count of seconds.
    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        NumberParser numbers = new NumberParser();
        return (text, from, to, out) -> {
            boolean negative = from < to && text[from] == '-';
            int start = negative ? from + 1 : from;
            int end = to;
            long seconds = 0;
            int unit = 1;
            for (; unit < 3600 && end - start > 3 && text[end - 3] == ':'; unit *= 60, end -= 3) {
                if (!isDigit(text[end - 2]) || !numbers.signed(text, end - 2, end, 0, 59)) {
                    return false;
                }
                seconds += unit * numbers.value();
            }
            return start < end
                    && isDigit(text[start])
                    && numbers.signed(text, start, end, 0, LONGEST)
                    && ValueParser.takenWithin(
                            (negative ? -1 : 1) * (seconds + unit * numbers.value()),
                            -LONGEST,
                            LONGEST,
                            out);
        };
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return (_, value, out) -> {
            // What lies under a NULL may be out of range.
            int seconds = Math.abs(Math.clamp(value, -LONGEST, LONGEST));
            if (value < 0) {
                out.append('-');
            }
            if (seconds >= 100 * 3600) {
                NumberPrinter.signed(out, seconds / (100 * 3600));
            }
            TimePrinter.time(out, seconds % (100 * 3600));
        };
    }
}
