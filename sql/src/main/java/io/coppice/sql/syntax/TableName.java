package io.coppice.sql.syntax;

import org.jspecify.annotations.Nullable;

/// The name of a table or view. Without a database, it is in the session's.
public record TableName(@Nullable String database, String name, Position position) {
    public String databaseOr(String current) {
        return database == null ? current : database;
    }

    @Override
    public String toString() {
        return (database == null ? "" : Quoting.name(database) + ".") + Quoting.name(name);
    }
}
