package io.coppice.storage.statistics;

import java.util.ArrayList;
import java.util.List;

/// Statistics over ever coarser zones. Level 0 holds the leaves, and each zone above covers 16 of
/// the level below, up to one root. Only the leaves are stored: the rest follows from them.
public final class ZoneTree {
    private static final int FAN_OUT_BITS = 4;
    public static final int FAN_OUT = 1 << FAN_OUT_BITS;

    private final List<Statistics> levels = new ArrayList<>();

    /// @param withEntries whether all leaves share one dictionary
    public ZoneTree(Statistics leaves, boolean withEntries) {
        levels.add(leaves);
        while (levels.getLast().zones() > 1) {
            Statistics below = levels.getLast();
            StatisticsBuilder level = new StatisticsBuilder(leaves.type());
            for (int from = 0; from < below.zones(); from += FAN_OUT) {
                level.addUnion(below, from, Math.min(below.zones(), from + FAN_OUT), withEntries);
            }
            levels.add(level.build());
        }
    }

    public Statistics level(int level) {
        return levels.get(level);
    }

    /// The level of the root over this many leaves.
    public static int rootLevel(int leaves) {
        return Math.ceilDiv(32 - Integer.numberOfLeadingZeros(leaves - 1), FAN_OUT_BITS);
    }

    /// The first leaf under a zone, or `leaves` if the zone lies past them all.
    public static int firstLeaf(int level, int zone, int leaves) {
        return (int) Math.min((long) zone << (level * FAN_OUT_BITS), leaves);
    }
}
