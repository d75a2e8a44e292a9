package io.coppice.core.hash;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyTableTest {
    private static final List<DataType> TYPES =
            List.of(
                    DataType.INT64.withNullable(true),
                    DataType.STRING.withNullable(true),
                    DataType.FLOAT64);

    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Vector> dictionaries =
            List.of(strings("a", "", "b"), strings("b", "c", "a", "b"));

    private static Vector strings(String... values) {
        VectorBuilder builder = new VectorBuilder(DataType.STRING, 0);
        Stream.of(values).forEach(builder::appendString);
        return builder.build();
    }

    private Vector column(int which, int rows) {
        Vector dictionary =
                which == 1
                        ? dictionaries.get(random.nextInt(8) / 7)
                        : DoubleVector.of(0.0, -0.0, Double.NaN);
        long low =
                random.nextInt(8) == 0
                        ? random.nextLong() >> random.nextInt(1, 64)
                        : random.nextInt(-9, 9);
        Vector values =
                which == 0
                        ? LongVector.of(random.longs(rows, low, low + 5).toArray())
                        : new DictionaryVector(
                                dictionary,
                                true,
                                random.ints(rows, 0, dictionary.size()).toArray(),
                                rows,
                                null);
        values =
                switch (random.nextInt(6)) {
                    case 0 ->
                            new ConstantVector(
                                    values.slice(0, 1, Scratch.HEAP).flat(Scratch.HEAP), rows);
                    case 1 -> values.flat(Scratch.HEAP);
                    default -> values;
                };
        long[] validity = random.longs(Bits.words(rows)).toArray();
        Bits.trim(validity, rows);
        return values.withValidity(
                which < 2 && random.nextBoolean() ? validity : null, Scratch.HEAP);
    }

    @Test
    void numbersKeysInOrderOfArrivalWhateverTheirForm() {
        for (List<Integer> columns :
                List.of(List.of(0), List.of(1), List.of(0, 1), List.of(1, 2, 0))) {
            KeyTable table = new KeyTable(columns.stream().map(TYPES::get).toList());
            Map<Object, Integer> expected = new LinkedHashMap<>();
            for (int batch = 0; batch < 300; batch++) {
                int rows = 1 + random.nextInt(100);
                List<Vector> keys = columns.stream().map(which -> column(which, rows)).toList();
                int[] wanted =
                        boxed(keys, rows).stream()
                                .mapToInt(
                                        key -> expected.computeIfAbsent(key, _ -> expected.size()))
                                .toArray();
                int[] numbers = new int[rows];
                table.add(keys, rows, numbers, Scratch.HEAP);
                assertThat(numbers).isEqualTo(wanted);
                table.new Finder().find(keys, rows, numbers, Scratch.HEAP);
                assertThat(numbers).isEqualTo(wanted);
            }
            assertThat(boxed(table.keys(0, table.size(), Scratch.HEAP), table.size()))
                    .containsExactlyElementsOf(expected.keySet());
        }
    }

    private static List<Object> boxed(List<Vector> keys, int rows) {
        return IntStream.range(0, rows)
                .mapToObj(row -> Vectors.box(new TupleVector(keys, rows, null), row))
                .toList();
    }

    @Test
    void numbersRisingKeysAndGoesOnWhenTheOrderEnds() {
        KeyTable table = new KeyTable(List.of(DataType.INT64.withNullable(true)));
        int[] numbers = new int[4];
        table.add(List.of(LongVector.of(Long.MIN_VALUE, 5, 5, 9)), 4, numbers, Scratch.HEAP);
        assertThat(numbers).containsExactly(0, 1, 1, 2);
        table.add(List.of(LongVector.of(9, 9, 10, Long.MAX_VALUE)), 4, numbers, Scratch.HEAP);
        assertThat(numbers).containsExactly(2, 2, 3, 4);
        table.add(List.of(LongVector.of(10, 0, 5, Long.MIN_VALUE)), 4, numbers, Scratch.HEAP);
        assertThat(numbers).containsExactly(3, 5, 1, 0);
    }

    @Test
    void ranksTheMembersOfADenseSet() {
        for (long least : new long[] {Long.MIN_VALUE, -40, Long.MAX_VALUE - 95}) {
            long[] values = random.longs(50, 0, 96).map(distance -> least + distance).toArray();
            RankedSet set = RankedSet.of(values, values.length);
            long[] sorted = Arrays.stream(values).sorted().distinct().toArray();
            long[] sought =
                    LongStream.concat(
                                    LongStream.range(-40, 140).map(distance -> least + distance),
                                    LongStream.of(Long.MIN_VALUE, 0, Long.MAX_VALUE))
                            .toArray();
            int[] numbers = new int[sought.length];
            set.find(sought, sought.length, numbers);
            assertThat(set.members()).isEqualTo(sorted);
            assertThat(numbers)
                    .isEqualTo(
                            Arrays.stream(sought)
                                    .mapToInt(value ->
                                            Math.max(-1, Arrays.binarySearch(sorted, value)))
                                    .toArray());
        }
    }
}
