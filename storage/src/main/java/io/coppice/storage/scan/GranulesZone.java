package io.coppice.storage.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.vector.Vector;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartFile;
import io.coppice.storage.part.PartStream;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.statistics.Statistics;
import io.coppice.storage.statistics.ZoneTree;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Neighbouring granules of one part, or at level 0 one granule.
final class GranulesZone extends TableZone {

    private final int partIndex;
    private final PartFile file;
    final int first;
    final int end;
    private long liveRows = -1;

    private GranulesZone(
            TableVersion table, Facts facts, int partIndex, PartFile file, int level, int index) {
        super(table, facts, level, index);
        this.partIndex = partIndex;
        this.file = file;
        first = ZoneTree.firstLeaf(level, index, file.granules());
        end = ZoneTree.firstLeaf(level, index + 1, file.granules());
    }

    static GranulesZone wholePart(TableVersion table, Facts facts, int partIndex) {
        PartFile file = table.parts().get(partIndex).file();
        return new GranulesZone(
                table, facts, partIndex, file, ZoneTree.rootLevel(file.granules()), 0);
    }

    Part part() {
        return table.parts().get(partIndex);
    }

    int partIndex() {
        return partIndex;
    }

    /// The column's stream, if its strings are coded by a dictionary.
    @Nullable PartStream codedStream(int columnId) {
        PartStream stream = file.findStream(columnId);
        return stream != null && stream.hasDictionary() ? stream : null;
    }

    Morsel morsel(long undecided) {
        return new Morsel(
                table.parts().get(partIndex),
                index,
                (int) storedRows(),
                rows() < storedRows(),
                undecided,
                position());
    }

    @Override
    List<TableZone> children() {
        return level == 0
                ? List.of()
                : childIndexes(file.granules())
                        .<TableZone>mapToObj(child ->
                                new GranulesZone(table, facts, partIndex, file, level - 1, child))
                        .toList();
    }

    @Override
    long position() {
        return table.rowsBefore(partIndex) + file.firstRow(first);
    }

    @Override
    public long rows() {
        if (liveRows < 0) {
            liveRows =
                    storedRows()
                            - table.parts()
                                    .get(partIndex)
                                    .hidden()
                                    .count(file.firstRow(first), file.firstRow(end));
        }
        return liveRows;
    }

    @Override
    long storedRows() {
        return file.firstRow(end) - file.firstRow(first);
    }

    @Override
    long granules() {
        return (long) end - first;
    }

    @Override
    int parts() {
        return 0;
    }

    @Override
    Statistics statistics(int columnId) {
        return file.zones(columnId, table.schema()).level(level);
    }

    @Override
    public Bounds column(int id) {
        if (id == TableSchema.ROW_NUMBER.id()) {
            return Bounds.of(Range.ANY, false);
        }
        if (id < 0) {
            return id == TableSchema.PART.id()
                    ? partName(table.parts().get(partIndex))
                    : Bounds.of(
                            new Range.Longs(file.firstRow(first), file.firstRow(end) - 1), false);
        }
        PartStream stream = file.findStream(id);
        return stream == null ? statistics(id).bounds(index) : stream.bounds(level, index);
    }

    @Override
    public @Nullable Bounds fact(int fact) {
        Facts.Sources sources = facts.sources(fact);
        if (sources.partitionKey >= 0) {
            return table.partitionZones(sources.partitionKey).level(0).bounds(partIndex);
        }
        Bounds bounds = null;
        Vector values = null;
        List<Supplier<Probe>> filters = new ArrayList<>();
        for (SkipIndex declared : sources.indexes) {
            PartStream stream = file.findStream(declared.id());
            if (stream == null) {
                continue;
            }
            bounds = stream.zones().level(level).bounds(index);
            if (level == 0 && declared.method() == SkipIndex.Method.SET) {
                values = values != null ? values : stream.granuleIndex(declared, index).values();
            } else if (level == 0 && declared.method() != SkipIndex.Method.MIN_MAX) {
                filters.add(() -> stream.granuleIndex(declared, index));
            }
        }
        return sources.withIndexes(
                bounds == null
                        ? null
                        : new Bounds(
                                bounds.mayBeNull(),
                                bounds.range(),
                                values,
                                filters.isEmpty() ? null : new AllFilters(filters)),
                part(),
                level,
                index);
    }

    /// Reads a filter only when it is asked something.
    private record AllFilters(List<Supplier<Probe>> filters) implements Probe {
        @Override
        public boolean mayEqual(Vector values, int row) {
            return filters.stream().allMatch(filter -> filter.get().mayEqual(values, row));
        }

        @Override
        public boolean mayContain(byte[] text, boolean startsToken, boolean endsToken) {
            return filters.stream()
                    .allMatch(filter -> filter.get().mayContain(text, startsToken, endsToken));
        }
    }
}
