package io.coppice.cluster.change;

import io.coppice.cluster.shard.StatementService;
import io.coppice.cluster.topology.Cluster;
import io.coppice.cluster.topology.Network;
import io.coppice.cluster.wire.Envelope;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.statement.Inserts;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.schema.TableDefinition;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// INSERT into a Distributed table. No shard is sent a row until all rows have been read, so a bad
/// one inserts nothing.
public record ShardInsert(Network network, Unfinished unfinished) {
    static final String FORMAT = "RowBinaryWithNamesAndTypes";

    public void run(Statement insert, TableDefinition table, StatementContext context) {
        context.refuseInBlock("An insert into a Distributed table");
        Sharding sharding = Sharding.of(table);
        Cluster cluster = network.clusters().named(sharding.cluster());
        try (Router router =
                new Router(table, cluster.shards().size(), context.services().store())) {
            long rows = Inserts.divert(insert, table, context, router);
            int[] shards = router.finish().toArray();
            Envelope envelope =
                    Envelope.of(
                            "INSERT INTO "
                                    + Quoting.backticked(sharding.database())
                                    + "."
                                    + Quoting.backticked(sharding.table())
                                    + table.schema().columns().stream()
                                            .map(column -> Quoting.backticked(column.name()))
                                            .collect(Collectors.joining(", ", " (", ")"))
                                    + " FORMAT "
                                    + FORMAT,
                            context,
                            0);
            Consumer<Envelope> sending =
                    tokened ->
                            new Delivery(cluster, network, context)
                                    .send(
                                            IntStream.of(shards),
                                            true,
                                            (shard, _) ->
                                                    router.rows(shard)
                                                            .read(tokened.forShard(shard).bytes()))
                                    .check(
                                            "Send the same insert to this server again: no shard will store it twice");
            if (!context.settings().deduplicationToken().isEmpty()) {
                sending.accept(envelope);
            } else if (rows > 0) {
                // A replicated table takes equal inserts for retries. Left to itself, it would do
                // so with equal shares of different inserts too.
                Envelope marked =
                        envelope.settings().getOrDefault("insert_deduplicate", "1").equals("0")
                                ? envelope
                                : envelope.with(
                                        StatementService.REPLICATED_TOKEN, router.fingerprint());
                unfinished.attempt(
                        table.id(),
                        router.fingerprint(),
                        token -> sending.accept(marked.with("insert_deduplication_token", token)));
            }
            context.countWritten(rows);
        }
    }
}
