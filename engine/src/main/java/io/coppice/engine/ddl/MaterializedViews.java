package io.coppice.engine.ddl;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.Casts;
import io.coppice.core.vector.BatchBuilder;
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
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/// Creates materialized views, and checks that they still fit when a table changes.
final class MaterializedViews {

    private MaterializedViews() {}

    static void create(Statement.CreateMaterializedView create, StatementContext context) {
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
        if ((create.target() == null) != hasEngine) {
            throw create.name()
                    .position()
                    .error(
                            ErrorCode.INCORRECT_QUERY,
                            "A materialized view needs either TO and a table, or an ENGINE and keys of its own.");
        }
        TableName source = source(create, context);
        // A view that fails makes the inserts into its source fail.
        context.rights().require(Right.ADMIN, source.database());
        // No insert may slip between the rows that POPULATE reads and those that the view is fed.
        TableVersion sourceTable =
                create.populate()
                        ? context.writes()
                                .lock(context.catalog().table(source), Set.of(TableLock.FENCE))
                        : context.catalog().table(source);
        context.services()
                .extensions()
                .tableProviders()
                .forEach(each -> each.checkFeed(sourceTable.definition()));
        Environment.StoredView text =
                Creation.storedView(create.query(), create.dialect(), context);
        Query query = new Binder(context.environment(), text.dialect()).plan(create.query());
        TableDefinition view;
        if (create.target() == null) {
            TableDesign design =
                    Creation.checked(
                            written.columns().isEmpty()
                                    ? TableDesign.ofResult(
                                            written, query.fields(), context.environment())
                                    : TableDesign.of(written, context.environment()),
                            context);
            view =
                    Creation.stage(
                            create.name(),
                            design.schema(),
                            Declarations.withDefiner(
                                    Declarations.withFeed(
                                            Declarations.ofTable(design.syntax()),
                                            new Feed(text, source, null)),
                                    context.rights()),
                            context);
        } else {
            TableDefinition target =
                    context.changeable(context.catalog().table(create.target())).definition();
            view =
                    Creation.stage(
                            create.name(),
                            TableSchema.NONE,
                            Declarations.withDefiner(
                                    Declarations.withFeed(
                                            Map.of(), new Feed(text, source, nameOf(target))),
                                    context.rights()),
                            context);
        }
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

    /// Every insert would fail, since one commit cannot be both in ZooKeeper and in this directory.
    private static void checkReplication(TableDefinition source, TableDefinition target) {
        if (source.isReplicated() != target.isReplicated()
                && Stream.of(source, target)
                        .noneMatch(table -> Declarations.engine(table).equals(TableEngines.NULL))) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "Only one of "
                            + source.qualifiedName()
                            + " and "
                            + target.qualifiedName()
                            + " is replicated, so an insert could not fill both in one commit. Make both replicated, or neither");
        }
    }

    /// The leftmost table in FROM, through any subqueries.
    private static TableName source(
            Statement.CreateMaterializedView create, StatementContext context) {
        QuerySyntax query = create.query();
        while (query instanceof QuerySyntax.Select select
                && select.from() != null
                && select.withQueries().isEmpty()) {
            QuerySyntax.Source first = select.from().first();
            if (first.relation() instanceof Relation.Named(TableName name) && !first.isFinal()) {
                TableVersion table = context.catalog().table(name);
                return nameOf(context.changeable(table).definition());
            }
            if (!(first.relation() instanceof Relation.Derived derived)) {
                break;
            }
            query = derived.query();
        }
        throw create.query()
                .position()
                .error(
                        ErrorCode.INCORRECT_QUERY,
                        "A materialized view is fed by the first table in FROM, so that must be a stored table, without FINAL, UNION or WITH queries.");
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
                    List<Column> columns = Assignments.columns(target, query.names());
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
