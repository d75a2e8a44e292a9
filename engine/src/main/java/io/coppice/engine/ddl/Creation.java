package io.coppice.engine.ddl;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Likeness;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.EngineArguments;
import io.coppice.engine.catalog.MoveRules;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.catalog.TableDesign;
import io.coppice.engine.catalog.TableProperties;
import io.coppice.engine.dml.Inserts;
import io.coppice.engine.dml.Lapses;
import io.coppice.engine.insert.Conflicts;
import io.coppice.engine.insert.Destination;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.spi.TableProvider;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// CREATE TABLE and CREATE VIEW. The old table's end, the new table and its rows are one commit.
final class Creation {
    private Creation() {}

    static void createTable(Statement.CreateTable written, StatementContext context) {
        if (Catalog.TEMPORARY.equals(written.name().database())) {
            openTemporaryDatabase(context);
        }
        List<TableProvider> providers = context.services().extensions().tableProviders();
        Statement.CreateTable create = written;
        for (TableProvider provider : providers) {
            create = provider.complete(create, context);
        }
        create(create, context);
        providers.forEach(provider -> provider.created(written.name(), context));
    }

    static void openTemporaryDatabase(StatementContext context) {
        if (!context.session().isLasting()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A temporary table needs a session. Over HTTP, give its requests one session_id");
        }
        String database = context.session().temporaryDatabase();
        if (!context.catalog().snapshot().databases().contains(database)) {
            context.transaction().stage(new Change.CreateDatabase(database));
        }
    }

    private static void create(Statement.CreateTable create, StatementContext context) {
        if (isSettled(create.name(), create.orReplace(), create.ifNotExists(), context)) {
            return;
        }
        // The query is bound first, so it may read the table that is being replaced.
        Query query =
                create.asSelect() == null
                        ? null
                        : context.binder().plan(context.settings().cut(create.asSelect()));
        TableDesign design = checked(design(create, query, context), context);
        design.schema().uniqueKey().forEach(column -> checkKey(column, context));
        if (Sharding.isOf(design.syntax())) {
            // It reaches the shards with the cluster's account, whoever uses it.
            context.rights().requireAdmin();
        }
        TableDefinition table =
                stage(
                        create.name(),
                        design.schema(),
                        Declarations.ofTable(design.syntax()),
                        context);
        Lapses.check(table, context);

        long rows = query == null ? 0 : fill(table, query, context);
        context.writes().commitCreation(create.ifNotExists());
        context.results().countWritten(rows);
    }

    /// A unique key finds rows by their bytes.
    private static void checkKey(Column column, StatementContext context) {
        if (column.type().hasKey(Likeness.EQUALITY)
                && (column.type().holds(DataType::isProvided)
                        || context.settings().dialect().isStandard())) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The column "
                            + column.name()
                            + " cannot be part of a PRIMARY KEY, since equal values of its type can be stored differently. Use a type such as numeric(18, 2) or text");
        }
    }

    private static long fill(TableDefinition table, Query query, StatementContext context) {
        try (Destination destination =
                Inserts.destination(table, new Conflicts.Refuse(), context, 0)) {
            return Inserts.into(destination, table, columnsFor(query, table), context)
                    .fromQuery(query.plan());
        }
    }

    static TableSyntax withKeys(TableSyntax written, StatementContext context) {
        return context.settings().isOn(KnownSettings.OLD_ENGINE_SYNTAX)
                ? EngineArguments.asClauses(written)
                : written;
    }

    static TableDesign checked(TableDesign design, StatementContext context) {
        if (!context.settings().allowsNullableEventTime()) {
            TableProperties.checkNotNull(design.syntax(), design.schema().columns());
        }
        return design;
    }

    private static TableDesign design(
            Statement.CreateTable create, @Nullable Query query, StatementContext context) {
        TableSyntax written = withKeys(create.definition(), context);
        TableName model = create.asTable();
        if (model != null) {
            if (!written.columns().isEmpty()) {
                throw model.position()
                        .error(
                                ErrorCode.INCORRECT_QUERY,
                                "A table takes its columns from a list or from another table, not from both.");
            }
            return context.catalog()
                    .find(model)
                    .filter(table -> !Declarations.isView(table.definition()))
                    .map(table -> TableDesign.like(written, table, context.environment()))
                    .orElseGet(() ->
                            TableDesign.ofResult(
                                    written,
                                    context.binder().describe(new Relation.Named(model)),
                                    context.environment()));
        }
        return query != null && written.columns().isEmpty()
                ? TableDesign.ofResult(written, query.fields(), context.environment())
                : TableDesign.of(written, context.environment());
    }

    /// A result goes into the columns of its names if the table has them all, and else by position.
    private static List<String> columnsFor(Query query, TableDefinition table) {
        Set<String> columns =
                table.schema().columns().stream().map(Column::name).collect(Collectors.toSet());
        return columns.containsAll(query.names())
                        && Set.copyOf(query.names()).size() == query.names().size()
                ? query.names()
                : List.of();
    }

    static void createView(Statement.CreateView create, StatementContext context) {
        context.needOnlyColumns();
        if (isSettled(create.name(), create.orReplace(), create.ifNotExists(), context)) {
            return;
        }
        TableVersion old = existing(create.name(), context);
        if (old != null && !Declarations.isView(old.definition())) {
            throw create.name()
                    .position()
                    .error(
                            ErrorCode.INCORRECT_QUERY,
                            create.name()
                                    + " is a table, which a view does not replace. Drop it first.");
        }
        Environment.StoredView view = storedView(create.query(), create.dialect(), context);
        // What a view with parameters gives is known only once they have values.
        boolean isWhole = !view.query().contains(ExpressionSyntax.VIEW_PARAMETER + "(");
        String named = create.security().definer();
        User definer = named == null ? null : context.definerNamed(named);
        if (isWhole) {
            Query _ =
                    context.with(
                            definer == null ? context.rights() : definer.rights(),
                            () ->
                                    new Binder(context.environment(), view.dialect())
                                            .bind(create.query()));
        } else if (definer != null) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "A view with parameters cannot have a definer. Write SQL SECURITY INVOKER");
        }
        Map<String, String> properties = Declarations.ofView(view, create.comment());
        stage(
                create.name(),
                TableSchema.NONE,
                definer == null ? properties : Declarations.withDefiner(properties, definer.name()),
                context);
        if (old != null && isWhole) { // Only now can it show that the view reads itself.
            List<Field> _ = context.binder().describe(new Relation.Named(create.name()));
        }
        context.writes().commitCreation(create.ifNotExists());
    }

    /// Such an index changes no result, and every column has statistics. So it is only checked.
    static void createPlainIndex(Statement.CreatePlainIndex create, StatementContext context) {
        TableVersion table = context.catalog().table(create.table());
        for (ExpressionSyntax key : create.keys()) {
            Expression _ = context.binder().expression(key, table.schema().columns());
        }
        context.notice(
                "No index was made: every column skips data by its statistics. CLUSTER BY makes that sharper");
    }

    /// @param dialect the one that the statement names, if it does
    static Environment.StoredView storedView(
            QuerySyntax query, @Nullable String dialect, StatementContext context) {
        return new Environment.StoredView(
                context.beginView(),
                SqlText.of(context.environment().settings().kept(query)),
                dialect == null ? context.settings().dialect() : Dialect.named(dialect));
    }

    /// Whether there is nothing to do, since the name is taken and may be.
    static boolean isSettled(
            TableName name, boolean orReplace, boolean ifNotExists, StatementContext context) {
        TableVersion old = existing(name, context);
        if (old != null && !orReplace && !ifNotExists) {
            throw name.position()
                    .error(
                            ErrorCode.TABLE_ALREADY_EXISTS,
                            "The table "
                                    + old.definition().qualifiedName()
                                    + " already exists"
                                    + (Declarations.isDetached(old.definition())
                                            ? ", and is detached. ATTACH TABLE brings it back."
                                            : "."));
        }
        return old != null && ifNotExists;
    }

    static @Nullable TableVersion existing(TableName name, StatementContext context) {
        return context.catalog().snapshot().table(database(name, context), name.name());
    }

    private static String database(TableName name, StatementContext context) {
        Catalog catalog = context.catalog();
        return catalog.writableDatabase(catalog.databaseFor(name));
    }

    /// Stages a new table or view, in place of any of that name.
    static TableDefinition stage(
            TableName name,
            TableSchema schema,
            Map<String, String> properties,
            StatementContext context) {
        TableVersion old = existing(name, context);
        TableDefinition table =
                new TableDefinition(
                        context.services().store().newId(),
                        database(name, context),
                        Catalog.checkedName(name.name()),
                        schema,
                        properties);
        if (table.isReplicated()) {
            // Its path may be that of any table, on any server.
            context.rights().requireAdmin();
        }
        if (old != null && Declarations.isDetached(old.definition())) {
            throw name.position()
                    .error(
                            ErrorCode.TABLE_ALREADY_EXISTS,
                            name + " is detached, and so is not replaced. Attach it first.");
        }
        if (old != null) {
            Drops.stage(List.of(context.changeable(old).definition()), false, false, context);
        }
        MoveRules.check(null, table, context.services().store().cold());
        context.transaction().stage(new Change.CreateTable(table));
        return table;
    }
}
