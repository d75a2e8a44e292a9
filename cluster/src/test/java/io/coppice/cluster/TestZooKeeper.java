package io.coppice.cluster;

import io.coppice.cluster.replica.log.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.retry.RetryForever;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;

/// A real ZooKeeper in this process, on loopback.
public final class TestZooKeeper implements AutoCloseable {
    private final TestingServer server;

    public TestZooKeeper(Path directory, int sessionMillis) throws Exception {
        System.setProperty("zookeeper.admin.enableServer", "false");
        // Its sessions last 20 ticks at most.
        server =
                new TestingServer(
                        new InstanceSpec(
                                Files.createDirectories(directory).toFile(),
                                -1,
                                -1,
                                -1,
                                false,
                                -1,
                                sessionMillis / 20,
                                0,
                                Map.of("clientPortAddress", "127.0.0.1"),
                                "127.0.0.1"),
                        true);
    }

    public int port() {
        return server.getPort();
    }

    public String address() {
        return "127.0.0.1:" + port();
    }

    public void stop() throws IOException {
        server.stop();
    }

    public void restart() throws Exception {
        server.restart();
    }

    /// The nodes at and below a path, as a client without credentials sees them.
    public List<String> nodes(String path) throws Exception {
        try (CuratorFramework client =
                CuratorFrameworkFactory.newClient(address(), new RetryForever(50))) {
            client.start();
            List<String> nodes = new ArrayList<>();
            collect(client, path, nodes);
            return nodes;
        }
    }

    /// Lengthens the log of a table with copies of its last entry, as if nothing had ever trimmed
    /// it. Returns the log's node.
    public String lengthenLog(String path, int last, int length) throws Exception {
        String head =
                nodes(path).stream().filter(node -> node.endsWith("/head")).findAny().orElseThrow();
        String log = head.replaceFirst("head$", "log");
        try (CuratorFramework client =
                CuratorFrameworkFactory.newClient(address(), new RetryForever(50))) {
            client.start();
            byte[] entry = client.getData().forPath(log + "/" + last);
            List<CuratorOp> writes = new ArrayList<>();
            for (int position = last + 1; position <= length; position++) {
                writes.add(client.transactionOp().create().forPath(log + "/" + position, entry));
                if (writes.size() == 1000 || position == length) {
                    client.transaction().forOperations(writes);
                    writes.clear();
                }
            }
            client.setData().forPath(head, Records.ofCount(length));
        }
        return log;
    }

    public int children(String node) throws Exception {
        try (CuratorFramework client =
                CuratorFrameworkFactory.newClient(address(), new RetryForever(50))) {
            client.start();
            return client.checkExists().forPath(node).getNumChildren();
        }
    }

    private static void collect(CuratorFramework client, String path, List<String> nodes)
            throws Exception {
        try {
            List<String> children = client.getChildren().forPath(path);
            nodes.add(path);
            for (String child : children) {
                collect(client, path + "/" + child, nodes);
            }
        } catch (org.apache.zookeeper.KeeperException.NoNodeException _) {
            // It has just gone.
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
