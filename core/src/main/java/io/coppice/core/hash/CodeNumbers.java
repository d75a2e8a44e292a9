package io.coppice.core.hash;

import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;

/// Remembers, for one thread, the number that each entry of a dictionary was found to have. So only
/// the first row with each code is looked up.
public final class CodeNumbers {
    // Added to a number, which may be -1, so that 0 is left for an entry that has none yet.
    private static final int KNOWN = 2;
    private static final int PENDING = -1;

    private final RecentDictionaries<int[]> dictionaries = new RecentDictionaries<>();

    /// Numbers the rows of a flat vector without NULLs.
    public interface Lookup {
        void number(Vector entries, int[] numbers, Scratch scratch);
    }

    /// Whether a vector's codes are worth it.
    public static boolean suit(DictionaryVector coded) {
        return coded.shared() || coded.dictionary().size() <= coded.size();
    }

    /// Writes the number of each row that is not NULL. New entries are looked up in the order of
    /// their rows.
    public void number(DictionaryVector coded, Lookup lookup, int[] numbers, Scratch scratch) {
        Vector entries = coded.dictionary();
        int[] known =
                coded.shared()
                        ? dictionaries.get(entries, () -> new int[entries.size()])
                        : Vectors.zeros(entries.size(), scratch);
        if (!read(known, coded.codes(), coded.size(), numbers)) {
            learn(known, coded, lookup, numbers, scratch);
        }
    }

    /// Tells whether all codes were known.
    private static boolean read(int[] known, int[] codes, int rows, int[] numbers) {
        int signs = 0;
        for (int row = 0; row < rows; row++) {
            int number = known[codes[row]];
            numbers[row] = number - KNOWN;
            signs |= number - 1;
        }
        return signs >= 0;
    }

    private static void learn(
            int[] known, DictionaryVector coded, Lookup lookup, int[] numbers, Scratch scratch) {
        int[] codes = coded.codes();
        int[] fresh = scratch.ints(coded.size());
        int count = 0;
        for (int row = 0; row < coded.size(); row++) {
            if (known[codes[row]] == 0 && !coded.isNull(row)) {
                known[codes[row]] = PENDING;
                fresh[count++] = codes[row];
            }
        }
        if (count > 0) {
            lookup.number(coded.dictionary().gather(fresh, count, scratch), numbers, scratch);
            for (int i = 0; i < count; i++) {
                known[fresh[i]] = numbers[i] + KNOWN;
            }
            read(known, codes, coded.size(), numbers);
        }
    }
}
