package io.coppice.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NumberTextTest {
    private final NumberParser parser = new NumberParser();
    private final TextBuffer out = new TextBuffer();
    private final Random random = new Random(3);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1e21",
                "100000000000000000000",
                "0.30000000000000004",
                "nan",
                "-0",
                "-inf",
                "1e-7",
                "0.000001",
                "5e-324",
                "1.7976931348623157e308",
                "-12.25",
                "0.00012345678901234567"
            })
    void floatsPrintInTheirShortestForm(String text) {
        assertThat(parser.float64(text.getBytes(UTF_8), 0, text.length())).isTrue();
        NumberPrinter.float64(out, parser.real());
        assertThat(out).hasToString(text);
    }

    @Test
    void floatsHaveTheDigitsThatJavaPrints() {
        for (int i = 0; i < 200_000; i++) {
            double value =
                    i % 3 == 0
                            ? random.nextLong(1L << random.nextInt(1, 56))
                                    / Math.pow(10, random.nextInt(20))
                            : Math.scalb(
                                    i % 3 == 1
                                            ? random.nextDouble(-1, 1)
                                            : 1 + random.nextInt(4096) / 4096.0,
                                    random.nextInt(-45, 60));
            out.clear();
            NumberPrinter.float64(out, value);
            assertThat(new BigDecimal(out.toString()))
                    .isEqualByComparingTo(BigDecimal.valueOf(value));
        }
    }

    @Test
    void longFloatsAreRoundedAsJavaRoundsThem() {
        for (int i = 0; i < 200_000; i++) {
            // Odd numbers just above 2^53 lie in the middle of two doubles.
            long digits =
                    i % 4 == 0
                            ? (1L << 53) + random.nextInt(99)
                            : random.nextLong(1L << random.nextInt(50, 63));
            String text =
                    BigDecimal.valueOf(digits, i % 8 == 0 ? 0 : random.nextInt(-25, 26)).toString();
            assertThat(parser.float64(text.getBytes(UTF_8), 0, text.length())).isTrue();
            assertThat(parser.real()).as(text).isEqualTo(Double.parseDouble(text));
        }
    }

    @Test
    void floatsSurviveARoundTrip() {
        for (int i = 0; i < 20_000; i++) {
            double value =
                    i % 2 == 0
                            ? Double.longBitsToDouble(random.nextLong())
                            : random.nextInt() / 1e3;
            out.clear();
            NumberPrinter.float64(out, value);
            assertThat(parser.float64(out.bytes(), 0, out.size())).isTrue();
            assertThat(Double.compare(parser.real(), value)).as("%s", out).isZero();
            out.clear();
            NumberPrinter.float32(out, (float) value);
            assertThat(parser.float32(out.bytes(), 0, out.size())).isTrue();
            assertThat(Double.compare(parser.real(), (float) value)).as("%s", out).isZero();
        }
    }

    @Test
    void integersOfEveryLengthSurviveARoundTrip() {
        for (int i = 0; i < 10_000; i++) {
            long value = i == 0 ? Long.MIN_VALUE : random.nextLong() >> random.nextInt(64);
            out.clear();
            NumberPrinter.signed(out, value);
            assertThat(out).hasToString(Long.toString(value));
            assertThat(parser.signed(out.bytes(), 0, out.size(), value, value)).isTrue();
            out.clear();
            NumberPrinter.unsigned(out, value);
            assertThat(out).hasToString(Long.toUnsignedString(value));
            assertThat(parser.unsigned(out.bytes(), 0, out.size())).isTrue();
            assertThat(parser.value()).isEqualTo(value);
        }
    }

    @Test
    void wideDecimalsSurviveARoundTrip() {
        for (int i = 0; i < 10_000; i++) {
            BigInteger magnitude = new BigInteger(random.nextInt(1, 126), random);
            BigInteger unscaled = random.nextBoolean() ? magnitude : magnitude.negate();
            long high = unscaled.shiftRight(64).longValue();
            int scale = random.nextInt(39);
            out.clear();
            NumberPrinter.decimal(out, high, unscaled.longValue(), scale);
            assertThat(out)
                    .hasToString(
                            new BigDecimal(unscaled, scale).stripTrailingZeros().toPlainString());
            assertThat(parser.decimal(out.bytes(), 0, out.size(), 38, scale)).isTrue();
            assertThat(new long[] {parser.high(), parser.value()})
                    .containsExactly(high, unscaled.longValue());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "-", "1x", " 1", "1.5", "18446744073709551616", "-9223372036854775809"})
    void refusesWhatIsNoInteger(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        assertThat(parser.signed(bytes, 0, bytes.length, Long.MIN_VALUE, Long.MAX_VALUE)).isFalse();
        assertThat(parser.unsigned(bytes, 0, bytes.length)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "1e", "1.2.3", "1000", "1e3", "nan"})
    void refusesWhatIsNoDecimalOfFiveDigits(String text) {
        assertThat(parser.decimal(text.getBytes(UTF_8), 0, text.length(), 5, 2)).isFalse();
    }
}
