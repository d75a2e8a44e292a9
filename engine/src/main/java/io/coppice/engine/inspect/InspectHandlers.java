package io.coppice.engine.inspect;

import io.coppice.engine.statement.Handlers;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.scan.FilterMemory;

/// Registers SELECT, and the statements that look at tables and plans.
public final class InspectHandlers {

    private InspectHandlers() {}

    public static void register(Handlers handlers) {
        handlers.reading(
                Statement.Select.class, (select, context) -> context.answer(select.query()));
        handlers.reading(Statement.Explain.class, Explanation::explain);
        handlers.reading(Statement.ShowDatabases.class, Inspection::showDatabases);
        handlers.reading(Statement.ShowTables.class, Inspection::showTables);
        handlers.reading(Statement.ShowCreateTable.class, Inspection::showCreateTable);
        handlers.reading(Statement.ShowCreateDatabase.class, Inspection::showCreateDatabase);
        handlers.reading(Statement.ExistsTable.class, Inspection::existsTable);
        handlers.reading(Statement.ExistsDatabase.class, Inspection::existsDatabase);
        handlers.reading(Statement.Describe.class, Inspection::describe);
        // A statement is in the query log as soon as it ends.
        handlers.reading(Statement.FlushLogs.class, (_, _) -> {});
        handlers.reading(Statement.ForgetFilters.class, (_, _) -> FilterMemory.SHARED.clear());
        handlers.reading(Statement.CheckTable.class, TableCheck::check);
        handlers.reading(Statement.AdviseTable.class, Advising::advise);
    }
}
