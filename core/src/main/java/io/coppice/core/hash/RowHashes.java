package io.coppice.core.hash;

import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Hashes the rows of some key columns, for one thread. Rows that [RowEquality] finds equal have
/// equal hashes, whatever the form of their vectors. Like all [Hashes], these are never stored.
public final class RowHashes {
    private static final long OF_NULL = 0x5851_F42D_4C95_7F2DL;

    /// The hashes of a shared dictionary's entries, taken once enough rows have used it.
    private static final class Entries {
        long rows;
        long @Nullable [] hashes;
    }

    private final RecentDictionaries<Entries> dictionaries = new RecentDictionaries<>();

    /// The hash of each row.
    public long[] of(List<Vector> keys, int rows, Scratch scratch) {
        long[] hashes = scratch.longs(rows);
        Arrays.fill(hashes, 0, rows, 0);
        for (Vector key : keys) {
            int mark = scratch.mark();
            long[] words = words(key, scratch);
            for (int i = 0; i < rows; i++) {
                hashes[i] = Hashes.combined(hashes[i], words[i]);
            }
            scratch.release(mark);
        }
        return hashes;
    }

    /// A word for each row, which is the same for equal values.
    private long[] words(Vector key, Scratch scratch) {
        long[] words = valueWords(key, scratch);
        long[] validity = key.validity();
        if (validity == null) {
            return words;
        }
        long[] cleared = scratch.longs(key.size());
        for (int i = 0; i < key.size(); i++) {
            cleared[i] = ((words[i] ^ OF_NULL) & -(validity[i >>> 6] >>> i & 1)) ^ OF_NULL;
        }
        return cleared;
    }

    private long[] valueWords(Vector key, Scratch scratch) {
        int rows = key.size();
        return switch (key) {
            case LongVector _, BitVector _ -> key.longs(scratch);
            case DoubleVector doubles -> Hashes.floatWords(doubles.values(), rows, scratch);
            case WideVector wide ->
                    of(
                            List.of(
                                    new LongVector(wide.high(), rows),
                                    new LongVector(wide.low(), rows)),
                            rows,
                            scratch);
            case BytesVector strings -> Hashes.of(strings, scratch);
            case TupleVector tuple -> of(tuple.fields(), rows, scratch);
            case ListVector lists -> ofLists(lists, scratch);
            case DictionaryVector coded -> ofCodes(coded, scratch);
            case ConstantVector constant -> {
                long[] words = scratch.longs(rows);
                Arrays.fill(words, 0, rows, valueWords(constant.value(), scratch)[0]);
                yield words;
            }
        };
    }

    private long[] ofLists(ListVector lists, Scratch scratch) {
        long[] elements = words(lists.elements(), scratch);
        int[] offsets = lists.offsets();
        long[] words = scratch.longs(lists.size());
        for (int row = 0; row < lists.size(); row++) {
            long hash = 0;
            for (int i = offsets[row]; i < offsets[row + 1]; i++) {
                hash = Hashes.combined(hash, elements[i]);
            }
            words[row] = hash;
        }
        return words;
    }

    private long[] ofCodes(DictionaryVector coded, Scratch scratch) {
        Vector dictionary = coded.dictionary();
        long[] known = null;
        if (coded.shared() && !(dictionary instanceof LongVector)) {
            Entries entries = dictionaries.get(dictionary, Entries::new);
            entries.rows += coded.size();
            if (entries.hashes == null && 4 * entries.rows >= dictionary.size()) {
                entries.hashes = valueWords(dictionary, Scratch.HEAP);
            }
            known = entries.hashes;
        } else if (dictionary.size() <= coded.size()) {
            known = valueWords(dictionary, scratch);
        }
        return known == null
                ? valueWords(coded.flat(scratch), scratch)
                : new LongVector(known, dictionary.size())
                        .gather(coded.codes(), coded.size(), scratch)
                        .values();
    }
}
