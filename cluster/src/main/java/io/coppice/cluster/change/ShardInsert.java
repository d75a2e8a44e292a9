package io.coppice.cluster.change;

import io.coppice.cluster.query.ShardKey;
import io.coppice.cluster.query.ShardsDefinition;
import io.coppice.cluster.shard.PlacementIndex;
import io.coppice.cluster.shard.StatementService;
import io.coppice.cluster.topology.Cluster;
import io.coppice.cluster.topology.Network;
import io.coppice.cluster.wire.Envelope;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.session.Request;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.spi.ExternalRows;
import io.coppice.engine.spi.HandlerContext;
import io.coppice.sql.syntax.Quoting;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Store;
import java.io.ByteArrayInputStream;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// INSERT into a Distributed table. No shard is sent a row until all rows have been read, so a bad
/// one inserts nothing.
public record ShardInsert(Network network, Store store, Unfinished unfinished) {
    static final String FORMAT = "RowBinaryWithNamesAndTypes";

    public void run(ExternalRows.Input input, TableDefinition table, HandlerContext context) {
        context.refuseInBlock("An insert into a Distributed table");
        Sharding sharding = Sharding.of(table);
        Cluster cluster = network.clusters().named(sharding.cluster());
        try (Router router = new Router(table, cluster.shards().size(), store)) {
            long rows =
                    input.readInto(
                            router, ShardsDefinition.of(table, network, context).orElse(null));
            int[] shards = router.finish().toArray();
            Envelope envelope =
                    Envelope.of(
                                    "INSERT INTO "
                                            + Quoting.backticked(sharding.database())
                                            + "."
                                            + Quoting.backticked(sharding.table())
                                            + table.schema().columns().stream()
                                                    .map(column ->
                                                            Quoting.backticked(column.name()))
                                                    .collect(Collectors.joining(", ", " (", ")"))
                                            + " FORMAT "
                                            + FORMAT,
                                    context,
                                    0)
                            .with(KnownSettings.INSERT_MATERIALIZED.name(), "1");
            ShardBroadcast delivery = new ShardBroadcast(cluster, network, context);
            if (context.settings().quorum() > 1) {
                // A shard that cannot give the quorum refuses even no rows, and then none is sent
                // any.
                delivery.send(
                                IntStream.of(shards),
                                true,
                                (shard, _) ->
                                        new ByteArrayInputStream(envelope.forShard(shard).bytes()))
                        .checkUnchanged();
            }
            Envelope routed =
                    sharding.key() == null || cluster.shards().size() == 1
                            ? envelope
                            : envelope.with(
                                    StatementService.SHARDING_RULE,
                                    PlacementIndex.spelling(
                                            ShardKey.of(sharding.key(), cluster.shards().size())
                                                    .shardNumber()));
            Consumer<Envelope> sending =
                    tokened ->
                            delivery.send(
                                            IntStream.of(shards),
                                            true,
                                            (shard, _) ->
                                                    router.rows(shard)
                                                            .read(tokened.forShard(shard).bytes()))
                                    .check(
                                            "Send the same insert to this server again: no shard will store it twice");
            if (!context.settings().deduplicationToken().isEmpty()) {
                sending.accept(routed);
            } else if (rows > 0) {
                // The rows may go to one replica after another, and so need a token. Where the user
                // takes equal inserts for retries, it is that of all rows: equal shares of
                // different inserts are no retry.
                Envelope marked =
                        routed.with(
                                StatementService.REPLICATED_TOKEN,
                                context.settings().deduplicatesByContent()
                                        ? router.fingerprint()
                                        : Request.newQueryId());
                unfinished.attempt(
                        table.id(),
                        router.fingerprint(),
                        token -> sending.accept(marked.with(StatementService.RETRY_TOKEN, token)));
            }
            context.results().countWritten(rows);
        }
    }
}
