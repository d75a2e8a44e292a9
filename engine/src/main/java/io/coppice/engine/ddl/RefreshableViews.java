package io.coppice.engine.ddl;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Feed;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.dml.Assignments;
import io.coppice.engine.dml.Inserts;
import io.coppice.engine.dml.ViewFeeds;
import io.coppice.engine.insert.Conflicts;
import io.coppice.engine.insert.Destination;
import io.coppice.engine.rollup.Rollups;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.Refresh;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Materialized views with REFRESH, whose whole query runs on a schedule. Its rows replace the old
/// ones in one commit, or with APPEND join them.
final class RefreshableViews {
    private RefreshableViews() {}

    /// Unless it says EMPTY, the statement also does the first run.
    static void create(
            Statement.CreateMaterializedView create, Refresh refresh, StatementContext context) {
        Environment.StoredView text =
                Creation.storedView(create.query(), create.dialect(), context);
        Query query = new Binder(context.environment(), text.dialect()).plan(create.query());
        TableDefinition view =
                MaterializedViews.stage(
                        create,
                        new Feed(text, Feed.NO_SOURCE, null),
                        query,
                        Declarations.withRefresh(Map.of(), refresh, context.started()),
                        context);
        TableDefinition target = target(view, context).definition();
        List<Column> _ = Assignments.inserted(target, query.names());
        if (create.populate()) {
            fill(view, query, context);
        }
        context.writes().commitCreation(create.ifNotExists());
    }

    static void refresh(Statement.RefreshView refresh, StatementContext context) {
        TableDefinition named = context.catalog().tableOrView(refresh.name()).definition();
        if (Declarations.isRollup(named)) {
            Rollups.of(context.services()).refresh(named, context);
            return;
        }
        TableDefinition view = view(refresh.name(), context);
        ViewFeeds.asView(
                view,
                context,
                () -> {
                    // Two runs take turns, and the later one reads what was committed by then.
                    TableVersion _ = locked(view, context);
                    fill(view, plan(view, context), context);
                });
        TableDefinition now = context.transaction().table(view.id()).definition();
        context.transaction()
                .stage(
                        new Change.AlterTable(
                                now,
                                now.withProperties(
                                        Declarations.withRefresh(
                                                now.properties(),
                                                requireNonNull(Declarations.refresh(now)),
                                                context.started()))));
        context.commit();
    }

    static void pause(Statement.PauseView pause, StatementContext context) {
        TableDefinition view = view(pause.name(), context);
        context.transaction()
                .stage(new Change.AlterTable(view, Declarations.paused(view, pause.paused())));
        context.commit();
    }

    static Query plan(TableDefinition view, StatementContext context) {
        Environment.StoredView text = requireNonNull(Declarations.feed(view)).query();
        return new Binder(context.environment(), text.dialect())
                .planIn(text.database(), Parser.query(text.query()));
    }

    private static TableDefinition view(TableName name, StatementContext context) {
        TableDefinition view = context.catalog().tableOrView(name).definition();
        if (Declarations.refresh(view) == null) {
            throw name.position().error(ErrorCode.BAD_ARGUMENTS, name + " is no refreshable view.");
        }
        return view;
    }

    private static TableVersion target(TableDefinition view, StatementContext context) {
        TableVersion target = context.changeable(ViewFeeds.target(view, context));
        if (target.definition().isReplicated()
                || Sharding.isOf(target.definition())
                || !Declarations.keepsRows(target.definition())) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "A refreshable view needs a table that stores its rows on this server alone, and "
                            + target.definition().qualifiedName()
                            + " does not");
        }
        context.catalog().requireWrite(target.definition());
        if (!requireNonNull(Declarations.refresh(view)).appends()) {
            return context.readable(target);
        }
        return target;
    }

    private static TableVersion locked(TableDefinition view, StatementContext context) {
        return context.writes()
                .lock(
                        target(view, context),
                        requireNonNull(Declarations.refresh(view)).appends()
                                ? Set.of(TableLock.INSERT, TableLock.MARK)
                                : TableLock.MUTATION);
    }

    private static void fill(TableDefinition view, Query query, StatementContext context) {
        TableDefinition target = locked(view, context).definition();
        if (requireNonNull(Declarations.refresh(view)).appends()) {
            try (Destination destination =
                    Inserts.destination(target, new Conflicts.Refuse(), context, 0)) {
                context.results()
                        .countWritten(
                                Inserts.into(destination, target, query.names(), context)
                                        .fromQuery(query.plan()));
            }
        } else {
            context.transaction().stage(new Change.TruncateTable(target.id()));
            context.results().countWritten(Inserts.fill(target, query.names(), query, context));
        }
    }
}
