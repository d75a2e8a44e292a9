package io.coppice.core.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.expression.RangeTest;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BindingTest {
    private static Expression parse(String text) {
        return CallText.parse(text, List.of(new Column(0, "x", DataType.UINT8)));
    }

    private static String show(Expression expression) {
        return ValueWriter.of(expression.type(), ZoneId.of("UTC"))
                .show(Evaluator.constant(expression).value(), 0);
    }

    @Test
    void versionIsTheProjects() throws IOException {
        String version = Evaluator.constant(parse("coppiceVersion()")).stringValue();
        assertThat(
                        Files.readString(Path.of("../pom.xml"))
                                .lines()
                                .filter(line -> line.contains("<version>"))
                                .findFirst())
                .hasValue("  <version>" + version + "</version>");
    }

    @Test
    void badTextCastsToNullWhateverItsOwnNullability() {
        for (String text : List.of("'x'", "toNullable('x')")) {
            Expression cast =
                    Casts.cast(parse(text), DataType.INT32.withNullable(true), CallText.CONTEXT);
            assertThat(Evaluator.constant(cast).isNull()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    toYaer(x)                                     | Did you mean toYear?
                    toYear(x)                                     | Argument 1 of toYear cannot be of type UInt8
                    sqrt(1, 2)                                    | Call it as sqrt(number)
                    round(1.5, x)                                 | must be a constant
                    toHour(now(), 'Mars/Olympus')                 | Unknown time zone 'Mars/Olympus'
                    match('a', '(')                               | missing closing )
                    equals(today(), '2024-02-30')                 | Cannot read '2024-02-30' as Date
                    addDays(toNullable('x'), 1)                   | Cannot read 'x'
                    format('{} {}', 1)                            | argument 1, counted from 0, which is missing
                    format('{0}{}', 1)                            | mixes {} with numbered places
                    parseDateTimeBestEffort('5 Jan')         | It needs a year
                    intDiv(1, 0)                                  | Division by zero
                    repeat('ab', 1000001)                         | the limit is 1000000
                    multiply(toDecimal128(1e35, 2), 1000)         | does not fit Decimal(38, 0)
                    """)
    void errorNamesTheCause(String text, String message) {
        assertThatThrownBy(() -> Evaluator.constant(parse(text)))
                .isInstanceOf(CoppiceException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    less(toDate('2140-01-01'), toDateTime('2022-06-15 00:00:00'))       | 0
                    in(toDateTime(1000), [4294968296])                                  | 0
                    in(-0.0, [0])                                                       | 1
                    modulo(toInt64(-1), toUInt64(7))                                    | -1
                    modulo(toDecimal64(7.5, 2), 2)                                      | 1.5
                    multiply(toDecimal128('12345678901234567890.5', 1), 1000)           | 12345678901234567890500
                    if(0, intDiv(1, 0), 5)                                              | 5
                    today()                                                             | '2024-01-31'
                    """)
    void computesByValue(String text, String expected) {
        assertThat(show(parse(text))).isEqualTo(expected);
    }

    @Test
    void comparisonWithAConstantIsARangeTest() {
        assertThat(((Call) parse("greater(2.5, x)")).implementation().rangeTest())
                .isEqualTo(new RangeTest(1, 0, 2, false));
        assertThat(((Call) parse("equals(x, 260)")).implementation().rangeTest())
                .isEqualTo(new RangeTest(0, 0, 255, true));
    }

    @Test
    void assignmentRefusesWhatACastWraps() {
        Expression value = parse("70000");
        assertThat(show(Casts.cast(value, DataType.UINT16, CallText.CONTEXT))).isEqualTo("4464");
        assertThatThrownBy(() -> show(Casts.assign(value, DataType.UINT16, CallText.CONTEXT)))
                .hasMessageContaining("70000 does not fit UInt16");
        assertThatThrownBy(
                        () -> show(Casts.assign(parse("NULL"), DataType.UINT16, CallText.CONTEXT)))
                .hasMessageContaining("Nullable");
    }

    @Test
    void assignmentTakesAFloatAsItIsWritten() {
        assertThat(show(Casts.assign(parse("0.29"), DataType.decimal(5, 2), CallText.CONTEXT)))
                .isEqualTo("0.29");
    }

    @Test
    void inListTakesItemsOfMixedTypesByValue() {
        List<Literal> items =
                Stream.of("260", "4.0", "4.5", "'7'", "NULL", "-1")
                        .map(text -> (Literal) parse(text))
                        .toList();
        assertThat(InLists.of(parse("x"), items, CallText.CONTEXT))
                .isEqualTo(parse("in(x, [4, 7])"));
    }

    @Test
    void textOfNestedValuesReadsBack() {
        Expression value =
                parse(
                        "[tuple('it\\'s', toDate('2024-01-31'), [1.5, NULL]), tuple('', toDate(0), [])]");
        Expression text = Casts.cast(value, DataType.STRING, CallText.CONTEXT);
        assertThat(Casts.cast(text, value.type(), CallText.CONTEXT)).isEqualTo(value);
    }

    @Test
    void longBatchesRunInCopiedLoopsAndAgreeWithSingleRows() {
        List<Column> columns = List.of(new Column(0, "n", DataType.INT64));
        Batch batch =
                new Batch(
                        List.of(
                                LongVector.of(
                                        new Random(4).longs(500, -100_000, 100_000).toArray())),
                        500);
        for (String text :
                List.of(
                        "modulo(multiply(n, n), 7)",
                        "sqrt(divide(n, 3))",
                        "like(concat('k-', n, '-z'), '%12%')",
                        "in(n, range(50000))",
                        "less(n, negate(n))",
                        "toHour(toDateTime(n))")) {
            Evaluator evaluator = new Evaluator(List.of(CallText.parse(text, columns)), columns);
            Vector all = evaluator.evaluate(batch, new Scratch()).column(0);
            for (int row = 0; row < batch.rows(); row++) {
                assertThat(Vectors.box(all, row))
                        .as(text)
                        .isEqualTo(
                                Vectors.box(
                                        evaluator
                                                .evaluate(
                                                        batch.slice(row, 1, Scratch.HEAP),
                                                        Scratch.HEAP)
                                                .column(0),
                                        0));
            }
        }
    }
}
