package io.coppice.formats.spelling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.formats.FormatSettings;
import io.coppice.formats.text.Cells;
import io.coppice.formats.text.Chunk;
import io.coppice.formats.text.Syntax;
import io.coppice.formats.text.TextDialect;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ColumnGuessTest {
    private static final FormatSettings SETTINGS = FormatSettings.of(ZoneOffset.UTC, Map.of());
    private static final TextDialect DIALECT =
            new TextDialect("t", Syntax.CSV, (byte) ';', (byte) '\n', SETTINGS);

    /// A number's shape is taken only where 16 bytes can be read, so `room` turns that on or off.
    private static String found(List<String> values, int room) {
        ColumnGuess guess = new ColumnGuess(SETTINGS);
        for (String value : values) {
            byte[] text = Arrays.copyOf(value.getBytes(UTF_8), value.length() + room);
            Cells cells = new Cells(DIALECT, new Chunk(text, 0, value.length(), 1, 1));
            assertThat(cells.next()).isTrue();
            guess.see(cells, 0);
        }
        return List.of(
                        Stream.of(Spelling.values())
                                .map(spelling -> guess.in(spelling).type())
                                .toList(),
                        guess.fitting(),
                        guess.hasDecimalPoint(),
                        guess.readingsDiffer(),
                        guess.surelyNumbers(),
                        guess.mayBeCodes(),
                        guess.mixesUnits(),
                        guess.common.isCodes(),
                        guess.example())
                .toString();
    }

    @Test
    void numbersOfAKnownShapeTellNothingNew() {
        List<String> shapes =
                List.of(
                        "#",
                        "-#",
                        "###",
                        "0##",
                        "#.###",
                        "###.###",
                        "##.#",
                        "-#.##",
                        "#,###",
                        "#,#",
                        "#%",
                        "#-",
                        "#.",
                        "1##############",
                        "9###############",
                        "####.##.##");
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 5000; round++) {
            List<String> few = random.ints(3, 0, shapes.size()).mapToObj(shapes::get).toList();
            List<String> values =
                    random.ints(8, 0, few.size())
                            .mapToObj(pick ->
                                    Pattern.compile("#")
                                            .matcher(few.get(pick))
                                            .replaceAll(_ -> String.valueOf(random.nextInt(10))))
                            .toList();
            assertThat(found(values, 32)).as("%s", values).isEqualTo(found(values, 0));
        }
    }

    @Test
    void aLongFractionIsAFloatOnlyIfItKeepsItsDigits() {
        for (String kept :
                List.of(
                        "0.30000000000000004",
                        "-12345678.901234567",
                        "1.2345678901234567e-30",
                        "0.10000000000000001")) {
            assertThat(found(List.of(kept), 0)).as(kept).startsWith("[[Nullable(Float64)");
        }
        for (String harmed :
                List.of("0.30000000000000005", "0.100000000000000001", "1.2345678901234567e-400")) {
            assertThat(found(List.of(harmed), 0)).as(harmed).startsWith("[[Nullable(String)");
        }
    }
}
