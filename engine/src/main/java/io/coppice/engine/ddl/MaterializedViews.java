package io.coppice.engine.ddl;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.Casts;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.engine.access.Rights;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Feed;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.catalog.TableDesign;
import io.coppice.engine.catalog.TableEngines;
import io.coppice.engine.dml.Assignments;
import io.coppice.engine.dml.Inserts;
import io.coppice.engine.dml.ViewFeeds;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.StateArguments;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Refresh;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/// Creates materialized views, and checks that they still fit when a table changes.
final class MaterializedViews {

    private MaterializedViews() {}

    static void create(Statement.CreateMaterializedView create, StatementContext context) {
        String definer = context.userNamed(requireNonNull(create.security().definer()));
        Rights rights =
                definer.equals(context.user().name())
                        ? context.rights()
                        : context.definerNamed(definer).rights();
        Rights _ =
                context.with(
                        rights,
                        () -> {
                            define(create, context);
                            return rights;
                        });
    }

    private static void define(Statement.CreateMaterializedView create, StatementContext context) {
        if (!create.populate()) {
            // A new replica needs its views before it takes inserts, which is at once.
            context.needOnlyColumns();
        }
        if (Creation.isSettled(create.name(), false, create.ifNotExists(), context)) {
            return;
        }
        var written = create.definition();
        boolean hasEngine =
                written.engine() != null
                        || written.orderBy() != null
                        || written.clusterBy() != null
                        || written.partitionBy() != null
                        || written.primaryKey() != null
                        || !written.ttl().isEmpty();
        if (RollupCreation.create(create, hasEngine, context)) {
            return;
        }
        if ((create.target() == null) != hasEngine) {
            throw create.name()
                    .position()
                    .error(
                            ErrorCode.INCORRECT_QUERY,
                            "A materialized view needs either TO and a table, or an ENGINE and keys of its own.");
        }
        if (create.refresh() != null) {
            RefreshableViews.create(create, create.refresh(), context);
            return;
        }
        TableName source = source(create.query(), context);
        // A view that fails makes the inserts into its source fail.
        context.rights().require(Right.ADMIN, source.database());
        TableVersion _ = context.readable(context.catalog().table(source));
        // No insert may slip between the rows that POPULATE reads and those that the view is fed.
        TableVersion sourceTable =
                create.populate()
                        ? context.writes()
                                .lock(context.catalog().table(source), Set.of(TableLock.FENCE))
                        : context.catalog().table(source);
        Environment.StoredView text =
                Creation.storedView(create.query(), create.dialect(), context);
        Query query = new Binder(context.environment(), text.dialect()).plan(create.query());
        TableDefinition view =
                stage(create, new Feed(text, source, null), query, Map.of(), context);
        check(view, context);
        checkReplication(sourceTable.definition(), ViewFeeds.target(view, context).definition());
        ViewFeeds.checkChain(sourceTable.definition(), 0, context);
        long rows = 0;
        if (create.populate()) {
            TableDefinition target = ViewFeeds.lockedTarget(view, context);
            rows = Inserts.fill(target, query.names(), query, context);
        }
        context.writes().commitCreation(create.ifNotExists());
        context.results().countWritten(rows);
    }

    /// Stages a view with some more properties. It gets its target here, or else a table's
    /// definition of its own.
    static TableDefinition stage(
            Statement.CreateMaterializedView create,
            Feed feed,
            Query query,
            Map<String, String> more,
            StatementContext context) {
        TableSyntax written = Creation.withKeys(create.definition(), context);
        Map<String, String> properties = new HashMap<>(more);
        TableSchema schema = TableSchema.NONE;
        TableName target = null;
        if (create.target() == null) {
            TableDesign design =
                    Creation.checked(
                            written.columns().isEmpty()
                                    ? TableDesign.ofResult(
                                            written, query.fields(), context.environment())
                                    : TableDesign.of(written, context.environment()),
                            context);
            if (TableEngines.isComputed(
                    design.syntax().engine() == null ? "" : design.syntax().engine().name())) {
                throw create.name()
                        .position()
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "A materialized view cannot have this engine. Create a table with it, and name that after TO.");
            }
            schema = design.schema();
            properties.putAll(Declarations.ofTable(design.syntax()));
        } else {
            TableDefinition filled =
                    context.changeable(context.catalog().table(create.target())).definition();
            target = nameOf(filled);
            properties =
                    Declarations.withFilled(
                            properties, Assignments.inserted(filled, query.names()));
        }
        return Creation.stage(
                create.name(),
                schema,
                Declarations.withDefiner(
                        Declarations.withFeed(
                                properties, new Feed(feed.query(), feed.source(), target)),
                        context.rights()),
                context);
    }

    /// Does MODIFY QUERY, MODIFY REFRESH and a view's MODIFY COMMENT, and tells whether the action
    /// was one of those.
    static boolean alter(Alteration action, TableName name, StatementContext context) {
        if (action instanceof Alteration.ModifyComment(String text)
                && Declarations.isView(context.catalog().tableOrView(name).definition())) {
            TableDefinition view =
                    context.changeable(context.catalog().tableOrView(name)).definition();
            context.transaction()
                    .stage(new Change.AlterTable(view, Declarations.commented(view, text)));
            context.commit();
            return true;
        }
        if (!(action instanceof Alteration.ModifyQuery
                || action instanceof Alteration.ModifyRefresh)) {
            return false;
        }
        TableDefinition old = context.changeable(context.catalog().tableOrView(name)).definition();
        Feed feed = Declarations.feed(old);
        Refresh refresh = Declarations.refresh(old);
        if (Declarations.isRollup(old)) {
            RollupCreation.reschedule(old, action, name, context);
            return true;
        }
        if (feed == null || (refresh == null && action instanceof Alteration.ModifyRefresh)) {
            throw name.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            name
                                    + " is no "
                                    + (feed == null ? "materialized" : "refreshable")
                                    + " view.");
        }
        context.needOnlyColumns();
        TableDefinition changed = old;
        if (action instanceof Alteration.ModifyQuery(QuerySyntax query)) {
            TableName source = refresh != null ? feed.source() : source(query, context);
            // The new query runs with the rights of whoever wrote it.
            changed =
                    old.withProperties(
                            Declarations.withDefiner(
                                    Declarations.withFeed(
                                            old.properties(),
                                            new Feed(
                                                    Creation.storedView(query, null, context),
                                                    source,
                                                    feed.target())),
                                    context.rights()));
            if (feed.target() != null) {
                changed =
                        changed.withProperties(
                                Declarations.withFilled(
                                        changed.properties(),
                                        Assignments.inserted(
                                                ViewFeeds.target(old, context).definition(),
                                                context.binder().bind(query).names())));
            }
        } else if (action instanceof Alteration.ModifyRefresh(Refresh wanted)) {
            if (wanted.appends() != requireNonNull(refresh).appends()) {
                throw name.position()
                        .error(ErrorCode.NOT_IMPLEMENTED, "APPEND cannot be added or removed.");
            }
            changed =
                    old.withProperties(
                            Declarations.withRefresh(
                                    old.properties(), wanted, Declarations.refreshed(old)));
        }
        context.transaction().stage(new Change.AlterTable(old, changed));
        if (refresh == null) {
            TableDefinition source =
                    context.catalog()
                            .table(requireNonNull(Declarations.feed(changed)).source())
                            .definition();
            context.rights().require(Right.ADMIN, source.database());
            context.catalog().requireWrite(ViewFeeds.target(changed, context).definition());
            check(changed, context);
            checkReplication(source, ViewFeeds.target(changed, context).definition());
            ViewFeeds.checkChain(source, 0, context);
        } else {
            Query _ = RefreshableViews.plan(changed, context);
        }
        context.commit();
        return true;
    }

    /// Every insert would fail, since one commit cannot be both in ZooKeeper and in this directory.
    private static void checkReplication(TableDefinition source, TableDefinition target) {
        if (source.isReplicated() != target.isReplicated()
                && Stream.of(source, target).allMatch(Declarations::keepsRows)) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "Only one of "
                            + source.qualifiedName()
                            + " and "
                            + target.qualifiedName()
                            + " is replicated, so an insert could not fill both in one commit. Make both replicated, or neither");
        }
    }

    private static TableName source(QuerySyntax query, StatementContext context) {
        TableName first = Binder.firstTable(query);
        if (first == null) {
            throw query.position()
                    .error(
                            ErrorCode.INCORRECT_QUERY,
                            "A materialized view is fed by the first table in FROM, so that must be a stored table, without FINAL or UNION. One with REFRESH may have any query.");
        }
        TableVersion table = context.catalog().table(first);
        context.services()
                .extensions()
                .tableProviders()
                .forEach(each -> each.checkFeed(table.definition()));
        return nameOf(context.changeable(table).definition());
    }

    private static TableName nameOf(TableDefinition table) {
        return new TableName(table.database(), table.name(), Position.START);
    }

    /// Refuses a change of a table that breaks a view that reads or fills it.
    static void checkAround(TableDefinition table, StatementContext context) {
        for (TableVersion other : context.transaction().snapshot().tables()) {
            Feed feed = Declarations.feed(other.definition());
            if (feed != null
                    && (other.id() == table.id()
                            || nameOf(table).equals(feed.source())
                            || nameOf(table).equals(feed.target()))
                    && context.catalog().find(feed.source()).isPresent()) {
                check(other.definition(), context);
            }
        }
    }

    private static void check(TableDefinition view, StatementContext context) {
        ViewFeeds.asView(
                view,
                context,
                () -> {
                    TableDefinition source =
                            context.catalog()
                                    .table(requireNonNull(Declarations.feed(view)).source())
                                    .definition();
                    TableDefinition target = ViewFeeds.target(view, context).definition();
                    if (Sharding.isOf(source) || Sharding.isOf(target)) {
                        throw Sharding.refusal(
                                Sharding.isOf(source) ? source : target,
                                "neither feeds a view nor is fed by one. Create the view on the shards, with ON CLUSTER");
                    }
                    Query query =
                            ViewFeeds.plan(
                                    view,
                                    source,
                                    new BatchBuilder(source.schema().types(), 0).build(),
                                    context);
                    List<Column> columns = Assignments.inserted(target, query.names());
                    Plan fitted =
                            StateArguments.fit(
                                    query.plan(),
                                    columns.stream().map(Column::type).toList(),
                                    context.functionContext());
                    for (int i = 0; i < columns.size(); i++) {
                        Column value = fitted.output().get(i);
                        Expression _ =
                                Casts.assign(
                                        value,
                                        columns.get(i).type().withNullable(value.type().nullable()),
                                        context.functionContext());
                    }
                });
    }
}
