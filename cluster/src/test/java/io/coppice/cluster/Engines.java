package io.coppice.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.cluster.peer.Node;
import io.coppice.cluster.replica.statement.ReplicationExtension;
import io.coppice.cluster.statement.ShardExtension;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.Script;
import io.coppice.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;

/// Engines with the cluster's extensions, and statements on them.
final class Engines {
    private Engines() {}

    static Engine open(Path directory, Node node) {
        Engine engine = Engine.open(directory);
        engine.extend(new ShardExtension(engine, node));
        engine.extend(new ReplicationExtension(engine.extensionServices(), node));
        return engine;
    }

    /// Each row with `|` between its values, and NULL as `\N`.
    static List<String> rows(Engine engine, String sql) {
        return rows(engine, sql, "");
    }

    /// The same for an INSERT with its data.
    static List<String> rows(Engine engine, String sql, String data) {
        return rows(engine.newBriefSession(FileAccess.anywhere()), sql, data);
    }

    static List<String> rows(EngineSession session, String sql, String data) {
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        Outcome _ =
                session.execute(
                        Request.of(Script.of(sql.getBytes(UTF_8)).next()),
                        Client.of(
                                new ByteArrayInputStream(data.getBytes(UTF_8)),
                                OutputFormat.TAB_SEPARATED,
                                result));
        return TestDatabase.rowsOf(result.toByteArray());
    }
}
