package io.coppice.engine.statement;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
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
        reading(Statement.ShowProcesses.class, (_, context) -> ProcessStatements.show(context));
        reading(Statement.ShowCreateTable.class, Inspection::showCreateTable);
        reading(Statement.ShowCreateDatabase.class, Inspection::showCreateDatabase);
        reading(Statement.ExistsTable.class, Inspection::existsTable);
        reading(Statement.ExistsDatabase.class, Inspection::existsDatabase);
        reading(Statement.Describe.class, Inspection::describe);
        // A statement is in the query log as soon as it ends.
        reading(Statement.FlushLogs.class, (_, _) -> {});
        reading(Statement.Use.class, SessionStatements::use);
        reading(Statement.SetSettings.class, SessionStatements::set);
        reading(Statement.Begin.class, TransactionBlocks::begin);
        reading(Statement.Commit.class, TransactionBlocks::commit);
        reading(Statement.Rollback.class, TransactionBlocks::rollback);
        reading(Statement.CheckTable.class, PartMoves::check);
        reading(Statement.AdviseTable.class, Advising::advise);

        reading(Statement.ShowGrants.class, UserStatements::showGrants);
        reading(Statement.ShowUsers.class, (_, context) -> UserStatements.showUsers(context));
        writing(Statement.CreateUser.class, UserStatements::create);
        writing(Statement.AlterUser.class, UserStatements::alter);
        writing(Statement.DropUser.class, UserStatements::drop);
        writing(Statement.Grant.class, UserStatements::grant);
        writing(Statement.Revoke.class, UserStatements::revoke);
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
        writing(Statement.Update.class, RowChanges::update);
        writing(Statement.Delete.class, RowChanges::delete);
        writing(Statement.CreateMaterializedView.class, MaterializedViews::create);
        writing(Statement.CallProcedure.class, ClusteringStatements::call);
        writing(Statement.Backup.class, Backups::backup);
        writing(Statement.RestoreDatabase.class, Backups::restoreDatabase);
        writing(Statement.RestoreTable.class, Backups::restoreTable);
        writing(Statement.AlterTable.class, Alterations::alter);
        writing(Statement.KillQuery.class, ProcessStatements::kill);
        writing(Statement.Optimize.class, MergeStatements::optimize);
        writing(Statement.SystemMerges.class, MergeStatements::stopOrStart);
    }

    public <S extends Statement> void reading(
            Class<S> kind, BiConsumer<S, StatementContext> action) {
        register(kind, false, action);
    }

    /// A later handler of a kind replaces the earlier, and may fall back on it through [#actionOf].
    public <S extends Statement> void writing(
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
        Handler handler = handlers.get(statement.getClass());
        if (handler == null) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "This engine was opened without the module that runs "
                            + statement.getClass().getSimpleName());
        }
        return handler;
    }

    public <S extends Statement> BiConsumer<S, StatementContext> actionOf(Class<S> kind) {
        return requireNonNull(handlers.get(kind)).action::accept;
    }
}
