package io.coppice.engine.access;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Right;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What one user may do, with some of its roles.
///
/// A check that names a database and no table asks for the right on all of it. One for READ or
/// SELECT knows nothing of row policies: whoever hands out rows, or figures that follow from them,
/// asks [#readsWhole].
///
/// @param grants its own, and those of the enabled roles
/// @param enabled its name, and those of the enabled roles
/// @param held its name, and those of all its roles
/// @param policies everybody's
public record Rights(
        String user,
        Set<Grant> grants,
        Set<String> enabled,
        Set<String> held,
        List<RowPolicy> policies) {
    /// Those of the process that owns the directory.
    public static final Rights OWNER = of(Users.DEFAULT, Set.of(Grant.EVERYTHING));

    private static final Pattern OF_CAPTURE = Pattern.compile("_changes|_(history|copy)_[0-9]+");

    public Rights {
        grants = Set.copyOf(grants);
    }

    static Rights of(String user, Set<Grant> grants) {
        return new Rights(user, grants, Set.of(user), Set.of(user), List.of());
    }

    /// The table that each capture's database has.
    public static final String CAPTURE_LOG = "_changes";

    /// Whether a capture keeps a table of this name for itself. Such a table holds whole rows of
    /// the database's other tables, or their past.
    public static boolean holdsOthersRows(String table) {
        return table.startsWith("_") && OF_CAPTURE.matcher(table).matches();
    }

    /// Whether the user administers the whole server. It is asked for every statement, so it hashes
    /// nothing.
    public boolean isAdmin() {
        for (Grant grant : grants) {
            if (grant.database() == null && grant.right() == Right.ADMIN) {
                return true;
            }
        }
        return false;
    }

    /// Whether the user holds a right on anything in the database, and so may know of it.
    public boolean knows(String database) {
        for (Grant grant : grants) {
            if (isIn(grant, database)) {
                return true;
            }
        }
        return false;
    }

    /// Whether the user holds any right on a table, and so may know its definition. Without a
    /// table, whether that is so for all of the database.
    public boolean sees(String database, @Nullable String table) {
        for (Grant grant : grants) {
            if (isIn(grant, database) && (grant.table() == null || grant.table().equals(table))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isIn(Grant grant, String database) {
        return grant.right().isOnDatabases()
                && (grant.database() == null || grant.database().equals(database));
    }

    public boolean allows(Right right, @Nullable String database) {
        return allows(new Grant(right, database, null, null));
    }

    public boolean allows(Grant wanted) {
        for (Grant grant : grants) {
            if (grant.right().includes(wanted.right()) && grant.spans(wanted)) {
                return true;
            }
        }
        return wanted.right() == Right.READ
                && allows(wanted.with(Right.SELECT))
                && allows(wanted.with(Right.HISTORY));
    }

    public void require(Right right, @Nullable String database) {
        require(new Grant(right, database, null, null));
    }

    public void require(Grant wanted) {
        if (!allows(wanted)) {
            throw lacking(wanted);
        }
    }

    public CoppiceException lacking(Grant wanted) {
        boolean isDatabase = wanted.right() == Right.SELECT && wanted.table() == null;
        return new CoppiceException(
                ErrorCode.ACCESS_DENIED,
                "The user "
                        + user
                        + " lacks the right for this. An administrator can run GRANT "
                        + (isDatabase ? wanted.with(Right.READ) : wanted)
                        + " TO "
                        + Quoting.name(user));
    }

    /// The columns of a table that were granted one by one.
    public Set<String> columns(String database, String table) {
        return grants.stream()
                .filter(grant -> database.equals(grant.database()) && table.equals(grant.table()))
                .flatMap(grant -> Stream.ofNullable(grant.column()))
                .collect(Collectors.toSet());
    }

    /// What a row of a table must pass for the user to see it: one policy of each list.
    ///
    /// Once a table has a permissive policy, a user whom none names sees no row, unless it
    /// administers the database. A restrictive policy follows a role that is not enabled too. So no
    /// choice of roles shows more than all of them would.
    public List<List<RowPolicy>> filters(String database, String table) {
        if (policies.isEmpty()) {
            return List.of();
        }
        List<RowPolicy> permissive = new ArrayList<>();
        List<List<RowPolicy>> filters = new ArrayList<>();
        for (RowPolicy policy : policies) {
            if (!policy.isOn(database, table)) {
                continue;
            }
            if (!policy.restrictive()) {
                permissive.add(policy);
            } else if (policy.to().means(enabled) || policy.to().means(held)) {
                filters.add(List.of(policy));
            }
        }
        if (permissive.stream()
                .anyMatch(policy -> policy.to().means(held) || !allows(Right.ADMIN, database))) {
            filters.add(
                    permissive.stream()
                            .filter(policy -> policy.to().means(enabled) && policy.to().means(held))
                            .toList());
        }
        return filters;
    }

    /// Whether row policies may hide rows of a table from the user or, without one, of any table of
    /// the database.
    public boolean isFiltered(String database, @Nullable String table) {
        return table != null
                ? !filters(database, table).isEmpty()
                : policies.stream()
                        .anyMatch(policy ->
                                policy.isOn(database, null)
                                        && isFiltered(
                                                database,
                                                Objects.requireNonNullElse(policy.table(), "")));
    }

    /// Whether the user may know all that a table holds. Whoever administers the server may, since
    /// it can drop any policy.
    public boolean readsWhole(String database, String table) {
        return isAdmin()
                || (holdsOthersRows(table)
                        ? allows(Right.READ, database) && !isFiltered(database, null)
                        : allows(new Grant(Right.SELECT, database, table, null))
                                && !isFiltered(database, table));
    }

    public void requireWhole(String database, String table) {
        if (holdsOthersRows(table)) {
            require(Right.READ, database);
        } else if (!allows(new Grant(Right.SELECT, database, table, null))) {
            throw lacking(new Grant(Right.READ, database, table, null));
        }
        if (!isAdmin()) {
            requireUnfiltered(database, holdsOthersRows(table) ? null : table);
        }
    }

    /// For what cannot follow row policies. Without a table, it works on all of the database.
    public void requireUnfiltered(String database, @Nullable String table) {
        if (isFiltered(database, table)) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "A row policy on "
                            + (table == null ? "a table of " + database : database + "." + table)
                            + " applies to the user "
                            + user
                            + ", and this would reach the rows that it hides");
        }
    }

    /// These rights, and all on one more database.
    public Rights administering(String database) {
        return isAdmin()
                ? this
                : new Rights(
                        user,
                        Stream.concat(
                                        grants.stream(),
                                        Stream.of(new Grant(Right.ADMIN, database, null, null)))
                                .collect(Collectors.toSet()),
                        enabled,
                        held,
                        policies);
    }

    /// The same user with the same roles, from whom nothing is hidden.
    public Rights unrestricted() {
        return new Rights(user, OWNER.grants, enabled, held, List.of());
    }

    public void requireAdmin() {
        require(Right.ADMIN, null);
    }

    /// Whether the user may know of another, and of that one's statements.
    public boolean oversees(String other) {
        return user.equals(other) || isAdmin();
    }

    /// Whether the user may know what was granted to another user, or to a role.
    public boolean seesHoldingsOf(String other) {
        return held.contains(other) || isAdmin();
    }
}
