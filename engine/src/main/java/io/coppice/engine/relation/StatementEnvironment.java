package io.coppice.engine.relation;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.NamedTypes;
import io.coppice.engine.catalog.UserFunctions;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.operator.RecursiveSource;
import io.coppice.engine.projection.ProjectionPlanner;
import io.coppice.engine.settings.ClickHouseSettings;
import io.coppice.engine.settings.KnownSetting;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.source.BatchSource;
import io.coppice.engine.spi.DatabaseProvider;
import io.coppice.engine.spi.FunctionProvider;
import io.coppice.engine.spi.SentTable;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.Lookup;
import io.coppice.sql.bind.QuerySettings;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Recursion;
import io.coppice.sql.plan.SharedPlan;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableVersion;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What the binder sees of a running statement: its names, its parameters and its settings.
public final class StatementEnvironment implements Environment {

    /// Where the tables are that came with the statement.
    private static final String SENT = "_external";

    private final StatementContext context;
    private final Relations relations;
    private final @Nullable Table input;
    private final Map<Long, Lookup> lookups = new HashMap<>();
    private final Set<Table> held = new HashSet<>();
    private boolean hasDefaultSettings;

    public StatementEnvironment(StatementContext context) {
        this(context, null);
    }

    /// @param input what `input()` stands for
    public StatementEnvironment(StatementContext context, @Nullable Table input) {
        this.input = input;
        this.context = context;
        relations = new Relations(context);
    }

    /// For a query that has its definer's rights, and so must mean the same whoever reads it.
    static StatementEnvironment withDefaultSettings(StatementContext context) {
        StatementEnvironment environment = new StatementEnvironment(context);
        environment.hasDefaultSettings = true;
        return environment;
    }

    @Override
    public Stored find(String database, String name) {
        SentTable sent =
                database.equals(SENT) && context.hasSentTable(name)
                        ? context.client().table(name)
                        : null;
        return sent != null
                ? new StoredTable(new BatchSource(name, sent.fields(), sent.rows()))
                : relations.find(database, name);
    }

    @Override
    public TableName locate(TableName name, String current, boolean inView, Dialect dialect) {
        boolean sent = name.database() == null && !inView && context.hasSentTable(name.name());
        TableName place =
                sent
                        ? new TableName(SENT, name.name(), name.position())
                        : place(name, names(current, inView), dialect);
        String database = place.databaseOr(current);
        if ((sent || Catalog.isTemporary(database))
                && context.needsOnlyColumns()
                && !context.isDescribing()) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "A view cannot read the temporary table " + name.name());
        }
        String home = context.viewHome();
        if (home != null
                && !inView
                && !Catalog.isTemporary(database)
                && !place.equals(place(name, names(home, true), dialect))) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "A view keeps no search path, and would look for "
                            + name
                            + " in "
                            + home
                            + ". Write it as "
                            + place);
        }
        if (name.only()
                && context.rights().sees(database, place.name())
                && databaseProviders().stream()
                        .anyMatch(provider ->
                                provider.hasChildren(
                                        database, place.name(), context.catalog().snapshot()))) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "ONLY is not supported for "
                            + place
                            + ", which holds the rows of its children too");
        }
        return place;
    }

    @Override
    public TableName place(TableName name) {
        return place(name, context.catalog(), dialect());
    }

    /// A view sees neither the session's temporary tables nor its search path.
    private Catalog names(String current, boolean inView) {
        Catalog session = context.catalog();
        return new Catalog(
                session.snapshot(),
                current,
                session.rights(),
                inView ? null : session.temporary(),
                inView ? List.of() : session.path());
    }

    /// A schema is a database, or else a part of a capture's.
    private TableName place(TableName name, Catalog catalog, Dialect dialect) {
        String schema = name.database();
        String current = catalog.current();
        String database = catalog.databaseOf(name);
        if (schema != null) {
            if ((dialect.isStandard() || catalog.findDatabase(schema).isEmpty())
                    && provides(catalog, schema + "." + name.name())) {
                return new TableName(current, schema + "." + name.name(), name.position());
            }
            // In `shop.other.t`, the schema may be another database.
            int dot = name.name().indexOf('.');
            if (dot > 0
                    && schema.equals(current)
                    && catalog.find(name).isEmpty()
                    && !provides(catalog, name.name())) {
                TableName other =
                        new TableName(
                                name.name().substring(0, dot),
                                name.name().substring(dot + 1),
                                name.position());
                if (catalog.findDatabase(other.databaseOr(current)).isPresent()) {
                    return other;
                }
            }
        } else if (!Catalog.isTemporary(database)) {
            for (String entry : catalog.path()) {
                if (provides(catalog, entry + "." + name.name())) {
                    return new TableName(current, entry + "." + name.name(), name.position());
                }
                TableName there =
                        new TableName(catalog.databaseNamed(entry), name.name(), name.position());
                if (catalog.find(there).isPresent()
                        || provides(names(there.databaseOr(current), true), name.name())) {
                    return there;
                }
            }
            if (!catalog.path().isEmpty()
                    && catalog.findDatabase(database).isEmpty()
                    && !name.name().startsWith("pg_")) {
                return new TableName(current, database + "." + name.name(), name.position());
            }
        }
        return new TableName(database, name.name(), name.position());
    }

    private boolean provides(Catalog catalog, String name) {
        return catalog.rights().sees(catalog.current(), name)
                && databaseProviders().stream()
                        .anyMatch(provider ->
                                provider.has(catalog.current(), name, catalog.snapshot()));
    }

    private List<DatabaseProvider> databaseProviders() {
        return context.services().extensions().databaseProviders();
    }

    @Override
    public String collation(String database) {
        return databaseProviders().stream()
                .map(provider -> provider.collation(database, context.catalog().snapshot()))
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElse("");
    }

    @Override
    public @Nullable DataType namedType(String database, String name) {
        Catalog catalog = context.catalog();
        int dot = name.indexOf('.');
        String own = name.substring(dot + 1);
        List<String> schemas =
                dot >= 0
                        ? List.of(name.substring(0, dot))
                        : Stream.concat(
                                        (database.equals(catalog.current())
                                                        ? catalog.path()
                                                        : List.<String>of())
                                                .stream(),
                                        Stream.of(database))
                                .toList();
        return schemas.stream()
                .flatMap(schema ->
                        Stream.concat(
                                typesIn(catalog.databaseNamed(schema), own),
                                typesIn(database, schema + "." + own)))
                .findFirst()
                .or(() ->
                        dot < 0 || catalog.findDatabase(schemas.getFirst()).isPresent()
                                ? Optional.empty()
                                : typesIn(database, own).findFirst())
                .orElse(null);
    }

    private Stream<DataType> typesIn(String database, String name) {
        Snapshot snapshot = context.catalog().snapshot();
        return !context.rights().knows(database)
                ? Stream.empty()
                : Stream.concat(
                        Stream.ofNullable(
                                        snapshot.table(
                                                database,
                                                NamedTypes.holderOf(
                                                                new TableName(
                                                                        database,
                                                                        name,
                                                                        Position.START))
                                                        .name()))
                                .map(NamedTypes::heldBy),
                        databaseProviders().stream()
                                .flatMap(provider ->
                                        provider.type(database, name, snapshot).stream()));
    }

    @Override
    public Stored findVersioned(
            String database, String name, Relation.Period period, List<Literal> times) {
        return relations.findVersioned(database, name, period, times);
    }

    @Override
    public Instant moment(Relation.Period period, Literal given) {
        return RowTimes.instant(Moments.time(period, given, context).longValue());
    }

    @Override
    public Changed findChanges(String database, String name, Literal from, Literal to) {
        return relations.findChanges(database, name, from, to);
    }

    @Override
    public @Nullable Literal pastTime() {
        return relations.pastTime();
    }

    @Override
    public Literal systemFunction(String name, List<Literal> arguments) {
        if (name.equals("system$user")) {
            return Literal.of(new GuardedTables(context).currentUser());
        }
        if (name.equals("system$query_id")) {
            return Literal.of(context.queryId());
        }
        if (name.equals("system$setting")) {
            return setting(arguments);
        }
        if (name.equals("system$statement_start")) {
            return Objects.requireNonNullElseGet(
                    pastTime(),
                    () ->
                            Literal.of(
                                    DataType.timestamp(6, null),
                                    ChronoUnit.MICROS.between(Instant.EPOCH, context.started())));
        }
        Literal value =
                context.services()
                        .leases()
                        .function(name, arguments, context.user(), context.isDescribing());
        for (FunctionProvider provider : functionProviders()) {
            value = value != null ? value : provider.call(name, arguments, context);
        }
        if (value == null
                && context.isDescribing()
                && name.matches("(?i)system\\$clustering_(depth|information)")) {
            // These read the table's keys.
            return name.equalsIgnoreCase("system$clustering_depth")
                    ? Literal.of(0.0)
                    : Literal.of("");
        }
        return value != null ? value : ClusteringFunctions.call(name, arguments, context);
    }

    @Override
    public Literal parameter(int number, @Nullable DataType expected) {
        return !context.hasClient()
                ? Environment.super.parameter(number, expected)
                : context.client().parameter(number, expected);
    }

    @Override
    public boolean hasType(int parameter) {
        return !context.hasClient() || context.client().hasType(parameter);
    }

    @Override
    public boolean defines(String function) {
        return definer(function) != null;
    }

    private Literal setting(List<Literal> arguments) {
        if (arguments.size() != 1
                || arguments.getFirst().isNull()
                || arguments.getFirst().type().kind() != Kind.STRING) {
            throw new CoppiceException(ErrorCode.BAD_ARGUMENTS, "Write getSetting('name')");
        }
        KnownSetting setting = KnownSettings.named(arguments.getFirst().stringValue());
        String value = context.settings().value(setting);
        String type = ClickHouseSettings.typeOf(setting);
        return type.equals("Bool")
                ? Literal.of(DataType.BOOL, value.matches("(?i)0|false") ? 0 : 1)
                : !type.equals("String") && value.matches("\\d{1,18}")
                        ? Literal.of(DataType.UINT64, Long.parseLong(value))
                        : Literal.of(value);
    }

    private @Nullable FunctionProvider definer(String function) {
        for (FunctionProvider provider : functionProviders()) {
            if (provider.defines(function)) {
                return provider;
            }
        }
        return null;
    }

    private List<FunctionProvider> functionProviders() {
        return context.services().extensions().functionProviders();
    }

    @Override
    public ExpressionSyntax definition(String function, List<DataType> arguments) {
        return requireNonNull(definer(function)).definition(function, arguments);
    }

    @Override
    public Dialect dialect() {
        return context.settings().dialect();
    }

    @Override
    public Table tableFunction(String name, List<Literal> arguments) {
        if (!name.equalsIgnoreCase("input")) {
            return context.services().extensions().tableFunction(name).call(arguments, context);
        }
        if (input == null) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "input() reads the data of an INSERT. Write INSERT INTO t SELECT ... FROM input('name Type, ...') FORMAT CSV, and then the data");
        }
        return input;
    }

    @Override
    public List<TableName> tablesMatching(String database, String pattern) {
        return ComputedEngines.matching(database, pattern, context);
    }

    @Override
    public ExpressionSyntax.@Nullable Lambda userFunction(String name) {
        return UserFunctions.find(name, context.transaction().snapshot());
    }

    /// One statement sees one state of a dictionary.
    @Override
    public Lookup lookup(TableName name, boolean isJoin) {
        TableVersion table = context.readable(context.catalog().tableOrView(name));
        if (pastTime() != null) {
            throw Settings.withoutPast(table.definition().qualifiedName());
        }
        Lookup known = lookups.get(table.id());
        if (known == null) {
            known =
                    isJoin
                            ? new Dictionaries(context).ofJoin(table)
                            : new Dictionaries(context).rows(table.definition());
            lookups.put(table.id(), known);
        }
        return known;
    }

    @Override
    public FunctionContext functionContext() {
        FunctionContext functions = context.query().functions();
        return context.settings().asOf() != null && GuardedTables.isInPolicy()
                ? new FunctionContext(
                        functions.sessionZone(), context.started(), functions.database())
                : functions;
    }

    @Override
    public QuerySettings settings() {
        return hasDefaultSettings ? QuerySettings.DEFAULT : context.settings().ofQueries();
    }

    @Override
    public void checkAlive() {
        context.query().checkAlive();
    }

    @Override
    public @Nullable Table hold(SharedPlan plan) {
        if (context.isDescribing()) {
            return null;
        }
        Table rows = new Executor(context.query()).hold(plan, context::onEnd);
        held.add(rows);
        context.subqueries().add(plan.plan());
        return rows;
    }

    @Override
    public Batch run(Plan plan) {
        if (context.isDescribing()) {
            return Batch.ofDefaults(plan.output().stream().map(Column::type).toList());
        }
        Plan chosen = ProjectionPlanner.apply(plan, context.query());
        // EXPLAIN shows what made held rows, and not that they were read back.
        if (!(plan instanceof Plan.Scan scan && held.contains(scan.table()))) {
            context.subqueries().add(chosen);
        }
        return new Executor(context.query()).collect(chosen);
    }

    @Override
    public Recursion recursion(String name, List<Field> fields, long firstRows) {
        return new RecursiveSource(name, fields, firstRows);
    }
}
