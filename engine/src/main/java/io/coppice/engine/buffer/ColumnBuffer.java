package io.coppice.engine.buffer;

import static java.util.Objects.requireNonNull;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import org.jspecify.annotations.Nullable;

/// Puts stretches of vectors end to end. Strings stay codes for as long as they all come from
/// shared dictionaries, and those are one or fit a pool.
final class ColumnBuffer {
    private final DataType type;
    private final @Nullable DictionaryPool pool;
    private final int capacity;
    private final Scratch scratch;
    private @Nullable VectorBuilder flat;
    private int[] codes = {};
    private long @Nullable [] nulls;
    private int size;
    private boolean coded;
    private boolean pooled;
    // The last dictionary, and the pool's code for each of its own.
    private @Nullable Vector dictionary;
    private int[] pooledCodes = DictionaryPool.SAME_CODES;

    /// @param capacity the most rows that it will hold
    ColumnBuffer(DataType type, @Nullable DictionaryPool pool, int capacity, Scratch scratch) {
        this.type = type;
        this.pool = pool;
        this.capacity = capacity;
        this.scratch = scratch;
        coded = type.lane() == Lane.BYTES;
    }

    /// Makes room for that many bytes of flat strings.
    void expectBytes(long bytes) {
        flat().reserveBytes(bytes);
    }

    void append(Vector vector, int from, int count, Scratch temporary) {
        if (coded
                && vector instanceof DictionaryVector source
                && source.shared()
                && admits(source.dictionary())) {
            appendCodes(source, from, count);
            return;
        }
        if (coded && size > 0) {
            flat().append(build(), temporary);
        }
        coded = false;
        if (vector instanceof DictionaryVector
                || vector instanceof ConstantVector
                || vector instanceof BitVector) {
            flat().append(vector.slice(from, count, temporary), temporary);
        } else {
            flat().appendFlat(vector, from, count);
        }
    }

    private VectorBuilder flat() {
        if (flat == null) {
            flat = new VectorBuilder(type, capacity, scratch);
        }
        return flat;
    }

    @SuppressWarnings("ReferenceEquality") // A shared dictionary is known by its identity.
    private boolean admits(Vector wanted) {
        if (size == 0 || wanted == dictionary) {
            dictionary = wanted;
            return true;
        }
        int[] held =
                pool == null
                        ? null
                        : pooled
                                ? DictionaryPool.SAME_CODES
                                : pool.codesOf(requireNonNull(dictionary));
        int[] next = held == null ? null : requireNonNull(pool).codesOf(wanted);
        if (held == null || next == null) {
            return false;
        }
        for (int i = 0; held.length > 0 && i < size; i++) {
            codes[i] = held[codes[i]];
        }
        pooled = true;
        dictionary = wanted;
        pooledCodes = next;
        return true;
    }

    private void appendCodes(DictionaryVector source, int from, int count) {
        if (codes.length == 0) {
            codes = scratch.ints(capacity);
        }
        if (pooledCodes.length == 0) {
            System.arraycopy(source.codes(), from, codes, size, count);
        } else {
            int[] given = source.codes();
            for (int i = 0; i < count; i++) {
                codes[size + i] = pooledCodes[given[from + i]];
            }
        }
        long[] validity = source.validity();
        if (validity != null) {
            nulls = nulls == null ? scratch.clearBits(capacity) : nulls;
            for (int i = 0; i < count; i++) {
                nulls[(size + i) >>> 6] |=
                        (~validity[(from + i) >>> 6] >>> (from + i) & 1) << (size + i);
            }
        }
        size += count;
    }

    /// The rows so far, in this buffer's own arrays.
    Vector build() {
        if (!coded || dictionary == null) {
            return flat().build();
        }
        return new DictionaryVector(
                pooled ? requireNonNull(pool).entries() : dictionary,
                true,
                codes,
                size,
                nulls == null ? null : Bits.not(nulls, size, scratch));
    }
}
