package io.coppice.core.sort;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParallelSorterTest {
    private static final List<DataType> TYPES =
            List.of(
                    DataType.INT64,
                    DataType.UINT64,
                    DataType.FLOAT64,
                    DataType.STRING,
                    DataType.decimal(38, 0),
                    DataType.array(DataType.INT64));
    private static final double[] ODD_FLOATS = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY};

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
    void sortsAsAStableComparisonDoes(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int rows = 140_000;
        List<SortOrder> orders = new ArrayList<>();
        List<Vector> keys = new ArrayList<>();
        for (int key = 0; key <= seed % 3; key++) {
            DataType type =
                    TYPES.get(key == 0 ? seed % TYPES.size() : random.nextInt(TYPES.size()));
            boolean nulls = random.nextBoolean();
            orders.add(new SortOrder(type, random.nextBoolean(), random.nextBoolean()));
            keys.add(column(type, nulls, 1 << random.nextInt(1, 20), rows, random));
        }
        int[] expected =
                IntStream.range(0, rows)
                        .boxed()
                        .sorted((a, b) -> SortOrder.compare(orders, keys, a, keys, b))
                        .mapToInt(Integer::intValue)
                        .toArray();
        assertThat(Arrays.mismatch(ParallelSorter.sort(orders, keys, rows, Tasks.SERIAL), expected))
                .isNegative();
    }

    /// Skewed values, of which the strings share long prefixes.
    private static Vector column(
            DataType type, boolean nulls, int distinct, int rows, SplittableRandom random) {
        VectorBuilder column = new VectorBuilder(type, rows);
        for (int row = 0; row < rows; row++) {
            int number = (int) Math.pow(distinct + 1, random.nextDouble());
            long value = (number * 0x9E37_79B9_7F4A_7C15L) >> (number % 64);
            if (nulls && number % 5 == 2) {
                column.appendNull();
                continue;
            }
            switch (type.lane()) {
                case LONG -> column.appendLong(value);
                case DOUBLE ->
                        column.appendDouble(number < 12 ? ODD_FLOATS[number % 4] : (double) value);
                case WIDE -> column.appendWide(number % 3 - 1, value);
                case BYTES ->
                        column.appendString(
                                "a\0prefix/".repeat(number % 4)
                                        + Long.toString(value, 3).substring(0, 1)
                                        + "\u00e9".repeat(number % 7)
                                        + (number < 30 ? "" : number));
                default -> {
                    for (int i = number % 3; i > 0; i--) {
                        column.child(0).appendLong(value % 9);
                    }
                    column.endRow();
                }
            }
        }
        return column.build();
    }
}
