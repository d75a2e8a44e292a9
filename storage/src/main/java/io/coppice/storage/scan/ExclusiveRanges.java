package io.coppice.storage.scan;

import io.coppice.core.bounds.Range;
import io.coppice.storage.statistics.Statistics;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/// Finds ranges of an integer column whose values lie in one granule of the table, and in no other.
/// If the table is sorted by the column, or by anything that rises with it, that is all of a
/// granule but its ends. Many threads may ask.
public final class ExclusiveRanges {
    private final TableVersion table;
    private final int columnId;
    private final Zones parts;
    private final Map<Integer, Zones> granules = new ConcurrentHashMap<>();

    public ExclusiveRanges(TableVersion table, int columnId) {
        this.table = table;
        this.columnId = columnId;
        parts = new Zones(table.columnZones(columnId).level(0));
    }

    /// Such a range around a value that has been read, if there is one. No other part than the
    /// value's own is opened.
    public Range.@Nullable Longs around(long value) {
        Range.Longs ofPart = parts.around(value);
        if (ofPart == null) {
            return null;
        }
        Range.Longs ofGranule =
                granules.computeIfAbsent(
                                parts.holder(value),
                                part ->
                                        new Zones(
                                                table.parts()
                                                        .get(part)
                                                        .file()
                                                        .zones(columnId, table.schema())
                                                        .level(0)))
                        .around(value);
        return ofGranule == null
                ? null
                : new Range.Longs(
                        /* min= */ Math.max(ofPart.min(), ofGranule.min()),
                        /* max= */ Math.min(ofPart.max(), ofGranule.max()));
    }

    /// A row of zones, in the order of their minimums.
    private static final class Zones {
        private final long[] mins;
        // Among the zones so far: the one that reaches furthest, its maximum, and the greatest
        // maximum of the others.
        private final int[] furthest;
        private final long[] reach;
        private final long[] secondReach;

        private record Zone(int index, long min, long max) {}

        Zones(Statistics statistics) {
            List<Zone> zones = new ArrayList<>();
            for (int zone = 0; zone < statistics.zones(); zone++) {
                if (statistics.bounds(zone).range() instanceof Range.Longs(long min, long max)) {
                    // Unsigned values that pass 2^63 may be any signed ones.
                    zones.add(
                            min <= max
                                    ? new Zone(zone, min, max)
                                    : new Zone(zone, Long.MIN_VALUE, Long.MAX_VALUE));
                }
            }
            zones.sort(Comparator.comparingLong(Zone::min));
            mins = zones.stream().mapToLong(Zone::min).toArray();
            furthest = new int[mins.length];
            reach = new long[mins.length];
            secondReach = new long[mins.length];
            for (int i = 0; i < mins.length; i++) {
                Zone zone = zones.get(i);
                boolean further = i == 0 || zone.max > reach[i - 1];
                furthest[i] = further ? zone.index : furthest[i - 1];
                reach[i] = further ? zone.max : reach[i - 1];
                secondReach[i] =
                        i == 0
                                ? Long.MIN_VALUE
                                : further ? reach[i - 1] : Math.max(secondReach[i - 1], zone.max);
            }
        }

        /// The last zone that starts no later than the value.
        private int lastFrom(long value) {
            int low = 0;
            int high = mins.length;
            while (low < high) {
                int middle = (low + high) >>> 1;
                if (mins[middle] <= value) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low - 1;
        }

        int holder(long value) {
            return furthest[lastFrom(value)];
        }

        Range.@Nullable Longs around(long value) {
            int last = lastFrom(value);
            if (last < 0 || value > reach[last] || value <= secondReach[last]) {
                return null;
            }
            return new Range.Longs(
                    Math.max(mins[last], secondReach[last] + 1),
                    last + 1 < mins.length
                            ? Math.min(reach[last], mins[last + 1] - 1)
                            : reach[last]);
        }
    }
}
