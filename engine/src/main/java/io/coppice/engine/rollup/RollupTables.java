package io.coppice.engine.rollup;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.engine.access.Grant;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.StreamPosition;
import io.coppice.engine.spi.TableProvider;
import io.coppice.engine.statement.Services;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Right;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Reads a rollup: from its stored rows if they stand for its query, and else by running that.
final class RollupTables implements TableProvider {
    @Override
    public Environment.@Nullable Stored read(TableVersion view, PlanningContext planning) {
        TableDefinition definition = view.definition();
        if (!Declarations.isRollup(definition)) {
            return null;
        }
        StatementContext context = (StatementContext) planning;
        boolean past = context.environment().pastTime() != null;
        if (past) {
            context.rights()
                    .require(
                            new Grant(
                                    Right.HISTORY, definition.database(), definition.name(), null));
        } else if (Declarations.filled(definition) != null) {
            return asView(new StoredSource(view));
        }
        Audience audience = new Audience(context.rights(), definition);
        ViewQuery query =
                new ViewQuery(definition, context.services(), context.transaction(), context);
        context.onEnd(query::close);
        boolean describes = context.needsOnlyColumns() || context.isDescribing();
        if (describes) {
            query.onlyDescribe();
        }
        try {
            ViewQuery.Incremental fresh =
                    past || describes
                            ? null
                            : fresh(
                                    view,
                                    query,
                                    context.services(),
                                    context.transaction().snapshot());
            return asView(
                    fresh == null
                            ? QueryRows.ofQuery(definition.qualifiedName(), query.plan(), audience)
                            : QueryRows.ofGroups(view, fresh, audience));
        } catch (CoppiceException failure) {
            throw audience.explained(failure);
        }
    }

    /// A view has none of a stored table's traits.
    private static Environment.Stored asView(Table rows) {
        List<Column> columns = new ArrayList<>();
        List<Environment.ProjectedTable.Output> outputs = new ArrayList<>();
        for (Table.TableColumn column : rows.columns()) {
            columns.add(new Column(columns.size(), column.name(), column.type()));
            if (!column.hidden()) {
                outputs.add(
                        new Environment.ProjectedTable.Output(
                                column.name(), columns.getLast(), false));
            }
        }
        return new Environment.ProjectedTable(rows, columns, outputs);
    }

    /// The query of a view that follows a capture, if the stored groups are up to date.
    static ViewQuery.@Nullable Incremental fresh(
            TableVersion view, ViewQuery query, Services services, Snapshot snapshot) {
        if (Declarations.followedCapture(view.definition()) == null) {
            return null;
        }
        try {
            ViewQuery.Incremental bound = query.incremental();
            StreamPosition position =
                    requireNonNull(Rollups.position(bound.capture(), services, snapshot));
            return Stamp.of(view.id(), snapshot)
                            .basis()
                            .equals(Stamp.basis(bound.shape(), view.id(), position, snapshot))
                    ? bound
                    : null;
        } catch (NotIncremental _) {
            return null;
        }
    }
}
