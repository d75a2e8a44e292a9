package io.coppice.engine.lookup;

import io.coppice.storage.table.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/// The dictionaries that are in memory, by the ids of their definitions.
public final class LoadedDictionaries {
    public record Loaded(KeyedRows rows, Instant at, Duration took) {}

    private final Map<Long, Loaded> loaded = new ConcurrentHashMap<>();

    public Optional<Loaded> find(long id) {
        return Optional.ofNullable(loaded.get(id));
    }

    public void put(long id, Loaded dictionary) {
        loaded.put(id, dictionary);
    }

    public void forgetDropped(Snapshot now) {
        loaded.keySet().removeIf(id -> now.table(id) == null);
    }
}
