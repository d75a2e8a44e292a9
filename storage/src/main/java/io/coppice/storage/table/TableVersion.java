package io.coppice.storage.table;

import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.statistics.StatisticsBuilder;
import io.coppice.storage.statistics.ZoneTree;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// A table as of one commit: its definition, and its parts by partition and then by arrival.
///
/// It also holds a tree of statistics over the parts, built at first use, so that a query passes
/// over thousands of parts as it does over thousands of granules.
public final class TableVersion {
    // Shorter ids first, which puts numbered partitions in their numbers' order.
    private static final Comparator<Part> ORDER =
            Comparator.<Part>comparingInt(part -> part.entry().partitionId().length())
                    .thenComparing(part -> part.entry().partitionId())
                    .thenComparingLong(part -> part.entry().arrival());

    private final TableDefinition definition;
    private final List<Part> parts;
    private final long[] firstRows;
    private final Map<Integer, ZoneTree> columnZones = new ConcurrentHashMap<>();
    private final Map<Integer, ZoneTree> partitionZones = new ConcurrentHashMap<>();
    private volatile @Nullable LongVector firstGranules;

    public TableVersion(TableDefinition definition, Collection<Part> parts) {
        this.definition = definition;
        this.parts = parts.stream().sorted(ORDER).toList();
        firstRows = runningTotals(part -> part.entry().rows());
    }

    public TableDefinition definition() {
        return definition;
    }

    public TableSchema schema() {
        return definition.schema();
    }

    public List<Part> parts() {
        return parts;
    }

    /// The parts of each partition, in order.
    public Collection<List<Part>> partitions() {
        return parts.stream()
                .collect(
                        Collectors.groupingBy(
                                part -> part.entry().partitionId(),
                                LinkedHashMap::new,
                                Collectors.toList()))
                .values();
    }

    public long rows() {
        return firstRows[parts.size()];
    }

    /// The rows in all parts before this one.
    public long rowsBefore(int part) {
        return firstRows[part];
    }

    public long granulesBefore(int part) {
        LongVector totals = firstGranules;
        if (totals == null) {
            totals = LongVector.of(runningTotals(each -> each.file().granules()));
            firstGranules = totals;
        }
        return totals.values()[part];
    }

    /// A column's statistics, with the parts as leaves.
    public ZoneTree columnZones(int id) {
        return columnZones.computeIfAbsent(
                id,
                _ -> {
                    StatisticsBuilder leaves =
                            new StatisticsBuilder(
                                    parts.getFirst().file().column(id).summary().type());
                    parts.forEach(
                            part -> leaves.addUnion(part.file().column(id).summary(), 0, 1, false));
                    return new ZoneTree(leaves.build(), false);
                });
    }

    /// The bounds of one expression of the partition key, with the parts as leaves.
    public ZoneTree partitionZones(int key) {
        return partitionZones.computeIfAbsent(
                key,
                _ -> {
                    StatisticsBuilder leaves =
                            new StatisticsBuilder(schema().partitionBy().get(key).type());
                    parts.forEach(part ->
                            leaves.addRows(
                                    part.file().partition().values().get(key).value(),
                                    Scratch.HEAP));
                    return new ZoneTree(leaves.build(), false);
                });
    }

    private long[] runningTotals(ToLongFunction<Part> amount) {
        long[] totals = new long[parts.size() + 1];
        for (int i = 0; i < parts.size(); i++) {
            totals[i + 1] = totals[i] + amount.applyAsLong(parts.get(i));
        }
        return totals;
    }
}
