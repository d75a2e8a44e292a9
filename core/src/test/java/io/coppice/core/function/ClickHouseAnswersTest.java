package io.coppice.core.function;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Literal;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.value.ValueWriter;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/// Each line of `clickhouse-answers.tsv` is an expression, with the type and the value that
/// ClickHouse 26.7 gave.
class ClickHouseAnswersTest {
    @TestFactory
    Stream<DynamicTest> givesClickHousesTypeAndValue() throws IOException {
        try (InputStream table = getClass().getResourceAsStream("clickhouse-answers.tsv")) {
            return new String(table.readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> line.split("\t", -1))
                    .map(fields ->
                            DynamicTest.dynamicTest(
                                    fields[0],
                                    () -> {
                                        Literal result =
                                                Evaluator.constant(
                                                        CallText.parse(fields[0], List.of()));
                                        TextBuffer text = new TextBuffer();
                                        ValueWriter.of(
                                                        result.type(),
                                                        CallText.CONTEXT.sessionZone())
                                                .write(result.value(), 0, text);
                                        assertThat(result.type() + " " + text)
                                                .isEqualTo(
                                                        fields[1]
                                                                + " "
                                                                + fields[2].replace("\\N", "NULL"));
                                    }));
        }
    }
}
