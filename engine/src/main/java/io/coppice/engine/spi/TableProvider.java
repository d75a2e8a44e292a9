package io.coppice.engine.spi;

import io.coppice.core.expression.Literal;
import io.coppice.engine.catalog.Listed;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Says how one kind of table is found, read and changed: system, captured, Distributed or
/// replicated ones, for example. A table that is made from arguments, as a file's is, has a
/// [TableFunction] instead.
///
/// The providers are asked in turn, and each passes over the tables that are not its own. A table
/// that none takes is an ordinary stored one.
public interface TableProvider {

    /// What a name stands for that the catalog does not hold, such as `system.parts`. It is asked
    /// before the catalog is, and shows only what the user may see.
    default Environment.@Nullable Stored find(TableName name, PlanningContext context) {
        return null;
    }

    /// What the name of one of the catalog's tables stands for in FROM. The user may read the
    /// table.
    default Environment.@Nullable Stored read(TableVersion table, PlanningContext context) {
        return null;
    }

    /// The table's past rows, for FOR SYSTEM_TIME.
    default Environment.@Nullable Stored readPast(
            TableVersion table,
            Relation.Period period,
            List<Literal> times,
            PlanningContext context) {
        return null;
    }

    /// The table's versions for `changes()`. It throws unless the rows are known at both times.
    ///
    /// @param to may lie in the future, which asks for all that is known
    default Environment.@Nullable Changed readChanges(
            TableVersion table, Literal from, Literal to, PlanningContext context) {
        return null;
    }

    /// A list of the tables that the user may see, with those that this provider adds and without
    /// those that it keeps to itself.
    default List<Listed> listed(List<Listed> tables, PlanningContext context) {
        return tables;
    }

    /// Where the table's rows are, if they are not in its own parts.
    default @Nullable ExternalRows externalRows(TableDefinition table) {
        return null;
    }

    /// Fills in what a CREATE TABLE with this provider's engine may leave out.
    default Statement.CreateTable complete(Statement.CreateTable create, PlanningContext context) {
        return create;
    }

    /// Follows a CREATE TABLE that has succeeded, even if IF NOT EXISTS left it nothing to do.
    default void created(TableName name, PlanningContext context) {}

    /// Throws to refuse a user's statement that would write to, alter, rename or drop the table.
    default void checkChange(TableDefinition table) {}

    /// Throws to refuse a materialized view over a table whose rows do not come by INSERT.
    default void checkFeed(TableDefinition table) {}

    /// How far a database's capture has come, if it has one.
    default @Nullable StreamPosition position(String database, Snapshot snapshot) {
        return null;
    }

    /// Whether the table's capture tells its [ViewUpkeep] of every change of its rows.
    default boolean isCaptured(TableDefinition table, Snapshot snapshot) {
        return false;
    }
}
