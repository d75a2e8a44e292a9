package io.coppice.engine.statement;

import io.coppice.core.expression.Literal;
import io.coppice.engine.system.SystemTable;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// How a later module plugs into an engine. Each method's default adds nothing.
public interface Extension extends AutoCloseable {

    /// Adds handlers for its statements.
    default void register(Handlers handlers) {}

    default List<SystemTable<?>> systemTables() {
        return List.of();
    }

    /// By name, what it offers to other servers.
    default Map<String, PeerService> peerServices() {
        return Map.of();
    }

    /// What a name in FROM stands for, if that is not just the stored table or view.
    default Environment.@Nullable Stored find(TableVersion table, StatementContext context) {
        return null;
    }

    /// Calls a table function, if this extension has it. It checks the user's rights itself.
    default @Nullable Table tableFunction(
            String name, List<Literal> arguments, StatementContext context) {
        return null;
    }

    /// A table's past rows, if this extension keeps them.
    default Environment.@Nullable Stored findVersioned(
            TableVersion table,
            Relation.Period period,
            List<Literal> times,
            StatementContext context) {
        return null;
    }

    /// Throws to refuse a user's statement that would write to, alter, rename or drop a table.
    default void checkChange(TableDefinition table) {}

    /// Throws to refuse a materialized view over a table whose rows do not come by INSERT.
    default void checkFeed(TableDefinition table) {}

    /// A statement's text as the query log may show it.
    default String redact(Statement statement, String sql) {
        return sql;
    }

    /// Starts its background work. A short-lived process does not call this.
    default void start() {}

    @Override
    default void close() {}
}
