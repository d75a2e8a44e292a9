package io.coppice.cluster.wire;

import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Table;
import java.util.List;

/// What a scan of a fragment reads that the asking server computes first, and sends along.
public record SentRows(Plan producer) implements Table {
    public static Plan.Scan of(Plan producer) {
        return Plans.scanOf(new SentRows(producer), producer.output());
    }

    @Override
    public String name() {
        return "rows sent to the shards";
    }

    @Override
    public List<TableColumn> columns() {
        return Plans.tableColumns(producer.output());
    }

    @Override
    public long estimatedRows() {
        return 0;
    }
}
