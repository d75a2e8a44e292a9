package io.coppice.spark.client;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructType;

/// A table of Coppice, as Spark sees it.
///
/// @param values for each column, the SQL of a value that compares as Spark's does
public record RemoteTable(
        Server server,
        String database,
        String name,
        StructType schema,
        Map<String, String> values) {
    public static RemoteTable describe(Server server, String database, String name) {
        StructType schema = new StructType();
        Map<String, String> values = new HashMap<>();
        // DESCRIBE gives a name, a type, and five more strings.
        for (List<String> column : server.ask("DESCRIBE TABLE " + Sql.table(database, name), 7)) {
            Types.Mapped mapped = Types.of(column.get(1));
            String stored = Sql.name(column.get(0));
            schema = schema.add(column.get(0), mapped.type(), mapped.nullable());
            values.put(
                    column.get(0),
                    mapped.comparesAlike()
                            ? stored
                            : "CAST("
                                    + stored
                                    + " AS "
                                    + Types.text(mapped.type(), mapped.nullable(), Types.Place.CAST)
                                    + ")");
        }
        return new RemoteTable(server, database, name, schema, values);
    }

    public String sql() {
        return Sql.table(database, name);
    }
}
