package io.coppice.engine.admin;

import io.coppice.engine.backup.Backups;
import io.coppice.engine.backup.Restoration;
import io.coppice.engine.statement.Handlers;
import io.coppice.sql.syntax.Statement;

/// Registers the statements about users, backups, merges and running queries.
public final class AdminHandlers {

    private AdminHandlers() {}

    public static void register(Handlers handlers) {
        handlers.reading(
                Statement.ShowProcesses.class, (_, context) -> ProcessStatements.show(context));
        handlers.reading(Statement.ShowGrants.class, GrantStatements::show);
        handlers.reading(
                Statement.ShowUsers.class, (_, context) -> UserStatements.showUsers(context));
        handlers.writing(Statement.SetProfile.class, ProfileStatements::set);
        handlers.writing(Statement.DropProfile.class, ProfileStatements::drop);
        handlers.writing(Statement.CreateUser.class, UserStatements::create);
        handlers.writing(Statement.AlterUser.class, UserStatements::alter);
        handlers.writing(Statement.DropUser.class, UserStatements::drop);
        handlers.writing(Statement.Grant.class, GrantStatements::grant);
        handlers.writing(Statement.Revoke.class, GrantStatements::revoke);
        handlers.writing(Statement.RenameRole.class, RoleStatements::rename);
        handlers.writing(Statement.GrantRoles.class, RoleStatements::grantOrRevoke);
        handlers.writing(Statement.SetDefaultRoles.class, RoleStatements::setDefault);
        handlers.reading(Statement.SetRole.class, RoleStatements::set);
        handlers.writing(Statement.SetRowPolicy.class, PolicyStatements::set);
        handlers.writing(Statement.DropRowPolicy.class, PolicyStatements::drop);
        handlers.writing(Statement.Backup.class, Backups::backup);
        handlers.writing(Statement.Restore.class, Restoration::run);
        handlers.reading(Statement.CheckBackup.class, Backups::check);
        handlers.writing(Statement.KillQuery.class, ProcessStatements::kill);
        handlers.writing(Statement.Optimize.class, MergeStatements::optimize);
        handlers.writing(Statement.SystemMerges.class, MergeStatements::stopOrStart);
    }
}
