package io.coppice.core.function.hashing;

import io.coppice.core.function.conversion.StoredBytes;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import org.jspecify.annotations.Nullable;

/// The hashes of a batch's rows, into which one column after another is folded. A tuple counts as
/// its fields, and an array as the hash of its length and then its elements'.
final class FoldedHashes {
    private static final long OF_NOTHING = 0xE28D_BDE7_FE22_E41CL;

    private final Algorithm algorithm;
    private final Hasher hasher;
    private final int rows;
    private final Scratch scratch;
    private final @Nullable TupleVector keys;
    private final long[] low;
    private final long[] high;
    private boolean isFirst = true;

    /// @param keys two words for each row, if the algorithm is given a key
    FoldedHashes(Algorithm algorithm, int rows, @Nullable TupleVector keys, Scratch scratch) {
        this.algorithm = algorithm;
        this.rows = rows;
        this.keys = keys;
        this.scratch = scratch;
        hasher = new Hasher(algorithm);
        low = scratch.longs(rows);
        high = algorithm.bits == 128 ? scratch.longs(rows) : low;
    }

    static boolean takes(DataType type) {
        return type.isComposite()
                ? type.elements().stream()
                        .allMatch(inner ->
                                (!inner.nullable() || inner.kind() == Kind.NOTHING)
                                        && (inner.kind() == Kind.NOTHING
                                                ? !inner.nullable()
                                                : takes(inner)))
                : StoredBytes.isFixed(type)
                        || type.kind() == Kind.STRING
                        || type.kind() == Kind.FIXED_STRING;
    }

    private Hasher hasher(int row) {
        if (keys != null) {
            hasher.useKey(
                    ((LongVector) keys.fields().getFirst()).values()[row],
                    ((LongVector) keys.fields().getLast()).values()[row]);
        }
        return hasher;
    }

    private void fold(int row, long next, long nextHigh, boolean first) {
        long hash = first ? next : hasher(row).combined(low[row], high[row], next, nextHigh);
        // The two are one array unless the hash has 128 bits, so the low word is written last.
        high[row] = first ? nextHigh : hasher.high;
        low[row] = hash;
    }

    /// @param values a flat vector
    void add(DataType type, Vector values) {
        switch (values) {
            case TupleVector tuples -> {
                for (int i = 0; i < tuples.fields().size(); i++) {
                    add(type.elements().get(i), tuples.fields().get(i));
                }
                if (tuples.fields().isEmpty()) {
                    addNothing();
                }
            }
            case ListVector lists -> addArrays(type.element(), lists);
            case BytesVector strings -> addStrings(strings.bytes(), strings.offsets());
            default -> addFixed(type, values);
        }
        isFirst = false;
    }

    private void addNothing() {
        for (int row = 0; row < rows; row++) {
            fold(row, algorithm.bits == 32 ? OF_NOTHING & 0xFFFF_FFFFL : OF_NOTHING, 0, isFirst);
        }
    }

    private void addStrings(byte[] bytes, int[] offsets) {
        for (int row = 0; row < rows; row++) {
            fold(
                    row,
                    hasher(row).of(bytes, offsets[row], offsets[row + 1] - offsets[row]),
                    hasher.high,
                    isFirst);
        }
    }

    private void addFixed(DataType type, Vector values) {
        int width = StoredBytes.width(type);
        // ClickHouse holds a DateTime64 as a decimal, whose bytes it hashes.
        if (!algorithm.mixesNumbers()
                || type.isDecimal()
                || type.kind() == Kind.DATE_TIME64
                || width > Long.BYTES) {
            for (int row = 0; row < rows; row++) {
                fold(row, hasher(row).of(type, width, values, row), hasher.high, isFirst);
            }
            return;
        }
        long mask = -1L >>> (64 - 8 * width);
        long[] words =
                values instanceof LongVector longs
                        ? longs.values()
                        : RowKernels.longs(
                                        rows, scratch, row -> StoredBytes.first(type, values, row))
                                .values();
        if (isFirst) {
            for (int row = 0; row < rows; row++) {
                low[row] = HashFunctions.hash64(words[row] & mask);
            }
        } else {
            for (int row = 0; row < rows; row++) {
                low[row] = hasher.combined(low[row], 0, HashFunctions.hash64(words[row] & mask), 0);
            }
        }
    }

    private void addArrays(DataType element, ListVector lists) {
        int[] offsets = lists.offsets();
        int count = offsets[rows];
        FoldedHashes elements =
                new FoldedHashes(
                        algorithm,
                        count,
                        keys == null
                                ? null
                                : keys.gather(
                                        Vectors.owners(offsets, rows, scratch), count, scratch),
                        scratch);
        elements.add(element, lists.elements());
        for (int row = 0; row < rows; row++) {
            fold(
                    row,
                    algorithm.bits == 64
                            ? HashFunctions.hash64(lists.length(row))
                            : HashFunctions.hash32(lists.length(row)),
                    0,
                    isFirst);
            for (int i = offsets[row]; i < offsets[row + 1]; i++) {
                fold(row, elements.low[i], elements.high[i], false);
            }
        }
    }

    Vector result() {
        if (isFirst) {
            addNothing();
        }
        return algorithm.bits < 128
                ? new LongVector(low, rows)
                : RowKernels.text(
                        rows,
                        16L * rows,
                        scratch,
                        (row, out) -> {
                            byte[] bytes = out.reserve(16);
                            Words.putLong(bytes, out.size(), low[row]);
                            Words.putLong(bytes, out.size() + 8, high[row]);
                            out.resize(out.size() + 16);
                        });
    }
}
