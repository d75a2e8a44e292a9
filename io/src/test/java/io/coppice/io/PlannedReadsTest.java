package io.coppice.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class PlannedReadsTest {
    private static final int KIB = 1 << 10;
    private static final int MIB = 1 << 20;

    private final List<ByteRange> requests = new CopyOnWriteArrayList<>();

    /// A file whose bytes follow from their positions.
    private final RangedInput remote =
            new RangedInput() {
                @Override
                public long size() {
                    return 100 * MIB;
                }

                @Override
                public int read(long position, ByteBuffer target) {
                    int count = target.remaining();
                    requests.add(new ByteRange(position, position + count));
                    for (int i = 0; i < count; i += KIB) {
                        target.put(i, (byte) ((position + i) / KIB));
                    }
                    target.position(count);
                    return count;
                }

                @Override
                public void close() {}
            };

    private static void check(RangedInput file, long position) throws IOException {
        assertThat(file.from(position).read()).isEqualTo((int) (position / KIB & 0xFF));
    }

    @Test
    void nearRangesShareARequestAndGapsCostNothing() throws IOException {
        List<List<ByteRange>> runs =
                List.of(
                        List.of(new ByteRange(0, KIB), new ByteRange(MIB, MIB + KIB)),
                        List.of(new ByteRange(4 * KIB, 6 * KIB)));
        try (RangedInput file = new ReadAhead(remote).expecting(runs)) {
            for (long position : List.of(0, 5 * KIB, MIB)) {
                check(file, position);
            }
            assertThat(requests)
                    .containsExactlyInAnyOrder(
                            new ByteRange(0, 6 * KIB), new ByteRange(MIB, MIB + KIB));
            check(file, 2 * MIB + KIB);
        }
    }

    @Test
    void runsLargerThanMemoryAreFetchedOnce() throws IOException {
        List<List<ByteRange>> runs =
                List.of(
                        List.of(new ByteRange(0, 40 * MIB)),
                        List.of(new ByteRange(50 * MIB, 90 * MIB)));
        try (RangedInput file = new ReadAhead(remote).expecting(runs)) {
            for (long position = 0; position < 40 * MIB; position += MIB + KIB) {
                check(file, position);
                check(file, 50 * MIB + position);
            }
        }
        assertThat(requests).doesNotHaveDuplicates().hasSize(20);
    }
}
