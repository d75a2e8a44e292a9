package io.coppice.engine.session;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.inspect.Descriptions;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.querylog.Processes;
import io.coppice.engine.relation.StatementEnvironment;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Profiles;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.Failures;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.statement.Handlers;
import io.coppice.engine.statement.Permissions;
import io.coppice.engine.statement.Services;
import io.coppice.engine.statement.SessionState;
import io.coppice.engine.statement.StatementContext;
import io.coppice.engine.system.ColumnDescription;
import io.coppice.io.Waits;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.table.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// A current database and settings, for one statement after another. The calling thread needs a
/// stack of [Scheduler#STACK_BYTES].
public final class EngineSession implements AutoCloseable {
    private final Services services;
    private final Handlers handlers;
    private final SessionState state;
    private final StatementRecords records;

    EngineSession(Services services, Handlers handlers, SessionState state) {
        this.services = services;
        this.handlers = handlers;
        this.state = state;
        records = new StatementRecords(services);
    }

    /// Does what USE does.
    public void use(String database) {
        try (Transaction transaction = services.store().begin()) {
            state.use(
                    new Catalog(transaction.snapshot(), state.database(), user().rights())
                            .database(database));
        }
    }

    /// Does what SET does.
    public void set(Map<String, String> settings) {
        Settings changed = state.settings().with(profiles().expanded(settings));
        user().limits().checkChange(state.settings(), changed);
        state.change(changed);
    }

    private Profiles profiles() {
        return new Profiles(services.store().peek());
    }

    public User user() {
        return services.users().current(state.user(), state.roles());
    }

    public String database() {
        return state.database();
    }

    /// Chooses the dialect for as long as the setting `dialect` names none.
    public void setDialect(Dialect dialect) {
        state.change(state.settings().with(dialect));
    }

    public Settings settings() {
        return state.settings();
    }

    /// The session's settings under those of a request.
    public Settings settingsWith(Map<String, String> values) {
        return state.settings().with(profiles().expanded(state.standing(values)));
    }

    /// The session's query parameters under those of a request. Only ClickHouse's dialect has any.
    public Map<String, String> parametersWith(Map<String, String> values, Dialect dialect) {
        Map<String, String> all =
                new HashMap<>(dialect.isStandard() ? Map.of() : state.parameters());
        all.putAll(values);
        return all;
    }

    /// The columns of the table that an INSERT fills, with their defaults.
    public List<ColumnDescription> describeInserted(TableName table) {
        try (StatementContext context = context(null)) {
            Permissions.checkInsert(table, context);
            return ColumnDescription.of(context.throughView(table));
        }
    }

    public List<String> databases() {
        try (StatementContext context = context(null)) {
            return context.catalog().databases();
        }
    }

    /// The columns that an INSERT with these names fills: without names, all.
    public List<Field> insertedColumns(TableName table, List<ExpressionSyntax> names) {
        try (StatementContext context = context(null)) {
            return Descriptions.insertedColumns(table, names, context);
        }
    }

    /// Binds a statement without changing anything. The client is asked for each parameter, and
    /// told the columns of the result if there is one; it then throws [Client.Enough].
    public void describe(Command command, Client client) {
        try (StatementContext context =
                new StatementContext(
                        services,
                        state,
                        state.database(),
                        state.settings().with(command.settings()),
                        client,
                        StatementEnvironment::new)) {
            client.started(context.query());
            Descriptions.describe(command.statement(), handlers, context);
        }
    }

    private StatementContext context(@Nullable Client client) {
        return new StatementContext(
                services,
                state,
                state.database(),
                state.settings(),
                client,
                StatementEnvironment::new);
    }

    public boolean writes(Statement statement) {
        return handlers.writes(statement);
    }

    /// Lets the open block see what others have committed since its last statement.
    public void refreshBlock() {
        state.refreshBlock();
    }

    public boolean blockFailed() {
        return state.blockFailed();
    }

    /// Notes that a statement failed before it could run, which fails an open transaction block
    /// too.
    public void failBlock() {
        state.failBlock();
    }

    public boolean inBlock() {
        return state.inBlock();
    }

    /// Adds a savepoint to the open block.
    public void save() {
        state.save();
    }

    /// Forgets all but so many savepoints.
    public void keepSavepoints(int count) {
        state.keepSavepoints(count);
    }

    /// Undoes what followed the last savepoint, and any failure.
    public void rollBackToSavepoint() {
        state.rollBackToSavepoint();
    }

    /// Takes back what SET and USE have done since some settings held. `readonly` stays.
    public void restore(Settings earlier, String database, List<String> searchPath) {
        state.change(earlier.withReadOnlyOf(state.settings()));
        state.use(database);
        state.search(searchPath);
    }

    /// The schemas in which names are looked for. Without any, that is the current database.
    public List<String> searchPath() {
        return state.searchPath();
    }

    public void search(List<String> schemas) {
        state.search(schemas);
    }

    public void dropTemporaryTables() {
        String own = state.usedTemporaryDatabase();
        if (own != null) {
            TemporaryDatabases.drop(services.store(), own::equals);
        }
    }

    /// Rolls back an open transaction block, and drops the temporary tables.
    @Override
    public void close() {
        state.rollBack();
        dropTemporaryTables();
    }

    /// Runs a statement as one transaction, or as part of the open block. Every failure is a
    /// [CoppiceException].
    public Outcome execute(Request request, Client client) {
        return start(request, client).get();
    }

    /// Runs a statement up to where a small insert would wait for the disk. What it returns must be
    /// called, by any thread: it does the waiting, and gives the outcome or throws.
    public Supplier<Outcome> start(Request request, Client client) {
        return run(
                request, client, context -> handlers.run(request.command().statement(), context));
    }

    /// Does some work as a statement: listed, logged, limited and checked as the request's is.
    public Supplier<Outcome> start(Request request, Client client, Consumer<PlanningContext> work) {
        return run(request, client, work::accept);
    }

    private Supplier<Outcome> run(Request request, Client client, Consumer<StatementContext> work) {
        try {
            Settings settings =
                    request.over(state, profiles())
                            .with(
                                    profiles()
                                            .expanded(
                                                    Settings.values(request.command().settings())));
            try (StatementContext context =
                    new StatementContext(
                            services,
                            state,
                            Objects.requireNonNullElse(request.database(), state.database()),
                            settings,
                            client,
                            StatementEnvironment::new)) {
                context.identify(request.queryId());
                String sql = records.withoutSecrets(request);
                Processes.Running running =
                        services.processes()
                                .add(
                                        request.queryId(),
                                        sql,
                                        context.query(),
                                        context.user().name());
                CoppiceException failure =
                        attempt(() -> {
                            client.started(context.query());
                            check(request, settings, context);
                            Waits.during(context.query()::checkAlive, () -> work.accept(context));
                            if (request.command().statement()
                                    instanceof Statement.SetSettings set) {
                                set.settings()
                                        .forEach(setting ->
                                                state.noteSet(setting.name(), request.settings()));
                            }
                        });
                services.processes().remove(running);
                return () ->
                        records.finish(
                                request,
                                sql,
                                context,
                                failure != null ? failure : attempt(context::awaitDurable));
            }
        } catch (RuntimeException | Error thrown) {
            state.failBlock();
            throw Failures.coded(thrown);
        }
    }

    private @Nullable CoppiceException attempt(Runnable work) {
        try {
            work.run();
            return null;
        } catch (RuntimeException | Error thrown) {
            state.failBlock();
            CoppiceException failure = Failures.coded(thrown);
            if (failure.code() == ErrorCode.NOT_ENOUGH_SPACE
                    && String.valueOf(failure.getMessage())
                            .startsWith("Cannot write " + services.store().partsDirectory())) {
                services.store().noteFull();
            }
            return failure;
        }
    }

    private void check(Request request, Settings settings, StatementContext context) {
        Statement statement = request.command().statement();
        if (statement instanceof Statement.Commit || statement instanceof Statement.Rollback) {
            return;
        }
        if (state.blockFailed()) {
            throw new CoppiceException(
                    ErrorCode.INVALID_TRANSACTION,
                    "An earlier statement of this transaction block failed, and the block was undone. End it with ROLLBACK");
        }
        if (request.database() != null) {
            String _ = context.catalog().database(request.database());
        }
        context.user().limits().checkChange(state.settings(), settings);
        if (!settings.dialect().equals(request.over(state, profiles()).dialect())) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A statement is read before its own SETTINGS, so they cannot choose its dialect. Use SET dialect");
        }
        Permissions.check(statement, context);
        String reason =
                settings.readOnly()
                        ? "The setting readonly forbids that"
                        : settings.value(KnownSettings.SNAPSHOT_LEASE).isEmpty()
                                ? request.readOnlyReason()
                                : "A leased snapshot cannot be changed";
        if (!handlers.writes(statement)) {
            context.query().allowPartialScans();
        }
        boolean sparesTemporary =
                settings.value(KnownSettings.READONLY).equals("2")
                        && request.readOnlyReason() == null
                        && TemporaryDatabases.isAllThatChanges(statement, context.catalog());
        if (settings.asOf() != null
                && handlers.writes(statement)
                && !TemporaryDatabases.isAllThatChanges(statement, context.catalog())) {
            throw new CoppiceException(
                    ErrorCode.READONLY,
                    "The statement would change something, and the past cannot be changed. SET as_of = '' first");
        }
        if (reason != null && handlers.writes(statement) && !sparesTemporary) {
            throw new CoppiceException(
                    ErrorCode.READONLY, "The statement would change something. " + reason);
        }
    }
}
