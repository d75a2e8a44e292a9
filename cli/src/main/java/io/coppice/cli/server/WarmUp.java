package io.coppice.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.cli.backend.Workspace;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.simd.KernelChoice;
import io.coppice.core.type.Field;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.OutputFormat;
import io.coppice.formats.output.ResultWriter;
import io.coppice.server.http.HttpServer;
import io.coppice.sql.parse.Script;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// Has the JIT compile the common paths of a query before a user's query takes them. It runs some
/// everyday statements on a small table in a temporary directory, for a few seconds, in the
/// background.
public final class WarmUp {
    // The first rounds read the whole table. The rest are short, and so are mostly parsing and
    // planning.
    private static final int FULL_ROUNDS = 8;
    private static final int ROUNDS = 40;

    private static final int REQUESTS = 500;
    private static final int PATIENCE_MILLIS = 5000;

    private record Discarding(InputStream data) implements Client {
        @Override
        public void started(QueryContext query) {}

        @Override
        public ResultWriter result(List<Field> fields, FormatSettings settings) {
            return OutputFormat.TAB_SEPARATED.open(
                    fields, OutputStream.nullOutputStream(), settings);
        }
    }

    private WarmUp() {}

    /// @param port the server's own, for warming up its HTTP side, if it needs neither TLS nor a
    ///   password
    /// @param giveWay runs between its steps, and may wait
    /// @param onEnd is told when it is over
    static void start(Optional<Integer> port, Runnable giveWay, Runnable onEnd) {
        Thread.ofPlatform()
                .daemon()
                .name("warm-up")
                .stackSize(Scheduler.STACK_BYTES)
                .start(() -> {
                    try {
                        // First, since code that is compiled around the plain kernels is thrown
                        // away when the vector ones come.
                        if (KernelChoice.hasOptimisingCompiler()) {
                            KernelChoice.warmUp(giveWay);
                            runStatements(giveWay);
                            if (port.isPresent()) {
                                runRequests(port.get());
                            }
                        }
                    } catch (CoppiceException
                            | IllegalStateException
                            | IOException noRoomOrStopping) {
                        // The server works all the same, and only its first queries are slower.
                    }
                    onEnd.run();
                });
    }

    public static void runStatements(Runnable giveWay) {
        try (Workspace workspace = Workspace.temporary()) {
            EngineSession session = workspace.newSession();
            session.set(Map.of("max_threads", "1"));
            tables().forEach(sql -> execute(session, sql));
            List<String> queries = statements("warm-up-queries.sql");
            for (int round = 0; round < ROUNDS; round++) {
                String table =
                        round < FULL_ROUNDS
                                ? "t"
                                : "(SELECT * FROM t WHERE id BETWEEN "
                                        + round * 100
                                        + " AND "
                                        + (round * 100 + 1500)
                                        + ") AS t";
                for (String query : queries) {
                    giveWay.run();

                    execute(session, query.replaceAll("FROM t\\b", "FROM " + table));
                }
                execute(
                        session,
                        "INSERT INTO t (at, id, tag) VALUES ('2024-02-09 00:00:00', "
                                + round
                                + ", 'a')");
            }
        }
    }

    /// The statements that make the tables `t` and `names`.
    public static List<String> tables() {
        return statements("warm-up-tables.sql");
    }

    private static List<String> statements(String resource) {
        try (InputStream text = requireNonNull(WarmUp.class.getResourceAsStream(resource))) {
            return List.of(new String(text.readAllBytes(), UTF_8).split(";\n"));
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    public static void runRequests(int port) throws IOException {
        byte[] request =
                ("POST /?log_queries=0 HTTP/1.1\r\nHost: "
                                + HttpServer.ADDRESS
                                + "\r\nContent-Length: 10\r\n\r\nSELECT '~'")
                        .getBytes(UTF_8);
        try (Socket socket = new Socket(InetAddress.ofLiteral(HttpServer.ADDRESS), port)) {
            socket.setSoTimeout(PATIENCE_MILLIS);
            InputStream answers = new BufferedInputStream(socket.getInputStream());
            for (int i = 0; i < REQUESTS; i++) {
                socket.getOutputStream().write(request);
                for (int next = answers.read(); next != '~'; next = answers.read()) {
                    if (next < 0) {
                        return;
                    }
                }
            }
        }
    }

    private static void execute(EngineSession session, String sql) {
        byte[] text = sql.getBytes(UTF_8);
        Script.Entry entry = Script.of(text).next();
        Outcome _ =
                session.execute(
                        Request.of(entry),
                        new Discarding(
                                new ByteArrayInputStream(
                                        text,
                                        entry.dataStart(),
                                        entry.dataEnd() - entry.dataStart())));
    }
}
