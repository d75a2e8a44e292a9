package io.coppice.engine.admin;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.Accounts;
import io.coppice.engine.access.User;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.NameChoice;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/// Who holds which roles, and which of them are enabled.
final class RoleStatements {
    private RoleStatements() {}

    static void rename(Statement.RenameRole rename, StatementContext context) {
        String to = UserStatements.checked(rename.to());
        UserStatements.change(
                context,
                "renamed the role " + rename.name() + " to " + to,
                accounts -> {
                    if (!rename.ifExists() || accounts.users().containsKey(rename.name())) {
                        UserStatements.requireFree(to, accounts);
                        accounts.rename(accounts.role(rename.name()).name(), to);
                    }
                });
    }

    static void grantOrRevoke(Statement.GrantRoles change, StatementContext context) {
        List<String> users = change.users().stream().map(context::userNamed).toList();
        UserStatements.change(
                context,
                change.granted()
                        ? "granted " + change.roles() + " to " + users
                        : "revoked " + change.roles() + " from " + users,
                accounts -> {
                    for (String name : users) {
                        for (String role : change.roles()) {
                            if (change.granted()) {
                                grant(role, name, accounts);
                            } else {
                                User user = accounts.get(name);
                                accounts.put(
                                        user.withHoldings(
                                                user.holdings()
                                                        .renamed(
                                                                accounts.role(role).name(), null)));
                            }
                        }
                    }
                });
    }

    static void grant(String role, String to, Accounts accounts) {
        if (accounts.namesOf(accounts.role(role), NameChoice.ALL).contains(to)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The role " + to + " would hold itself through " + role);
        }
        User user = accounts.get(to);
        Set<String> roles = new HashSet<>(user.holdings().roles());
        roles.add(role);
        accounts.put(user.withHoldings(user.holdings().withRoles(roles)));
    }

    static void setDefault(Statement.SetDefaultRoles set, StatementContext context) {
        List<String> users = set.users().stream().map(context::userNamed).toList();
        UserStatements.change(
                context,
                "gave " + users + " the default roles " + set.roles(),
                accounts -> users.forEach(name -> setDefault(set.roles(), name, accounts)));
    }

    static void setDefault(NameChoice roles, String name, Accounts accounts) {
        User user = accounts.get(name);
        if (user.isRole()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    name + " is a role, and only a user has default roles");
        }
        requireHeld(roles, user);
        accounts.put(user.withHoldings(user.holdings().withDefaultRoles(roles)));
    }

    static void set(Statement.SetRole set, StatementContext context) {
        if (!context.session().isLasting()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "SET ROLE would end with this request. Send it in a session, with session_id");
        }
        if (set.roles() != null) {
            requireHeld(set.roles(), context.user());
        }
        context.session().enable(set.roles());
    }

    private static void requireHeld(NameChoice roles, User user) {
        for (String role : roles.names()) {
            if (!user.holdings().roles().contains(role)) {
                throw new CoppiceException(
                        ErrorCode.SET_NON_GRANTED_ROLE,
                        "The user "
                                + user.name()
                                + " does not hold the role "
                                + role
                                + ". An administrator can run GRANT "
                                + Quoting.name(role)
                                + " TO "
                                + Quoting.name(user.name()));
            }
        }
    }
}
