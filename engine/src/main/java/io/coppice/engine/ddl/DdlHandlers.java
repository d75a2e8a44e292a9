package io.coppice.engine.ddl;

import io.coppice.engine.statement.Handlers;
import io.coppice.sql.syntax.Statement;

/// Registers the statements that define databases, tables and views.
public final class DdlHandlers {

    private DdlHandlers() {}

    public static void register(Handlers handlers) {
        handlers.writing(Statement.CreateDatabase.class, DatabaseStatements::create);
        handlers.writing(Statement.DropDatabase.class, DatabaseStatements::drop);
        handlers.writing(Statement.TruncateDatabase.class, DatabaseStatements::truncate);
        handlers.writing(Statement.RenameDatabase.class, DatabaseStatements::rename);
        handlers.writing(Statement.CreateTable.class, Creation::createTable);
        handlers.writing(Statement.CreateView.class, Creation::createView);
        handlers.writing(Statement.DropTable.class, TableStatements::drop);
        handlers.writing(Statement.UndropTable.class, Drops::undrop);
        handlers.writing(Statement.UndropDatabase.class, Drops::undropDatabase);
        handlers.writing(Statement.PurgeTable.class, Drops::purge);
        handlers.writing(Statement.PurgeDatabase.class, Drops::purgeDatabase);
        handlers.writing(Statement.CloneTable.class, Cloning::cloneTable);
        handlers.writing(Statement.TruncateTable.class, TableStatements::truncate);
        handlers.writing(Statement.RenameTable.class, TableStatements::rename);
        handlers.writing(Statement.CreateMaterializedView.class, MaterializedViews::create);
        handlers.writing(Statement.CallProcedure.class, ClusteringStatements::call);
        handlers.writing(Statement.AlterTable.class, Alterations::alter);
        handlers.writing(Statement.ExchangeTables.class, TableStatements::exchange);
        handlers.writing(Statement.SetDetached.class, TableStatements::setDetached);
        handlers.writing(Statement.CreateDictionary.class, DictionaryStatements::create);
        handlers.writing(Statement.ReloadDictionary.class, DictionaryStatements::reload);
        handlers.writing(Statement.CreateFunction.class, FunctionStatements::create);
        handlers.writing(Statement.DropFunction.class, FunctionStatements::drop);
        handlers.writing(Statement.RefreshView.class, RefreshableViews::refresh);
        handlers.writing(Statement.PauseView.class, RefreshableViews::pause);
        handlers.reading(Statement.Settled.class, (_, _) -> {});
        handlers.writing(Statement.CreateType.class, TypeStatements::create);
        handlers.writing(Statement.AddLabel.class, TypeStatements::addLabel);
        handlers.writing(Statement.DropType.class, TypeStatements::drop);
        handlers.writing(Statement.CreatePlainIndex.class, Creation::createPlainIndex);
        handlers.writing(Statement.DropPlainIndex.class, (_, _) -> {});
    }
}
