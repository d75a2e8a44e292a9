package io.coppice.storage.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.vector.Vector;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// Splits a table for FINAL: into the granules whose sort keys no other part can hold, and the
/// groups of those that may share some.
///
/// It goes by the range of the first key. A key that two parts hold lies in a granule of each, and
/// those granules' ranges meet. So all rows with that key end up in the same group.
///
/// @param alone each key here has only rows that have been reduced already
public record SharedKeys(TableVersion alone, List<TableVersion> groups) {

    /// @param high absent if there is no bound
    private record Span(
            int part, long firstRow, long endRow, @Nullable Vector low, @Nullable Vector high) {}

    /// The same where no key is taken to lie in two partitions.
    public static SharedKeys ofEachPartition(TableVersion table) {
        List<SharedKeys> splits =
                table.parts().stream()
                        .collect(
                                Collectors.groupingBy(
                                        part -> part.entry().partitionId(),
                                        LinkedHashMap::new,
                                        Collectors.toList()))
                        .values()
                        .stream()
                        .map(parts -> of(table.withParts(parts)))
                        .toList();
        return new SharedKeys(
                table.withParts(
                        splits.stream().flatMap(split -> split.alone.parts().stream()).toList()),
                splits.stream().flatMap(split -> split.groups.stream()).toList());
    }

    public static SharedKeys of(TableVersion table) {
        List<TableSchema.SortKey> keys = table.schema().sortKeys();
        if (table.parts().size() == 1 && isReduced(table.parts().getFirst())) {
            return new SharedKeys(table, List.of());
        }
        if (keys.isEmpty() || table.parts().isEmpty()) {
            return new SharedKeys(table.withParts(List.of()), List.of(table));
        }
        Facts facts = new Facts(table.schema());
        Spans spans =
                new Spans(
                        table,
                        facts.evaluator(keys.getFirst().expression()),
                        SortOrder.ascending(keys.getFirst().expression().type()));
        Map<Integer, RoaringBitmap> alone = new HashMap<>();
        List<TableVersion> groups = new ArrayList<>();
        for (List<Span> parts :
                spans.connected(
                        IntStream.range(0, table.parts().size())
                                .mapToObj(part ->
                                        spans.of(part, new PartsZone(table, facts, 0, part))))) {
            List<List<Span>> pieces =
                    spans.isAlone(parts)
                            ? List.of(parts)
                            : spans.connected(
                                    parts.stream()
                                            .flatMap(part ->
                                                    granules(
                                                                    GranulesZone.wholePart(
                                                                            table, facts,
                                                                            part.part))
                                                            .map(zone ->
                                                                    spans.of(part.part, zone))));
            for (List<Span> piece : pieces) {
                if (spans.isAlone(piece)) {
                    addRows(piece, alone);
                } else {
                    groups.add(narrowed(table, addRows(piece, new HashMap<>())));
                }
            }
        }
        return new SharedKeys(narrowed(table, alone), groups);
    }

    /// A memtable holds the rows of several inserts, and an archive those of several parts.
    private static boolean isReduced(Part part) {
        return part instanceof DiskPart && !RowTimes.isArchive(part);
    }

    private static Stream<TableZone> granules(TableZone zone) {
        return zone.level == 0
                ? Stream.of(zone)
                : zone.children().stream().flatMap(SharedKeys::granules);
    }

    private static Map<Integer, RoaringBitmap> addRows(
            List<Span> spans, Map<Integer, RoaringBitmap> offsets) {
        spans.forEach(span ->
                offsets.computeIfAbsent(span.part, _ -> new RoaringBitmap())
                        .add(span.firstRow, span.endRow));
        return offsets;
    }

    private static TableVersion narrowed(TableVersion table, Map<Integer, RoaringBitmap> offsets) {
        List<Part> parts = new ArrayList<>();
        offsets.forEach((index, kept) -> {
            Part part = table.parts().get(index);
            parts.add(
                    kept.getLongCardinality() == part.entry().rows()
                            ? part
                            : part.keepingOnly(
                                    part instanceof DiskPart ? kept : numbers(part, kept)));
        });
        return table.withParts(parts);
    }

    private static RoaringBitmap numbers(Part part, RoaringBitmap offsets) {
        long[] rows = offsets.stream().asLongStream().toArray();
        part.toNumbers(rows, rows.length);
        return RoaringBitmap.bitmapOfUnordered(
                Arrays.stream(rows).mapToInt(row -> (int) row).toArray());
    }

    private record Spans(TableVersion table, BoundsEvaluator key, SortOrder order) {
        Span of(int part, TableZone zone) {
            Bounds bounds = key.bounds(zone);
            long firstRow = zone.position() - table.rowsBefore(part);
            // Asked to put NULL and NaN first in falling order, it gives the end that they are at
            // in rising order.
            return new Span(
                    part,
                    firstRow,
                    firstRow + zone.storedRows(),
                    Ranking.best(bounds, order),
                    Ranking.best(bounds, new SortOrder(order.type(), true, true)));
        }

        /// The rows of a memtable may repeat keys among themselves.
        boolean isAlone(List<Span> spans) {
            return isReduced(table.parts().get(spans.getFirst().part))
                    && spans.stream().allMatch(span -> span.part == spans.getFirst().part);
        }

        List<List<Span>> connected(Stream<Span> spans) {
            Comparator<Vector> byValue = (a, b) -> order.compare(a, 0, b, 0);
            List<List<Span>> groups = new ArrayList<>();
            Vector reach = null;
            for (Span span :
                    spans.sorted(Comparator.comparing(Span::low, Comparator.nullsFirst(byValue)))
                            .toList()) {
                if (groups.isEmpty()
                        || (reach != null
                                && span.low != null
                                && byValue.compare(span.low, reach) > 0)) {
                    groups.add(new ArrayList<>());
                    reach = span.high;
                } else if (reach != null
                        && (span.high == null || byValue.compare(span.high, reach) > 0)) {
                    reach = span.high;
                }
                groups.getLast().add(span);
            }
            return groups;
        }
    }
}
