package io.coppice.core.hash;

import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Extremes;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// An array in front of a key table, for keys that have few possible values: dictionary codes,
/// constants and narrow ranges of integers. Each column is a digit, the digits are the index, and
/// only the first row with each index is hashed. The digits follow the data.
final class DirectIndex {
    private static final int MAX_CELLS = 1 << 20;
    private static final int UNSEEN = -1;
    private static final int PENDING = -2;

    /// Numbers keys the slow way.
    interface Fallback {
        void add(List<Vector> keys, int rows, int[] numbers, Scratch scratch);
    }

    /// The values `low` to `high` of a column, or of its codes. Digit 0 is for NULL, if the column
    /// has it.
    ///
    /// @param source the shared dictionary or the constant that the codes refer to
    private record Digit(@Nullable Vector source, long low, long high, boolean nullable) {
        long base() {
            return high - low + (nullable ? 2 : 1);
        }
    }

    private final List<DataType> types;
    private final Fallback fallback;
    private List<Digit> digits = List.of();
    private int[] cells = {};
    private long rowsSinceReset;

    DirectIndex(List<DataType> types, Fallback fallback) {
        this.types = types;
        this.fallback = fallback;
    }

    long byteSize() {
        return 4L * cells.length;
    }

    /// Numbers the keys, unless they have too many possible values.
    boolean add(List<Vector> keys, int rows, int[] numbers, Scratch scratch) {
        rowsSinceReset += rows;
        List<Digit> needed = new ArrayList<>(keys.size());
        List<Vector> columns = new ArrayList<>(keys.size());
        for (int c = 0; c < keys.size(); c++) {
            Vector key = keys.get(c);
            boolean integer = types.get(c).lane() == Lane.LONG;
            columns.add(integer && !(key instanceof ConstantVector) ? key.flat(scratch) : key);
            Digit digit = digitOf(columns.getLast(), integer, types.get(c).nullable());
            if (digit == null) {
                return false;
            }
            needed.add(digit);
        }
        if (!cover(needed)) {
            return false;
        }
        int[] indexes = Vectors.zeros(rows, scratch);
        for (int c = 0; c < keys.size(); c++) {
            mix(digits.get(c), columns.get(c), rows, indexes, scratch);
        }
        if (!lookUp(indexes, rows, numbers)) {
            learn(keys, indexes, rows, scratch);
            lookUp(indexes, rows, numbers);
        }
        return true;
    }

    private static @Nullable Digit digitOf(Vector key, boolean integer, boolean nullable) {
        Digit digit =
                switch (key) {
                    case LongVector longs ->
                            new Digit(
                                    null,
                                    Extremes.min(longs.values(), key.size()),
                                    Extremes.max(longs.values(), key.size()),
                                    nullable);
                    case ConstantVector constant ->
                            integer
                                    ? new Digit(
                                            null,
                                            constant.longValue(),
                                            constant.longValue(),
                                            nullable)
                                    : new Digit(constant, 0, 0, false);
                    case DictionaryVector coded when coded.shared() ->
                            new Digit(
                                    coded.dictionary(),
                                    0,
                                    coded.dictionary().size() - 1L,
                                    nullable);
                    default -> null;
                };
        return digit == null || digit.low < Long.MIN_VALUE / 4 || digit.high > Long.MAX_VALUE / 4
                ? null
                : digit;
    }

    @SuppressWarnings("ReferenceEquality") // A shared dictionary is known by its identity.
    private boolean sameSource(int column, Digit held, Digit needed) {
        return held.source == needed.source
                || (held.source instanceof ConstantVector a
                        && needed.source instanceof ConstantVector b
                        && RowOrder.compare(types.get(column), a.value(), 0, b.value(), 0) == 0);
    }

    private boolean cover(List<Digit> needed) {
        boolean covered = !digits.isEmpty();
        List<Digit> widened = new ArrayList<>(needed);
        for (int c = 0; c < digits.size(); c++) {
            Digit held = digits.get(c);
            Digit wanted = needed.get(c);
            boolean same = sameSource(c, held, wanted);
            covered &= same && wanted.low >= held.low && wanted.high <= held.high;
            if (same) {
                // The room to spare lets a growing range be rebuilt only now and then.
                long spare = held.base() / 2;
                widened.set(
                        c,
                        new Digit(
                                wanted.source,
                                wanted.low < held.low ? wanted.low - spare : held.low,
                                wanted.high > held.high ? wanted.high + spare : held.high,
                                held.nullable));
            }
        }
        // Sorted input outgrows any array, but each of its batches fits a small one.
        return covered || reset(widened) || reset(needed);
    }

    /// Starts afresh, if the rows since the last time pay for clearing the array.
    private boolean reset(List<Digit> wanted) {
        double size = 1;
        for (Digit digit : wanted) {
            size *= (double) digit.base();
        }
        if (size > (double) Math.min(MAX_CELLS, 8 * rowsSinceReset)) {
            return false;
        }
        digits =
                wanted.stream()
                        .map(digit ->
                                digit.source instanceof ConstantVector constant
                                        ? new Digit(constant.copy(), 0, 0, false)
                                        : digit)
                        .toList();
        cells = new int[(int) size];
        Arrays.fill(cells, UNSEEN);
        rowsSinceReset = 0;
        return true;
    }

    private static void mix(Digit digit, Vector column, int rows, int[] indexes, Scratch scratch) {
        int base = (int) digit.base();
        if (base == 1) {
            return;
        }
        int shift = (digit.nullable ? 1 : 0) - (int) digit.low;
        int[] values =
                column instanceof DictionaryVector coded
                        ? coded.codes()
                        : narrowed(column.longs(scratch), rows, scratch);
        long[] validity = digit.nullable ? column.validity() : null;
        if (validity == null) {
            for (int i = 0; i < rows; i++) {
                indexes[i] = indexes[i] * base + values[i] + shift;
            }
        } else {
            for (int i = 0; i < rows; i++) {
                indexes[i] =
                        indexes[i] * base
                                + ((values[i] + shift) & -(int) (validity[i >>> 6] >>> i & 1));
            }
        }
    }

    private static int[] narrowed(long[] values, int rows, Scratch scratch) {
        int[] narrow = scratch.ints(rows);
        for (int i = 0; i < rows; i++) {
            narrow[i] = (int) values[i];
        }
        return narrow;
    }

    /// Tells whether every index was known.
    private boolean lookUp(int[] indexes, int rows, int[] numbers) {
        int[] known = cells;
        int signs = 0;
        for (int i = 0; i < rows; i++) {
            int number = known[indexes[i]];
            numbers[i] = number;
            signs |= number;
        }
        return signs >= 0;
    }

    private void learn(List<Vector> keys, int[] indexes, int rows, Scratch scratch) {
        int[] firsts = scratch.ints(rows);
        int count = 0;
        for (int i = 0; i < rows; i++) {
            if (cells[indexes[i]] == UNSEEN) {
                cells[indexes[i]] = PENDING;
                firsts[count++] = i;
            }
        }
        int[] numbers = scratch.ints(count);
        fallback.add(
                new Batch(keys, rows).gather(firsts, count, scratch).columns(),
                count,
                numbers,
                scratch);
        for (int i = 0; i < count; i++) {
            cells[indexes[firsts[i]]] = numbers[i];
        }
    }
}
