package io.coppice.engine.buffer;

import io.coppice.core.hash.BytesTable;
import io.coppice.core.hash.StringNumbers;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/// One dictionary for a column of strings that comes with several. It lets rows from many parts be
/// put together and stay coded, and equal strings then have equal codes. Many threads may use it.
final class DictionaryPool {
    /// What [#codesOf] gives for a dictionary that is the pool's own.
    static final int[] SAME_CODES = {};

    private final long mostBytes;
    private final BytesTable entries = new BytesTable();
    private final IdentityHashMap<Vector, int[]> codes = new IdentityHashMap<>();
    private @Nullable Vector latest;
    // All that was ever looked up, which bounds the time that threads spend here one after another.
    private long bytes;

    DictionaryPool(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /// The pool's code for each of a shared dictionary's, or `null` if it is full.
    synchronized int @Nullable [] codesOf(Vector dictionary) {
        int[] known = codes.get(dictionary);
        if (known == null && takes(dictionary.byteSize())) {
            known = new int[dictionary.size()];
            new StringNumbers(entries, true).number(dictionary, known, Scratch.HEAP);
            codes.put(dictionary, known);
        }
        return known;
    }

    /// Some strings as codes of the pool, or `null` if it is full.
    synchronized @Nullable DictionaryVector coded(Vector strings, Scratch scratch) {
        if (!takes(strings.byteSize())) {
            return null;
        }
        int[] numbers = scratch.ints(strings.size());
        new StringNumbers(entries, true).number(strings, numbers, scratch);
        return new DictionaryVector(entries(), true, numbers, strings.size(), strings.validity());
    }

    private boolean takes(long more) {
        bytes += more;
        return bytes <= mostBytes;
    }

    /// A shared dictionary of all entries so far.
    synchronized Vector entries() {
        if (latest == null || latest.size() < entries.size()) {
            latest = entries.entries();
            codes.put(latest, SAME_CODES);
        }
        return latest;
    }
}
