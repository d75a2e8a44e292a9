package io.coppice.storage.encoding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.expression.RangeTest;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Members;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.RandomRows;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BlockTest {
    private final RandomRows rows = new RandomRows(1);
    private final SplittableRandom random = new SplittableRandom(2);
    private final Scratch scratch = new Scratch();
    private final Set<Encoding> used = new HashSet<>();

    private Block encoded(DataType type, Vector vector) {
        ByteSink head = new ByteSink();
        ByteSink tail = new ByteSink();
        used.add(new BlockEncoder(type).write(vector, head, tail, scratch));
        scratch.release(0);
        return new Block(
                type,
                vector.size(),
                new ByteSource(head.array(), 0, head.size()),
                (at, length, buffer) -> System.arraycopy(tail.array(), at, buffer, 0, length),
                null,
                scratch);
    }

    @Test
    void everyTypeComesBackWholeOrInPart() {
        for (DataType type : RandomRows.TYPES) {
            for (int round = 0; round < 30; round++) {
                Vector vector = rows.vector(type, 1 + random.nextInt(round % 3 == 0 ? 12 : 700));
                Block block = encoded(type, vector);
                assertThat(RandomRows.boxed(block.decode(null, vector.size(), scratch)))
                        .as("%s", type)
                        .isEqualTo(RandomRows.boxed(vector));
                int share = 1 + random.nextInt(60);
                int[] picked =
                        IntStream.range(0, vector.size())
                                .filter(_ -> random.nextInt(share) == 0)
                                .toArray();
                assertThat(RandomRows.boxed(block.decode(picked, picked.length, scratch)))
                        .as("%s", type)
                        .isEqualTo(RandomRows.boxed(vector.gather(picked, picked.length, scratch)));
            }
        }
        assertThat(used)
                .containsAll(
                        Stream.of(Encoding.values())
                                .filter(encoding ->
                                        encoding != Encoding.DICTIONARY
                                                && encoding.compareTo(Encoding.LZ4) <= 0)
                                .toList());
    }

    @Test
    void rangesSelectOnEncodedDataWhatTheyWouldOnValues() {
        for (int round = 0; round < 3000; round++) {
            DataType type =
                    (round % 2 == 0 ? DataType.INT64 : DataType.UINT64)
                            .withNullable(round % 3 == 0);
            LongVector vector = (LongVector) rows.vector(type, 1 + random.nextInt(200));
            long a = end(type, vector);
            long b = end(type, vector);
            boolean rising = RowOrder.compare(type, a, b) <= 0;
            RangeTest test = new RangeTest(0, rising ? a : b, rising ? b : a, random.nextBoolean());
            long[] bits = encoded(type, vector).select(test, scratch);
            IntPredicate inside =
                    row ->
                            RowOrder.compare(type, vector.values()[row], test.min()) >= 0
                                    && RowOrder.compare(type, vector.values()[row], test.max())
                                            <= 0;
            assertThat(
                            BitSet.valueOf(Arrays.copyOf(bits, Bits.words(vector.size()))).stream()
                                    .toArray())
                    .isEqualTo(
                            IntStream.range(0, vector.size())
                                    .filter(row ->
                                            !vector.isNull(row)
                                                    && inside.test(row) != test.negated())
                                    .toArray());
        }
    }

    private long end(DataType type, LongVector vector) {
        return switch (random.nextInt(6)) {
            case 0 -> type.minValue();
            case 1 -> type.maxValue();
            case 2 -> random.nextLong() >> random.nextInt(64);
            default -> vector.values()[random.nextInt(vector.size())] + random.nextInt(-1, 2);
        };
    }

    @Test
    void setsSelectOnEncodedDataWhatTheyWouldOnValues() {
        for (int round = 0; round < 2000; round++) {
            LongVector vector = (LongVector) rows.vector(DataType.INT64, 1 + random.nextInt(400));
            long first = end(DataType.INT64, vector) - random.nextInt(100);
            long[] members = random.longs(3).toArray();
            long[] bits =
                    encoded(DataType.INT64, vector)
                            .select(
                                    new RangeTest(
                                            0,
                                            first,
                                            first + 191,
                                            false,
                                            new Members(first, members, 192)),
                                    scratch);
            IntPredicate member =
                    row ->
                            Long.compareUnsigned(vector.values()[row] - first, 192) < 0
                                    && Bits.get(members, (int) (vector.values()[row] - first));
            assertThat(
                            BitSet.valueOf(Arrays.copyOf(bits, Bits.words(vector.size()))).stream()
                                    .toArray())
                    .isEqualTo(IntStream.range(0, vector.size()).filter(member).toArray());
        }
    }

    @Test
    void lengthsThatTheStoredBytesCannotFillAreRefusedBeforeAnyRoomIsMade() {
        for (Encoding encoding : List.of(Encoding.PLAIN, Encoding.LZ4, Encoding.FSST)) {
            ByteSink head = new ByteSink();
            head.writeCount(1);
            head.writeRaw(new byte[1], 0, 1);
            IntegerEncoder.write(new long[] {2_000_000_000}, 1, head, scratch);
            IntegerEncoder.write(new long[] {1}, 1, head, scratch);
            assertThatThrownBy(() ->
                            new StoredText(
                                    encoding,
                                    new ByteSource(head.array(), 0, head.size()),
                                    1,
                                    null,
                                    scratch))
                    .hasMessageContaining("are stored in 1");
        }
    }
}
