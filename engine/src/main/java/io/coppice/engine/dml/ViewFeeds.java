package io.coppice.engine.dml;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.insert.Conflicts;
import io.coppice.engine.insert.Destination;
import io.coppice.engine.source.BatchSource;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Feeds materialized views. A view's query runs on the rows of each insert into its source, and
/// its result commits with them.
public final class ViewFeeds {

    /// Views may feed views, so far.
    private static final int MAX_DEPTH = 16;

    private ViewFeeds() {}

    /// What runs a table's views on its new rows, if it has any.
    static @Nullable Consumer<Batch> feedOf(
            TableDefinition source, StatementContext context, int depth) {
        List<TableDefinition> views = viewsOf(source, context);
        return views.isEmpty()
                ? null
                : rows ->
                        views.forEach(view ->
                                asView(
                                        view,
                                        context,
                                        () -> {
                                            checkDepth(view, depth);
                                            TableDefinition target = lockedTarget(view, context);
                                            Query query = plan(view, source, rows, context);
                                            try (Destination destination =
                                                    Inserts.destination(
                                                            target,
                                                            new Conflicts.Refuse(),
                                                            context,
                                                            depth + 1)) {
                                                long _ =
                                                        Inserts.into(
                                                                        destination,
                                                                        target,
                                                                        query.names(),
                                                                        context)
                                                                .fromQuery(query.plan());
                                            }
                                        }));
    }

    private static List<TableDefinition> viewsOf(TableDefinition source, StatementContext context) {
        List<TableDefinition> views = new ArrayList<>(0);
        for (TableVersion table : context.transaction().snapshot().unorderedTables()) {
            if (Declarations.isFedBy(table.definition(), source)) {
                views.add(table.definition());
            }
        }
        views.sort(Comparator.comparingLong(TableDefinition::id));
        return views;
    }

    public static TableVersion target(TableDefinition view, StatementContext context) {
        TableName name = requireNonNull(Declarations.feed(view)).target();
        return name == null
                ? context.transaction().table(view.id())
                : context.catalog().table(name);
    }

    public static TableDefinition lockedTarget(TableDefinition view, StatementContext context) {
        TableVersion target = target(view, context);
        context.rights().require(Right.WRITE, target.definition().database());
        return context.writes().lock(target, Inserts.locks(target.schema())).definition();
    }

    public static void checkChain(TableDefinition source, int depth, StatementContext context) {
        for (TableDefinition view : viewsOf(source, context)) {
            checkDepth(view, depth);
            context.asDefinerOf(
                    view, () -> checkChain(target(view, context).definition(), depth + 1, context));
        }
    }

    private static void checkDepth(TableDefinition view, int depth) {
        if (depth == MAX_DEPTH) {
            throw new CoppiceException(
                    ErrorCode.TOO_DEEP_RECURSION,
                    "The materialized view "
                            + view.qualifiedName()
                            + " feeds itself, or is in a chain of more than "
                            + MAX_DEPTH);
        }
    }

    public static Query plan(
            TableDefinition view, TableDefinition source, Batch rows, StatementContext context) {
        context.rights().require(Right.READ, source.database());
        Environment.StoredView text = requireNonNull(Declarations.feed(view)).query();
        List<Field> fields =
                source.schema().columns().stream()
                        .map(column -> new Field(column.name(), column.type()))
                        .toList();
        return new Binder(context.environment(), text.dialect())
                .planOver(
                        new BatchSource(source.qualifiedName(), fields, rows),
                        text.database(),
                        Parser.query(text.query()));
    }

    /// Runs an action with the view's rights, and names the view in its errors.
    public static void asView(TableDefinition view, StatementContext context, Runnable action) {
        try {
            context.asDefinerOf(view, action);
        } catch (CoppiceException failure) {
            throw failure.code() == ErrorCode.TOO_DEEP_RECURSION
                    ? failure
                    : new CoppiceException(
                            failure.code(),
                            "In the materialized view "
                                    + view.qualifiedName()
                                    + ": "
                                    + failure.getMessage()
                                            .replaceFirst("\\.? Nothing was inserted$", ""),
                            failure);
        }
    }
}
