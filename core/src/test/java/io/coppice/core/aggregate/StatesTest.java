package io.coppice.core.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class StatesTest {
    private static final Scratch HEAP = Scratch.HEAP;

    private static final DataType NUMBER = DataType.INT32.withNullable(true);
    private static final DataType NUMBERS = DataType.array(DataType.INT32);

    /// A call of an aggregate, which takes suffixes.
    record Call(String name, List<Literal> parameters, List<DataType> arguments) {
        BoundAggregate bind(String suffix, List<DataType> types) {
            return AggregateRegistry.bind(name + suffix, parameters, types, false);
        }

        boolean fits() {
            try {
                return bind("", arguments) != null;
            } catch (CoppiceException unfit) {
                return false;
            }
        }

        Vector[] vectors(long... values) {
            Vector[] vectors = new Vector[arguments.size()];
            for (int i = 0; i < vectors.length; i++) {
                DataType type = arguments.get(i);
                VectorBuilder out = new VectorBuilder(type, values.length, HEAP);
                for (long value : values) {
                    if (type.equals(NUMBERS)) {
                        out.child(0).appendLong(1);
                        out.child(0).appendLong(value % 5);
                        out.endRow();
                    } else {
                        out.appendLong(
                                type.equals(DataType.UINT8)
                                        ? (value >> i) & 1
                                        : type.equals(NUMBER) ? value : Math.abs(value) >> i);
                    }
                }
                vectors[i] = out.build();
            }
            return vectors;
        }
    }

    /// The first call that each aggregate takes. Those of bitmaps, strings and documents have SQL
    /// cases.
    static Stream<Call> functions() {
        List<List<Literal>> parameters =
                List.of(
                        List.of(),
                        List.of(Literal.of(3.0)),
                        List.of(Literal.of(0.25), Literal.of(0.9)),
                        List.of(Literal.of(100.0), Literal.of(0.9)),
                        List.of(Literal.of("(?1).*(?2)")),
                        List.of(Literal.of("[1, 3]")),
                        List.of(Literal.of(1.0), Literal.of(2.0), Literal.of(0.9)),
                        List.of(Literal.of(0.0), Literal.of(90.0), Literal.of(30.0)));
        List<List<DataType>> arguments =
                List.of(
                        List.of(NUMBER),
                        List.of(NUMBER, DataType.UINT8),
                        List.of(DataType.UINT32, DataType.UINT32),
                        List.of(DataType.UINT8),
                        List.of(DataType.UINT32, DataType.UINT8),
                        List.of(DataType.UINT32, DataType.UINT8, DataType.UINT8),
                        List.of(NUMBERS),
                        List.of(NUMBERS, NUMBERS));
        return Stream.concat(
                        AggregateFunctions.ALL.stream().map(AggregateFunction::name),
                        Stream.of("sumForEach", "uniqResample", "maxArgMin", "sumOrNull", "minMap"))
                .filter(name ->
                        !name.matches(
                                "string_agg|groupConcat|_totalSum|groupBitmap.+|groupArraySample|distinct(JSON|Dynamic).+"))
                .map(name ->
                        parameters.stream()
                                .flatMap(given ->
                                        arguments.stream()
                                                .map(types -> new Call(name, given, types)))
                                .filter(Call::fits)
                                .findFirst()
                                .orElseThrow(() -> new AssertionError("No call fits " + name)));
    }

    private static BoundAggregate bind(String name, DataType... arguments) {
        return AggregateRegistry.bind(name, List.of(), List.of(arguments), false);
    }

    private static Vector run(BoundAggregate function, int arguments, Vector values, int groups) {
        return run(function, groups, Collections.nCopies(arguments, values).toArray(Vector[]::new));
    }

    /// The result for each group, with row `i` in group `i * groups / rows`.
    private static Vector run(BoundAggregate function, int groups, Vector... arguments) {
        Vector values = arguments[0];
        Accumulator accumulator = function.newAccumulator();
        accumulator.grow(groups);
        int[] owners =
                IntStream.range(0, values.size())
                        .map(row -> (int) ((long) row * groups / values.size()))
                        .toArray();
        accumulator.add(owners, arguments, values.size(), HEAP);
        return accumulator.finish(0, groups, HEAP).flat(HEAP);
    }

    private static String shown(Vector result) {
        return String.valueOf(Vectors.box(result, 0)).replaceAll("(\\.\\d{4})\\d+", "$1");
    }

    @ParameterizedTest
    @MethodSource("functions")
    void mergedStatesGiveWhatTheRowsGive(Call call) {
        Vector[] values = call.vectors(new Random(1).longs(500, -300, 300).toArray());
        BoundAggregate states = call.bind("State", call.arguments());
        Vector merged = run(StateColumns.merger(states.type()), 1, run(states, 700, values), 3);
        assertThat(shown(run(call.bind("Merge", List.of(states.type())), 1, merged, 1)))
                .isEqualTo(shown(run(call.bind("", call.arguments()), 1, values)));
    }

    @ParameterizedTest
    @MethodSource("functions")
    void damagedBytesAreRefusedOrRead(Call call) {
        BoundAggregate states = call.bind("State", call.arguments());
        byte[] good = ((BytesVector) run(states, 1, call.vectors(5, -70_000, 9))).get(0);
        Predicate<byte[]> isState = StateColumns.checker(states.type());
        for (int length = 1; length < good.length; length++) {
            assertThat(isState.test(Arrays.copyOf(good, length))).isFalse();
        }
        Random random = new Random(2);
        for (int round = 0; round < 300; round++) {
            byte[] bytes = good.clone();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            try {
                assertThat(
                                StateColumns.finisher(states.type())
                                        .ofEachRow(BytesVector.of(bytes), 1, HEAP)
                                        .size())
                        .isEqualTo(1);
            } catch (CoppiceException refusal) {
                assertThat(refusal.code())
                        .isIn(
                                ErrorCode.INCORRECT_DATA,
                                ErrorCode.DECIMAL_OVERFLOW,
                                ErrorCode.TOO_LARGE_ARRAY_SIZE,
                                ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE);
            }
        }
    }

    @Test
    void sketchesAreBoundedCloseAndBlindToOrder() {
        long[] rising = LongStream.range(0, 300_000).map(i -> i * i / 1000 + i).toArray();
        long[] shuffled =
                LongStream.range(0, rising.length)
                        .map(i -> rising[(int) (i * 7919 % rising.length)])
                        .toArray();
        Map.of("uniq", 300_000.0, "uniqCombined", 300_000.0, "quantile", (double) rising[150_000])
                .forEach((name, exact) -> {
                    BoundAggregate states = bind(name + "State", DataType.INT64);
                    BytesVector whole = (BytesVector) run(states, 1, LongVector.of(rising), 1);
                    BytesVector pieced =
                            (BytesVector)
                                    run(
                                            StateColumns.merger(states.type()),
                                            1,
                                            run(states, 1, LongVector.of(shuffled), 23),
                                            1);
                    assertThat(pieced.get(0))
                            .as(name)
                            .isEqualTo(whole.get(0))
                            .hasSizeLessThan(160_000);
                    assertThat(
                                    ((Number)
                                                    Vectors.box(
                                                            run(
                                                                    StateColumns.finisher(
                                                                            states.type()),
                                                                    1,
                                                                    whole,
                                                                    1),
                                                            0))
                                            .doubleValue())
                            .as(name)
                            .isBetween(exact * 0.985, exact * 1.015);
                });
    }

    /// Tables hold these bytes, so they must be read for ever.
    @Test
    void storedFormatStays() {
        String states =
                Stream.of(
                                "count",
                                "sum",
                                "avg",
                                "max",
                                "uniq",
                                "uniqExact",
                                "quantile",
                                "groupArray")
                        .map(name ->
                                HexFormat.of()
                                        .formatHex(
                                                ((BytesVector)
                                                                run(
                                                                        bind(
                                                                                name + "State",
                                                                                DataType.INT32),
                                                                        1,
                                                                        LongVector.of(3, -1),
                                                                        1))
                                                        .get(0)))
                        .collect(Collectors.joining(" "));
        String text =
                HexFormat.of()
                        .formatHex(
                                ((BytesVector)
                                                run(
                                                        bind("uniqState", DataType.STRING),
                                                        1,
                                                        BytesVector.of("coppice".getBytes(UTF_8)),
                                                        1))
                                        .get(0));
        assertThat(states + " " + text)
                .isEqualTo(
                        "0104 0104 0100040004 010206 0120202c651b7771d9e4ed8f01dbe4140b1d00 01040601"
                                + " 010c81808080808080f07f000282808080808080f8ff010002 01040601 0110745b4c90cca0af3d00");
    }

    @Test
    void smallDecimalsSumExactlyPastTheRangeOfALong() {
        DataType type = DataType.decimal(18, 0);
        Accumulator sums =
                AggregateRegistry.bind("sum", List.of(), List.of(type), false).newAccumulator();
        sums.grow(2);
        long each = (1L << 55) - 1;
        for (int batch = 0; batch < 1000; batch++) {
            sums.add(
                    new int[] {0, 1, 0},
                    new Vector[] {LongVector.of(each, -each, each)},
                    3,
                    Scratch.HEAP);
        }
        Vector totals = sums.finish(0, 2, Scratch.HEAP);
        assertThat(List.of(Vectors.box(totals, 0), Vectors.box(totals, 1)))
                .containsExactly(
                        BigInteger.valueOf(each).multiply(BigInteger.valueOf(2000)),
                        BigInteger.valueOf(each).multiply(BigInteger.valueOf(-1000)));
    }
}
