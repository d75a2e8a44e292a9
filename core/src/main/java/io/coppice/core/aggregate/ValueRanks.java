package io.coppice.core.aggregate;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.text.Words;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;

/// One signed number for each value, such that a value with a lower one comes first in an order.
/// Values with the same rank tie if it [is whole][#isWhole], and else must be compared.
final class ValueRanks {
    /// A string's rank holds this many bytes, and then its length.
    private static final int HEAD = 7;

    private ValueRanks() {}

    /// For a vector in any form, without NULLs.
    static long[] of(SortOrder order, Vector values, Scratch scratch) {
        int rows = values.size();
        long[] ranks = scratch.longs(rows);
        if (values instanceof DictionaryVector coded && coded.dictionary().size() <= rows) {
            long[] entries = of(order, coded.dictionary(), scratch);
            int[] codes = coded.codes();
            for (int i = 0; i < rows; i++) {
                ranks[i] = entries[codes[i]];
            }
            return ranks;
        }
        long flipped = order.descending() ? -1 : 0;
        long mask = order.rankMask() ^ Long.MIN_VALUE;
        switch (values.flat(scratch)) {
            case LongVector longs -> {
                for (int i = 0; i < rows; i++) {
                    ranks[i] = longs.values()[i] ^ mask;
                }
            }
            case DoubleVector doubles -> {
                for (int i = 0; i < rows; i++) {
                    ranks[i] = order.rank(doubles.values()[i]) ^ Long.MIN_VALUE;
                }
            }
            case WideVector wide -> {
                for (int i = 0; i < rows; i++) {
                    long high = wide.high()[i];
                    long low = wide.low()[i];
                    ranks[i] =
                            (order.type().ordersUnsigned()
                                            ? high
                                            : high == low >> 63 ? low : high >> 63 ^ Long.MAX_VALUE)
                                    ^ mask;
                }
            }
            case BytesVector strings -> {
                byte[] bytes = strings.bytes();
                for (int i = 0; i < rows; i++) {
                    int length = Math.min(strings.length(i), HEAD + 1);
                    long head =
                            Long.reverseBytes(
                                    Words.getPartial(
                                            bytes, strings.offsets()[i], Math.min(length, HEAD)));
                    ranks[i] = (head | length) ^ Long.MIN_VALUE ^ flipped;
                }
            }
            default -> Arrays.fill(ranks, 0, rows, 0);
        }
        return ranks;
    }

    static boolean isWhole(SortOrder order, long rank) {
        Lane lane = order.type().lane();
        return lane == Lane.LONG
                || lane == Lane.DOUBLE
                || (lane == Lane.BYTES && ((order.descending() ? ~rank : rank) & 0xFF) <= HEAD);
    }
}
