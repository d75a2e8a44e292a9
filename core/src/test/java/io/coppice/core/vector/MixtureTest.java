package io.coppice.core.vector;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.type.DataType;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MixtureTest {
    @Test
    void putsItsTwoKindsOfRowsInOrder() {
        VectorBuilder entries = new VectorBuilder(DataType.STRING, 0);
        List.of("", "frequent").forEach(entries::appendString);
        VectorBuilder own = new VectorBuilder(DataType.STRING, 0);
        List.of("rare", "a rare and rather long one").forEach(own::appendString);
        Mixture mixture =
                new Mixture(
                        new long[] {0b10101},
                        new DictionaryVector(entries.build(), true, new int[] {1, 0, 1}, 3, null),
                        (BytesVector) own.build());

        BytesVector strings = mixture.toVector(Scratch.HEAP);
        BytesVector some = strings.gather(new int[] {4, 1, 1, 2}, 4, Scratch.HEAP);
        assertThat(IntStream.range(0, 4).mapToObj(some::string))
                .containsExactly("frequent", "rare", "rare", "");
        assertThat(IntStream.range(0, 5).mapToObj(strings::string))
                .containsExactly("frequent", "rare", "", "a rare and rather long one", "frequent");
        assertThat(
                        mixture.merged(
                                        DataType.INT64,
                                        LongVector.of(1, 3, 5),
                                        LongVector.of(2, 4),
                                        Scratch.HEAP)
                                .longs(Scratch.HEAP))
                .containsExactly(1, 2, 3, 4, 5);
    }
}
