package io.coppice.spark.read;

import io.coppice.spark.client.Types;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/// The query that each partition sends.
///
/// @param values the SQL of each column of `schema`
/// @param tail its GROUP BY, ORDER BY and LIMIT. With one, a shard's rows are asked for at once,
///   since the server does that work on all its cores.
record Select(
        StructType schema,
        List<String> values,
        boolean isFinal,
        List<String> conditions,
        Optional<String> tail) {
    Select where(List<String> more) {
        return new Select(
                schema,
                values,
                isFinal,
                Stream.concat(conditions.stream(), more.stream()).toList(),
                tail);
    }

    /// The rows that it looks at.
    String rowsOf(String table) {
        return "SELECT 1" + from(table);
    }

    String of(String table) {
        StringJoiner list = new StringJoiner(", ").setEmptyValue("toInt8(0)");
        for (int i = 0; i < values.size(); i++) {
            StructField field = schema.fields()[i];
            list.add(
                    "CAST("
                            + values.get(i)
                            + " AS "
                            + Types.text(field.dataType(), field.nullable(), Types.Place.CAST)
                            + ")");
        }
        return "SELECT " + list + from(table) + tail.orElse("");
    }

    private String from(String table) {
        return " FROM "
                + table
                + (isFinal ? " FINAL" : "")
                + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions));
    }
}
