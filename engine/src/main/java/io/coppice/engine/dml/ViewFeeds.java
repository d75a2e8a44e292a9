package io.coppice.engine.dml;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.TableEngines;
import io.coppice.engine.catalog.Traits;
import io.coppice.engine.insert.Conflicts;
import io.coppice.engine.insert.Destination;
import io.coppice.engine.relation.GuardedTables;
import io.coppice.engine.source.BatchSource;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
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

    /// What takes a table's new rows further, if anything does: its views, and the table behind a
    /// Buffer.
    static @Nullable Consumer<Batch> feedOf(
            TableDefinition source, StatementContext context, int depth) {
        Consumer<Batch> views = ofViews(source, context, depth);
        Consumer<Batch> behind = behindBuffer(source, context, depth);
        return views == null ? behind : behind == null ? views : views.andThen(behind);
    }

    /// What inserts a Buffer's rows into its table, in the columns that both have.
    static @Nullable Consumer<Batch> behindBuffer(
            TableDefinition buffer, StatementContext context, int depth) {
        TableSyntax.Engine engine = Declarations.syntax(buffer).engine();
        if (engine == null || !engine.name().equals(TableEngines.BUFFER)) {
            return null;
        }
        checkDepth(buffer, depth);
        TableVersion behind =
                context.changeable(
                        context.throughView(
                                new TableName(
                                        TableEngines.text(engine, 0),
                                        TableEngines.text(engine, 1),
                                        Position.START)));
        context.catalog().requireWrite(behind.definition());
        TableDefinition target =
                context.writes().lock(behind, Inserts.locks(behind.schema())).definition();
        List<Column> all = buffer.schema().columns();
        List<Column> shared =
                all.stream()
                        .filter(column -> Assignments.findColumn(target, column.name()).isPresent())
                        .toList();
        return rows -> {
            try (Destination destination =
                    Inserts.destination(target, new Conflicts.Refuse(), context, depth + 1)) {
                long _ =
                        Inserts.into(
                                        destination,
                                        target,
                                        shared.stream().map(Column::name).toList(),
                                        context)
                                .fromQuery(
                                        Plan.Project.keeping(
                                                Plans.scanOf(rowsOf(buffer, rows), all), shared));
            }
        };
    }

    private static Table rowsOf(TableDefinition table, Batch rows) {
        return new BatchSource(
                table.qualifiedName(),
                table.schema().columns().stream()
                        .map(column -> new Field(column.name(), column.type()))
                        .toList(),
                rows);
    }

    private static @Nullable Consumer<Batch> ofViews(
            TableDefinition source, StatementContext context, int depth) {
        List<TableDefinition> views = viewsOf(source, context);
        return views.isEmpty()
                ? null
                : rows -> views.forEach(view -> feedForUser(view, source, rows, context, depth));
    }

    /// Only its definer and administrators learn what a view reads besides the new rows.
    private static void feedForUser(
            TableDefinition view,
            TableDefinition source,
            Batch rows,
            StatementContext context,
            int depth) {
        Runnable feeding =
                () -> asView(view, context, () -> feed(view, source, rows, context, depth));
        User user = context.user();
        if (user.rights().isAdmin() || context.definerOf(view).name().equals(user.name())) {
            feeding.run();
            return;
        }
        try {
            Batch _ =
                    context.query()
                            .concealing(() -> {
                                feeding.run();
                                return rows;
                            });
        } catch (CoppiceException failure) {
            throw readsOnlyItsSource(view, source, rows, context)
                    ? failure
                    : GuardedTables.masked(failure, view);
        }
    }

    private static void feed(
            TableDefinition view,
            TableDefinition source,
            Batch rows,
            StatementContext context,
            int depth) {
        checkDepth(view, depth);
        TableDefinition target = lockedTarget(view, context);
        Query query = plan(view, source, rows, context);
        try (Destination destination =
                Inserts.destination(target, new Conflicts.Refuse(), context, depth + 1)) {
            long _ =
                    Inserts.into(destination, target, query.names(), context)
                            .fromQuery(query.plan());
        }
    }

    /// Whether a view needs no right to be planned, so that its errors can quote only the new rows.
    private static boolean readsOnlyItsSource(
            TableDefinition view, TableDefinition source, Batch rows, StatementContext context) {
        try {
            Query _ =
                    context.with(User.named("").rights(), () -> bind(view, source, rows, context));
            return true;
        } catch (CoppiceException refused) {
            return false;
        }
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
        context.catalog().requireWrite(target.definition());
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
        context.rights().requireWhole(source.database(), source.name());
        return bind(view, source, rows, context);
    }

    private static Query bind(
            TableDefinition view, TableDefinition source, Batch rows, StatementContext context) {
        Environment.StoredView text = requireNonNull(Declarations.feed(view)).query();
        return new Binder(context.environment(), text.dialect())
                .planOver(
                        new Environment.StoredTable(
                                rowsOf(source, rows), Traits.of(source, context.environment())),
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
