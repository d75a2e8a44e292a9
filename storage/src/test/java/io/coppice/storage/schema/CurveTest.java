package io.coppice.storage.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.vector.Scratch;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CurveTest {
    @ParameterizedTest
    @CsvSource({"2, 5", "3, 4", "5, 2"})
    void visitsEveryCellOnceAndOnlyEverStepsToANeighbour(int axes, int bits) {
        int cells = 1 << (axes * bits);
        int mask = (1 << bits) - 1;
        int[][] points = new int[axes][];
        Arrays.setAll(
                points,
                axis ->
                        IntStream.range(0, cells)
                                .map(cell -> cell >> (axis * bits) & mask)
                                .toArray());
        long[] distances = Curve.distances(points, bits, cells, Scratch.HEAP);
        assertThat(LongStream.of(distances).sorted())
                .containsExactlyElementsOf(LongStream.range(0, cells).boxed().toList());
        int[] path = new int[cells];
        IntStream.range(0, cells).forEach(cell -> path[(int) distances[cell]] = cell);
        for (int step = 1; step < cells; step++) {
            int from = path[step - 1];
            int to = path[step];
            assertThat(
                            IntStream.range(0, axes)
                                    .map(axis ->
                                            Math.abs(
                                                    (from >> (axis * bits) & mask)
                                                            - (to >> (axis * bits) & mask)))
                                    .sum())
                    .isOne();
        }
    }
}
