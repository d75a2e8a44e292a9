package io.coppice.engine.system;

import io.coppice.engine.querylog.SkippingMap;
import java.util.List;

/// `system.skipping_map`.
final class SkippingMapTable {
    private record Line(SkippingMap map, SkippingMap.Row row) {}

    private SkippingMapTable() {}

    static SystemTable<?> skippingMap() {
        return new SystemTable<>("skipping_map", SkippingMapTable::lines)
                .text("query_id", line -> line.map.queryId())
                .text("user", line -> line.map.user())
                .count("scan", line -> line.row.scan())
                .text("database", line -> line.row.database())
                .text("table", line -> line.row.table())
                .text("part", line -> line.row.stretch().part())
                .text("outcome", line -> line.row.outcome())
                .text("reason", line -> line.row.reason())
                .count("granules", line -> line.row.runLengths().sum())
                .count("read_rows", line -> line.row.stretch().rowsRead())
                .counts("run_starts", line -> line.row.runStarts().boxed().toList())
                .counts("run_lengths", line -> line.row.runLengths().boxed().toList());
    }

    // A materialized view scans with its creator's rights, so one's own statement may have read
    // more than one may see.
    private static List<Line> lines(SystemState state) {
        return state.log().maps().all().stream()
                .filter(map -> state.rights().oversees(map.user()))
                .flatMap(map -> map.rows().stream().map(row -> new Line(map, row)))
                .filter(line -> state.rights().readsWhole(line.row.database(), line.row.table()))
                .toList();
    }
}
