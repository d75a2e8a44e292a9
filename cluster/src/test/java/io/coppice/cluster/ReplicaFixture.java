package io.coppice.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.Script;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/// Two running servers and one that is not started yet, with a path in ZooKeeper for each test.
@Timeout(120)
public abstract class ReplicaFixture {
    protected static final String ALL = "SELECT * FROM t ORDER BY ALL";
    private static final AtomicInteger TESTS = new AtomicInteger();

    @TempDir static Path shared;
    static TestZooKeeper zooKeeper;

    @TempDir protected Path root;
    protected String path;
    protected ReplicaServer a;
    protected ReplicaServer b;
    protected ReplicaServer c;

    @BeforeAll
    static void startZooKeeper() throws Exception {
        zooKeeper = new TestZooKeeper(shared, 15_000);
    }

    @AfterAll
    static void stopZooKeeper() throws IOException {
        zooKeeper.close();
    }

    @BeforeEach
    void startServers() throws IOException {
        path = "/test" + TESTS.incrementAndGet();
        a = new ReplicaServer("a", root, zooKeeper).start();
        b = new ReplicaServer("b", root, zooKeeper).start();
        c = new ReplicaServer("c", root, zooKeeper);
    }

    @AfterEach
    void stopServers() throws IOException {
        for (ReplicaServer server : List.of(a, b, c)) {
            server.close();
        }
    }

    /// The start of an engine's call, without its closing bracket.
    protected String engine(String family) {
        return " ENGINE = Replicated"
                + family
                + "MergeTree('"
                + path
                + "/{database}/{table}', '{replica}'";
    }

    /// The table `t (x Int32)`.
    protected String plainTable() {
        return "CREATE TABLE t (x Int32)" + engine("") + ") ORDER BY x";
    }

    protected static void on(String sql, ReplicaServer... servers) {
        Stream.of(servers).forEach(server -> server.run(sql));
    }

    /// Runs statements in one session.
    static void inSession(ReplicaServer server, String... statements) {
        try (EngineSession session = server.engine().newSession(FileAccess.anywhere())) {
            for (String sql : statements) {
                execute(session, sql.replace("{replica}", server.name));
            }
        }
    }

    static void execute(EngineSession session, String sql) {
        Outcome _ =
                session.execute(
                        Request.of(Script.of(sql.getBytes(UTF_8)).next()),
                        Client.of(
                                InputStream.nullInputStream(),
                                OutputFormat.TAB_SEPARATED,
                                OutputStream.nullOutputStream()));
    }
}
