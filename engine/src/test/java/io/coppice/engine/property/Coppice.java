package io.coppice.engine.property;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.engine.access.User;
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
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/// An engine in this process. A failure that is not the query's fault fails the test.
final class Coppice implements Database, AutoCloseable {
    private final Engine engine;
    private final EngineSession session;

    Coppice(Path directory) {
        this(Engine.open(directory));
    }

    Coppice(Engine engine) {
        this(engine, User.OWNER);
    }

    private Coppice(Engine engine, User user) {
        this.engine = engine;
        session = engine.newSession(user, FileAccess.within(engine.directory()));
    }

    /// A session of a user, which needs no closing.
    Database as(String user) {
        return new Coppice(engine, requireNonNull(engine.users().find(user)));
    }

    /// Another session, which needs no closing.
    Database another() {
        return new Coppice(engine);
    }

    /// Does all that the background would have done after some quiet time.
    void settleAfter(Duration quiet) {
        engine.services().upkeep().settle(Long.MAX_VALUE, Instant.now().plus(quiet));
    }

    /// Lets queries teach the tuner, which then acts only in [#tuneAfter].
    Coppice learning() {
        engine.services().tuner().startLearning();
        return this;
    }

    /// Builds and drops all that the tuner would have after some quiet time.
    void tuneAfter(Duration quiet) {
        engine.services().tuner().settle(Instant.now().plus(quiet));
    }

    private record Buffers(InputStream data, ByteArrayOutputStream out) implements Client {
        @Override
        public void started(QueryContext query) {}

        @Override
        public ResultWriter result(List<Field> fields, FormatSettings settings) {
            return OutputFormat.named("TabSeparated").open(fields, out, settings);
        }
    }

    @Override
    public Answer ask(String sql) {
        byte[] text = sql.getBytes(UTF_8);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            Script.Entry entry = Script.of(text).next();
            InputStream data =
                    entry.hasData()
                            ? new ByteArrayInputStream(
                                    text, entry.dataStart(), entry.dataEnd() - entry.dataStart())
                            : InputStream.nullInputStream();
            Outcome outcome = session.execute(Request.of(entry), new Buffers(data, out));
            return new Answer(
                    out.toString(UTF_8).lines().toList(), outcome.progress().rowsRead(), null);
        } catch (CoppiceException refusal) {
            if (refusal.code() == ErrorCode.LOGICAL_ERROR) {
                throw new AssertionError(sql, refusal);
            }
            return Answer.refused(refusal.display());
        }
    }

    @Override
    public void close() {
        session.close();
        engine.close();
    }
}
