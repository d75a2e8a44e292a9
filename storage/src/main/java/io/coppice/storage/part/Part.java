package io.coppice.storage.part;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.statistics.Statistics;
import io.coppice.storage.statistics.StatisticsBuilder;
import java.time.Instant;
import org.roaringbitmap.RoaringBitmap;

/// Some rows of one partition, as of one commit: a file, or a memtable. It never changes.
///
/// A row has a **number** in its part, which stays as long as the part does. Marks and key lookups
/// go by it.
public sealed interface Part permits DiskPart, MemoryPart {

    PartEntry entry();

    PartSummary summary();

    Partition partition();

    int granules();

    /// The rows, sorted and encoded. A memtable makes this at first use, without its marked rows.
    PartFile file();

    /// The rows of [#file()] that a scan leaves out.
    Marks hidden();

    /// The numbers of all marked rows. The caller must not change the bitmap.
    RoaringBitmap marked();

    default long liveRows() {
        return entry().rows() - hidden().count(entry().rows());
    }

    /// When an insert or a mark last changed these rows.
    Instant touched();

    /// This part with more rows marked as deleted.
    Part withMarks(RoaringBitmap numbers, Instant now);

    /// This part with all other rows left out, for one scan.
    Part keepingOnly(RoaringBitmap numbers);

    /// Turns offsets in [#file()] into row numbers, in place.
    void toNumbers(long[] offsets, int count);

    /// Finds live rows by their unique key: tells `keys` of each that it holds.
    void find(KeyBatch keys, TableSchema table, int partIndex);

    /// Appends a column's values in the first `count` of some rows, whose numbers do not fall.
    void read(
            Column column,
            TableSchema table,
            int[] numbers,
            int count,
            VectorBuilder values,
            Scratch scratch);

    /// A column's statistics, as one zone.
    default Statistics statistics(int id, TableSchema table) {
        Statistics stored = summary().streams().get(id);
        if (stored != null) {
            return stored;
        }
        Literal backfill =
                requireNonNull(
                        table.backfill().get(id), () -> entry().name() + " lacks column " + id);
        StatisticsBuilder zone = new StatisticsBuilder(backfill.type());
        zone.addRepeated(backfill.value(), entry().rows());
        return zone.build();
    }
}
