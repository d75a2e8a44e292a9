package io.coppice.core.hash;

import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;

/// Looks the rows of string vectors up in a [BytesTable], for one thread. A dictionary's entry is
/// hashed once, when a row first uses it.
public final class StringNumbers {
    // Added to the number that an entry is known to have, so that 0 is left for the others.
    private static final int KNOWN = 2;

    private final BytesTable table;
    private final boolean adds;
    private final RecentDictionaries<int[]> dictionaries = new RecentDictionaries<>();

    /// @param adds whether a new string is added, rather than numbered [BytesTable#ABSENT]
    public StringNumbers(BytesTable table, boolean adds) {
        this.table = table;
        this.adds = adds;
    }

    public void number(Vector vector, int[] numbers, Scratch scratch) {
        int rows = vector.size();
        switch (vector) {
            case ConstantVector constant ->
                    Arrays.fill(numbers, 0, rows, number((BytesVector) constant.value(), 0));
            case DictionaryVector coded when coded.shared() || coded.dictionary().size() <= rows ->
                    numberCodes(coded, numbers, scratch);
            default -> {
                if (adds && vector.validity() == null) {
                    table.addAll(vector.asBytes(scratch), numbers, scratch);
                    return;
                }
                BytesVector strings = vector.asBytes(scratch);
                for (int i = 0; i < rows; i++) {
                    numbers[i] = strings.isNull(i) ? numberNull() : number(strings, i);
                }
            }
        }
    }

    private void numberCodes(DictionaryVector coded, int[] numbers, Scratch scratch) {
        BytesVector entries = (BytesVector) coded.dictionary();
        int[] known =
                coded.shared()
                        ? dictionaries.get(
                                entries, () -> Vectors.zeros(entries.size(), Scratch.HEAP))
                        : Vectors.zeros(entries.size(), scratch);
        int[] codes = coded.codes();
        long[] validity = coded.validity();
        for (int i = 0, rows = coded.size(); i < rows; i++) {
            if (validity != null && !Bits.get(validity, i)) {
                numbers[i] = numberNull();
                continue;
            }
            int number = known[codes[i]];
            if (number == 0) {
                number = number(entries, codes[i]) + KNOWN;
                known[codes[i]] = number;
            }
            numbers[i] = number - KNOWN;
        }
    }

    private int number(BytesVector strings, int row) {
        int from = strings.offsets()[row];
        return adds
                ? table.add(strings.bytes(), from, strings.length(row))
                : table.find(strings.bytes(), from, strings.length(row));
    }

    private int numberNull() {
        return adds ? table.addNull() : table.findNull();
    }
}
