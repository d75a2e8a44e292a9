package io.coppice.capture.follow;

import io.coppice.capture.schema.Observation;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/// Readings of the catalog that wait for the stream to reach them. One stays until its effect is
/// committed, since a stream that breaks starts again from the last commit.
final class Observations {
    private final ConcurrentSkipListMap<Long, Observation> byPosition =
            new ConcurrentSkipListMap<>();
    private final AtomicBoolean triggerFailed = new AtomicBoolean();
    private final long since = System.nanoTime();

    /// A time before all readings.
    long since() {
        return since;
    }

    void add(Observation observation) {
        byPosition.put(observation.position(), observation);
    }

    @Nullable Observation after(long position) {
        Map.Entry<Long, Observation> next =
                byPosition.isEmpty() ? null : byPosition.higherEntry(position);
        return next == null ? null : next.getValue();
    }

    boolean includes(long position) {
        return byPosition.containsKey(position);
    }

    void forgetThrough(long position) {
        byPosition.headMap(position, true).clear();
    }

    /// Has the next reading count in full.
    void distrustTrigger() {
        triggerFailed.set(true);
    }

    boolean takeDistrust() {
        return triggerFailed.getAndSet(false);
    }
}
