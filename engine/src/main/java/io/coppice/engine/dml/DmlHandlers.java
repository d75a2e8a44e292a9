package io.coppice.engine.dml;

import io.coppice.engine.statement.Handlers;
import io.coppice.sql.syntax.Statement;

/// Registers the statements that change rows.
public final class DmlHandlers {

    private DmlHandlers() {}

    public static void register(Handlers handlers) {
        handlers.writing(Statement.InsertData.class, Inserts::insertData);
        handlers.writing(Statement.InsertIntoFunction.class, FunctionInserts::run);
        handlers.writing(Statement.InsertSelect.class, Inserts::insertSelect);
        handlers.writing(Statement.Update.class, RowChanges::update);
        handlers.writing(Statement.Delete.class, RowChanges::delete);
        handlers.writing(Statement.Merge.class, Merges::run);
    }
}
