package io.coppice.core.sort;

import io.coppice.core.vector.Scratch;
import java.util.Arrays;

/// Row numbers in the order of their buckets. Within a bucket they rise.
///
/// @param starts where each bucket starts among the rows, and at last their number
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Buckets(int[] rows, int[] starts) {
    /// Sorts the rows 0 to `count - 1`, of which row `i` is in bucket `numbers[i]`. Only the rows
    /// come from `scratch`.
    public static Buckets of(int[] numbers, int count, int buckets, Scratch scratch) {
        int[] starts = new int[buckets + 2];
        for (int row = 0; row < count; row++) {
            starts[numbers[row] + 2]++;
        }
        for (int bucket = 2; bucket < starts.length; bucket++) {
            starts[bucket] += starts[bucket - 1];
        }
        int[] rows = scratch.ints(count);
        for (int row = 0; row < count; row++) {
            rows[starts[numbers[row] + 1]++] = row;
        }
        return new Buckets(rows, starts);
    }

    /// The same by `bits` bits of the rows' hashes, from bit `shift` up.
    public static Buckets byHash(long[] hashes, int count, int shift, int bits, Scratch scratch) {
        int[] numbers = scratch.ints(count);
        int mask = (1 << bits) - 1;
        for (int row = 0; row < count; row++) {
            numbers[row] = (int) (hashes[row] >>> shift) & mask;
        }
        return of(numbers, count, 1 << bits, scratch);
    }

    public int size(int bucket) {
        return starts[bucket + 1] - starts[bucket];
    }

    /// The rows of one bucket, from buckets that were each made of `step` consecutive rows, which
    /// are numbered anew.
    public static int[] joined(Buckets[] pieces, int step, int bucket) {
        int[] rows = new int[Arrays.stream(pieces).mapToInt(piece -> piece.size(bucket)).sum()];
        int count = 0;
        for (int number = 0; number < pieces.length; number++) {
            Buckets piece = pieces[number];
            for (int i = piece.starts[bucket]; i < piece.starts[bucket + 1]; i++) {
                rows[count++] = number * step + piece.rows[i];
            }
        }
        return rows;
    }
}
