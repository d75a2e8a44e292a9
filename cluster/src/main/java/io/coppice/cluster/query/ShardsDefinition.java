package io.coppice.cluster.query;

import io.coppice.cluster.topology.Cluster;
import io.coppice.cluster.topology.Network;
import io.coppice.cluster.wire.Fragment;
import io.coppice.cluster.wire.ShardTable;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.catalog.TableDesign;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/// Finds the definition of the table behind a Distributed one.
public final class ShardsDefinition {
    private static final List<Column> COLUMNS =
            List.of(
                    new Column(0, "create_table_query", DataType.STRING),
                    new Column(1, "database", DataType.STRING),
                    new Column(2, "name", DataType.STRING));

    private ShardsDefinition() {}

    /// This server's own table of that name, or else that of the first shard that tells. Without
    /// any, the statement will fail on the shards.
    public static Optional<TableDefinition> of(
            TableDefinition distributed, Network network, PlanningContext context) {
        Sharding sharding = Sharding.of(distributed);
        TableVersion own =
                context.catalog().snapshot().table(sharding.database(), sharding.table());
        if (own != null) {
            return Optional.of(own.definition()).filter(table -> !Declarations.isView(table));
        }
        Cluster cluster = network.clusters().named(sharding.cluster());
        for (int shard = 0; shard < cluster.shards().size(); shard++) {
            BitSet one = new BitSet();
            one.set(shard);
            try {
                Batch found =
                        new ShardProbe(network, context)
                                .collect(
                                        new Spread(
                                                scan(sharding),
                                                cluster,
                                                one,
                                                List.of(),
                                                List.of(),
                                                false));
                if (found.rows() > 0) {
                    return parse(
                            new Literal(DataType.STRING, found.column(0)).stringValue(),
                            sharding,
                            context);
                }
            } catch (CoppiceException _) {
                context.query().checkAlive();
            }
        }
        return Optional.empty();
    }

    private static Plan scan(Sharding sharding) {
        return new Plan.Scan(
                new ShardTable(
                        "system",
                        "tables",
                        false,
                        Plans.tableColumns(Plans.concat(COLUMNS, List.of(Fragment.SHARD_NUMBER)))),
                COLUMNS.subList(0, 1),
                COLUMNS.stream().collect(Collectors.toMap(column -> column, Column::id)),
                List.of(
                        ShardKey.call("equals", COLUMNS.get(1), Literal.of(sharding.database())),
                        ShardKey.call("equals", COLUMNS.get(2), Literal.of(sharding.table()))));
    }

    private static Optional<TableDefinition> parse(
            String create, Sharding sharding, PlanningContext context) {
        var syntax =
                switch (Parser.command(create).statement()) {
                    case Statement.CreateTable table -> table.definition();
                    case Statement.CreateMaterializedView view when view.target() == null ->
                            view.definition();
                    default -> null;
                };
        return Optional.ofNullable(syntax)
                .map(written -> TableDesign.ofStored(written, context.environment()))
                .map(design ->
                        new TableDefinition(
                                0,
                                sharding.database(),
                                sharding.table(),
                                design.schema(),
                                Declarations.ofTable(design.syntax())));
    }
}
