package io.coppice.cluster.query;

import io.coppice.cluster.wire.ShardTable;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.source.BatchSource;
import io.coppice.engine.statement.Splits;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.QuerySyntax;
import java.util.BitSet;
import java.util.List;

/// `shards('SELECT ... FROM t WHERE ...')`: the shards that the query would ask, for a client that
/// reads them by itself. No row if `t` is not Distributed, and always one if it is, so that there
/// is a server to give the empty result.
public final class ShardList {
    private static final List<Field> FIELDS =
            List.of(
                    new Field("shard_num", DataType.UINT32),
                    new Field("database", DataType.STRING),
                    new Field("table", DataType.STRING),
                    new Field("replicas", DataType.array(DataType.STRING)));

    private ShardList() {}

    public static Table of(List<Literal> arguments, StatementContext context) {
        QuerySyntax query =
                Splits.query(
                        arguments.size() == 1
                                ? arguments.getFirst()
                                : Literal.nullOf(DataType.STRING));
        Plan plan = context.binder().plan(query).plan();
        List<VectorBuilder> columns =
                FIELDS.stream().map(field -> new VectorBuilder(field.type(), 0)).toList();
        int count = 0;
        if (Splits.firstTable(query, context).filter(Sharding::isOf).isPresent()
                && leaf(plan).table() instanceof Gather gather
                && leaf(gather.spread().plan()).table() instanceof ShardTable table) {
            BitSet shards = gather.spread().shards();
            for (int shard : shards.isEmpty() ? new int[] {0} : shards.stream().toArray()) {
                columns.get(0).appendLong(shard + 1);
                columns.get(1).appendString(table.database());
                columns.get(2).appendString(table.table());
                gather.spread()
                        .cluster()
                        .shards()
                        .get(shard)
                        .forEach(replica ->
                                columns.get(3).child(0).appendString(replica.toString()));
                columns.get(3).endRow();
                count++;
            }
        }
        return new BatchSource(
                "shards",
                FIELDS,
                new Batch(columns.stream().map(VectorBuilder::build).toList(), count));
    }

    private static Plan.Scan leaf(Plan plan) {
        return plan instanceof Plan.Scan scan ? scan : leaf(plan.inputs().getFirst());
    }
}
