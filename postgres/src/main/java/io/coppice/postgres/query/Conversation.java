package io.coppice.postgres.query;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.spi.Failures;
import io.coppice.postgres.catalog.ConnectedClient;
import io.coppice.postgres.reply.Replies;
import io.coppice.postgres.reply.ResultColumn;
import io.coppice.postgres.script.ConnectionStatement;
import io.coppice.postgres.script.PostgresScript;
import io.coppice.postgres.session.Cancellation;
import io.coppice.postgres.session.ConnectionState;
import io.coppice.postgres.session.Transactions;
import io.coppice.postgres.session.Variables;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.wire.FormatCodes;
import io.coppice.postgres.wire.FrontendMessage;
import io.coppice.postgres.wire.MessageSocket;
import io.coppice.postgres.wire.ServerLimits;
import io.coppice.postgres.wire.SqlStateException;
import io.coppice.sql.dialect.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/// Answers the messages of a logged-in client, of the simple protocol and the extended one.
public final class Conversation {
    private final ConnectionState backend;
    private final MessageSocket wire;
    private final Replies replies;
    private final Named<Prepared> statements;
    private final OpenQueries open;
    private final Named<Portal> portals;
    private final Transactions transactions;
    private final Runner runner;

    /// The statement that an error is about.
    private PostgresScript.@Nullable Entry source;

    private boolean skipsToSync;

    public Conversation(
            EngineSession session,
            MessageSocket wire,
            Replies replies,
            Variables variables,
            Cancellation cancellation,
            ServerLimits limits,
            Executor threads) {
        this.wire = wire;
        this.replies = replies;
        this.statements = Named.statements(limits);
        this.open = new OpenQueries(limits);
        this.backend =
                new ConnectionState(
                        session,
                        wire,
                        replies,
                        variables,
                        cancellation,
                        limits,
                        threads,
                        open::listed,
                        this::listedStatements);
        this.portals = open.portals;
        this.transactions = new Transactions(backend, open);
        this.runner = new Runner(backend, transactions, statements, open);
    }

    /// Returns when the client says that it is done, and throws when the connection cannot go on.
    public void run() {
        try {
            ready();
            for (FrontendMessage message = next(); message.type() != 'X'; message = next()) {
                switch (message.type()) {
                    case 'Q', 'F', 'P', 'B', 'D', 'E', 'C' -> {
                        if (!skipsToSync) {
                            answer(message);
                        }
                    }
                    case 'S' -> {
                        skipsToSync = false;
                        finish();
                    }
                    case 'H' -> wire.flush();
                    case 'd', 'c', 'f' -> {
                        // The rest of a COPY that has failed.
                    }
                    default ->
                            throw SqlStateException.violation(
                                    "There is no message of type " + (int) message.type());
                }
            }
        } finally {
            open.clear();
        }
    }

    private List<ConnectedClient.PreparedStatement> listedStatements() {
        return statements.listed((name, prepared) ->
                new ConnectedClient.PreparedStatement(
                        name,
                        prepared.definition(),
                        prepared.parameterOids(),
                        prepared.isFromSql()));
    }

    private FrontendMessage next() {
        return wire.read(backend.variables().idleLimit(backend.session().inBlock()));
    }

    private void answer(FrontendMessage message) {
        boolean succeeded =
                attempt(() -> {
                    switch (message.type()) {
                        case 'Q' -> query(message);
                        case 'P' -> parse(message);
                        case 'B' -> bind(message);
                        case 'D' -> describe(message);
                        case 'E' -> execute(message, false);
                        case 'C' -> close(message);
                        default ->
                                throw SqlStateException.unsupported(
                                        "Fast-path function calls, as for large objects, are not supported");
                    }
                });
        if (message.type() == 'Q' || message.type() == 'F') {
            finish();
        } else {
            skipsToSync = !succeeded;
        }
    }

    private boolean attempt(Runnable work) {
        source = null;
        try {
            work.run();
            return true;
        } catch (RuntimeException | Error thrown) {
            CoppiceException failure = Failures.coded(thrown);
            if (wire.isLost()) {
                throw failure;
            }
            transactions.fail();
            replies.error(failure, false, source);
            return false;
        } finally {
            backend.cancellation().watch(null);
        }
    }

    private void finish() {
        boolean _ = attempt(transactions::endImplicit);
        ready();
    }

    private void ready() {
        backend.variables().reportChanges(replies);
        replies.ready(transactions.status());
    }

    /// All statements are parsed before the first runs, so a syntax error changes nothing.
    private void query(FrontendMessage message) {
        statements.remove("");
        portals.remove("");
        List<Prepared> all = new ArrayList<>();
        Dialect dialect = backend.session().settings().dialect();
        for (PostgresScript.Entry statement : PostgresScript.split(message.string())) {
            source = statement;
            all.add(new Prepared(statement, List.of(), backend.variables(), dialect));
            if (all.getLast().action()
                            instanceof
                            ConnectionStatement.Set(String name, List<String> values, _, _)
                    && name.equals(KnownSettings.DIALECT.name())
                    && values != null) {
                dialect =
                        backend.session()
                                .settings()
                                .with(Map.of(name, values.getFirst()))
                                .dialect();
            }
        }
        if (all.isEmpty()) {
            replies.emptyQuery();
        }
        for (int i = 0; i < all.size(); i++) {
            source = all.get(i).source();
            Prepared prepared = all.get(i).current(backend);
            boolean more = i + 1 < all.size();
            runner.run(
                    new Portal(backend, prepared, List.of(), FormatCodes.TEXT, FormatCodes.TEXT),
                    0,
                    Portal.Header.OF_ROWS,
                    () -> more);
        }
    }

    private void parse(FrontendMessage message) {
        String name = message.string();
        if (name.isEmpty()) {
            statements.remove(name);
        }
        List<PostgresScript.Entry> all = PostgresScript.split(message.string());
        if (all.size() > 1) {
            throw new CoppiceException(
                    ErrorCode.SYNTAX_ERROR,
                    "A prepared statement is one statement, and this text has " + all.size());
        }
        List<Optional<PostgresType>> declared = new ArrayList<>();
        for (int left = message.uint16(); left > 0; left--) {
            declared.add(Prepared.declared(message.int32()));
        }
        message.end();
        source = all.isEmpty() ? null : all.getFirst();
        Prepared prepared =
                new Prepared(
                        source,
                        declared,
                        backend.variables(),
                        backend.session().settings().dialect());
        transactions.checkUsable(prepared.action());
        // A Bind or a Describe that follows at once finds the same faults, and binding twice is
        // dear.
        if (prepared.action() instanceof ConnectionStatement.Run
                && (!name.isEmpty() || "BD".indexOf(wire.peek().type()) < 0)) {
            transactions.beforeDescribing();
            List<ResultColumn> _ = prepared.analyse(backend);
        }
        statements.put(name, prepared, message.body().length);
        replies.parseComplete();
    }

    private void bind(FrontendMessage message) {
        String name = message.string();
        Prepared prepared = statements.get(message.string()).current(backend);
        source = prepared.source();
        FormatCodes given = FormatCodes.read(message);
        List<byte @Nullable []> values = new ArrayList<>();
        for (int left = message.uint16(); left > 0; left--) {
            values.add(message.value());
        }
        FormatCodes wanted = FormatCodes.read(message);
        message.end();
        given.check(values.size());
        if (values.size() != prepared.parameters()) {
            throw SqlStateException.violation(
                    "The statement has "
                            + prepared.parameters()
                            + " parameters, and Bind gives "
                            + values.size());
        }
        transactions.checkUsable(prepared.action());
        if (prepared.needsTypes(given)) {
            transactions.beforeDescribing();
            prepared.inferTypes(backend);
        }
        portals.put(
                name,
                open.opening(new Portal(backend, prepared, values, given, wanted)),
                message.body().length);
        replies.bindComplete();
    }

    private void describe(FrontendMessage message) {
        boolean isStatement = namesStatement(message);
        String name = message.string();
        if (isStatement) {
            Prepared prepared = statements.get(name).current(backend);
            source = prepared.source();
            transactions.checkUsable(prepared.action());
            transactions.beforeDescribing();
            prepared.describe(backend, runner.borrowedColumns(prepared.action()));
            return;
        }
        if (!portals.contains(name) && open.cursors.contains(name)) {
            replies.rowDescription(
                    ResultColumn.of(open.cursors.get(name).fields(), false), FormatCodes.TEXT);
            return;
        }
        Portal portal = portals.get(name);
        source = portal.prepared().source();
        // Nearly always the portal is run next. That tells its columns, and saves binding it twice.
        FrontendMessage next = wire.peek();
        if (next.type() == 'E'
                && portal.isFresh()
                && new FrontendMessage('E', next.body()).string().equals(name)) {
            execute(wire.read(), true);
        } else {
            transactions.checkUsable(portal.prepared().action());
            transactions.beforeDescribing();
            portal.describe(runner::borrowedColumns);
        }
    }

    private void execute(FrontendMessage message, boolean described) {
        Portal portal = portals.get(message.string());
        source = portal.prepared().source();
        runner.run(
                portal,
                Math.max(0, message.int32()),
                described ? Portal.Header.ALWAYS : Portal.Header.NEVER,
                () -> wire.peek().type() != 'S');
    }

    private void close(FrontendMessage message) {
        boolean isStatement = namesStatement(message);
        String name = message.string();
        (isStatement ? statements : portals.contains(name) ? portals : open.cursors).remove(name);
        replies.closeComplete();
    }

    private static boolean namesStatement(FrontendMessage message) {
        char kind = message.int8();
        if (kind != 'S' && kind != 'P') {
            throw SqlStateException.violation(
                    "Describe and Close take S for a statement or P for a portal");
        }
        return kind == 'S';
    }
}
