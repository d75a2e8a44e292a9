package io.coppice.storage.scan;

import io.coppice.core.aggregate.Summary;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.storage.part.Part;
import io.coppice.storage.statistics.Statistics;
import io.coppice.storage.statistics.StatisticsBuilder;
import io.coppice.storage.statistics.ZoneTree;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A zone of the tree over a table: some parts, one part, some granules of a part, or one granule.
abstract sealed class TableZone implements ExactZone permits PartsZone, GranulesZone {
    final TableVersion table;
    final Facts facts;
    final int level;
    final int index;

    TableZone(TableVersion table, Facts facts, int level, int index) {
        this.table = table;
        this.facts = facts;
        this.level = level;
        this.index = index;
    }

    /// The zones inside this one, in order; none for a granule.
    abstract List<TableZone> children();

    /// The place of its first row among the table's rows.
    abstract long position();

    abstract long granules();

    /// Its rows, marked ones too.
    abstract long storedRows();

    /// The parts that it covers wholly, without having looked inside them.
    abstract int parts();

    /// The level of a stored column's statistics in which this zone is number [#index].
    abstract Statistics statistics(int columnId);

    /// The indexes, one level down, of the zones inside this one.
    final IntStream childIndexes(int leaves) {
        int first = index * ZoneTree.FAN_OUT;
        return IntStream.range(first, first + ZoneTree.FAN_OUT)
                .takeWhile(child -> ZoneTree.firstLeaf(level - 1, child, leaves) < leaves);
    }

    static Bounds partName(Part part) {
        return StatisticsBuilder.of(DataType.STRING, Literal.of(part.entry().name()).value())
                .bounds(0);
    }

    @Override
    public final long valueCount(Column column) {
        return column.id() < 0 ? storedRows() : statistics(column.id()).valueCount(index);
    }

    @Override
    public final @Nullable Summary summary(Column column, Summary.Need need) {
        return column.id() < 0 || rows() < storedRows()
                ? null
                : statistics(column.id()).summary(index, need);
    }
}
