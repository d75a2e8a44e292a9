package io.coppice.core.hash;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowTableTest {
    private static final int ROWS = 3000;

    /// A hash with few bits makes many different keys agree, so that only comparing tells them
    /// apart.
    @ParameterizedTest
    @ValueSource(longs = {-1, 0xF0L << 56})
    void findsTheFirstRowWithEachKey(long hashMask) {
        SplittableRandom random = new SplittableRandom(hashMask);
        VectorBuilder words = new VectorBuilder(DataType.STRING, 0);
        IntStream.range(0, 12)
                .forEach(i -> words.appendString("long prefix ".repeat(i % 3) + i % 2));
        VectorBuilder lists = new VectorBuilder(DataType.array(DataType.FLOAT64), 0);
        long[] validity = Bits.allSet(ROWS, Scratch.HEAP);
        for (int row = 0; row < ROWS; row++) {
            for (int i = random.nextInt(3); i > 0; i--) {
                lists.child(0)
                        .appendDouble(new double[] {Double.NaN, 0.0, -0.0}[random.nextInt(3)]);
            }
            lists.endRow();
            if (random.nextInt(4) == 0) {
                Bits.clear(validity, row);
            }
        }
        Batch keys =
                new Batch(
                        List.of(
                                new DictionaryVector(
                                        words.build(),
                                        true,
                                        random.ints(ROWS, 0, 12).toArray(),
                                        ROWS,
                                        validity),
                                new LongVector(random.longs(ROWS, 0, 4).toArray(), ROWS, validity),
                                lists.build()),
                        ROWS);
        Map<List<Object>, Integer> seen = new HashMap<>();
        int[] expected =
                IntStream.range(0, ROWS)
                        .map(row ->
                                seen.computeIfAbsent(
                                        keys.columns().stream()
                                                .map(key -> Vectors.box(key, row))
                                                .toList(),
                                        _ -> row))
                        .toArray();

        int[] all = Vectors.sequence(0, ROWS, Scratch.HEAP);
        int[] firsts = new int[ROWS];
        RowTable table = new RowTable(keys.columns(), ROWS, 0, Scratch.HEAP);
        table.add(all, ROWS, hashes(keys, hashMask), firsts, Scratch.HEAP);
        assertThat(firsts).isEqualTo(expected);

        Batch flat = keys.flat(Scratch.HEAP);
        int[] found = new int[ROWS];
        table.find(flat.columns(), all, ROWS, hashes(flat, hashMask), found, Scratch.HEAP);
        assertThat(found).isEqualTo(expected);

        // No row has a NULL string beside a number.
        Batch other =
                new Batch(
                        List.of(
                                flat.column(0),
                                flat.column(1).copy().withValidity(null, Scratch.HEAP),
                                Vectors.defaults(lists.type(), ROWS, Scratch.HEAP)),
                        ROWS);
        table.find(
                other.columns(),
                IntStream.range(0, ROWS).filter(flat.column(0)::isNull).toArray(),
                flat.column(0).nullCount(),
                hashes(other, hashMask),
                found,
                Scratch.HEAP);
        assertThat(IntStream.range(0, ROWS).filter(flat.column(0)::isNull).map(row -> found[row]))
                .containsOnly(RowTable.ABSENT);
    }

    private static long[] hashes(Batch keys, long mask) {
        return Arrays.stream(new RowHashes().of(keys.columns(), ROWS, Scratch.HEAP))
                .map(hash -> hash & mask)
                .toArray();
    }
}
