package io.coppice.engine.spi;

import io.coppice.engine.system.SystemTable;
import io.coppice.sql.syntax.Statement;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// How a later module plugs into an engine. Each method's default adds nothing.
public interface Extension extends AutoCloseable {

    /// Adds handlers for its statements.
    default void register(StatementHandlers handlers) {}

    default List<TableProvider> tableProviders() {
        return List.of();
    }

    default List<DatabaseProvider> databaseProviders() {
        return List.of();
    }

    default List<FunctionProvider> functionProviders() {
        return List.of();
    }

    /// By name, in lower case.
    default Map<String, TableFunction> tableFunctions() {
        return Map.of();
    }

    /// By name, in upper case.
    default Map<String, DictionarySource> dictionarySources() {
        return Map.of();
    }

    default List<SystemTable<?>> systemTables() {
        return List.of();
    }

    /// By name, what it offers to other servers.
    default Map<String, PeerService> peerServices() {
        return Map.of();
    }

    default List<BackupParticipant> backupParticipants() {
        return List.of();
    }

    /// What keeps the materialized views over a capture, if this extension does.
    default @Nullable ViewUpkeep viewsOver(String capture) {
        return null;
    }

    /// A statement's text as the query log may show it.
    default String redact(Statement statement, String sql) {
        return sql;
    }

    /// Starts its background work. A short-lived process does not call this.
    default void start() {}

    @Override
    default void close() {}
}
