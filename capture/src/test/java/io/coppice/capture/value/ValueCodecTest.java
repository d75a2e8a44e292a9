package io.coppice.capture.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ValueCodecTest {
    private static Optional<String> roundTrip(TextForm form, boolean array, String text) {
        SourceType type =
                new SourceType(
                        form,
                        form == TextForm.NUMERIC ? 10 : 0,
                        form == TextForm.NUMERIC ? 2 : 0,
                        array,
                        form == TextForm.BYTES ? "bytea" : "");
        ValueCodec codec = new ValueCodec(type);
        VectorBuilder values = new VectorBuilder(type.held(), 1);
        byte[] bytes = text.getBytes(UTF_8);
        if (!codec.read(bytes, 0, bytes.length, values)) {
            assertThat(values.size()).isZero();
            return Optional.empty();
        }
        TextBuffer out = new TextBuffer();
        codec.print(values.build(), 0, out);
        return Optional.of(out.toString());
    }

    @Test
    void printsWhatItRead() {
        Map.of(
                        TextForm.NUMERIC,
                        "-0.50",
                        TextForm.TIMESTAMP,
                        "2019-01-10 10:00:00",
                        TextForm.TIMESTAMP_WITH_ZONE,
                        "1969-12-31 23:59:59.25+00",
                        TextForm.BYTES,
                        "\\x00ff",
                        TextForm.FLOAT32,
                        "-Infinity",
                        TextForm.BOOL,
                        "f",
                        TextForm.DATE,
                        "1582-10-10")
                .forEach((form, text) -> assertThat(roundTrip(form, false, text)).contains(text));
        for (String text : List.of("infinity", "-infinity", "0044-03-15 BC", "199999-12-31")) {
            assertThat(roundTrip(TextForm.DATE, false, text)).contains(text);
        }
        for (String text :
                List.of("infinity", "0044-03-15 10:00:00+00 BC", "10000-01-01 00:00:00+00")) {
            assertThat(roundTrip(TextForm.TIMESTAMP_WITH_ZONE, false, text)).contains(text);
        }
        for (String text :
                List.of("{}", "{a,NULL,\"NULL\",\"\",\"a,b\",\"q\\\"q\",\"b\\\\s\",\"{x}\",é}")) {
            assertThat(roundTrip(TextForm.TEXT, true, text)).contains(text);
        }
    }

    @Test
    void refusesWhatItWouldChange() {
        Map.of("NaN", TextForm.NUMERIC, "1.005", TextForm.NUMERIC, "70000", TextForm.INT16)
                .forEach((text, form) ->
                        assertThat(roundTrip(form, false, text)).as(text).isEmpty());
        for (String text : List.of("{{1},{2}}", "[0:1]={7,8}", "{1,x}")) {
            assertThat(roundTrip(TextForm.INT32, true, text)).isEmpty();
        }
    }

    @Test
    void quotesAnyTextAsJson() {
        Random random = new Random(1);
        String alphabet = "aaaaaaaaaaaa \"\\\n\u0001é!#]";
        for (int round = 0; round < 2000; round++) {
            String text =
                    random.ints(random.nextInt(40), 0, alphabet.length())
                            .mapToObj(i -> alphabet.substring(i, i + 1))
                            .collect(Collectors.joining());
            byte[] bytes = text.getBytes(UTF_8);
            TextBuffer out = new TextBuffer();
            DoubleQuoting.json(bytes, 0, bytes.length, out);
            assertThat(Document.parse("{\"v\":" + out + "}").text("v")).isEqualTo(text);
        }
    }
}
