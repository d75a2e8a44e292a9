package io.coppice.core.time;

import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;

/// A time zone's UTC offsets as a table. Instants are epoch seconds; a local time is the epoch
/// second that a UTC clock with the same reading would have.
///
/// The table runs to the year 2500. Later instants are folded back by whole eras of 400 years, in
/// which the recurring rules repeat exactly.
public final class ZoneOffsets {
    private static final ConcurrentHashMap<ZoneId, ZoneOffsets> CACHE = new ConcurrentHashMap<>();
    private static final long TABLE_START = Civil.epochDay(1800, 1, 1) * Civil.SECONDS_PER_DAY;
    private static final long TABLE_END = Civil.epochDay(2500, 1, 1) * Civil.SECONDS_PER_DAY;
    private static final long ERA = Civil.DAYS_PER_ERA * Civil.SECONDS_PER_DAY;
    private static final int BUCKET_SHIFT = 22;

    public static final ZoneOffsets UTC = of(ZoneId.of("UTC"));

    private final ZoneId zone;

    /// Offset `i` holds before `transitions[i]`. The last transition is a sentinel.
    private final long[] transitions;

    private final int[] offsets;

    /// For each stretch of 48 days, the offset in force at its start.
    private final char[] buckets;

    private final boolean fixed;

    /// A zone with other rules than its own. [#of] gives the usual ones.
    public ZoneOffsets(ZoneId zone, ZoneRules rules) {
        this.zone = zone;
        Instant start = Instant.ofEpochSecond(TABLE_START);
        List<ZoneOffsetTransition> changes = new ArrayList<>();
        ZoneOffsetTransition change = rules.nextTransition(start);
        while (change != null && change.toEpochSecond() < TABLE_END + ERA / 200) {
            changes.add(change);
            change = rules.nextTransition(change.getInstant());
        }
        fixed = changes.isEmpty();
        transitions = new long[changes.size() + 1];
        offsets = new int[changes.size() + 1];
        offsets[0] = rules.getOffset(start).getTotalSeconds();
        for (int i = 0; i < changes.size(); i++) {
            transitions[i] = changes.get(i).toEpochSecond();
            offsets[i + 1] = changes.get(i).getOffsetAfter().getTotalSeconds();
        }
        transitions[changes.size()] = Long.MAX_VALUE;
        buckets = new char[fixed ? 0 : (int) ((TABLE_END - TABLE_START) >> BUCKET_SHIFT) + 1];
        int index = 0;
        for (int bucket = 0; bucket < buckets.length; bucket++) {
            while (transitions[index] <= TABLE_START + ((long) bucket << BUCKET_SHIFT)) {
                index++;
            }
            buckets[bucket] = (char) index;
        }
    }

    public static ZoneOffsets of(ZoneId zone) {
        return CACHE.computeIfAbsent(zone, _ -> new ZoneOffsets(zone, zone.getRules()));
    }

    public ZoneId zone() {
        return zone;
    }

    /// Whether the offset never changes.
    public boolean isFixed() {
        return fixed;
    }

    /// Seconds east of UTC at an instant.
    public int offsetAt(long instant) {
        return fixed ? offsets[0] : offsets[indexAt(instant - foldOf(instant))];
    }

    public long toLocal(long instant) {
        return instant + offsetAt(instant);
    }

    public long localDay(long instant) {
        return Civil.dayOfSecond(toLocal(instant));
    }

    /// The instant at which clocks read `local`. A repeated reading gives the earlier instant. A
    /// skipped one is taken at the new offset, so 02:30 in a skipped hour comes out as 01:30.
    public long toInstant(long local) {
        if (fixed) {
            return local - offsets[0];
        }
        return local - offsets[indexOfLocal(local - foldOf(local))];
    }

    /// The first instant at which clocks read `local` or later. It never falls as `local` rises.
    public long firstInstantFrom(long local) {
        if (fixed) {
            return local - offsets[0];
        }
        long fold = foldOf(local);
        int index = indexOfLocal(local - fold);
        long instant = local - offsets[index];
        return index == 0 ? instant : Math.max(instant, transitions[index - 1] + fold);
    }

    /// The first instant of a local day, which is not 00:00 where midnight was skipped.
    public long startOfDay(long localDay) {
        return firstInstantFrom(localDay * Civil.SECONDS_PER_DAY);
    }

    /// The first instant after `instant` that has a new offset, or `Long.MAX_VALUE`.
    public long nextTransition(long instant) {
        if (fixed) {
            return Long.MAX_VALUE;
        }
        long fold = foldOf(instant);
        long next = transitions[indexAt(instant - fold)];
        return next > Long.MAX_VALUE - fold ? Long.MAX_VALUE : next + fold;
    }

    private static long foldOf(long second) {
        return second < TABLE_END ? 0 : ((second - TABLE_END) / ERA + 1) * ERA;
    }

    private int indexAt(long instant) {
        if (instant < TABLE_START) {
            return 0;
        }
        int index = buckets[(int) ((instant - TABLE_START) >> BUCKET_SHIFT)];
        while (transitions[index] <= instant) {
            index++;
        }
        return index;
    }

    private int indexOfLocal(long local) {
        // No offset reaches a day, so the search may start a day early.
        int index = indexAt(Math.max(local, TABLE_START) - Civil.SECONDS_PER_DAY);
        while (transitions[index] <= Math.max(local, TABLE_START) - offsets[index]) {
            index++;
        }
        return index;
    }
}
