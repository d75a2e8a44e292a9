package io.coppice.engine.admin;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.Rights;
import io.coppice.engine.access.User;
import io.coppice.engine.access.Verifier;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.UserOptions;
import io.coppice.storage.table.TableVersion;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// CREATE, ALTER and DROP USER, GRANT and REVOKE, and what shows them.
final class UserStatements {
    private static final int LONGEST_NAME = 128;

    private UserStatements() {}

    static void create(Statement.CreateUser create, StatementContext context) {
        ProfileStatements.check(create.options().limits(), context);
        String name = create.name();
        // Basic authentication ends the name at a colon.
        if (name.isEmpty()
                || name.length() > LONGEST_NAME
                || name.chars().anyMatch(next -> next == ':' || Character.isISOControl(next))) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A user's name has 1 to "
                            + LONGEST_NAME
                            + " characters, without colons and control characters");
        }
        User user = with(User.named(name), create.options());
        change(
                context,
                "created the user " + name,
                users -> {
                    if (users.putIfAbsent(name, user) != null && !create.ifNotExists()) {
                        throw new CoppiceException(
                                ErrorCode.ACCESS_ENTITY_ALREADY_EXISTS,
                                "The user " + name + " already exists");
                    }
                });
    }

    static void alter(Statement.AlterUser alter, StatementContext context) {
        ProfileStatements.check(alter.options().limits(), context);
        change(
                context,
                "altered the user " + alter.name(),
                users -> {
                    if (!alter.ifExists() || users.containsKey(alter.name())) {
                        users.put(
                                alter.name(),
                                with(
                                        existing(alter.name(), users.get(alter.name())),
                                        alter.options()));
                    }
                });
    }

    private static User with(User user, UserOptions options) {
        User changed = user.withLimits(user.limits().with(options.limits()));
        if (options.superuser() != null) {
            Set<Rights.Grant> grants = new HashSet<>(user.rights().grants());
            if (options.superuser()) {
                grants.add(Rights.EVERYTHING);
            } else {
                grants.remove(Rights.EVERYTHING);
            }
            changed = changed.withGrants(grants);
        }
        String password = options.password();
        return password == null
                ? changed
                : changed.withVerifier(password.isEmpty() ? null : Verifier.of(password));
    }

    static void drop(Statement.DropUser drop, StatementContext context) {
        for (TableVersion table : context.catalog().tables()) {
            String definer = Declarations.definer(table.definition());
            if (definer != null && drop.names().contains(definer)) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The materialized view "
                                + table.definition().qualifiedName()
                                + " runs with the rights of "
                                + definer
                                + ". Drop the view first");
            }
        }
        change(
                context,
                "dropped the users " + drop.names(),
                users -> {
                    for (String name : drop.names()) {
                        if (users.remove(name) == null && !drop.ifExists()) {
                            throw unknown(name);
                        }
                    }
                });
    }

    static void grant(Statement.Grant grant, StatementContext context) {
        String database = database(grant.database(), context);
        List<Rights.Grant> given = grants(grant.rights(), database);
        change(
                context,
                "granted " + given + " to " + grant.users(),
                users -> {
                    for (String name : grant.users()) {
                        User user = existing(name, users.get(name));
                        Set<Rights.Grant> grants = new HashSet<>(user.rights().grants());
                        grants.addAll(given);
                        users.put(name, user.withGrants(grants));
                    }
                });
    }

    /// On all databases, it also takes back what was granted on single ones. It never succeeds and
    /// leaves the right in force.
    static void revoke(Statement.Revoke revoke, StatementContext context) {
        String database = database(revoke.database(), context);
        change(
                context,
                "revoked " + grants(revoke.rights(), database) + " from " + revoke.users(),
                users -> {
                    for (String name : revoke.users()) {
                        User user = existing(name, users.get(name));
                        Set<Rights.Grant> grants = new HashSet<>(user.rights().grants());
                        grants.removeIf(held ->
                                revoke.rights().contains(held.right())
                                        && (database == null || database.equals(held.database())));
                        for (Rights.Grant held : grants) {
                            boolean overlaps =
                                    database == null
                                            || held.database() == null
                                            || database.equals(held.database());
                            if (overlaps
                                    && (held.right() == Right.ADMIN
                                            || revoke.rights().contains(held.right()))) {
                                throw new CoppiceException(
                                        ErrorCode.BAD_ARGUMENTS,
                                        "The user "
                                                + name
                                                + " would keep that right through "
                                                + held
                                                + ". Revoke that, and grant what is to stay");
                            }
                        }
                        users.put(name, user.withGrants(grants));
                    }
                });
    }

    private static List<Rights.Grant> grants(Set<Right> rights, @Nullable String database) {
        return rights.stream().map(right -> new Rights.Grant(database, right)).toList();
    }

    /// A right may be granted before its database exists.
    private static @Nullable String database(@Nullable String name, StatementContext context) {
        if (name == null) {
            return null;
        }
        String database =
                context.catalog().findDatabase(name).orElseGet(() -> Catalog.checkedName(name));
        if (database.equals(Catalog.SYSTEM)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The database system needs no grant: it shows every user what that user may see");
        }
        return database;
    }

    static void showGrants(Statement.ShowGrants show, StatementContext context) {
        Rights rights =
                show.user() == null
                        ? context.rights()
                        : existing(show.user(), context.services().users().find(show.user()))
                                .rights();
        context.results()
                .answerText(
                        List.of("grants"),
                        rights.sorted().stream()
                                .map(grant ->
                                        List.of(
                                                "GRANT "
                                                        + grant
                                                        + " TO "
                                                        + Quoting.name(rights.user())))
                                .toList());
    }

    static void showUsers(StatementContext context) {
        context.answer(Parser.query("SELECT name FROM system.users ORDER BY name"));
    }

    private static void change(
            StatementContext context, String deed, Consumer<Map<String, User>> edit) {
        context.refuseInBlock("A change of users or rights");
        context.services().users().change(edit);
        if (!context.user().equals(User.OWNER)) {
            System.getLogger(UserStatements.class.getName())
                    .log(
                            System.Logger.Level.INFO,
                            "The user " + context.user().name() + " " + deed);
        }
    }

    private static User existing(String name, @Nullable User found) {
        if (found == null) {
            throw unknown(name);
        }
        return found;
    }

    private static CoppiceException unknown(String name) {
        return new CoppiceException(ErrorCode.UNKNOWN_USER, "The user " + name + " does not exist");
    }
}
