package io.coppice.core.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SelectionTest {
    @Test
    void findsWhatSortingWould() {
        Random random = new Random(1);
        long[] extremes = {Long.MIN_VALUE, -1, 0, 1, Long.MAX_VALUE};
        for (int round = 0; round < 2000; round++) {
            int kinds = 1 + random.nextInt(round % 2 == 0 ? 5 : 500);
            long[] values =
                    random.ints(3 + random.nextInt(300), 0, kinds)
                            .mapToLong(kind ->
                                    kind < extremes.length
                                            ? extremes[extremes.length - 1 - kind]
                                            : StableHashes.mix(kind))
                            .toArray();
            long[] sorted = values.clone();
            int end = values.length - 1;
            Arrays.sort(sorted, 1, end);
            int place = random.nextInt(1, end);
            assertThat(Selection.select(values, 1, end, place)).isEqualTo(sorted[place]);
            Arrays.sort(values, 1, place);
            Arrays.sort(values, place + 1, end);
            assertThat(values).isEqualTo(sorted);
        }
    }
}
