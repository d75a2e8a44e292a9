package io.coppice.postgres.session;

import io.coppice.core.type.Field;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.ResultWriter;
import io.coppice.sql.syntax.Command;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/// The connection as the engine sees it during one statement. By itself it has no data, and takes
/// no rows.
public class StatementClient implements Client {
    private final ConnectionState backend;
    private final Queue<String> notices = new ConcurrentLinkedQueue<>();
    private @Nullable QueryContext query;

    public StatementClient(ConnectionState backend) {
        this.backend = backend;
    }

    public final Outcome execute(Command command, String sql) {
        Outcome outcome =
                backend.session()
                        .execute(
                                new Request(
                                        command, sql, Request.newQueryId(), null, Map.of(), null),
                                this);
        if (backend.variables().wantsWarnings()) {
            notices.forEach(text -> backend.replies().warning("01000", text));
        }
        return outcome;
    }

    /// They wait for the statement's end, since another thread may be writing rows.
    @Override
    public final void notice(String text) {
        notices.add(text);
    }

    @Override
    public final void started(QueryContext started) {
        query = started;
        resumed();
    }

    /// Makes this the statement that a cancel request reaches.
    public final void resumed() {
        backend.cancellation().watch(query);
    }

    @Override
    public final Map<String, String> variables() {
        return backend.variables().all();
    }

    @Override
    public final boolean takesProvidedTypes() {
        return true;
    }

    @Override
    public InputStream data() {
        return InputStream.nullInputStream();
    }

    @Override
    public ResultWriter result(List<Field> fields, FormatSettings settings) {
        throw new Enough();
    }
}
