package io.coppice.formats.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.FormatSettings;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OutputFormatTest {
    private static String written(String format, Map<String, String> settings, String text) {
        VectorBuilder names = new VectorBuilder(DataType.STRING.withNullable(true), 0);
        names.appendString(text);
        names.appendNull();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ResultWriter writer =
                OutputFormat.named(format)
                        .open(
                                List.of(
                                        new Field("n", DataType.FLOAT64),
                                        new Field("name", names.type())),
                                out,
                                FormatSettings.of(ZoneId.of("UTC"), settings));
        writer.write(new Batch(List.of(DoubleVector.of(1000, Double.NaN), names.build()), 2));
        writer.finish(Duration.ofMillis(2), 7, 56);
        return out.toString(UTF_8);
    }

    @Test
    void prettyAlignsWideCharactersAndSpellsOutControls() {
        assertThat(written("PrettyCompact", Map.of(), "杭\u001b"))
                .isEqualTo(
                        """
                           ┌────n─┬─name───┐
                        1. │ 1000 │ 杭\\x1b │
                        2. │  nan │ ᴺᵁᴸᴸ   │
                           └──────┴────────┘
                        """);
    }

    @Test
    void verticalListsEachRow() {
        assertThat(written("Vertical", Map.of(), "a"))
                .isEqualTo(
                        "Row 1:\n──────\nn:    1000\nname: a\n\nRow 2:\n──────\nn:    nan\nname: ᴺᵁᴸᴸ\n");
    }

    @Test
    void jsonEscapesTextAndReportsStatistics() {
        assertThat(written("JSONEachRow", Map.of(), "</a>\"\1"))
                .isEqualTo(
                        "{\"n\":1000,\"name\":\"<\\/a>\\\"\\u0001\"}\n{\"n\":null,\"name\":null}\n");
        assertThat(written("JSON", Map.of(), "a"))
                .contains("\"rows\": 2,", "\"rows_read\": 7,", "\"type\": \"Nullable(String)\"");
    }

    @Test
    void csvCanKeepFormulasFromASpreadsheet() {
        assertThat(written("CSV", Map.of(), "=1+1")).isEqualTo("1000,\"=1+1\"\nnan,\\N\n");
        assertThat(written("CSV", Map.of("output_format_csv_escape_formulas", "1"), "=1+1"))
                .startsWith("1000,\"'=1+1\"\n");
    }

    @Test
    void anUnknownFormatSuggestsTheNearest() {
        assertThatThrownBy(() -> OutputFormat.named("Prety"))
                .hasMessageContaining("Did you mean Pretty?");
    }
}
