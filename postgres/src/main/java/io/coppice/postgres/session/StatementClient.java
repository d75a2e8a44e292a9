package io.coppice.postgres.session;

import io.coppice.core.type.Field;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.ResultWriter;
import io.coppice.postgres.catalog.ConnectedClient;
import io.coppice.postgres.wire.SqlStateException;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Statement;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/// The connection as the engine sees it during one statement. By itself it has no data, and takes
/// no rows.
public class StatementClient implements Client, ConnectedClient {
    private final ConnectionState backend;
    private final Queue<String> notices = new ConcurrentLinkedQueue<>();
    private @Nullable QueryContext query;
    private @Nullable Statement running;

    public StatementClient(ConnectionState backend) {
        this.backend = backend;
    }

    public final Outcome execute(Command command, String sql) {
        running = command.statement();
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
    public final List<OpenCursor> cursors() {
        return backend.cursors().get();
    }

    @Override
    public final List<PreparedStatement> preparedStatements() {
        return backend.preparedStatements().get();
    }

    /// The variable is set while the statement is bound, so the call must be one that runs exactly
    /// once.
    @Override
    public final String setVariable(String name, @Nullable String value, boolean local) {
        if (!(running instanceof Statement.Select(QuerySyntax.Select select))
                || select.from() != null
                || select.where() != null
                || select.items().stream().noneMatch(StatementClient::sets)
                || select.items().stream().anyMatch(item -> !sets(item) && hidesSetting(item))) {
            throw SqlStateException.unsupported(
                    "set_config must stand by itself in the list of a SELECT without FROM and WHERE");
        }
        backend.variables().set(name, value == null ? null : Variables.listed(name, value), local);
        return backend.variables().shown(name);
    }

    private static boolean sets(ExpressionSyntax item) {
        return item instanceof ExpressionSyntax.Aliased aliased
                ? sets(aliased.children().getFirst())
                : item instanceof ExpressionSyntax.Call call
                        && call.name().equalsIgnoreCase("set_config");
    }

    private static boolean hidesSetting(ExpressionSyntax item) {
        return sets(item) || item.children().stream().anyMatch(StatementClient::hidesSetting);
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
