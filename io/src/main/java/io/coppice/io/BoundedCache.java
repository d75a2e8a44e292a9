package io.coppice.io;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Holds values up to a total weight, and drops those that have not been used for longest, by the
/// clock algorithm.
///
/// It has no keys: whoever adds a value keeps its [Entry]. So using a value takes no lock and no
/// look-up.
public final class BoundedCache {
    /// Drops nothing, and so keeps nothing alive either.
    public static final BoundedCache UNBOUNDED = new BoundedCache(Long.MAX_VALUE);

    /// No value weighs more than this share, so that the few that a query needs at once never drive
    /// each other out.
    private static final int LEAST_ENTRIES = 256;

    private final long capacity;
    private final SequencedSet<Entry<?>> clock = new LinkedHashSet<>();
    private long weight;

    /// One value, until it is dropped.
    public final class Entry<T> {
        private final AtomicReference<@Nullable T> value;
        private final Consumer<T> onDrop;
        private long ownWeight;
        // A lost write only costs a reload.
        private boolean used = true;

        private Entry(T value, Consumer<T> onDrop) {
            this.value = new AtomicReference<>(value);
            this.onDrop = onDrop;
        }

        /// The value, unless it has been dropped.
        public @Nullable T get() {
            if (!used) {
                used = true;
            }
            return value.get();
        }

        /// Counts more weight for a value that has grown.
        public void grow(long more) {
            if (capacity < Long.MAX_VALUE) {
                weigh(this, more).forEach(Entry::release);
            }
        }

        public void drop() {
            if (capacity < Long.MAX_VALUE) {
                remove(this);
            }
            release();
        }

        private void release() {
            T held = value.getAndSet(null);
            if (held != null) {
                onDrop.accept(held);
            }
        }
    }

    public BoundedCache(long capacity) {
        this.capacity = capacity;
    }

    /// Adds a value, and drops others to make room.
    ///
    /// @param onDrop runs once, on any thread, when [Entry#get] no longer gives the value
    public <T> Entry<T> add(T value, long valueWeight, Consumer<T> onDrop) {
        Entry<T> entry = new Entry<>(value, onDrop);
        if (capacity < Long.MAX_VALUE) {
            synchronized (this) {
                clock.add(entry);
            }
            entry.grow(valueWeight);
        }
        return entry;
    }

    /// The most that a value counts for.
    public long heaviest() {
        return Math.max(1, capacity / LEAST_ENTRIES);
    }

    public synchronized long weight() {
        return weight;
    }

    public synchronized boolean isFull() {
        return weight >= capacity;
    }

    /// Returns the entries that must go.
    private synchronized List<Entry<?>> weigh(Entry<?> entry, long more) {
        List<Entry<?>> victims = new ArrayList<>(0);
        if (clock.contains(entry)) {
            long counted = Math.min(more, heaviest() - entry.ownWeight);
            entry.ownWeight += counted;
            weight += counted;
        }
        // Readers may mark entries as fast as the hand clears them, so it goes round only once.
        for (int chances = clock.size(); weight > capacity; chances--) {
            Entry<?> oldest = clock.removeFirst();
            if (oldest.equals(entry) || (oldest.used && chances > 0)) {
                oldest.used = false;
                clock.add(oldest);
            } else {
                weight -= oldest.ownWeight;
                victims.add(oldest);
            }
        }
        return victims;
    }

    private synchronized void remove(Entry<?> entry) {
        weight -= clock.remove(entry) ? entry.ownWeight : 0;
    }
}
