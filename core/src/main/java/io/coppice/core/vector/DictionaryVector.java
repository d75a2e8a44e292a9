package io.coppice.core.vector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Rows as codes into a flat dictionary. Entries may repeat or go unused, and every code is in
/// range, under a NULL too.
///
/// A **shared** dictionary is on the heap and serves many batches, so work done on it may be cached
/// by its identity. Any other lives only as long as this vector.
public final class DictionaryVector extends Vector {
    private final Vector dictionary;
    private final boolean shared;
    private final int[] codes;

    /// @param dictionary flat, and without NULLs; see [#of]
    public DictionaryVector(
            Vector dictionary, boolean shared, int[] codes, int size, long @Nullable [] validity) {
        super(size, validity);
        this.dictionary = dictionary;
        this.shared = shared;
        this.codes = codes;
    }

    /// Picks from `entries`, which may be in any form and hold NULLs.
    public static Vector of(
            Vector entries,
            boolean shared,
            int[] codes,
            int size,
            long @Nullable [] validity,
            Scratch scratch) {
        long[] valid =
                Bits.both(
                        validity,
                        Bits.gather(entries.validity, codes, size, scratch),
                        size,
                        scratch);
        return switch (entries) {
            case ConstantVector _, DictionaryVector _, BitVector _ ->
                    entries.gather(codes, size, scratch).withValidity(valid, scratch);
            default ->
                    new DictionaryVector(
                            entries.validity == null
                                    ? entries
                                    : entries.withValidity(null, scratch),
                            shared && entries.validity == null,
                            codes,
                            size,
                            valid);
        };
    }

    public Vector dictionary() {
        return dictionary;
    }

    public boolean shared() {
        return shared;
    }

    public int[] codes() {
        return codes;
    }

    @Override
    public Vector flat(Scratch scratch) {
        Vector flat = dictionary.gather(codes, size, scratch);
        return validity == null ? flat : flat.withValidity(validity, scratch);
    }

    @Override
    public DictionaryVector withValidity(long @Nullable [] wanted, Scratch scratch) {
        return new DictionaryVector(dictionary, shared, codes, size, wanted);
    }

    @Override
    public DictionaryVector gather(int[] rows, int count, Scratch scratch) {
        int[] picked = scratch.ints(count);
        for (int i = 0; i < count; i++) {
            picked[i] = codes[rows[i]];
        }
        return new DictionaryVector(
                dictionary, shared, picked, count, Bits.gather(validity, rows, count, scratch));
    }

    @Override
    public Vector copy() {
        if (!shared && dictionary.size > size) {
            return flat(Scratch.HEAP).copy();
        }
        return new DictionaryVector(
                shared ? dictionary : dictionary.copy(),
                shared,
                Arrays.copyOf(codes, size),
                size,
                copyValidity());
    }

    @Override
    public long byteSize() {
        return 4L * size + (shared ? 0 : dictionary.byteSize());
    }
}
