package io.coppice.storage.schema;

import java.time.Duration;
import java.util.Map;

/// A table or a view, under its name.
///
/// @param id stays through a rename, and is never used again
/// @param properties what the layers above keep about it, which storage does not look into
public record TableDefinition(
        long id, String database, String name, TableSchema schema, Map<String, String> properties) {
    /// One of two properties that storage does look at. It stays for the table's life.
    public static final String REPLICATED = "replicated";

    /// The other: for how many seconds the table keeps its history.
    public static final String RETENTION = "retention";

    public TableDefinition {
        properties = Map.copyOf(properties);
    }

    /// Refuses keys and indexes that could not be stored.
    public void checkStorable() {
        schema.partitionBy().forEach(ExpressionCodec::checkStorable);
        schema.orderBy().forEach(key -> ExpressionCodec.checkStorable(key.expression()));
        if (schema.expiry() != null) {
            ExpressionCodec.checkStorable(schema.expiry());
        }
        schema.indexes().forEach(index -> ExpressionCodec.checkStorable(index.expression()));
    }

    public TableDefinition withSchema(TableSchema changed) {
        return new TableDefinition(id, database, name, changed, properties);
    }

    public TableDefinition withProperties(Map<String, String> changed) {
        return new TableDefinition(id, database, name, schema, changed);
    }

    public TableDefinition named(String itsDatabase, String changed) {
        return new TableDefinition(id, itsDatabase, changed, schema, properties);
    }

    /// Zero if it keeps no history.
    public Duration retention() {
        String seconds = properties.get(RETENTION);
        return seconds == null ? Duration.ZERO : Duration.ofSeconds(Long.parseLong(seconds));
    }

    public String qualifiedName() {
        return database + "." + name;
    }

    /// Whether its changes are decided together with other replicas.
    public boolean isReplicated() {
        return properties.containsKey(REPLICATED);
    }
}
