package io.coppice.cluster.statement;

import io.coppice.cluster.change.OnCluster;
import io.coppice.cluster.peer.Node;
import io.coppice.cluster.query.RemoteTable;
import io.coppice.cluster.query.ShardList;
import io.coppice.cluster.shard.FragmentService;
import io.coppice.cluster.shard.PlacementIndex;
import io.coppice.cluster.shard.StatementService;
import io.coppice.cluster.topology.Clusters;
import io.coppice.cluster.topology.Network;
import io.coppice.cluster.topology.ServerHealth;
import io.coppice.engine.session.Engine;
import io.coppice.engine.spi.Extension;
import io.coppice.engine.spi.PeerService;
import io.coppice.engine.spi.StatementHandlers;
import io.coppice.engine.spi.TableFunction;
import io.coppice.engine.spi.TableProvider;
import io.coppice.engine.system.SystemTable;
import io.coppice.sql.syntax.Statement;
import java.util.List;
import java.util.Map;

/// Adds clusters and Distributed tables to an engine.
public final class ShardExtension implements Extension {
    private final Engine engine;
    private final Network network;
    private final PlacementIndex indexes;

    public ShardExtension(Engine engine, Node node) {
        this.engine = engine;
        indexes = new PlacementIndex(engine.extensionServices());
        network = new Network(new Clusters(engine.directory()), node.peers(), new ServerHealth());
    }

    @Override
    public void register(StatementHandlers handlers) {
        ClusterStatements clusters = new ClusterStatements(network);
        handlers.writing(Statement.CreateCluster.class, clusters::create);
        handlers.writing(Statement.DropCluster.class, clusters::drop);
        handlers.writing(Statement.OnCluster.class, new OnCluster(network)::run);
    }

    @Override
    public List<TableProvider> tableProviders() {
        return List.of(new DistributedTables(engine.extensionServices().store(), network, indexes));
    }

    @Override
    public Map<String, TableFunction> tableFunctions() {
        return Map.of(
                "shards",
                ShardList::of,
                "remote",
                RemoteTable::plain,
                "remotesecure",
                (arguments, context) ->
                        RemoteTable.secure(arguments, network.peers().tls(), context));
    }

    @Override
    public List<SystemTable<?>> systemTables() {
        return List.of(new ClusterStatements(network).systemTable());
    }

    @Override
    public Map<String, PeerService> peerServices() {
        return Map.of(
                FragmentService.NAME,
                new FragmentService(engine),
                StatementService.NAME,
                new StatementService(engine, indexes));
    }
}
