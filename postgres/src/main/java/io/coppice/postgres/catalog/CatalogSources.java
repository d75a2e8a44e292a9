package io.coppice.postgres.catalog;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.DataType;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Feed;
import io.coppice.engine.catalog.Listed;
import io.coppice.engine.catalog.TableProperties;
import io.coppice.engine.system.ColumnDescription;
import io.coppice.engine.system.SystemState;
import io.coppice.engine.system.SystemTable;
import io.coppice.postgres.type.PostgresType;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/// The few tables from which the views of `catalog.sql` are made. Each of Coppice's databases is a
/// schema.
final class CatalogSources {
    /// PostgreSQL keeps the numbers below for its own objects.
    private static final long FIRST_OID = 16_384;

    private static final long FIRST_SCHEMA_OID = 1L << 30;

    private record Schema(String name, long oid) {}

    private record Relation(TableVersion table, Listed listed, SystemState state) {
        /// The next number is that of its primary key.
        long oid() {
            return FIRST_OID + 2 * table.id();
        }

        boolean isView() {
            return Declarations.isView(table.definition());
        }

        boolean isMaterialized() {
            return Declarations.feed(table.definition()) != null;
        }

        Optional<io.coppice.sql.syntax.TableSyntax> syntax() {
            return isView()
                    ? Optional.empty()
                    : Optional.of(Declarations.syntax(table.definition()));
        }

        Optional<String> query() {
            Feed feed = Declarations.feed(table.definition());
            return feed != null
                    ? Optional.of(feed.query().query())
                    : isView()
                            ? Optional.of(Declarations.view(table.definition()).query())
                            : Optional.empty();
        }

        List<Long> keyNumbers() {
            List<String> names =
                    listed.key().isEmpty()
                            ? List.of()
                            : columns().stream().map(column -> column.field().name()).toList();
            return listed.key().stream().map(name -> names.indexOf(name) + 1L).toList();
        }

        List<ColumnDescription> columns() {
            try {
                return listed.provided()
                        ? state.viewFields().apply(table).stream()
                                .map(ColumnDescription::of)
                                .toList()
                        : ColumnDescription.of(table);
            } catch (CoppiceException brokenView) {
                // A view whose table is gone has no columns, and must not hide those of the others.
                return List.of();
            }
        }

        /// What Hologres calls `table_meta`.
        String meta() {
            String segmentKey = syntax().map(TableProperties::eventTimeText).orElse("");
            return columns().stream()
                    .map(ColumnDescription::field)
                    .map(field ->
                            "{\"name\": "
                                    + json(field.name())
                                    + ", \"type\": "
                                    + json(PostgresType.of(field.type()).sqlName())
                                    + ", \"nullable\": "
                                    + field.type().nullable()
                                    + "}")
                    .collect(
                            Collectors.joining(
                                    ", ",
                                    "{\"orientation\": \"column\", \"columns\": [",
                                    "]"
                                            + (segmentKey.isEmpty()
                                                    ? ""
                                                    : ", \"segment_key\": " + json(segmentKey))
                                            + "}"));
        }
    }

    private record Attribute(Relation relation, int number, ColumnDescription column) {
        DataType type() {
            return column.field().type();
        }
    }

    private CatalogSources() {}

    static List<SystemTable<?>> all(List<String> keywords) {
        return List.of(
                schemas(),
                relations(),
                attributes(),
                types(),
                variables(),
                new SystemTable<>("pg_get_keywords", _ -> keywords).text("word", word -> word));
    }

    private static SystemTable<Schema> schemas() {
        return new SystemTable<>("coppice_schemas", CatalogSources::schemaRows)
                .text("name", Schema::name)
                .number("oid", DataType.UINT32, Schema::oid);
    }

    /// A database has no number of its own, so its name gives it one that other databases seldom
    /// move.
    private static List<Schema> schemaRows(SystemState state) {
        Set<Long> taken = new HashSet<>();
        List<Schema> schemas = new ArrayList<>();
        for (String name : new TreeSet<>(state.catalog().snapshot().databases())) {
            long oid = FIRST_SCHEMA_OID + (name.hashCode() & 0xFFF_FFFF);
            while (!taken.add(oid)) {
                oid++;
            }
            if (state.catalog().shows(name)) {
                schemas.add(new Schema(name, oid));
            }
        }
        return schemas;
    }

    private static List<Relation> relationRows(SystemState state) {
        return state.listed().get().stream()
                .map(listed -> new Relation(listed.table(), listed, state))
                .toList();
    }

    private static SystemTable<Relation> relations() {
        return new SystemTable<>("coppice_relations", CatalogSources::relationRows)
                .number("oid", DataType.UINT32, Relation::oid)
                .text("schema_name", row -> row.table.definition().database())
                .text("name", row -> row.table.definition().name())
                .text("kind", row -> row.isMaterialized() ? "m" : row.isView() ? "v" : "r")
                .number("row_count", DataType.INT64, row -> row.table.liveRows())
                .number(
                        "bytes",
                        DataType.INT64,
                        row ->
                                row.table.parts().stream()
                                        .mapToLong(part -> part.entry().bytes())
                                        .sum())
                .optionalText(
                        "comment",
                        row -> row.syntax().map(io.coppice.sql.syntax.TableSyntax::comment))
                .optionalText("query", Relation::query)
                .texts("key_names", row -> row.listed.key())
                .counts("key_numbers", Relation::keyNumbers)
                .text("meta", Relation::meta);
    }

    private static SystemTable<Attribute> attributes() {
        return new SystemTable<>("coppice_columns", CatalogSources::attributeRows)
                .number("relation", DataType.UINT32, row -> row.relation.oid())
                .number("number", DataType.INT16, Attribute::number)
                .text("name", row -> row.column.field().name())
                .number("type", DataType.UINT32, row -> PostgresType.of(row.type()).oid())
                .number("length", DataType.INT16, row -> PostgresType.of(row.type()).length())
                .number("modifier", DataType.INT32, row -> PostgresType.modifier(row.type()))
                .number("not_null", DataType.BOOL, row -> row.type().nullable() ? 0 : 1)
                .optionalText("default_value", row -> unlessEmpty(row.column.defaultExpression()))
                .optionalText("comment", row -> unlessEmpty(row.column.comment()));
    }

    private static List<Attribute> attributeRows(SystemState state) {
        List<Attribute> rows = new ArrayList<>();
        for (Relation relation : relationRows(state)) {
            List<ColumnDescription> columns = relation.columns();
            for (int i = 0; i < columns.size(); i++) {
                rows.add(new Attribute(relation, i + 1, columns.get(i)));
            }
        }
        return rows;
    }

    private static SystemTable<PostgresType> types() {
        return new SystemTable<>("coppice_types", _ -> PostgresType.all())
                .number("oid", DataType.UINT32, PostgresType::oid)
                .text("name", PostgresType::name)
                .text("sql_name", PostgresType::sqlName)
                .text("category", PostgresType::category)
                .number("length", DataType.INT16, PostgresType::length)
                .number("element", DataType.UINT32, type -> type.array() ? type.base().oid() : 0)
                .number(
                        "array_type",
                        DataType.UINT32,
                        type -> type.array() ? 0 : new PostgresType(type.base(), true).oid());
    }

    private static SystemTable<Map.Entry<String, String>> variables() {
        return new SystemTable<>("pg_settings", state -> List.copyOf(state.variables().entrySet()))
                .text("name", Map.Entry::getKey)
                .text("setting", Map.Entry::getValue);
    }

    private static Optional<String> unlessEmpty(String text) {
        return text.isEmpty() ? Optional.empty() : Optional.of(text);
    }

    private static String json(String text) {
        return text.chars()
                .mapToObj(next ->
                        next < ' ' || next == '"' || next == '\\'
                                ? "\\u" + HexFormat.of().toHexDigits((char) next)
                                : String.valueOf((char) next))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
