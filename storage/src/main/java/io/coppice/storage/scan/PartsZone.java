package io.coppice.storage.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.statistics.Statistics;
import io.coppice.storage.statistics.ZoneTree;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Neighbouring parts, or at level 0 one part, known from memory alone.
final class PartsZone extends TableZone {
    final int first;
    final int end;

    PartsZone(TableVersion table, Facts facts, int level, int index) {
        super(table, facts, level, index);
        first = ZoneTree.firstLeaf(level, index, table.parts().size());
        end = ZoneTree.firstLeaf(level, index + 1, table.parts().size());
    }

    @Override
    List<TableZone> children() {
        if (level == 0) {
            return List.of(GranulesZone.wholePart(table, facts, index));
        }
        return childIndexes(table.parts().size())
                .<TableZone>mapToObj(child -> new PartsZone(table, facts, level - 1, child))
                .toList();
    }

    @Override
    long position() {
        return table.rowsBefore(first);
    }

    @Override
    public long rows() {
        return table.liveRowsBefore(end) - table.liveRowsBefore(first);
    }

    @Override
    long storedRows() {
        return table.rowsBefore(end) - table.rowsBefore(first);
    }

    @Override
    long granules() {
        return table.granulesBefore(end) - table.granulesBefore(first);
    }

    @Override
    int parts() {
        return end - first;
    }

    @Override
    Statistics statistics(int columnId) {
        return table.columnZones(columnId).level(level);
    }

    @Override
    public Bounds column(int id) {
        if (id >= 0) {
            return statistics(id).bounds(index);
        }
        return id == TableSchema.PART.id() && level == 0
                ? partName(table.parts().get(index))
                : Bounds.of(Range.ANY, false);
    }

    @Override
    public @Nullable Bounds fact(int fact) {
        Facts.Sources sources = facts.sources(fact);
        if (sources.partitionKey >= 0) {
            return table.partitionZones(sources.partitionKey).level(level).bounds(index);
        }
        if (level > 0) {
            return null;
        }
        Part part = table.parts().get(index);
        Statistics known = null;
        for (int i = 0; known == null && i < sources.indexes.size(); i++) {
            known = part.summary().streams().get(sources.indexes.get(i).id());
        }
        return sources.withIndexes(
                known == null ? null : known.bounds(0),
                part,
                ZoneTree.rootLevel(part.granules()),
                0);
    }
}
