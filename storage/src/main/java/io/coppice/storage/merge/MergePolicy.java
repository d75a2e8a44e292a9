package io.coppice.storage.merge;

import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/// Picks the parts of a partition that are worth merging, by their sizes.
///
/// A merge must grow its largest input by some factor, so a row is rewritten a logarithmic number
/// of times. Inputs are neighbours in arrival, which keeps rows with equal keys in the order that
/// they came in.
final class MergePolicy {
    private static final long MAX_MERGED_ROWS = 1L << 28;
    private static final double BUSY_GROWTH = 3;
    private static final double QUIET_GROWTH = 1.25;
    private static final Duration QUIET_AFTER = Duration.ofSeconds(10);

    // Parts smaller than this cost about the same to rewrite, and so count as equals.
    private static final long SMALLEST_BYTES = 64 * 1024;

    private MergePolicy() {}

    /// The best merge of at most `maxBytes`, or no parts.
    static List<Part> choose(List<Part> partition, long maxBytes, Instant now) {
        boolean quiet =
                partition.stream()
                        .allMatch(part -> part.entry().written().plus(QUIET_AFTER).isBefore(now));
        List<Part> best = List.of();
        double lowestCost = Double.POSITIVE_INFINITY;
        for (int from = 0; from < partition.size(); from++) {
            long total = 0;
            long largest = 0;
            long rows = 0;
            for (int to = from; to < Math.min(partition.size(), from + Rewriter.MAX_INPUTS); to++) {
                PartEntry entry = partition.get(to).entry();
                long bytes = Math.max(entry.bytes(), SMALLEST_BYTES);
                total += bytes;
                largest = Math.max(largest, bytes);
                rows += entry.rows();
                if (total > maxBytes || rows > MAX_MERGED_ROWS) {
                    break;
                }
                double costPerRemovedPart = (double) total / (to - from);
                if (total >= (quiet ? QUIET_GROWTH : BUSY_GROWTH) * largest
                        && costPerRemovedPart < lowestCost) {
                    lowestCost = costPerRemovedPart;
                    best = partition.subList(from, to + 1);
                }
            }
        }
        return best;
    }
}
