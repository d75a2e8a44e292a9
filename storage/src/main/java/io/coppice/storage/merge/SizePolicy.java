package io.coppice.storage.merge;

import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartEntry;
import java.util.List;

/// Picks the parts of a partition that are worth merging, by their sizes.
///
/// A merge must grow its largest input by some factor, so a row is rewritten a logarithmic number
/// of times. Inputs are neighbours in arrival, which keeps rows with equal keys in the order that
/// they came in.
final class SizePolicy {

    // Parts smaller than this cost about the same to rewrite, and so count as equals.
    private static final long SMALLEST_BYTES = 64 * 1024;

    private SizePolicy() {}

    /// The best merge of some neighbours, or no parts.
    static List<Part> choose(List<Part> partition, double growth, long maxBytes, long maxRows) {
        List<Part> best = List.of();
        double lowestCost = Double.POSITIVE_INFINITY;
        for (int from = 0; from < partition.size(); from++) {
            long total = 0;
            long largest = 0;
            long rows = 0;
            for (int to = from; to < Math.min(partition.size(), from + Merge.MAX_INPUTS); to++) {
                PartEntry entry = partition.get(to).entry();
                long bytes = Math.max(entry.bytes(), SMALLEST_BYTES);
                total += bytes;
                largest = Math.max(largest, bytes);
                rows += partition.get(to).liveRows();
                if (total > maxBytes || rows > maxRows) {
                    break;
                }
                double costPerRemovedPart = (double) total / (to - from);
                if (total >= growth * largest && costPerRemovedPart < lowestCost) {
                    lowestCost = costPerRemovedPart;
                    best = partition.subList(from, to + 1);
                }
            }
        }
        return best;
    }
}
