package io.coppice.engine.session;

import io.coppice.engine.settings.Profiles;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Statement;
import java.util.Map;

/// USE and SET.
final class SessionStatements {
    private SessionStatements() {}

    static void use(Statement.Use use, StatementContext context) {
        context.session().use(context.catalog().database(use.database()));
    }

    static void set(Statement.SetSettings set, StatementContext context) {
        Map<String, String> values =
                new Profiles(context.catalog().snapshot())
                        .expanded(Settings.values(set.settings()));
        // A request's own readonly forbids it too.
        context.user().limits().checkChange(context.settings(), context.settings().with(values));
        context.session().change(context.session().settings().with(values));
    }
}
