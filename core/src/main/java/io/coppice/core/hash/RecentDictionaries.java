package io.coppice.core.hash;

import io.coppice.core.vector.Vector;
import java.util.IdentityHashMap;
import java.util.function.Supplier;

/// What one thread has worked out about the last few shared dictionaries that it met.
final class RecentDictionaries<T> {
    private static final int MOST = 16;
    private static final long MOST_ENTRIES = 1 << 21;

    private final IdentityHashMap<Vector, T> known = new IdentityHashMap<>();
    private long entries;

    T get(Vector dictionary, Supplier<T> fresh) {
        T found = known.get(dictionary);
        if (found == null) {
            if (known.size() == MOST || entries > MOST_ENTRIES) {
                known.clear();
                entries = 0;
            }
            found = fresh.get();
            known.put(dictionary, found);
            entries += dictionary.size();
        }
        return found;
    }
}
