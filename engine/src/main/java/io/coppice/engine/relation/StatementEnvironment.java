package io.coppice.engine.relation;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.operator.RecursiveSource;
import io.coppice.engine.spi.DatabaseProvider;
import io.coppice.engine.spi.FunctionProvider;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Recursion;
import io.coppice.sql.plan.SharedPlan;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// What the binder sees of a running statement: its names, its parameters and its settings.
public final class StatementEnvironment implements Environment {

    private final StatementContext context;
    private final Relations relations;
    private final Set<Table> held = new HashSet<>();

    public StatementEnvironment(StatementContext context) {
        this.context = context;
        relations = new Relations(context);
    }

    @Override
    public Stored find(String database, String name) {
        return relations.find(database, name);
    }

    @Override
    public TableName locate(TableName name, String current, boolean inView, Dialect dialect) {
        Catalog session = context.catalog();
        String schema = name.database();
        if (schema != null
                && (dialect.isStandard() || session.findDatabase(schema).isEmpty())
                && session.rights().sees(current)) {
            String local = schema + "." + name.name();
            if (databaseProviders().stream()
                    .anyMatch(provider -> provider.has(current, local, session.snapshot()))) {
                return new TableName(current, local, name.position());
            }
        }
        String database =
                new Catalog(
                                session.snapshot(),
                                current,
                                session.rights(),
                                inView ? null : session.temporary())
                        .databaseOf(name);
        if (Catalog.isTemporary(database)
                && context.needsOnlyColumns()
                && !context.isDescribing()) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "A view cannot read the temporary table " + name.name());
        }
        return new TableName(database, name.name(), name.position());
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
        return databaseProviders().stream()
                .filter(_ -> context.rights().sees(database))
                .flatMap(provider ->
                        provider.type(database, name, context.catalog().snapshot()).stream())
                .findFirst()
                .orElse(null);
    }

    @Override
    public Stored findVersioned(
            String database, String name, Relation.Period period, List<Literal> times) {
        return relations.findVersioned(database, name, period, times);
    }

    @Override
    public Literal systemFunction(String name, List<Literal> arguments) {
        if (name.equals("system$user")) {
            return Literal.of(context.user().name());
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
        return context.services().extensions().tableFunction(name).call(arguments, context);
    }

    @Override
    public FunctionContext functionContext() {
        return context.query().functions();
    }

    @Override
    public boolean groupByUseNulls() {
        return context.settings().groupByUseNulls();
    }

    @Override
    public boolean joinUseNulls() {
        return context.settings().joinUseNulls();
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
        // EXPLAIN shows what made held rows, and not that they were read back.
        if (!(plan instanceof Plan.Scan scan && held.contains(scan.table()))) {
            context.subqueries().add(plan);
        }
        return new Executor(context.query()).collect(plan);
    }

    @Override
    public Recursion recursion(String name, List<Field> fields, long firstRows) {
        return new RecursiveSource(name, fields, firstRows);
    }
}
