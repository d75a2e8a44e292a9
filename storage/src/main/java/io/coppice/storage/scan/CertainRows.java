package io.coppice.storage.scan;

import io.coppice.core.expression.Expression;
import io.coppice.storage.part.PartFile;
import io.coppice.storage.table.TableVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/// Finds the rows of which statistics alone prove that they pass some filters.
public final class CertainRows {
    private CertainRows() {}

    /// Whole granules, by the ids of the parts that have any.
    public static Map<Long, RoaringBitmap> of(
            TableVersion table, List<Expression> conjuncts, Runnable checkCancelled) {
        Map<Long, RoaringBitmap> certain = new HashMap<>();
        Goal noting =
                new Goal.Totals(
                        List.of(),
                        zone -> {
                            if (!(zone instanceof GranulesZone granules)) {
                                return false;
                            }
                            PartFile file = granules.part().file();
                            certain.computeIfAbsent(
                                            granules.part().entry().id(), _ -> new RoaringBitmap())
                                    .add(
                                            file.firstRow(granules.first),
                                            file.firstRow(granules.end));
                            return true;
                        });
        TableScan scan =
                new TableScan(
                        new ScanRequest(table, List.of(), conjuncts, List.of(), true, noting));
        while (scan.next() != null) {
            checkCancelled.run();
        }
        return certain;
    }
}
