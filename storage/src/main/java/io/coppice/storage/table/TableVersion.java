package io.coppice.storage.table;

import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.file.SideFiles;
import io.coppice.storage.index.IndexFile;
import io.coppice.storage.index.PartIndex;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.projection.Projection;
import io.coppice.storage.projection.ProjectionPart;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.statistics.StatisticsBuilder;
import io.coppice.storage.statistics.ZoneTree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A table as of one commit: its definition, and its parts by partition and then by arrival.
///
/// It also holds a tree of statistics over the parts, built at first use, so that a query passes
/// over thousands of parts as it does over thousands of granules.
public final class TableVersion {
    // Shorter ids first, which puts numbered partitions in their numbers' order. A memtable follows
    // the file that took its first rows.
    private static final Comparator<Part> ORDER =
            Comparator.<Part>comparingInt(part -> part.entry().partitionId().length())
                    .thenComparing(part -> part.entry().partitionId())
                    .thenComparingLong(part -> part.entry().arrival())
                    .thenComparing(part -> part instanceof MemoryPart)
                    .thenComparingLong(part -> part.entry().id());

    private final TableDefinition definition;

    // By id. An insert of one row copies only the memtables.
    final Map<Long, DiskPart> files;
    final Map<Long, MemoryPart> memtables;

    /// By partition, the memtable that takes the next rows.
    final Map<String, Long> open;

    private final InsertTokens tokens;
    private final @Nullable Past past;
    private final long memoryBytes;

    private final Map<Integer, ZoneTree> columnZones = new ConcurrentHashMap<>(0);
    private final Map<Integer, ZoneTree> partitionZones = new ConcurrentHashMap<>(0);
    private volatile @Nullable Sequence sequence;
    private volatile @Nullable LongVector firstGranules;
    private volatile @Nullable KnownIndexes indexes;
    private volatile @Nullable KnownProjections projections;

    /// @param changes the value of [SideFiles#changes()] when they were listed
    private record KnownIndexes(long changes, List<PartIndex> all) {}

    private record KnownProjections(long changes, List<Projection> all) {}

    /// The parts in order, with the running totals of their stored and their live rows.
    private record Sequence(List<Part> parts, LongVector firstRows, LongVector firstLiveRows) {}

    TableVersion(
            TableDefinition definition,
            Map<Long, DiskPart> files,
            Map<Long, MemoryPart> memtables,
            Map<String, Long> open,
            InsertTokens tokens,
            @Nullable Past past) {
        this.past = past;
        this.definition = definition;
        this.files = files;
        this.memtables = memtables;
        this.open = open;
        this.tokens = tokens;
        long bytes = 0;
        for (MemoryPart memtable : memtables.values()) {
            bytes += memtable.entry().bytes();
        }
        this.memoryBytes = bytes;
    }

    /// A table of just these parts, less those without a live row.
    public static TableVersion of(TableDefinition definition, Collection<? extends Part> parts) {
        Map<Long, DiskPart> files = new HashMap<>();
        Map<Long, MemoryPart> memtables = new HashMap<>();
        for (Part part : parts) {
            switch (part) {
                case Part _ when part.liveRows() == 0 -> {}
                case DiskPart file -> files.put(part.entry().id(), file);
                case MemoryPart memtable -> memtables.put(part.entry().id(), memtable);
            }
        }
        return new TableVersion(definition, files, memtables, Map.of(), InsertTokens.NONE, null);
    }

    public TableVersion withParts(Collection<? extends Part> parts) {
        return of(definition, parts);
    }

    TableVersion withPast(@Nullable Past changed) {
        return new TableVersion(definition, files, memtables, open, tokens, changed);
    }

    /// Its history as of the last commit, if it keeps one.
    public @Nullable Past past() {
        return past;
    }

    /// The files of its current and its past rows, each once.
    public Stream<DiskPart> allFiles() {
        if (past == null) {
            return files.values().stream();
        }
        Map<Long, DiskPart> all = new HashMap<>(files);
        past.files().forEach(part -> all.putIfAbsent(part.entry().id(), part));
        return all.values().stream();
    }

    public TableDefinition definition() {
        return definition;
    }

    public long id() {
        return definition.id();
    }

    public TableSchema schema() {
        return definition.schema();
    }

    public InsertTokens tokens() {
        return tokens;
    }

    public long memoryBytes() {
        return memoryBytes;
    }

    private Sequence sequence() {
        Sequence known = sequence;
        if (known == null) {
            List<Part> parts =
                    Stream.<Part>concat(files.values().stream(), memtables.values().stream())
                            .sorted(ORDER)
                            .toList();
            known =
                    new Sequence(
                            parts,
                            runningTotals(parts, part -> part.entry().rows()),
                            runningTotals(parts, Part::liveRows));
            sequence = known;
        }
        return known;
    }

    public List<Part> parts() {
        return sequence().parts;
    }

    public @Nullable Part part(long id) {
        DiskPart file = files.get(id);
        return file != null ? file : memtables.get(id);
    }

    /// In any order.
    public Collection<MemoryPart> memtables() {
        return Collections.unmodifiableCollection(memtables.values());
    }

    public List<Part> partition(String id) {
        return parts().stream().filter(part -> part.entry().partitionId().equals(id)).toList();
    }

    /// The parts of each partition, in order.
    public Collection<List<Part>> partitions() {
        return parts().stream()
                .collect(
                        Collectors.groupingBy(
                                part -> part.entry().partitionId(),
                                LinkedHashMap::new,
                                Collectors.toList()))
                .values();
    }

    /// The stored rows, marked ones too.
    public long rows() {
        return rowsBefore(parts().size());
    }

    public long liveRows() {
        return liveRowsBefore(parts().size());
    }

    /// The rows in all parts before this one.
    public long rowsBefore(int part) {
        return sequence().firstRows.values()[part];
    }

    public long liveRowsBefore(int part) {
        return sequence().firstLiveRows.values()[part];
    }

    public long granulesBefore(int part) {
        LongVector totals = firstGranules;
        if (totals == null) {
            totals = runningTotals(parts(), Part::granules);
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
                                    parts().getFirst().statistics(id, schema()).type());
                    parts().forEach(part ->
                            leaves.addUnion(part.statistics(id, schema()), 0, 1, false));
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
                    parts().forEach(part ->
                            leaves.addRows(
                                    part.partition().values().get(key).value(), Scratch.HEAP));
                    return new ZoneTree(leaves.build(), false);
                });
    }

    /// The indexes that lie beside any of its parts. They come and go without a commit.
    public List<PartIndex> partIndexes() {
        long changes = SideFiles.changes();
        KnownIndexes known = indexes;
        if (known == null || known.changes != changes) {
            Map<String, PartIndex> byName = new HashMap<>();
            for (DiskPart part : files.values()) {
                for (SideFile file : part.sideFiles().all()) {
                    IndexFile opened =
                            PartIndex.isIndex(file) && !byName.containsKey(file.name())
                                    ? part.index(file.name())
                                    : null;
                    if (opened != null) {
                        byName.put(file.name(), opened.index());
                    }
                }
            }
            known =
                    new KnownIndexes(
                            changes,
                            byName.values().stream()
                                    .filter(index -> index.fits(schema()))
                                    .sorted(Comparator.comparing(PartIndex::kind))
                                    .toList());
            indexes = known;
        }
        return known.all;
    }

    /// The projections that lie beside any of its parts. They too come and go without a commit.
    public List<Projection> projections() {
        long changes = SideFiles.changes();
        KnownProjections known = projections;
        if (known == null || known.changes != changes) {
            Map<String, Projection> byName = new TreeMap<>();
            for (DiskPart part : files.values()) {
                for (SideFile file : part.sideFiles().all()) {
                    ProjectionPart opened =
                            Projection.isProjection(file) && !byName.containsKey(file.name())
                                    ? ProjectionPart.open(part, file)
                                    : null;
                    if (opened != null) {
                        byName.put(file.name(), opened.projection());
                    }
                }
            }
            known =
                    new KnownProjections(
                            changes,
                            byName.values().stream().filter(each -> each.fits(schema())).toList());
            projections = known;
        }
        return known.all;
    }

    /// The changes that make this table from nothing.
    public List<Change> asChanges() {
        List<Change> changes = new ArrayList<>(List.of(new Change.CreateTable(definition)));
        for (Part part : parts()) {
            changes.add(
                    switch (part) {
                        case DiskPart file -> new Change.AddPart(id(), file.withoutMarks());
                        case MemoryPart memtable ->
                                new Change.AppendRows(
                                        id(),
                                        part.entry().id(),
                                        part.partition(),
                                        memtable.schema().storedColumns(),
                                        memtable.allRows());
                    });
            if (!part.marked().isEmpty()) {
                changes.add(new Change.MarkRows(id(), part.entry().id(), part.marked()));
            }
        }
        tokens.all().forEach(token -> changes.add(new Change.RememberToken(id(), token)));
        if (past != null) {
            changes.add(new Change.SetPast(id(), past));
        }
        return changes;
    }

    private static LongVector runningTotals(List<Part> parts, ToLongFunction<Part> amount) {
        long[] totals = new long[parts.size() + 1];
        for (int i = 0; i < parts.size(); i++) {
            totals[i + 1] = totals[i] + amount.applyAsLong(parts.get(i));
        }
        return LongVector.of(totals);
    }
}
