package io.coppice.engine.access;

import io.coppice.sql.syntax.NameChoice;
import io.coppice.sql.syntax.Quoting;
import org.jspecify.annotations.Nullable;

/// A condition that the rows of a table must pass for some users to see them.
///
/// @param table absent for all tables of the database
/// @param condition canonical text
/// @param dialect gives the text its meaning
/// @param restrictive whether a row must pass it in any case. Of the others, it must pass one.
public record RowPolicy(
        String name,
        String database,
        @Nullable String table,
        String condition,
        String dialect,
        boolean restrictive,
        NameChoice to) {

    /// Without a table, whether it is on any table of the database.
    public boolean isOn(String otherDatabase, @Nullable String otherTable) {
        return database.equals(otherDatabase)
                && (table == null || otherTable == null || table.equals(otherTable));
    }

    RowPolicy withTo(NameChoice others) {
        return new RowPolicy(name, database, table, condition, dialect, restrictive, others);
    }

    /// As SQL has it, which tells it from all others: `own ON sales.orders`.
    public String fullName() {
        return fullName(name, database, table);
    }

    public static String fullName(String name, String database, @Nullable String table) {
        return Quoting.name(name)
                + " ON "
                + Quoting.name(database)
                + "."
                + (table == null ? "*" : Quoting.name(table));
    }
}
