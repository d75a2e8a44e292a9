package io.coppice.engine.spi;

import io.coppice.core.type.DataType;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.table.Snapshot;
import java.util.Optional;

/// Creates and drops one kind of database, such as a capture's.
public interface DatabaseProvider {

    /// The name that CREATE DATABASE gives after ENGINE, in any letter case.
    String engine();

    void create(Statement.CreateDatabase create, HandlerContext context);

    boolean owns(String database, Snapshot snapshot);

    /// Does DROP DATABASE for a database that it owns.
    void drop(String database, HandlerContext context);

    /// Whether a database of its own has a table or a view. A name such as `sales.orders` is that
    /// of a table in a schema, which a query may then write without the quotes.
    default boolean has(String database, String name, Snapshot snapshot) {
        return false;
    }

    /// Whether a table of its own holds the rows of others too, as a partitioned one does.
    default boolean hasChildren(String database, String name, Snapshot snapshot) {
        return false;
    }

    /// The collation of text that names none, or empty.
    default String collation(String database, Snapshot snapshot) {
        return "";
    }

    /// A type that has a name in a database, such as an enum.
    default Optional<DataType> type(String database, String name, Snapshot snapshot) {
        return Optional.empty();
    }
}
