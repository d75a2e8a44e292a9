package io.coppice.engine.schedule;

import java.time.Duration;

/// The settings that execution reads.
///
/// @param maxThreads 0 for all cores
/// @param maxMemoryBytes 0 for no limit but the server's
/// @param externalSortBytes the size at which a sort spills even if there is room; 0 for the
///   default
/// @param externalGroupBytes the same for one thread's groups
/// @param timeLimit zero for none
/// @param tracesScans whether scans record what became of each granule
/// @param finalByPartition whether FINAL takes each partition by itself
public record QueryOptions(
        boolean skipping,
        boolean remembersFilters,
        int maxThreads,
        long maxMemoryBytes,
        long externalSortBytes,
        long externalGroupBytes,
        Duration timeLimit,
        boolean tracesScans,
        boolean finalByPartition,
        ReadLimits reads,
        ProjectionOptions projections) {
    public static final QueryOptions DEFAULT =
            new QueryOptions(
                    true,
                    true,
                    0,
                    0,
                    0,
                    0,
                    Duration.ZERO,
                    false,
                    false,
                    ReadLimits.NONE,
                    ProjectionOptions.DEFAULT);
}
