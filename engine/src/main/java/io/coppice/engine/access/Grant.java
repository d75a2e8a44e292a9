package io.coppice.engine.access;

import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Right;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// A right on a column, a table, a database or everything. What is absent stands for all.
public record Grant(
        Right right, @Nullable String database, @Nullable String table, @Nullable String column) {
    public static final Grant EVERYTHING = new Grant(Right.ADMIN, null, null, null);

    /// Wider ones first.
    static final Comparator<Grant> ORDER =
            Comparator.comparing((Grant grant) -> Objects.requireNonNullElse(grant.database, ""))
                    .thenComparing(grant -> Objects.requireNonNullElse(grant.table, ""))
                    .thenComparing(Grant::right)
                    .thenComparing(grant -> Objects.requireNonNullElse(grant.column, ""));

    /// Whether it is on all that the other is on, whatever their rights.
    public boolean spans(Grant other) {
        return (database == null || database.equals(other.database))
                && (table == null || table.equals(other.table))
                && (column == null || column.equals(other.column));
    }

    public Grant with(Right other) {
        return new Grant(other, database, table, column);
    }

    /// As SQL has it: `sales.*`.
    public String scope() {
        return (database == null ? "*" : Quoting.name(database))
                + "."
                + (table == null ? "*" : Quoting.name(table));
    }

    /// As SQL has it: `SELECT(city) ON sales.clients`.
    @Override
    public String toString() {
        return right + (column == null ? "" : "(" + Quoting.name(column) + ")") + " ON " + scope();
    }
}
