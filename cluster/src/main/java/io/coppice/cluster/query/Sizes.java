package io.coppice.cluster.query;

import io.coppice.core.error.CoppiceException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/// The latest known rows of sharded tables, so that planning a join seldom costs a round trip.
public final class Sizes {
    private static final Duration GOOD_FOR = Duration.ofSeconds(10);

    private record Size(long rows, long nanos) {}

    private final Map<String, Size> known = new ConcurrentHashMap<>();

    long of(String table, LongSupplier counting) {
        Size size = known.get(table);
        if (size == null || System.nanoTime() - size.nanos > GOOD_FOR.toNanos()) {
            try {
                size = new Size(counting.getAsLong(), System.nanoTime());
            } catch (CoppiceException failure) {
                // The query will meet the same failure, unless it can do without that shard.
                size = new Size(size == null ? Integer.MAX_VALUE : size.rows, System.nanoTime());
            }
            known.put(table, size);
        }
        return size.rows;
    }
}
