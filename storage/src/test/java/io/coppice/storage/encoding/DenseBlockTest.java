package io.coppice.storage.encoding;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.expression.RangeTest;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Members;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.RandomRows;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/// The encodings that only parts have, over values that are shaped to call for them.
class DenseBlockTest {
    private final SplittableRandom random = new SplittableRandom(3);
    private final Scratch scratch = new Scratch();
    private final Set<Encoding> used = EnumSet.noneOf(Encoding.class);
    private final ByteSink head = new ByteSink();
    private final ByteSink tail = new ByteSink();
    private int tailBytesRead;

    private Block encoded(BlockEncoder encoder, DataType type, Vector vector) {
        head.clear();
        tail.clear();
        used.add(encoder.write(vector, head, tail, scratch));
        scratch.release(0);
        return stored(type, vector.size());
    }

    private Block stored(DataType type, int count) {
        Block.Tail sections =
                (at, length, buffer) -> {
                    tailBytesRead += length;
                    System.arraycopy(tail.array(), at, buffer, 0, length);
                };
        return new Block(
                type, count, new ByteSource(head.array(), 0, head.size()), sections, null, scratch);
    }

    private void assertComesBack(Block block, Vector vector) {
        assertThat(RandomRows.boxed(block.decode(null, vector.size(), scratch)))
                .isEqualTo(RandomRows.boxed(vector));
        int share = 1 << random.nextInt(8);
        int[] picked =
                IntStream.range(0, vector.size()).filter(_ -> random.nextInt(share) == 0).toArray();
        assertThat(RandomRows.boxed(block.decode(picked, picked.length, scratch)))
                .isEqualTo(RandomRows.boxed(vector.gather(picked, picked.length, scratch)));
    }

    private static void assertSelects(long[] bits, int count, IntPredicate passes) {
        assertThat(BitSet.valueOf(Arrays.copyOf(bits, Bits.words(count))).stream().toArray())
                .isEqualTo(IntStream.range(0, count).filter(passes).toArray());
    }

    private long anyLong() {
        return random.nextLong() >> random.nextInt(64);
    }

    private LongVector shapedIntegers(int count) {
        long base = random.nextInt(4) == 0 ? Long.MAX_VALUE - random.nextInt(1000) : anyLong();
        long factor = random.nextBoolean() ? 1 : anyLong();
        long[] few = LongStream.generate(this::anyLong).limit(1 + random.nextInt(100)).toArray();
        boolean listed = random.nextInt(3) == 0;
        int width = random.nextInt(20);
        int outlierShare = 1 << random.nextInt(3, 16);
        VectorBuilder values = new VectorBuilder(DataType.INT64.withNullable(true), count);
        boolean nulls = random.nextBoolean();
        for (int i = 0; i < count; i++) {
            if (nulls && random.nextInt(9) == 0) {
                values.appendNull();
            } else {
                values.appendLong(
                        random.nextInt(outlierShare) == 0
                                ? anyLong()
                                : listed
                                        ? few[random.nextInt(few.length)]
                                        : base + factor * random.nextInt(1 << width));
            }
        }
        return (LongVector) values.build();
    }

    @Test
    void integersComeBackAndSelectAsTheirValuesDo() {
        for (int round = 0; round < 1000; round++) {
            DataType type = (round % 2 == 0 ? DataType.INT64 : DataType.UINT64).withNullable(true);
            int count = random.nextInt(500, 1100);
            LongVector vector = shapedIntegers(count);
            long[] values = vector.values();
            Block block = encoded(new BlockEncoder(type), type, vector);
            assertComesBack(block, vector);
            for (int tries = 0; tries < 4; tries++) {
                long a =
                        tries == 0
                                ? type.minValue()
                                : values[random.nextInt(count)] + random.nextInt(-1, 2);
                long b =
                        tries == 1
                                ? type.maxValue()
                                : tries == 2
                                        ? a
                                        : values[random.nextInt(count)] + random.nextInt(-1, 2);
                boolean rising = RowOrder.compare(type, a, b) <= 0;
                RangeTest test =
                        new RangeTest(0, rising ? a : b, rising ? b : a, random.nextBoolean());
                assertSelects(
                        block.select(test, scratch),
                        count,
                        row ->
                                !vector.isNull(row)
                                        && (Long.compareUnsigned(
                                                                values[row] - test.min(),
                                                                test.max() - test.min())
                                                        <= 0)
                                                != test.negated());
            }
            long first = values[0] - random.nextInt(64);
            long[] members = {random.nextLong()};
            assertSelects(
                    block.select(
                            new RangeTest(
                                    0, first, first + 63, false, new Members(first, members, 64)),
                            scratch),
                    count,
                    row ->
                            !vector.isNull(row)
                                    && Long.compareUnsigned(values[row] - first, 64) < 0
                                    && Bits.get(members, (int) (values[row] - first)));
        }
        assertThat(used).contains(Encoding.SCALED, Encoding.PATCHED, Encoding.INDEXED);
    }

    /// Words of any bytes, zeros and escapes among them.
    private BytesVector shapedText(int count, int distinct) {
        byte[][] words = new byte[1 + random.nextInt(300)][];
        int alphabet = 2 + random.nextInt(60);
        for (int i = 0; i < words.length; i++) {
            words[i] = new byte[random.nextInt(10)];
            for (int at = 0; at < words[i].length; at++) {
                words[i][at] = (byte) (random.nextInt(alphabet) - 2);
            }
        }
        VectorBuilder strings = new VectorBuilder(DataType.STRING.withNullable(true), count);
        for (int row = 0; row < count; row++) {
            SplittableRandom own = new SplittableRandom(random.nextInt(distinct));
            ByteSink text = new ByteSink();
            for (int left = own.nextInt(24); left > 0; left--) {
                byte[] word = words[own.nextInt(words.length)];
                text.writeRaw(word, 0, word.length);
                if (own.nextInt(50) == 0) {
                    text.writeByte(own.nextInt());
                }
            }
            if (random.nextInt(40) == 0) {
                strings.appendNull();
            } else {
                strings.appendBytes(text.array(), 0, text.size());
            }
        }
        return (BytesVector) strings.build().copy();
    }

    /// Each string is some of the one before, and a few bytes more.
    private BytesVector risingText(int count) {
        VectorBuilder strings = new VectorBuilder(DataType.STRING.withNullable(true), count);
        byte[] text = new byte[100];
        for (int row = 0, length = 0; row < count; row++) {
            length = Math.max(0, length - random.nextInt(random.nextInt(200) == 0 ? 100 : 4));
            for (int more = random.nextInt(5); more > 0 && length < text.length; more--) {
                text[length++] = (byte) random.nextInt();
            }
            if (random.nextInt(100) == 0) {
                strings.appendNull();
            } else {
                strings.appendBytes(text, 0, length);
            }
        }
        return (BytesVector) strings.build().copy();
    }

    @Test
    void textComesBackAndSelectsAsItsValuesDo() {
        DataType type = DataType.STRING.withNullable(true);
        BlockEncoder encoder = new BlockEncoder(type);
        for (int round = 0; round < 60; round++) {
            // The later blocks of a stream meet a table that was learned from other text.
            encoder = round % 3 == 0 ? new BlockEncoder(type) : encoder;
            int count = random.nextInt(2000, 3000);
            BytesVector vector =
                    round % 4 == 2
                            ? risingText(count)
                            : shapedText(count, round % 4 == 1 ? 900 : Integer.MAX_VALUE);
            Block block = encoded(encoder, type, vector);
            assertComesBack(block, vector);
            for (int tries = 0; tries < 10; tries++) {
                byte[] whole = vector.get(random.nextInt(count));
                byte[] text =
                        random.nextBoolean()
                                ? whole
                                : Arrays.copyOf(whole, random.nextInt(whole.length + 2));
                TextTest test =
                        new TextTest(
                                BytesVector.of(text), random.nextBoolean(), random.nextBoolean());
                assertSelects(
                        requireNonNull(block.select(test, scratch)),
                        count,
                        row -> {
                            int differs = Arrays.mismatch(text, vector.get(row));
                            return !vector.isNull(row)
                                    && (differs < 0 || (test.isPrefix() && differs == text.length))
                                            != test.negated();
                        });
            }
        }
        assertThat(used).contains(Encoding.FSST, Encoding.MIXED, Encoding.PREFIXED);
    }

    /// Checksums catch such damage first. This is about a file that was written wrongly.
    @Test
    void wrongBytesGiveAnErrorOrAsManyValues() {
        int errors = 0;
        for (int round = 0; round < 60; round++) {
            DataType type = (round % 2 == 0 ? DataType.STRING : DataType.INT64).withNullable(true);
            Vector vector =
                    round % 6 == 0
                            ? risingText(2000)
                            : round % 2 == 0
                                    ? shapedText(2000, round % 4 == 0 ? 900 : Integer.MAX_VALUE)
                                    : shapedIntegers(2000);
            Block _ = encoded(new BlockEncoder(type), type, vector);
            for (int tries = 0; tries < 20; tries++) {
                ByteSink target = tail.size() > 0 && random.nextBoolean() ? tail : head;
                int at = random.nextInt(Math.min(target.size(), 4 << random.nextInt(12)));
                int change = 1 + random.nextInt(255);
                target.array()[at] = (byte) (target.array()[at] ^ change);
                try {
                    assertThat(
                                    stored(type, 2000)
                                            .decode(null, 2000, scratch)
                                            .flat(scratch)
                                            .copy()
                                            .size())
                            .isEqualTo(2000);
                } catch (RuntimeException refused) {
                    errors++;
                }
                target.array()[at] = (byte) (target.array()[at] ^ change);
                scratch.release(0);
            }
        }
        assertThat(errors).isGreaterThan(100);
    }

    @Test
    void onlyTheWantedStreamsAreRead() {
        DataType pair = DataType.tuple(List.of(DataType.INT64, DataType.INT64));
        DataType type = DataType.array(pair);
        Vector keys = LongVector.of(random.longs(3000, 0, 16).toArray());
        Vector pairs =
                new TupleVector(
                        List.of(keys, LongVector.of(random.longs(3000).toArray())), 3000, null);
        int[] offsets = IntStream.rangeClosed(0, 1000).map(row -> 3 * row).toArray();
        Block block =
                encoded(new BlockEncoder(type), type, new ListVector(pairs, offsets, 1000, null));
        assertThat(block.decode(StreamSet.OWN, null, 1000, scratch).asList(scratch).length(999))
                .isEqualTo(3);
        assertThat(tailBytesRead).isZero();
        Vector elements =
                block.decode(StreamSet.ALL.at(0).at(0), null, 1000, scratch)
                        .asList(scratch)
                        .elements();
        assertThat(RandomRows.boxed(elements.asTuple(scratch).fields().getFirst()))
                .isEqualTo(RandomRows.boxed(keys));
        assertThat(tailBytesRead).isBetween(1500, 1600);
    }
}
