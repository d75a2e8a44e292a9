package io.coppice.engine.spi;

import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.Field;
import io.coppice.engine.access.Rights;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Feed;
import io.coppice.engine.catalog.Listed;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.system.SystemTable;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// A running statement, as a [TableProvider] or a [TableFunction] sees it. It can look up names,
/// bind SQL and run plans, but can neither change anything nor answer the client.
public interface PlanningContext {

    /// The databases and tables that the user may see, with what the statement has staged.
    Catalog catalog();

    /// What was committed when the statement's transaction began, or last took a lock.
    Snapshot committed();

    Rights rights();

    Settings settings();

    /// The statement's threads, memory, progress and cancellation.
    QueryContext query();

    /// Resolves names as the statement's own are resolved.
    Environment environment();

    /// The files that the session may read.
    FileAccess files();

    /// What the client sees with SHOW, by name. Only a PostgreSQL client has any.
    Map<String, String> variables();

    /// The statement's client, if it is of a class.
    <T> Optional<T> client(Class<T> kind);

    /// The tables and views that the user may see, as their providers show them.
    List<Listed> listed();

    /// Tells the user something that is no error. Any thread may call it.
    void notice(String text);

    /// The rows of a system table, as this statement's user may see them.
    Table open(SystemTable<?> table);

    /// Whether only the columns of the result are wanted. Whoever would read rows or call another
    /// server to find an answer must then do neither.
    boolean isDescribing();

    /// Whether the statement names tables for their columns and not for their rows, as DESCRIBE and
    /// CREATE VIEW do.
    boolean needsOnlyColumns();

    /// The database in which a view will look for names, if the statement defines one.
    @Nullable String viewHome();

    /// The columns that `*` gives of a table or a view. It throws if a view's query does not bind.
    List<Field> columnsOf(TableName name);

    /// Frees something when the statement's transaction ends.
    void onClose(Runnable release);

    default Binder binder() {
        return new Binder(environment());
    }

    default FunctionContext functionContext() {
        return query().functions();
    }

    /// The table, if the user may read all its rows and columns.
    default TableVersion readable(TableVersion table) {
        rights().requireWhole(table.definition().database(), table.definition().name());
        return table;
    }

    /// The table that holds a name's rows: for a materialized view with TO, its target.
    default TableVersion throughView(TableName name) {
        Feed feed = Declarations.feed(catalog().tableOrView(name).definition());
        return catalog().table(feed == null || feed.target() == null ? name : feed.target());
    }
}
