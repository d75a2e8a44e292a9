package io.coppice.engine.admin;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.Accounts;
import io.coppice.engine.access.Grant;
import io.coppice.engine.access.User;
import io.coppice.engine.access.Verifier;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.saved.SavedItem;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.NameChoice;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.UserOptions;
import io.coppice.storage.table.TableVersion;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/// CREATE, ALTER and DROP of users and roles.
final class UserStatements {
    private static final int LONGEST_NAME = 128;

    private UserStatements() {}

    static void create(Statement.CreateUser create, StatementContext context) {
        ProfileStatements.check(create.options().limits(), context);
        List<User> created =
                create.names().stream()
                        .map(name ->
                                with(User.named(checked(name), create.isRole()), create.options()))
                        .toList();
        NameChoice roles = create.options().defaultRoles();
        change(
                context,
                "created " + create.names(),
                accounts -> {
                    for (User user : created) {
                        if (create.ifNotExists() && accounts.users().containsKey(user.name())) {
                            continue;
                        }
                        requireFree(user.name(), accounts);
                        accounts.put(user);
                        if (roles != null) {
                            if (!roles.allExcept()) {
                                roles.names()
                                        .forEach(role ->
                                                RoleStatements.grant(role, user.name(), accounts));
                            }
                            RoleStatements.setDefault(roles, user.name(), accounts);
                        }
                    }
                });
    }

    static String checked(String name) {
        // Basic authentication ends the name at a colon.
        if (name.isEmpty()
                || name.length() > LONGEST_NAME
                || name.chars().anyMatch(next -> next == ':' || Character.isISOControl(next))) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The name of a user or a role has 1 to "
                            + LONGEST_NAME
                            + " characters, without colons and control characters");
        }
        return name;
    }

    static void requireFree(String name, Accounts accounts) {
        User taken = accounts.users().get(name);
        if (taken != null) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_ENTITY_ALREADY_EXISTS,
                    (taken.isRole() ? "The role " : "The user ") + name + " already exists");
        }
    }

    static void alter(Statement.AlterUser alter, StatementContext context) {
        ProfileStatements.check(alter.options().limits(), context);
        String name = context.userNamed(alter.name());
        NameChoice roles = alter.options().defaultRoles();
        change(
                context,
                "altered the user " + name,
                accounts -> {
                    if (!alter.ifExists() || accounts.users().containsKey(name)) {
                        accounts.put(with(accounts.get(name), alter.options()));
                        if (roles != null) {
                            RoleStatements.setDefault(roles, name, accounts);
                        }
                    }
                });
    }

    private static User with(User user, UserOptions options) {
        String password = options.password();
        if (user.isRole() && (password != null || !options.limits().isEmpty())) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "A role cannot log in, and so takes no password and no settings. Give them to a user");
        }
        User changed = user.withLimits(user.limits().with(options.limits()));
        if (options.superuser() != null) {
            Set<Grant> grants = new HashSet<>(user.holdings().grants());
            if (options.superuser()) {
                grants.add(Grant.EVERYTHING);
            } else {
                grants.remove(Grant.EVERYTHING);
            }
            changed = changed.withGrants(grants);
        }
        return password == null
                ? changed
                : changed.withVerifier(password.isEmpty() ? null : Verifier.of(password));
    }

    static void drop(Statement.DropUser drop, StatementContext context) {
        for (TableVersion table : context.catalog().snapshot().tables()) {
            String definer = Declarations.definer(table.definition());
            if (definer != null && drop.names().contains(definer)) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The view "
                                + table.definition().qualifiedName()
                                + " runs with the rights of "
                                + definer
                                + ". Drop the view first");
            }
        }
        change(
                context,
                "dropped " + drop.names(),
                accounts -> {
                    for (String name : drop.names()) {
                        if (!drop.ifExists() || accounts.users().containsKey(name)) {
                            accounts.rename(name, null);
                        }
                    }
                });
        SavedItem.bequeath(drop.names(), context.user().name(), context.transaction());
        context.commit();
    }

    static void showUsers(StatementContext context) {
        context.answer(Parser.query("SELECT name FROM system.users ORDER BY name"));
    }

    static void change(StatementContext context, String deed, Consumer<Accounts> edit) {
        context.refuseInBlock("A change of users or rights");
        context.services().users().change(edit);
        if (!context.user().equals(User.OWNER)) {
            System.getLogger(UserStatements.class.getName())
                    .log(
                            System.Logger.Level.INFO,
                            "The user " + context.user().name() + " " + deed);
        }
    }
}
