package io.coppice.engine.statement;

import static java.util.Objects.requireNonNull;

import io.coppice.sql.syntax.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/// The registry of statements. Each kind has one handler, and either writes or does not.
public final class Handlers {
    private record Handler(boolean writes, BiConsumer<Statement, StatementContext> action) {}

    private final Map<Class<?>, Handler> handlers = new HashMap<>();

    public Handlers() {
        reading(Statement.Select.class, (select, context) -> context.answer(select.query()));
        reading(Statement.Explain.class, Explanation::explain);
        reading(Statement.ShowDatabases.class, Inspection::showDatabases);
        reading(Statement.ShowTables.class, Inspection::showTables);
        reading(Statement.ShowCreateTable.class, Inspection::showCreateTable);
        reading(Statement.ShowCreateDatabase.class, Inspection::showCreateDatabase);
        reading(Statement.ExistsTable.class, Inspection::existsTable);
        reading(Statement.ExistsDatabase.class, Inspection::existsDatabase);
        reading(Statement.Describe.class, Inspection::describe);
        // A statement is in the query log as soon as it ends.
        reading(Statement.FlushLogs.class, (_, _) -> {});
        reading(Statement.Use.class, SessionStatements::use);
        reading(Statement.SetSettings.class, SessionStatements::set);
        reading(Statement.Begin.class, SessionStatements::refuseTransaction);
        reading(Statement.Commit.class, SessionStatements::refuseTransaction);
        reading(Statement.Rollback.class, SessionStatements::refuseTransaction);
        writing(Statement.CreateDatabase.class, DatabaseStatements::create);
        writing(Statement.DropDatabase.class, DatabaseStatements::drop);
        writing(Statement.TruncateDatabase.class, DatabaseStatements::truncate);
        writing(Statement.RenameDatabase.class, DatabaseStatements::rename);
        writing(Statement.CreateTable.class, Creation::createTable);
        writing(Statement.CreateView.class, Creation::createView);
        writing(Statement.DropTable.class, TableStatements::drop);
        writing(Statement.TruncateTable.class, TableStatements::truncate);
        writing(Statement.RenameTable.class, TableStatements::rename);
        writing(Statement.InsertData.class, Inserts::insertData);
        writing(Statement.InsertSelect.class, Inserts::insertSelect);
        writing(Statement.AlterTable.class, Alterations::alter);
        writing(Statement.Optimize.class, MergeStatements::optimize);
        writing(Statement.SystemMerges.class, MergeStatements::stopOrStart);
    }

    private <S extends Statement> void reading(
            Class<S> kind, BiConsumer<S, StatementContext> action) {
        register(kind, false, action);
    }

    private <S extends Statement> void writing(
            Class<S> kind, BiConsumer<S, StatementContext> action) {
        register(kind, true, action);
    }

    private <S extends Statement> void register(
            Class<S> kind, boolean writes, BiConsumer<S, StatementContext> action) {
        handlers.put(
                kind,
                new Handler(
                        writes,
                        (statement, context) -> action.accept(kind.cast(statement), context)));
    }

    boolean knows(Class<?> kind) {
        return handlers.containsKey(kind);
    }

    public boolean writes(Statement statement) {
        return handler(statement).writes;
    }

    public void run(Statement statement, StatementContext context) {
        handler(statement).action.accept(statement, context);
    }

    private Handler handler(Statement statement) {
        return requireNonNull(handlers.get(statement.getClass()));
    }
}
