package io.coppice.formats.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.formats.FormatSettings;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class RecordEndsTest {
    @Test
    void theLastEndOfCsvIsTheOneThatRecordAfterRecordReaches() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 20_000; round++) {
            FormatSettings settings =
                    FormatSettings.of(
                            ZoneOffset.UTC,
                            Map.of(
                                    "input_format_csv_backslash_escapes",
                                    String.valueOf(round % 2)));
            TextDialect dialect =
                    new TextDialect("t", Syntax.CSV, (byte) ',', (byte) '\n', settings);
            String letters = round % 5 == 0 ? "aa,\n" : "aaaa\"\"\",,\n\r \\";
            byte[] text = new byte[round % 50 == 1 ? 6000 : random.nextInt(40)];
            for (int i = 0; i < text.length; i++) {
                text[i] = (byte) letters.charAt(random.nextInt(letters.length()));
            }
            int end = 0;
            for (int before = -1;
                    end > before;
                    end = new RecordEnds(dialect, true).last(text, end, text.length)) {
                before = end;
            }
            assertThat(new RecordEnds(dialect).last(text, 0, text.length)).isEqualTo(end);
        }
    }
}
