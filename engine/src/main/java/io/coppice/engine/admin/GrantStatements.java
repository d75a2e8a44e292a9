package io.coppice.engine.admin;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.engine.access.Grant;
import io.coppice.engine.access.Rights;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Names;
import io.coppice.sql.syntax.GrantScope;
import io.coppice.sql.syntax.NameChoice;
import io.coppice.sql.syntax.Privilege;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/// GRANT and REVOKE of rights, and SHOW GRANTS.
final class GrantStatements {
    private GrantStatements() {}

    static void grant(Statement.Grant grant, StatementContext context) {
        List<Grant> given = grants(grant.privileges(), grant.scope(), context);
        for (Grant each : given) {
            if (each.table() != null && Rights.holdsOthersRows(each.table())) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        each.scope()
                                + " is where a capture keeps rows of other tables. Only READ on the whole database shows it");
            }
        }
        change(
                context,
                "granted " + given + " to ",
                grant.users(),
                (_, held) -> held.addAll(given));
    }

    /// It also takes back what was granted on parts of its scope. It never succeeds and leaves the
    /// user a grant of its own that gives the right.
    static void revoke(Statement.Revoke revoke, StatementContext context) {
        List<Grant> taken = grants(revoke.privileges(), revoke.scope(), context);
        change(
                context,
                "revoked " + taken + " from ",
                revoke.users(),
                (name, held) -> {
                    taken.forEach(each -> remove(each, held));
                    for (Grant left : held) {
                        if (taken.stream()
                                .anyMatch(each ->
                                        (each.spans(left) || left.spans(each))
                                                && (left.right().includes(each.right())
                                                        || (each.right() == Right.READ
                                                                && left.right()
                                                                        == Right.SELECT)))) {
                            throw new CoppiceException(
                                    ErrorCode.BAD_ARGUMENTS,
                                    "The user "
                                            + name
                                            + " would keep that right through "
                                            + left
                                            + ". Revoke that, and grant what is to stay");
                        }
                    }
                });
    }

    private static void remove(Grant taken, Set<Grant> held) {
        for (Grant each : List.copyOf(held)) {
            boolean isPartOfRead = each.right() == Right.READ && Right.READ.includes(taken.right());
            boolean isTaken =
                    each.right() == taken.right()
                            || (taken.right() == Right.READ && Right.READ.includes(each.right()));
            if (taken.spans(each) && (isPartOfRead || isTaken)) {
                held.remove(each);
                if (isPartOfRead && taken.right() == Right.HISTORY) {
                    held.add(each.with(Right.SELECT));
                }
            }
        }
    }

    private static void change(
            StatementContext context,
            String deed,
            List<String> written,
            BiConsumer<String, Set<Grant>> edit) {
        List<String> names = written.stream().map(context::userNamed).toList();
        UserStatements.change(
                context,
                deed + names,
                accounts -> {
                    for (String name : names) {
                        User user = accounts.get(name);
                        Set<Grant> held = new HashSet<>(user.holdings().grants());
                        edit.accept(name, held);
                        accounts.put(user.withGrants(held));
                    }
                });
    }

    /// A right may be granted before its database or table exists.
    private static List<Grant> grants(
            List<Privilege> privileges, GrantScope scope, StatementContext context) {
        List<Grant> grants = new ArrayList<>();
        for (Privilege privilege : privileges) {
            if (scope.tables().isEmpty()) {
                grants.add(
                        new Grant(
                                privilege.right(),
                                scope.database() == null
                                        ? null
                                        : database(scope.database(), context),
                                null,
                                null));
            }
            for (TableName written : scope.tables()) {
                TableName name = context.environment().place(written);
                String database = database(context.catalog().databaseOf(name), context);
                Optional<TableDefinition> found =
                        context.catalog().find(name).map(TableVersion::definition);
                String table =
                        found.map(TableDefinition::name)
                                .orElseGet(() -> Catalog.checkedName(name.name()));
                List<String> known =
                        found.stream()
                                .flatMap(each -> each.schema().columns().stream())
                                .map(Column::name)
                                .toList();
                if (privilege.columns().isEmpty()) {
                    grants.add(new Grant(privilege.right(), database, table, null));
                }
                for (String column : privilege.columns()) {
                    grants.add(
                            new Grant(
                                    privilege.right(),
                                    database,
                                    table,
                                    Names.match(column, known)
                                            .orElseGet(() -> Catalog.checkedName(column))));
                }
            }
        }
        return grants;
    }

    static String database(String name, StatementContext context) {
        String database =
                context.catalog().findDatabase(name).orElseGet(() -> Catalog.checkedName(name));
        if (database.equals(Catalog.SYSTEM) || Catalog.isTemporary(database)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    database.equals(Catalog.SYSTEM)
                            ? "The database system needs no grant: it shows every user what that user may see"
                            : "A temporary table belongs to its session alone");
        }
        return database;
    }

    /// The statements that give a user or a role what it holds itself.
    static void show(Statement.ShowGrants show, StatementContext context) {
        User user =
                show.user() == null
                        ? context.user()
                        : context.services().users().get(context.userNamed(show.user()));
        String name = Quoting.name(user.name());
        List<String> lines = new ArrayList<>();
        List<Grant> grants = user.holdings().sortedGrants();
        Map<String, List<String>> columns = new LinkedHashMap<>();
        // Only a REVOKE spells SELECT on a database. It takes HISTORY from all that came before.
        for (Grant grant : grants) {
            if (isPresentOfDatabase(grant)) {
                lines.add("GRANT " + grant.with(Right.READ) + " TO " + name);
                lines.add("REVOKE " + grant.with(Right.HISTORY) + " FROM " + name);
            }
        }
        for (Grant grant : grants) {
            if (grant.column() != null) {
                columns.computeIfAbsent(grant.scope(), _ -> new ArrayList<>())
                        .add(Quoting.name(grant.column()));
            } else if (!isPresentOfDatabase(grant)) {
                lines.add("GRANT " + grant + " TO " + name);
            }
        }
        columns.forEach((table, names) ->
                lines.add(
                        "GRANT SELECT("
                                + String.join(", ", names)
                                + ") ON "
                                + table
                                + " TO "
                                + name));
        if (!user.holdings().roles().isEmpty()) {
            lines.add(
                    "GRANT "
                            + new NameChoice(false, user.holdings().sortedRoles())
                            + " TO "
                            + name);
        }
        context.results().answerText(List.of("grants"), lines.stream().map(List::of).toList());
    }

    private static boolean isPresentOfDatabase(Grant grant) {
        return grant.right() == Right.SELECT && grant.table() == null;
    }
}
