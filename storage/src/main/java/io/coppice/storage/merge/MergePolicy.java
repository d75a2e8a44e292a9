package io.coppice.storage.merge;

import io.coppice.storage.clustering.Span;
import io.coppice.storage.cold.ColdTier;
import io.coppice.storage.cold.DiskDefinition;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.Clustering;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// Picks the next merge of a partition. While rows keep coming it asks for a large gain, since more
/// work is to come anyway. Once the partition is quiet, it tidies up.
public final class MergePolicy {
    private static final Duration QUIET_AFTER = Duration.ofSeconds(10);
    private static final double BUSY_GROWTH = 3;
    private static final double QUIET_GROWTH = 1.25;

    /// The share of marked rows at which a part is rewritten without them.
    private static final double BUSY_MARKS = 0.3;

    private static final double QUIET_MARKS = 0.02;

    /// Why some parts are merged.
    public enum Reason {
        FLUSH,
        SIZE,
        OVERLAP,
        NEW_KEY,
        MARKS,
        /// A statement asked for it. The policy never chooses this.
        OPTIMIZE
    }

    public record Choice(Reason reason, List<? extends Part> inputs) {}

    private MergePolicy() {}

    /// The merge that is due among a partition's parts, which are in order of arrival. Parts on
    /// different disks stay apart, or new rows would keep bringing old ones back.
    public static @Nullable Choice choose(
            TableVersion table, List<Part> partition, long maxBytes, Instant now) {
        boolean quiet =
                partition.stream().allMatch(part -> part.touched().plus(QUIET_AFTER).isBefore(now));
        for (String disk : partition.stream().map(ColdTier::diskOf).distinct().toList()) {
            Predicate<Part> onDisk = part -> ColdTier.diskOf(part).equals(disk);
            // A cold part is dear to rewrite, and its room is cheap.
            double marks = quiet && disk.equals(DiskDefinition.LOCAL) ? QUIET_MARKS : BUSY_MARKS;
            for (List<Part> parts :
                    table.schema().clustering() == null || table.schema().clustering().suspended()
                            ? stretches(partition, onDisk)
                            : List.of(partition.stream().filter(onDisk).toList())) {
                Choice choice =
                        choose(table, parts, maxBytes, quiet ? QUIET_GROWTH : BUSY_GROWTH, marks);
                if (choice != null) {
                    return choice;
                }
            }
        }
        return null;
    }

    private static @Nullable Choice choose(
            TableVersion table, List<Part> partition, long maxBytes, double growth, double marks) {
        Clustering clustering = table.schema().clustering();
        Choice choice =
                clustering == null
                        ? bySize(
                                stretches(partition, MergePolicy::isMergeable),
                                growth,
                                maxBytes,
                                table.schema().partRows())
                        : clustering.suspended()
                                ? whileSuspended(table, partition, growth, maxBytes)
                                : byOverlap(table, partition, growth, maxBytes);
        if (choice != null) {
            return choice;
        }
        return partition.stream()
                .filter(part ->
                        isMergeable(part)
                                && part.entry().bytes() <= maxBytes
                                && markedShare(part) >= marks)
                .max(Comparator.comparingDouble(MergePolicy::markedShare))
                .map(part -> new Choice(Reason.MARKS, List.of(part)))
                .orElse(null);
    }

    private static boolean isMergeable(Part part) {
        return part instanceof DiskPart file && !file.isKnownDamaged();
    }

    private static double markedShare(Part part) {
        return 1 - (double) part.liveRows() / (double) part.entry().rows();
    }

    /// Small parts are still joined, or a trickle would pile them up.
    private static @Nullable Choice whileSuspended(
            TableVersion table, List<Part> partition, double growth, long maxBytes) {
        long target = table.schema().partRows();
        return bySize(
                stretches(
                        partition,
                        part ->
                                isMergeable(part)
                                        && part.entry().rows()
                                                < Math.min(
                                                        target / 2,
                                                        TableSchema.DEFAULT_GRANULARITY)),
                growth,
                maxBytes,
                target);
    }

    private static @Nullable Choice byOverlap(
            TableVersion table, List<Part> partition, double growth, long maxBytes) {
        TableSchema schema = table.schema();
        long target = schema.partRows();
        List<DiskPart> files =
                partition.stream()
                        .filter(MergePolicy::isMergeable)
                        .map(DiskPart.class::cast)
                        .toList();
        List<DiskPart> unsorted = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        List<TableSchema.SortKey> keys = schema.sortKeys();
        for (DiskPart file : files) {
            if (!file.isSortedBy(keys)
                    && rows < Merge.MAX_INPUTS * target
                    && bytes + file.entry().bytes() <= maxBytes) {
                unsorted.add(file);
                rows += file.entry().rows();
                bytes += file.entry().bytes();
            }
        }
        if (!unsorted.isEmpty()) {
            return new Choice(Reason.NEW_KEY, unsorted);
        }
        List<Span> spans =
                files.size() < 2
                        ? List.of()
                        : Span.of(
                                table,
                                files.stream().filter(file -> file.isSortedBy(keys)).toList(),
                                keys,
                                () -> {});
        List<Part> tangled = OverlapPolicy.choose(spans, growth, target, maxBytes);
        if (!tangled.isEmpty()) {
            return new Choice(Reason.OVERLAP, tangled);
        }
        Choice small =
                bySize(
                        stretches(
                                spans.stream().map(Span::part).toList(),
                                part -> part.liveRows() < target / 2),
                        growth,
                        maxBytes,
                        target + target / 4);
        return small == null
                ? null
                : new Choice(
                        Reason.SIZE,
                        small.inputs.stream()
                                .sorted(Comparator.comparingLong(part -> part.entry().arrival()))
                                .toList());
    }

    private static @Nullable Choice bySize(
            List<List<Part>> stretches, double growth, long maxBytes, long maxRows) {
        return stretches.stream()
                .map(parts -> SizePolicy.choose(parts, growth, maxBytes, maxRows))
                .filter(parts -> !parts.isEmpty())
                .findFirst()
                .map(parts -> new Choice(Reason.SIZE, parts))
                .orElse(null);
    }

    /// The longest runs of neighbours that all pass a test.
    public static List<List<Part>> stretches(List<Part> parts, Predicate<Part> test) {
        List<List<Part>> stretches = new ArrayList<>();
        for (int start = 0, end = 0; start < parts.size(); start = ++end) {
            while (end < parts.size() && test.test(parts.get(end))) {
                end++;
            }
            if (end > start) {
                stretches.add(parts.subList(start, end));
            }
        }
        return stretches;
    }
}
