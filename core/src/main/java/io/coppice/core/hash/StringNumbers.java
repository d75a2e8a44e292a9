package io.coppice.core.hash;

import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;

/// Looks the rows of string vectors up in a [BytesTable], for one thread. A dictionary's entry is
/// hashed once, when a row first uses it. New strings, and NULL, are numbered in the order of their
/// rows.
public final class StringNumbers {
    private final BytesTable table;
    private final boolean adds;
    private final CodeNumbers codes = new CodeNumbers();

    /// @param adds whether a new string is added, rather than numbered [BytesTable#ABSENT]
    public StringNumbers(BytesTable table, boolean adds) {
        this.table = table;
        this.adds = adds;
    }

    public void number(Vector vector, int[] numbers, Scratch scratch) {
        long[] validity = vector.validity();
        if (validity == null) {
            numberPresent(vector, numbers, scratch);
            return;
        }
        int rows = vector.size();
        int[] nulls = scratch.ints(rows + Long.SIZE);
        int nullCount = Bits.positions(Bits.not(validity, rows, scratch), rows, nulls);
        if (adds && nullCount > 0 && table.findNull() == BytesTable.ABSENT) {
            numberPresent(
                    vector.slice(0, nulls[0], scratch).withValidity(null, scratch),
                    numbers,
                    scratch);
            table.addNull();
        }
        if (vector instanceof DictionaryVector coded && CodeNumbers.suit(coded)) {
            numberPresent(coded, numbers, scratch);
        } else {
            int[] present = scratch.ints(rows + Long.SIZE);
            int count = Bits.positions(validity, rows, present);
            numberPresent(
                    vector.gather(present, count, scratch).withValidity(null, scratch),
                    numbers,
                    scratch);
            for (int i = count - 1; i >= 0; i--) {
                numbers[present[i]] = numbers[i];
            }
        }
        for (int i = 0; i < nullCount; i++) {
            numbers[nulls[i]] = table.findNull();
        }
    }

    private void numberPresent(Vector vector, int[] numbers, Scratch scratch) {
        if (vector instanceof ConstantVector constant && vector.size() > 0) {
            numberPresent(constant.value().slice(0, 1, scratch), numbers, scratch);
            Arrays.fill(numbers, 0, vector.size(), numbers[0]);
        } else if (vector instanceof DictionaryVector coded && CodeNumbers.suit(coded)) {
            codes.number(coded, this::numberPresent, numbers, scratch);
        } else if (adds) {
            table.addAll(vector.asBytes(scratch), numbers, scratch);
        } else {
            table.findAll(vector.asBytes(scratch), numbers, scratch);
        }
    }
}
