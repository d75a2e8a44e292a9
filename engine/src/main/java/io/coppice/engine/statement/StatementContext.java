package io.coppice.engine.statement;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.access.Rights;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Listed;
import io.coppice.engine.catalog.NamedTypes;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.engine.spi.HandlerContext;
import io.coppice.engine.spi.Results;
import io.coppice.engine.spi.TableProvider;
import io.coppice.engine.system.SystemState;
import io.coppice.engine.system.SystemTable;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.NameChoice;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// One running statement, as the engine's own handlers see it. It says who runs the statement and
/// with which settings, and leads to its [#writes()], its [#results()] and its [#environment()].
public final class StatementContext implements HandlerContext, AutoCloseable {

    private static final ScopedValue<Rights> BORROWED = ScopedValue.newInstance();

    private final Services services;
    private final User user;
    private final SessionState session;
    private final Settings settings;
    private final @Nullable Client client;
    private final QueryContext query;
    private final List<Plan> subqueries = new ArrayList<>();
    private final List<Runnable> releases = new ArrayList<>();
    private final Transaction transaction;
    private final StatementTransaction writes;
    private final ClientResults results;
    private final Environment environment;
    private boolean describing;
    private String queryId = "";
    private boolean onlyColumns;
    private @Nullable String viewHome;
    private @Nullable Snapshot listedSnapshot;
    private @Nullable Rights listedRights;
    private List<Listed> listed = List.of();
    private final Instant started = Instant.now();

    /// Begins a statement, in the session's open block or in a transaction of its own.
    ///
    /// @param names makes the binder's view of this statement
    public StatementContext(
            Services services,
            SessionState session,
            String database,
            Settings settings,
            @Nullable Client client,
            Function<StatementContext, Environment> names) {
        this.services = services;
        this.session = session;
        this.settings = settings;
        this.client = client;
        this.user = services.users().current(session.user(), session.roles());
        Transaction block = session.block();
        String lease = settings.value(KnownSettings.SNAPSHOT_LEASE);
        if (!lease.isEmpty() && block != null) {
            throw notUndoable("A leased snapshot");
        }
        this.transaction =
                block != null
                        ? block
                        : lease.isEmpty()
                                ? services.store().begin()
                                : services.leases().begin(lease, user);
        String current =
                new Catalog(transaction.snapshot(), database, user.rights())
                        .findDatabase(database)
                        .orElse(database);
        Literal past = settings.asOf();
        this.query =
                new QueryContext(
                        services.scheduler(),
                        services.store(),
                        user.limits().applyTo(settings.queryOptions()),
                        new FunctionContext(
                                settings.zone(),
                                past != null
                                        ? Instant.EPOCH.plus(past.longValue(), ChronoUnit.MICROS)
                                        : block != null && settings.dialect().isStandard()
                                                ? session.blockStart()
                                                : started,
                                current));
        this.writes = new StatementTransaction(transaction, block != null, settings, query);
        this.results = new ClientResults(client, settings, query);
        this.environment = names.apply(this);
    }

    public Services services() {
        return services;
    }

    /// Empty for work that no client has sent.
    public String queryId() {
        return queryId;
    }

    public void identify(String id) {
        queryId = id;
        transaction.identify(id);
    }

    public SessionState session() {
        return session;
    }

    @Override
    public Settings settings() {
        return settings;
    }

    /// There is none where a session only looks at the catalog.
    public boolean hasClient() {
        return client != null;
    }

    public Client client() {
        return requireNonNull(client);
    }

    public boolean hasSentTable(String name) {
        return client != null && client.table(name) != null;
    }

    @Override
    public QueryContext query() {
        return query;
    }

    @Override
    public Transaction transaction() {
        return transaction;
    }

    @Override
    public Catalog catalog() {
        return new Catalog(
                transaction.snapshot(),
                functionContext().database(),
                rights(),
                session.usedTemporaryDatabase(),
                session.searchPath().isEmpty()
                        ? List.of()
                        : session.searchPath().stream()
                                .filter(schema -> !schema.matches("\\$user|pg_catalog|"))
                                .toList());
    }

    /// When the statement began. In PostgreSQL's dialect, `now()` is when its block did.
    public Instant started() {
        return started;
    }

    /// Notes that the query of a new view is bound next, and gives the database in which the view
    /// will look for names.
    public String beginView() {
        viewHome = catalog().findDatabase(catalog().home()).orElse(catalog().current());
        return viewHome;
    }

    @Override
    public <T> Optional<T> client(Class<T> kind) {
        return Optional.ofNullable(client).filter(kind::isInstance).map(kind::cast);
    }

    @Override
    public @Nullable String viewHome() {
        return viewHome;
    }

    @Override
    public Snapshot committed() {
        return transaction.base();
    }

    @Override
    public void onClose(Runnable release) {
        transaction.onClose(release);
    }

    /// Frees something when the statement ends, though its transaction may go on.
    public void onEnd(Runnable release) {
        releases.add(release);
    }

    public StatementTransaction writes() {
        return writes;
    }

    @Override
    public void commit() {
        writes.commit();
    }

    @Override
    public void refuseInBlock(String what) {
        if (writes.inBlock()) {
            throw notUndoable(what);
        }
    }

    private static CoppiceException notUndoable(String what) {
        return new CoppiceException(
                ErrorCode.INVALID_TRANSACTION,
                what + " cannot be rolled back, so it cannot be part of a transaction block");
    }

    /// Only after this may the client be told of success. It may follow [#close()].
    public void awaitDurable() {
        try {
            writes.awaitDurable();
        } catch (RuntimeException failure) {
            results.forgetWritten();
            throw failure;
        }
    }

    @Override
    public Results results() {
        return results;
    }

    public Outcome outcome() {
        return results.outcome();
    }

    @Override
    public Environment environment() {
        return environment;
    }

    @Override
    public FileAccess files() {
        return session.files();
    }

    @Override
    public void notice(String text) {
        if (client != null) {
            client.notice(text);
        }
    }

    @Override
    public Table open(SystemTable<?> table) {
        return table.open(
                new SystemState(
                        catalog(),
                        settings,
                        services.log(),
                        services.processes(),
                        services.users(),
                        services.store(),
                        services.upkeep(),
                        services.tuner(),
                        services.detached(),
                        services.dictionaries(),
                        services.totals(),
                        services.extensions().systemTables(),
                        services.extensions()::tableFunctionNames,
                        this::listed,
                        new ViewColumns(this)::of,
                        variables()));
    }

    @Override
    public List<Field> columnsOf(TableName name) {
        return new ViewColumns(this).of(name);
    }

    @Override
    public List<Listed> listed() {
        if (listedSnapshot == transaction.snapshot() && rights().equals(listedRights)) {
            return listed;
        }
        // A provider may bind views to list them, and those may ask for this list.
        listedSnapshot = transaction.snapshot();
        listedRights = rights();
        listed = List.of();
        List<Listed> tables =
                catalog().tables().stream()
                        .filter(table -> !NamedTypes.isHolder(table))
                        .map(Listed::of)
                        .toList();
        for (TableProvider provider : services.extensions().tableProviders()) {
            tables = provider.listed(tables, this);
        }
        listedRights = rights();
        listed = tables;
        return tables;
    }

    @Override
    public Map<String, String> variables() {
        return client == null ? Map.of() : client.variables();
    }

    public User user() {
        return user;
    }

    @Override
    public Rights rights() {
        String temporary = session.usedTemporaryDatabase();
        return BORROWED.orElse(
                temporary == null ? user.rights() : user.rights().administering(temporary));
    }

    /// Does the work of a materialized view, with the rights of the user who created it.
    public void asDefinerOf(TableDefinition view, Runnable work) {
        ScopedValue.where(BORROWED, definerOf(view).rights()).run(work);
    }

    /// Does something with other rights than the user's.
    public <T> T with(Rights borrowed, Supplier<T> work) {
        return ScopedValue.where(BORROWED, borrowed).call(work::get);
    }

    /// The user whom a statement means by a name, which may be CURRENT_USER.
    public String userNamed(String name) {
        return name.equals(NameChoice.CURRENT_USER) ? user.name() : name;
    }

    /// The user whom a new view names as its definer.
    public User definerNamed(String written) {
        String name = userNamed(written);
        User found = services.users().find(name);
        if (!name.equals(user.name())) {
            rights().requireAdmin();
        }
        if (found == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_USER,
                    "A view's definer is a user, and there is no user " + name);
        }
        return found;
    }

    /// The user whose rights a view or a dictionary has. One who has been dropped has no rights.
    public User definerOf(TableDefinition view) {
        String name = Declarations.definer(view);
        return name == null
                ? User.OWNER
                : Objects.requireNonNullElseGet(
                        services.users().find(name), () -> User.named(name));
    }

    /// The plans of the subqueries that have run so far. A concealed one is not kept.
    public List<Plan> subqueries() {
        return query.isConcealed() ? new ArrayList<>() : subqueries;
    }

    /// The table, unless its provider keeps users from changing it.
    public TableVersion changeable(TableVersion table) {
        services.checkChange(table.definition());
        return table;
    }

    /// Locks a table that a user's statement changes, and gives it as it then is.
    public TableVersion lock(TableName name, Function<TableSchema, Set<TableLock>> locks) {
        while (true) {
            TableVersion seen = changeable(throughView(name));
            writes.acquire(seen.id(), locks.apply(seen.schema()));
            // The name may have passed to another table meanwhile.
            TableVersion table = throughView(name);
            if (table.id() == seen.id()) {
                return table;
            }
        }
    }

    /// Answers with the rows of a query.
    public void answer(QuerySyntax syntax) {
        Query planned = binder().planWithTotals(settings.cut(syntax));
        Executor executor = new Executor(query);
        results.answer(
                planned.fields(),
                planned.plan().output().size() > planned.names().size(),
                settings.isOn(KnownSettings.EXTREMES),
                rows -> executor.stream(planned.plan(), rows),
                () ->
                        executor.rowsBeforeLimit() >= 0
                                        && settings.isOn(KnownSettings.EXACT_ROWS_BEFORE_LIMIT)
                                        && syntax instanceof QuerySyntax.Select select
                                        && select.limit() != null
                                ? count(select.unlimited())
                                : executor.rowsBeforeLimit());
    }

    private long count(QuerySyntax rows) {
        Position at = rows.position();
        QuerySyntax counting =
                QuerySyntax.Select.of(
                        List.of(new ExpressionSyntax.Call("count", List.of(), at)),
                        new QuerySyntax.From(
                                new QuerySyntax.Source(
                                        new Relation.Derived(rows, at), null, List.of(), false),
                                List.of()));
        return new Executor(query)
                .collect(binder().plan(counting).plan())
                .column(0)
                .longs(Scratch.HEAP)[0];
    }

    /// From now on subqueries do not run: each gives one row of its types' defaults.
    public void onlyDescribe() {
        describing = true;
    }

    @Override
    public boolean isDescribing() {
        return describing;
    }

    /// From now on tables are named only for their columns.
    public void needOnlyColumns() {
        onlyColumns = true;
    }

    @Override
    public boolean needsOnlyColumns() {
        return onlyColumns;
    }

    @Override
    public void close() {
        try (query) {
            try {
                releases.forEach(Runnable::run);
            } finally {
                if (!writes.inBlock()) {
                    transaction.close();
                }
            }
        }
    }
}
