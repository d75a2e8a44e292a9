package io.coppice.engine.join;

import static java.util.Objects.requireNonNull;

import io.coppice.core.hash.CodeNumbers;
import io.coppice.core.hash.RankedSet;
import io.coppice.core.hash.RowHashes;
import io.coppice.core.hash.RowTable;
import io.coppice.core.sort.Buckets;
import io.coppice.core.task.Tasks;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Mixture;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.pipeline.RowNumbers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Finds the rows of a join's build side by key. Once built, many threads probe it.
///
/// Each key has a number: its rank in a [RankedSet], for one integer key in a narrow range, and
/// else its first row.
final class JoinIndex {
    static final int NO_KEY = RowTable.ABSENT;

    /// With fewer rows, one thread builds it.
    static final int FEWEST_SHARED_ROWS = 1 << 16;

    private static final int PIECE_ROWS = 1 << 15;
    private static final int MOST_REGION_BITS = 8;

    private final Batch keys;
    private final @Nullable RankedSet dense;
    private final @Nullable RowTable table;
    // The rows with key number k are rows[starts[k] .. starts[k + 1]).
    private final int[] starts;
    private final int[] rows;
    private final int keyCount;
    private final int matchable;
    private final boolean rowsAreNumbers;

    /// Looks up one thread's probe keys.
    interface Prober {
        /// Writes each row's key number, or [#NO_KEY].
        void probe(Batch probeKeys, int[] numbers, Scratch scratch);
    }

    /// @param built the keys of all rows; with no key, all rows match any probe
    JoinIndex(List<DataType> types, Batch built, Tasks tasks) {
        int count = built.rows();
        long[] present = Bits.allSet(count, Scratch.HEAP);
        keys = comparable(built, present, Scratch.HEAP);
        matchable = Bits.count(present, count);
        dense =
                types.size() == 1 && types.getFirst().lane() == Lane.LONG
                        ? RankedSet.of(
                                keys.filter(present, Scratch.HEAP).column(0).longs(Scratch.HEAP),
                                matchable)
                        : null;
        int[] numbers = new int[count];
        int regionBits =
                Math.min(
                        MOST_REGION_BITS,
                        Integer.SIZE - Integer.numberOfLeadingZeros(count / FEWEST_SHARED_ROWS));
        table =
                dense != null || types.isEmpty()
                        ? null
                        : new RowTable(keys.columns(), count, regionBits, Scratch.HEAP);
        if (table != null) {
            fill(table, present, regionBits, numbers, tasks);
        } else if (dense != null) {
            dense.find(keys.column(0).longs(Scratch.HEAP), count, numbers);
        }
        clearAbsent(present, count, numbers, Scratch.HEAP);
        keyCount = dense != null ? dense.size() : table != null ? ownNumbers(numbers) : 1;
        rowsAreNumbers =
                !types.isEmpty()
                        && keyCount == count
                        && (table != null || ownNumbers(numbers) == count);
        if (rowsAreNumbers) {
            starts = Vectors.sequence(0, count + 1, Scratch.HEAP);
            rows = Arrays.copyOf(starts, count);
        } else {
            int past = table != null ? count : keyCount;
            for (int row = 0; matchable < count && row < count; row++) {
                numbers[row] = numbers[row] == NO_KEY ? past : numbers[row];
            }
            Buckets byKey = Buckets.of(numbers, count, past + 1, Scratch.HEAP);
            starts = byKey.starts();
            rows = matchable == count ? byKey.rows() : Arrays.copyOf(byKey.rows(), matchable);
        }
    }

    private static int ownNumbers(int[] numbers) {
        int own = 0;
        for (int row = 0; row < numbers.length; row++) {
            own += numbers[row] == row ? 1 : 0;
        }
        return own;
    }

    /// Hashes the rows in pieces, and then fills each region of the table with its own.
    private void fill(RowTable target, long[] present, int regionBits, int[] numbers, Tasks tasks) {
        long[] hashes = new long[keys.rows()];
        Buckets[] pieces = new Buckets[Math.ceilDiv(keys.rows(), PIECE_ROWS)];
        tasks.forEach(
                pieces.length,
                piece -> {
                    Batch some =
                            keys.slice(
                                    piece * PIECE_ROWS,
                                    Math.min(PIECE_ROWS, keys.rows() - piece * PIECE_ROWS),
                                    Scratch.HEAP);
                    long[] own = new RowHashes().of(some.columns(), some.rows(), Scratch.HEAP);
                    System.arraycopy(own, 0, hashes, piece * PIECE_ROWS, some.rows());
                    pieces[piece] =
                            Buckets.byHash(
                                    own,
                                    some.rows(),
                                    Long.SIZE - regionBits,
                                    regionBits,
                                    Scratch.HEAP);
                });
        tasks.forEach(
                1 << regionBits,
                region -> {
                    int[] members = Buckets.joined(pieces, PIECE_ROWS, region);
                    int kept = 0;
                    for (int row : members) {
                        members[kept] = row;
                        kept += Bits.get(present, row) ? 1 : 0;
                    }
                    target.add(
                            members,
                            kept,
                            hashes,
                            numbers,
                            regionBits == 0 ? Scratch.HEAP : new Scratch());
                });
    }

    private static void clearAbsent(long[] present, int count, int[] numbers, Scratch scratch) {
        int[] absent = scratch.ints(count - Bits.count(present, count) + Long.SIZE);
        for (int i = Bits.positions(Bits.not(present, count, scratch), count, absent) - 1;
                i >= 0;
                i--) {
            numbers[absent[i]] = NO_KEY;
        }
    }

    /// The keys such that equal ones have equal bits. Rows with a NULL or a NaN, which equal
    /// nothing, are cleared from `matchable`.
    static Batch comparable(Batch batch, long[] matchable, Scratch scratch) {
        List<Vector> columns = new ArrayList<>();
        for (Vector key : batch.columns()) {
            if (key.validity() != null) {
                Bits.and(matchable, key.validity(), batch.rows());
            }
            Vector values =
                    key instanceof DictionaryVector coded
                            ? coded.dictionary()
                            : key instanceof ConstantVector constant ? constant.value() : key;
            columns.add(
                    values instanceof DoubleVector
                            ? comparableFloats(
                                    key.doubles(scratch), batch.rows(), matchable, scratch)
                            : key.withValidity(null, scratch));
        }
        return new Batch(columns, batch.rows());
    }

    private static Vector comparableFloats(
            double[] values, int count, long[] matchable, Scratch scratch) {
        double[] unsignedZeros = scratch.doubles(count);
        for (int i = 0; i < count; i++) {
            unsignedZeros[i] = values[i] + 0.0;
            if (Double.isNaN(values[i])) {
                Bits.clear(matchable, i);
            }
        }
        return new DoubleVector(unsignedZeros, count);
    }

    int keyCount() {
        return keyCount;
    }

    /// One more than the greatest key number.
    int numberCount() {
        return table != null ? keys.rows() : keyCount;
    }

    /// Whether no key has two rows.
    boolean isUnique() {
        return !keys.columns().isEmpty() && matchable == keyCount;
    }

    boolean isEmpty() {
        return matchable == 0;
    }

    int[] starts() {
        return starts;
    }

    int[] rows() {
        return rows;
    }

    /// Replaces each key number by the place of its first row among the [#rows()].
    void toFirstPlaces(int[] numbers, int count) {
        if (isEmpty()) {
            Arrays.fill(numbers, 0, count, NO_KEY);
        } else if (!rowsAreNumbers && !(dense != null && isUnique())) {
            for (int i = 0; i < count; i++) {
                numbers[i] = starts[Math.max(0, numbers[i])] | (numbers[i] >> 31);
            }
        }
    }

    /// Whether each row's place among the [#rows()] is its own number.
    boolean rowsAreNumbers() {
        return rowsAreNumbers;
    }

    /// One column of all rows' keys. Under a NULL it may hold anything.
    Vector keys(int column) {
        return keys.column(column);
    }

    /// One column of the distinct keys, flat.
    Vector distinctKeys(int column) {
        if (dense != null) {
            return LongVector.of(dense.members());
        }
        int[] firsts = new int[keyCount + 1];
        for (int row = 0, found = 0; row < keys.rows(); row++) {
            firsts[found] = row;
            found += (starts[row] - starts[row + 1]) >>> 31;
        }
        return keys.column(column).gather(firsts, keyCount, Scratch.HEAP).flat(Scratch.HEAP);
    }

    long byteSize() {
        return keys.byteSize()
                + 4L * (starts.length + rows.length)
                + (dense == null ? 0 : dense.byteSize())
                + (table == null ? 0 : table.byteSize());
    }

    Prober newProber() {
        RowHashes hasher = new RowHashes();
        CodeNumbers codes = new CodeNumbers();
        CodeNumbers.Lookup lookup =
                (entries, found, scratch) ->
                        find(
                                List.of(entries),
                                Bits.allSet(entries.size(), scratch),
                                hasher,
                                found,
                                scratch);
        return (probeKeys, numbers, scratch) -> {
            int count = probeKeys.rows();
            long[] present = Bits.allSet(count, scratch);
            List<Vector> sought = comparable(probeKeys, present, scratch).columns();
            Mixture mixture = sought.size() == 1 ? Mixture.of(sought.getFirst()) : null;
            if (dense != null) {
                dense.find(sought.getFirst().longs(scratch), count, numbers);
            } else if (table == null) {
                Arrays.fill(numbers, 0, count, 0);
            } else if (sought.size() == 1
                    && sought.getFirst() instanceof DictionaryVector coded
                    && CodeNumbers.suit(coded)) {
                codes.number(coded, lookup, numbers, scratch);
            } else if (mixture != null) {
                int[] both = scratch.ints(count);
                codes.number(mixture.coded(), lookup, both, scratch);
                lookup.number(mixture.own(), numbers, scratch);
                System.arraycopy(numbers, 0, both, mixture.coded().size(), mixture.own().size());
                System.arraycopy(
                        RowNumbers.pick(both, mixture.places(scratch), count, scratch),
                        0,
                        numbers,
                        0,
                        count);
            } else {
                find(sought, present, hasher, numbers, scratch);
            }
            clearAbsent(present, count, numbers, scratch);
        };
    }

    private void find(
            List<Vector> sought, long[] present, RowHashes hasher, int[] numbers, Scratch scratch) {
        int size = sought.getFirst().size();
        int[] wanted = scratch.ints(size + Long.SIZE);
        requireNonNull(table)
                .find(
                        sought,
                        wanted,
                        Bits.positions(present, size, wanted),
                        hasher.of(sought, size, scratch),
                        numbers,
                        scratch);
    }
}
