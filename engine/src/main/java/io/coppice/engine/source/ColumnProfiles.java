package io.coppice.engine.source;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Vector;
import io.coppice.sql.plan.Table;
import io.coppice.storage.encoding.Encoding;
import io.coppice.storage.part.PartStream;
import io.coppice.storage.statistics.ZoneTree;
import io.coppice.storage.table.TableVersion;
import java.util.Collections;
import java.util.Comparator;

/// Describes stored columns to the optimiser, from statistics and dictionaries. It reads no row.
final class ColumnProfiles {
    private ColumnProfiles() {}

    static Table.Profile of(TableVersion table, Column column) {
        if (column.id() < 0 || table.parts().isEmpty()) {
            return Table.Profile.UNKNOWN;
        }
        double rows = (double) table.liveRows();
        Bounds whole =
                table.columnZones(column.id())
                        .level(ZoneTree.rootLevel(table.parts().size()))
                        .bounds(0);
        if (whole.range() instanceof Range.Longs range && range.min() <= range.max()) {
            Vector listed = whole.values();
            return new Table.Profile(
                    listed != null
                            ? listed.size()
                            : Math.min(rows, (double) range.max() - (double) range.min() + 1),
                    range,
                    listed);
        }
        if (column.type().lane() != Lane.BYTES) {
            return Table.Profile.UNKNOWN;
        }
        try {
            PartStream stream =
                    Collections.max(
                                    table.parts(),
                                    Comparator.comparingLong(part -> part.entry().rows()))
                            .file()
                            .findStream(column.id());
            return stream == null
                    ? Table.Profile.UNKNOWN
                    : stream.hasDictionary() && !stream.encodings().contains(Encoding.MIXED)
                            ? new Table.Profile(
                                    stream.dictionary().size(), null, stream.dictionary())
                            : new Table.Profile(rows, null, null);
        } catch (CoppiceException damaged) {
            // The scan reports it, unless it skips the part.
            return Table.Profile.UNKNOWN;
        }
    }
}
