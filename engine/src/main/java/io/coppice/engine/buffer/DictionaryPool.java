package io.coppice.engine.buffer;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/// The shared dictionaries of one column of strings, end to end. It lets rows from many parts be
/// put together and stay coded. Many threads may use it.
final class DictionaryPool {
    static final int FULL = -1;

    private final long mostBytes;
    private final VectorBuilder entries = new VectorBuilder(DataType.STRING, 0);
    private final IdentityHashMap<Vector, Integer> starts = new IdentityHashMap<>();
    private @Nullable Vector latest;
    private long bytes;

    DictionaryPool(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /// Where a dictionary's entries start in the pool, or [#FULL].
    synchronized int startOf(Vector dictionary) {
        Integer start = starts.get(dictionary);
        if (start != null) {
            return start;
        }
        bytes += dictionary.byteSize();
        if (bytes > mostBytes) {
            return FULL;
        }
        int end = entries.size();
        entries.appendFlat(dictionary, 0, dictionary.size());
        starts.put(dictionary, end);
        latest = null;
        return end;
    }

    /// A shared dictionary of all entries so far.
    synchronized Vector entries() {
        if (latest == null) {
            latest = entries.build();
            starts.put(latest, 0);
        }
        return latest;
    }
}
