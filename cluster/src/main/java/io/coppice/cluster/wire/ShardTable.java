package io.coppice.cluster.wire;

import io.coppice.sql.plan.Table;
import java.util.List;

/// The table that a scan of a fragment reads on each shard. The last column is `_shard_num`, which
/// that table lacks.
public record ShardTable(String database, String table, boolean isFinal, List<TableColumn> columns)
        implements Table {
    @Override
    public String name() {
        return database + "." + table + (isFinal ? " FINAL" : "");
    }

    @Override
    public long estimatedRows() {
        return 0;
    }
}
