package io.coppice.postgres.catalog;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.system.ColumnDescription;
import io.coppice.engine.system.SystemTable;
import io.coppice.postgres.type.Identifiers;
import io.coppice.postgres.type.OidType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.TextType;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The few tables from which the views of `catalog.sql` are made, for one statement.
final class CatalogSources {
    private static final DataType OID = OidType.OID;
    private static final long DEFAULT_COLLATION = 100;
    private static final Map<String, Long> COLLATIONS =
            Map.of("default", DEFAULT_COLLATION, "C", 950L, "POSIX", 951L);

    private record Attribute(Relation relation, int number, ColumnDescription column) {
        DataType type() {
            return column.field().type();
        }
    }

    private final PlanningContext context;
    private final CatalogObjects objects;

    CatalogSources(PlanningContext context) {
        this.context = context;
        this.objects = new CatalogObjects(context);
    }

    @Nullable SystemTable<?> named(String name) {
        return switch (name) {
            case "coppice_databases" ->
                    new SystemTable<>(name, _ -> objects.databases())
                            .text("name", CatalogObjects.Schema::name)
                            .number("oid", OID, CatalogObjects.Schema::oid);
            case "coppice_schemas" ->
                    new SystemTable<>(name, _ -> objects.schemas())
                            .text("name", CatalogObjects.Schema::name)
                            .number("oid", OID, CatalogObjects.Schema::oid);
            case "coppice_relations" -> relations(name);
            case "coppice_columns" -> attributes(name);
            case "coppice_types" -> types(name);
            case "coppice_collations" ->
                    new SystemTable<>(name, _ -> collations())
                            .text("name", collation -> collation)
                            .number("oid", OID, CatalogSources::collationOid);
            case "coppice_cursors" ->
                    new SystemTable<>(
                                    name,
                                    _ -> client().map(ConnectedClient::cursors).orElse(List.of()))
                            .text("name", ConnectedClient.OpenCursor::name)
                            .text("statement", ConnectedClient.OpenCursor::statement)
                            .number("is_holdable", DataType.BOOL, row -> row.holds() ? 1 : 0)
                            .number("is_binary", DataType.BOOL, row -> row.binary() ? 1 : 0)
                            .number("is_scrollable", DataType.BOOL, row -> row.scrolls() ? 1 : 0);
            case "coppice_prepared" ->
                    new SystemTable<>(
                                    name,
                                    _ ->
                                            client().map(ConnectedClient::preparedStatements)
                                                    .orElse(List.of()))
                            .text("name", ConnectedClient.PreparedStatement::name)
                            .text("statement", ConnectedClient.PreparedStatement::statement)
                            .counts(
                                    "types",
                                    row ->
                                            row.parameterTypes().stream()
                                                    .map(Integer::longValue)
                                                    .toList())
                            .number("from_sql", DataType.BOOL, row -> row.fromSql() ? 1 : 0);
            case "pg_settings" ->
                    new SystemTable<>(name, state -> List.copyOf(state.variables().entrySet()))
                            .text("name", Map.Entry::getKey)
                            .text("setting", Map.Entry::getValue);
            case "pg_get_keywords" ->
                    new SystemTable<>(
                                    name,
                                    _ ->
                                            Stream.concat(
                                                            Identifiers.KEYWORDS.stream(),
                                                            Stream.of(
                                                                    "final",
                                                                    "format",
                                                                    "prewhere",
                                                                    "qualify",
                                                                    "settings"))
                                                    .sorted()
                                                    .toList())
                            .text("word", word -> word);
            default -> null;
        };
    }

    private Optional<ConnectedClient> client() {
        return context.client(ConnectedClient.class);
    }

    private SystemTable<Relation> relations(String name) {
        return new SystemTable<>(name, _ -> objects.relations())
                .number("oid", OID, Relation::oid)
                .number("key_oid", OID, row -> row.oid() + 1)
                .text("database_name", row -> row.table().definition().database())
                .text("schema_name", Relation::schema)
                .text("name", Relation::name)
                .text("kind", Relation::kind)
                .number("visible", DataType.BOOL, row -> row.visible() ? 1 : 0)
                .number(
                        "is_temporary",
                        DataType.BOOL,
                        row -> Catalog.isTemporary(row.schema()) ? 1 : 0)
                .number("row_count", DataType.INT64, row -> row.table().liveRows())
                .number(
                        "bytes",
                        DataType.INT64,
                        row ->
                                row.table().parts().stream()
                                        .mapToLong(part -> part.entry().bytes())
                                        .sum())
                .optionalText("comment", row -> row.syntax().map(TableSyntax::comment))
                .optionalText("query", Relation::query)
                .texts("key_names", row -> row.listed().key())
                .text(
                        "key_list",
                        row ->
                                row.listed().key().stream()
                                        .map(Identifiers::quoted)
                                        .collect(Collectors.joining(", ")))
                .counts("key_numbers", row -> row.keyNumbers(context))
                .text("meta", row -> row.meta(context));
    }

    private SystemTable<Attribute> attributes(String name) {
        return new SystemTable<>(name, _ -> attributeRows())
                .number("relation", OID, row -> row.relation.oid())
                .number("number", DataType.INT16, Attribute::number)
                .text("name", row -> row.column.field().name())
                .number("type", OID, row -> PostgresType.oidOf(row.type()))
                .number("length", DataType.INT16, row -> PostgresType.of(row.type()).length())
                .number("modifier", DataType.INT32, row -> PostgresType.modifier(row.type()))
                .number("dimensions", DataType.INT16, row -> dimensions(row.type()))
                .number(
                        "collation_oid",
                        OID,
                        row ->
                                PostgresType.of(row.type()).base().isText()
                                        ? collationOid(collation(row.type()))
                                        : 0)
                .number(
                        "not_null",
                        DataType.BOOL,
                        row ->
                                row.type().nullable()
                                                && !row.relation
                                                        .listed()
                                                        .key()
                                                        .contains(row.column.field().name())
                                        ? 0
                                        : 1)
                .optionalText(
                        "default_value",
                        row ->
                                unlessEmpty(row.column.defaultExpression())
                                        .map(CatalogSources::shown))
                .optionalText("comment", row -> unlessEmpty(row.column.comment()));
    }

    private List<Attribute> attributeRows() {
        List<Attribute> rows = new ArrayList<>();
        for (Relation relation : objects.relations()) {
            List<ColumnDescription> columns = relation.columns(context);
            for (int i = 0; i < columns.size(); i++) {
                rows.add(new Attribute(relation, i + 1, columns.get(i)));
            }
        }
        return rows;
    }

    private static int dimensions(DataType type) {
        return type.kind() == Kind.ARRAY ? 1 + dimensions(type.element()) : 0;
    }

    /// A stored expression as PostgreSQL's dialect writes it.
    private static String shown(String stored) {
        return Dialect.named(Dialect.STANDARD)
                .spelled(
                        Parser.expression(stored) instanceof ExpressionSyntax.Call call
                                        && call.name().equals(ExpressionSyntax.IN_DIALECT)
                                        && call.arguments().getFirst()
                                                instanceof ExpressionSyntax.StringLiteral dialect
                                        && dialect.text().equals(Dialect.STANDARD)
                                ? SqlText.of(call.arguments().getLast())
                                : stored);
    }

    /// A capture's columns carry the collation of their database, which is its default.
    private String collation(DataType type) {
        String name = TextType.of(type).collation().name();
        return name.isEmpty()
                        || name.equals(context.environment().collation(context.catalog().current()))
                ? "default"
                : name;
    }

    private List<String> collations() {
        return Stream.concat(
                        COLLATIONS.keySet().stream(),
                        objects.relations().stream()
                                .flatMap(relation -> relation.table().schema().types().stream())
                                .map(this::collation))
                .distinct()
                .sorted()
                .toList();
    }

    private static long collationOid(String name) {
        return COLLATIONS.getOrDefault(name, 0x4800_0000L + (name.hashCode() & 0x7FF_FFFF));
    }

    private SystemTable<CatalogObjects.Type> types(String name) {
        return new SystemTable<>(name, _ -> objects.types())
                .number("oid", OID, CatalogObjects.Type::oid)
                .text("schema_name", CatalogObjects.Type::schema)
                .text("name", CatalogObjects.Type::name)
                .text("sql_name", CatalogObjects.Type::sqlName)
                .text("category", type -> type.kind().category())
                .text(
                        "kind",
                        type ->
                                switch (type.kind().category()) {
                                    case "E" -> "e";
                                    case "P" -> "p";
                                    case "R" -> type.name().contains("multi") ? "m" : "r";
                                    default -> "b";
                                })
                .number("length", DataType.INT16, type -> type.kind().length())
                .number("element", OID, CatalogObjects.Type::element)
                .number("array_type", OID, CatalogObjects.Type::arrayType)
                .number(
                        "collation_oid",
                        OID,
                        type -> type.kind().base().isText() ? DEFAULT_COLLATION : 0)
                .number("visible", DataType.BOOL, type -> type.visible() ? 1 : 0)
                .texts("labels", CatalogObjects.Type::labels);
    }

    private static Optional<String> unlessEmpty(String text) {
        return text.isEmpty() ? Optional.empty() : Optional.of(text);
    }
}
