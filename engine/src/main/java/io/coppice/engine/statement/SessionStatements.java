package io.coppice.engine.statement;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.settings.Settings;
import io.coppice.sql.syntax.Statement;

/// USE, SET, and the statements of a transaction.
final class SessionStatements {
    private SessionStatements() {}

    static void use(Statement.Use use, StatementContext context) {
        context.session().use(context.catalog().database(use.database()));
    }

    static void set(Statement.SetSettings set, StatementContext context) {
        // A request's own readonly forbids it too.
        Settings _ = context.settings().with(set.settings());
        context.session().change(context.session().settings().with(set.settings()));
    }

    @SuppressWarnings("DoNotCallSuggester") // The refusal is the answer.
    static void refuseTransaction(Statement statement, StatementContext context) {
        throw new CoppiceException(
                ErrorCode.NOT_IMPLEMENTED,
                "BEGIN, COMMIT and ROLLBACK are not supported yet. Each statement is a transaction of its own");
    }
}
