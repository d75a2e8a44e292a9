package io.coppice.core.skipping;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.bounds.Verdict;
import io.coppice.core.bounds.Zone;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.CallText;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// How tight the bounds are, on granules of a table like an event log, sorted by time.
class BoundsEvaluatorTest {
    private static final int GRANULE = 2048;
    private static final int GRANULES = 40;
    private static final Column NUMBER = new Column(0, "number", DataType.UINT64);
    private static final List<Column> COLUMNS = new ArrayList<>();
    private static final List<Expression> SOURCES = new ArrayList<>();
    private static final List<Batch> ROWS = new ArrayList<>();
    private static final List<Zone> ZONES = new ArrayList<>();

    static {
        String time =
                "plus(toDateTime('2024-01-29 00:00:00', 'UTC'), toUInt32(multiply(number, 20)))";
        column("ts", time);
        column(
                "seen",
                "toDateTime64(plus(" + time + ", if(equals(number, 60000), 200000, 2)), 3, 'UTC')");
        column("id", "minus(number, 40000)");
        column("path", "concat('https://shop.example/item/', leftPad(toString(number), 7, '0'))");
        column(
                "level",
                "multiIf(equals(number, 25000), 'fatal', modulo(number, 2), 'debug', 'warn')");
        column("price", "divide(toDecimal64(number, 2), 100)");
        column("score", "divide(minus(number, 30000), 100)");
        column("err", "if(in(number, [70000, 70001]), 503, NULL)");
        Evaluator generator = new Evaluator(SOURCES, List.of(NUMBER));
        for (long first = 0; first < GRANULE * GRANULES; first += GRANULE) {
            Batch rows =
                    generator
                            .evaluate(
                                    new Batch(
                                            List.of(
                                                    LongVector.of(
                                                            LongStream.range(first, first + GRANULE)
                                                                    .toArray())),
                                            GRANULE),
                                    Scratch.HEAP)
                            .flat(Scratch.HEAP);
            ROWS.add(rows);
            ZONES.add(
                    COLUMNS.stream()
                                    .map(column -> statistics(column, rows.column(column.id())))
                                    .toList()
                            ::get);
        }
    }

    private static void column(String name, String source) {
        SOURCES.add(CallText.parse(source, List.of(NUMBER)));
        COLUMNS.add(new Column(COLUMNS.size(), name, SOURCES.getLast().type()));
    }

    private static Bounds statistics(Column column, Vector values) {
        Bounds exact = Ranges.exactly(column.type(), values);
        if (!column.name().equals("level")) {
            return Bounds.of(exact.range(), exact.mayBeNull());
        }
        VectorBuilder entries = new VectorBuilder(DataType.STRING, 3);
        IntStream.range(0, values.size())
                .mapToObj(((BytesVector) values)::string)
                .distinct()
                .forEach(entries::appendString);
        return new Bounds(false, exact.range(), entries.build(), null);
    }

    private static BoundsEvaluator evaluator(String text, String... facts) {
        return new BoundsEvaluator(
                CallText.parse(text, COLUMNS),
                Stream.of(facts).map(fact -> CallText.parse(fact, COLUMNS)).toList());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "and(greaterOrEquals(ts, '2024-02-03 10:00:00'), less(ts, '2024-02-10'))",
                "equals(toYYYYMMDD(toDate(ts)), 20240205)",
                "equals(date_trunc('day', ts, 'Europe/Rome'), toDateTime('2024-02-06 00:00:00', 'Europe/Rome'))",
                "equals(date_trunc('hour', ts, 'Asia/Kolkata'), toDateTime('2024-02-02 09:00:00', 'Asia/Kolkata'))",
                "equals(toStartOfInterval(ts, toIntervalHour(6), 'UTC'), '2024-02-01 06:00:00')",
                "equals(dateDiff('day', toDateTime('2024-01-29 00:00:00', 'UTC'), ts), 7)",
                "equals(toDate(plus(ts, toIntervalMonth(1)), 'America/New_York'), '2024-03-10')",
                "and(equals(toDayOfWeek(ts), 7), equals(toMonth(ts), 2))",
                "equals(toDayOfMonth(ts), 13)",
                "equals(toHour(ts), 3)",
                "equals(formatDateTime(ts, '%d/%m/%Y'), '14/02/2024')",
                "equals(formatDateTime(ts, '%Y-%m-%d'), '2024-02-14')",
                "equals(toString(toDate(seen)), '2024-02-05')",
                "like(toString(ts), '2024-02-05%')",
                "greater(dateDiff('second', ts, seen), 86400)",
                "less(minus(100, multiply(id, 3)), 1000)",
                "equals(plus(multiply(intDiv(id, 1000), 2), 1), 25)",
                "less(abs(id), 5000)",
                "less(multiply(id, id), 25000000)",
                "equals(modulo(id, 20000), 15000)",
                "equals(round(price), 424)",
                "equals(trunc(id, -4), 20000)",
                "less(sqrt(score), 10)",
                "less(abs(plus(multiply(score, 1.8), 32)), 100)",
                "greater(greatest(id, 30000), 35000)",
                "less(plus(price, score), -200)",
                "less(toUInt16(id), 5000)",
                "in(tuple(level, id), [tuple('fatal', -15000), tuple('debug', 1)])",
                "in(id, arrayConcat(range(-9000, 0), range(10000, 110000)))",
                "greater(if(isNull(err), 0, err), 500)",
                "greater(if(equals(level, 'fatal'), 99999, id), 40000)",
                "not(and(greater(id, -39000), less(score, 400)))",
                "equals(path, 'https://shop.example/item/0042424')",
                "startsWith(path, 'https://shop.example/item/004')",
                "match(path, '^https://shop\\\\.example/item/004')",
                "match(path, '^https://shop\\\\.example/item/00424(1|2)')",
                "equals(substring(path, 27, 3), '004')",
                "equals(right(path, 7), '0042424')",
                "greater(length(path), 50)",
                "equals(level, 'fatal')",
                "like(upper(level), '%TAL')",
                "not(in(level, ['debug', 'warn']))",
                "isNotNull(err)",
                "greaterOrEquals(coalesce(err, 0), 500)"
            })
    void verdictIsWhatTheRowsSay(String predicate) {
        BoundsEvaluator bounds = evaluator(predicate);
        Evaluator rows = new Evaluator(List.of(CallText.parse(predicate, COLUMNS)), COLUMNS);
        List<Verdict> truth = new ArrayList<>();
        for (Batch granule : ROWS) {
            int matches =
                    Bits.count(
                            Vectors.trueRows(
                                    rows.evaluate(granule, Scratch.HEAP).column(0), Scratch.HEAP),
                            GRANULE);
            truth.add(
                    matches == 0
                            ? Verdict.NEVER
                            : matches == GRANULE ? Verdict.ALWAYS : Verdict.MAYBE);
        }
        assertThat(ZONES.stream().map(bounds::verdict).toList()).isEqualTo(truth);
    }

    @Test
    void expressionIsConstantOnlyWhereTheZoneLiesInOneMonth() {
        BoundsEvaluator month = evaluator("toYYYYMM(ts)");
        assertThat(Vectors.box(month.constant(ZONES.get(0)), 0)).isEqualTo(202_401L);
        assertThat(month.constant(ZONES.get(6))).isNull();
        assertThat(evaluator("err").constant(ZONES.get(0)).isNull(0)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    equals(id, 5)             | NEVER
                    equals(id, 19)            | MAYBE
                    in(id, [5, 7, 20])        | NEVER
                    in(id, [5, 35])           | MAYBE
                    equals(modulo(id, 16), 3) | ALWAYS
                    """)
    void partitionValuePrunesPredicatesOnItsColumn(String predicate, Verdict expected) {
        assertThat(
                        evaluator(predicate, "modulo(id, 16)")
                                .verdict(knowing(Bounds.of(new Range.Longs(3, 3), false))))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "equals(path, 'a')",
                "in(path, ['a', 'b'])",
                "hasToken(path, 'a')",
                "like(path, '%a%')",
                "startsWith(path, 'a')",
                "endsWith(path, 'a')"
            })
    void probeThatSaysNoSkipsTheZone(String predicate) {
        Probe nothing =
                new Probe() {
                    @Override
                    public boolean mayEqual(Vector values, int row) {
                        return false;
                    }

                    @Override
                    public boolean mayContain(byte[] text, boolean startsToken, boolean endsToken) {
                        return false;
                    }
                };
        assertThat(evaluator(predicate).verdict(knowing(Bounds.ONLY_NULL)))
                .isEqualTo(Verdict.MAYBE);
        assertThat(
                        evaluator(predicate, "path")
                                .verdict(knowing(new Bounds(true, Range.ANY, null, nothing))))
                .isEqualTo(Verdict.NEVER);
    }

    @Test
    void namesTheFunctionsThatHaveNoRule() {
        assertThat(evaluator("less(intHash64(abs(id)), 5)").functionsWithoutRule())
                .containsExactly("intHash64");
    }

    /// A zone with one fact, and no statistics.
    private static Zone knowing(Bounds fact) {
        return new Zone() {
            @Override
            public Bounds column(int id) {
                return Bounds.unknown(COLUMNS.get(id).type());
            }

            @Override
            public Bounds fact(int index) {
                return fact;
            }
        };
    }
}
