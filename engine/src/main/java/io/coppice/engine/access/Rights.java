package io.coppice.engine.access;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Right;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What one user may do.
public record Rights(String user, Set<Grant> grants) {
    /// A right on one database, or without a name on all.
    public record Grant(@Nullable String database, Right right) {
        /// As SQL has it: `READ ON sales.*`.
        @Override
        public String toString() {
            return right + " ON " + (database == null ? "*" : Quoting.name(database)) + ".*";
        }
    }

    public static final Grant EVERYTHING = new Grant(null, Right.ADMIN);

    /// Those of the process that owns the directory.
    public static final Rights OWNER = new Rights(Users.DEFAULT, Set.of(EVERYTHING));

    public Rights {
        grants = Set.copyOf(grants);
    }

    /// Whether the user administers the whole server. It is asked for every statement, so it hashes
    /// nothing.
    public boolean isAdmin() {
        for (Grant grant : grants) {
            if (grant.database == null && grant.right == Right.ADMIN) {
                return true;
            }
        }
        return false;
    }

    /// Whether the user holds any right on the database, and so may know its tables.
    public boolean sees(String database) {
        for (Grant grant : grants) {
            if (grant.right.isOnDatabases()
                    && (grant.database == null || grant.database.equals(database))) {
                return true;
            }
        }
        return false;
    }

    public boolean allows(Right right, @Nullable String database) {
        return source(right, database) != null;
    }

    /// A grant that gives the right.
    public @Nullable Grant source(Right right, @Nullable String database) {
        for (Grant grant : grants) {
            if ((grant.database == null || grant.database.equals(database))
                    && (grant.right == right || grant.right == Right.ADMIN)) {
                return grant;
            }
        }
        return null;
    }

    public void require(Right right, @Nullable String database) {
        if (!allows(right, database)) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "The user "
                            + user
                            + " lacks the right for this. An administrator can run GRANT "
                            + new Grant(database, right)
                            + " TO "
                            + Quoting.name(user));
        }
    }

    /// These rights, and all on one more database.
    public Rights administering(String database) {
        return isAdmin()
                ? this
                : new Rights(
                        user,
                        Stream.concat(grants.stream(), Stream.of(new Grant(database, Right.ADMIN)))
                                .collect(Collectors.toSet()));
    }

    public void requireAdmin() {
        require(Right.ADMIN, null);
    }

    /// Whether the user may know of another, and of that one's statements.
    public boolean oversees(String other) {
        return user.equals(other) || isAdmin();
    }

    /// Those on all databases first, then by database.
    public List<Grant> sorted() {
        return grants.stream()
                .sorted(
                        Comparator.comparing((Grant grant) ->
                                        Objects.requireNonNullElse(grant.database, ""))
                                .thenComparing(Grant::right))
                .toList();
    }
}
