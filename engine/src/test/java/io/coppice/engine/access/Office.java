package io.coppice.engine.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.Field;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.OutputFormat;
import io.coppice.formats.output.ResultWriter;
import io.coppice.sql.parse.Script;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// An engine in this process, with a session for each user.
final class Office implements AutoCloseable {
    /// All that a client learns from a statement, but for its time.
    record Reply(String text, boolean failed, long rowsRead, long rowsTotal) {}

    private static final class Listener implements Client {
        final ByteArrayOutputStream out = new ByteArrayOutputStream();

        @Override
        public InputStream data() {
            return InputStream.nullInputStream();
        }

        @Override
        public void started(QueryContext query) {}

        @Override
        public ResultWriter result(List<Field> fields, FormatSettings settings) {
            return OutputFormat.named("TabSeparated").open(fields, out, settings);
        }
    }

    private final Engine engine;
    private final Map<String, EngineSession> sessions = new HashMap<>();

    Office(Path directory) {
        engine = Engine.open(directory);
    }

    Users users() {
        return engine.services().users();
    }

    /// Runs statements as the administrator. Each must succeed.
    void run(String... statements) {
        for (String sql : statements) {
            Reply reply = reply(Users.DEFAULT, sql);
            if (reply.failed) {
                throw new AssertionError(sql + ": " + reply.text);
            }
        }
    }

    /// The rows with spaces between all values, or the error.
    String as(String user, String sql) {
        return reply(user, sql).text;
    }

    Reply reply(String user, String sql) {
        EngineSession session =
                sessions.computeIfAbsent(
                        user,
                        _ ->
                                engine.newSession(
                                        requireNonNull(users().find(user)),
                                        FileAccess.within(engine.directory())));
        Listener client = new Listener();
        try {
            Outcome outcome =
                    session.execute(Request.of(Script.of(sql.getBytes(UTF_8)).next()), client);
            return new Reply(
                    client.out.toString(UTF_8).strip().replaceAll("\\s+", " "),
                    false,
                    outcome.progress().rowsRead(),
                    outcome.progress().rowsTotal());
        } catch (CoppiceException failure) {
            return new Reply(failure.display(), true, 0, 0);
        }
    }

    @Override
    public void close() {
        sessions.values().forEach(EngineSession::close);
        engine.close();
    }
}
