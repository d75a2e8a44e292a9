package io.coppice.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.type.ValuePrinter;
import io.coppice.postgres.type.PostgresType.Base;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// `money`, as a count of cents. Its text is that of the locale `C`: `-$1,234.56`.
public record MoneyType() implements OwnType {
    public static final DataType MONEY = DataType.of(new MoneyType());

    private static final Pattern AMOUNT =
            Pattern.compile(
                    "\\s*+\\$?\\s*+([-+(]?)\\s*+\\$?\\s*+([\\d,]*+(?:\\.[\\d,]*+)?)([-+)$\\s]*+)");
    private static final int LONGEST = 1000;

    /// The cents of an amount, with a half rounded away from zero.
    public static long cents(BigDecimal amount) {
        BigInteger cents = amount.setScale(2, RoundingMode.HALF_UP).unscaledValue();
        if (cents.bitLength() >= Long.SIZE) {
            throw outOfRange();
        }
        return cents.longValue();
    }

    public static CoppiceException outOfRange() {
        return new CoppiceException(
                ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                "The value is out of range for type money");
    }

    @Override
    public Base postgres() {
        return Base.MONEY;
    }

    @Override
    public Lane lane() {
        return Lane.LONG;
    }

    @Override
    public long minValue() {
        return Long.MIN_VALUE;
    }

    @Override
    public long maxValue() {
        return Long.MAX_VALUE;
    }

    @Override
    public String spelling() {
        return "money";
    }

    @Override
    public TextReader reader(FunctionContext context) {
        return (text, from, to, out) -> {
            Matcher parts = AMOUNT.matcher(new String(text, from, to - from, UTF_8));
            if (to - from > LONGEST || !parts.matches()) {
                throw TextReader.invalid("money", text, from, to);
            }
            BigDecimal amount = new BigDecimal("0" + parts.group(2).replace(",", ""));
            boolean negative =
                    parts.group(1).equals("-")
                            || parts.group(1).equals("(")
                            || parts.group(3).contains("-");
            out.appendLong(cents(negative ? amount.negate() : amount));
        };
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return (_, cents, out) -> {
            grouped(Math.abs(cents / 100), out.append(cents < 0 ? "-$" : "$"));
            NumberPrinter.padded(out.append('.'), Math.abs(cents % 100), 2);
        };
    }

    private static void grouped(long whole, TextBuffer out) {
        if (whole < 1000) {
            NumberPrinter.signed(out, whole);
        } else {
            grouped(whole / 1000, out);
            NumberPrinter.padded(out.append(','), whole % 1000, 3);
        }
    }
}
