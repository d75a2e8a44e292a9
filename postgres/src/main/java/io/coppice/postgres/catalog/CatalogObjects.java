package io.coppice.postgres.catalog;

import io.coppice.core.type.DataType;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Listed;
import io.coppice.engine.catalog.NamedTypes;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.postgres.type.Identifiers;
import io.coppice.postgres.type.LabelType;
import io.coppice.postgres.type.ObjectType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The schemas, tables and types that one statement sees.
///
/// In PostgreSQL's dialect the current database is the schema `public`, and a capture's has its
/// source's other schemas too. Any other database is a schema of its own name. In ClickHouse's
/// dialect, all are.
record CatalogObjects(PlanningContext context) {
    static final String PG_CATALOG = "pg_catalog";

    private static final long FIRST_OWN_VIEW = 12_000;
    private static final long FIRST_SCHEMA_OID = 1L << 30;
    private static final Map<String, Long> OWN_SCHEMAS =
            Map.of(PG_CATALOG, 11L, "information_schema", 12L, Catalog.PUBLIC, 2200L);

    /// The tables whose numbers clients compare `classoid` and the like with.
    private static final Map<String, Long> OWN_TABLES =
            Map.of(
                    "pg_type",
                    1247L,
                    "pg_attribute",
                    1249L,
                    "pg_proc",
                    1255L,
                    "pg_class",
                    1259L,
                    "pg_database",
                    1262L,
                    "pg_attrdef",
                    2604L,
                    "pg_constraint",
                    2606L,
                    "pg_index",
                    2610L,
                    "pg_namespace",
                    2615L,
                    "pg_extension",
                    3079L);

    record Schema(String name, long oid) {}

    /// A type or the array of one.
    ///
    /// @param name as in `pg_type`
    /// @param labels those of an enum that is no array
    record Type(
            PostgresType kind,
            long oid,
            String schema,
            String name,
            String sqlName,
            long element,
            long arrayType,
            boolean visible,
            List<String> labels) {}

    /// One of the names by which a cast finds an object.
    @SuppressWarnings("ArrayRecordComponent")
    record Entry(List<String> name, byte[] object) {}

    /// The schema of a database's own tables.
    String schemaOf(String database) {
        Catalog catalog = context.catalog();
        return context.settings().dialect().isStandard()
                        && database.equals(catalog.databaseNamed(Catalog.PUBLIC))
                ? Catalog.PUBLIC
                : database;
    }

    /// The schemas on the search path that exist.
    List<String> searched() {
        Catalog catalog = context.catalog();
        return catalog.path().isEmpty()
                ? List.of(schemaOf(catalog.current()))
                : catalog.path().stream()
                        .map(schema -> schemaOf(catalog.databaseNamed(schema)))
                        .distinct()
                        .filter(schemas().stream().map(Schema::name).toList()::contains)
                        .toList();
    }

    List<Schema> databases() {
        return numbered(storedDatabases().filter(name -> !Catalog.isTemporary(name)));
    }

    private Stream<String> storedDatabases() {
        return context.catalog().snapshot().databases().stream().filter(context.catalog()::shows);
    }

    List<Schema> schemas() {
        return numbered(
                Stream.of(
                                Stream.of(PG_CATALOG, "information_schema"),
                                storedDatabases().map(this::schemaOf),
                                relations().stream().map(Relation::schema))
                        .flatMap(names -> names));
    }

    /// A database has no number of its own, so its name gives it one that other databases seldom
    /// move.
    private static List<Schema> numbered(Stream<String> names) {
        Set<Long> taken = new HashSet<>();
        List<Schema> schemas = new ArrayList<>();
        for (String name : names.distinct().sorted().toList()) {
            long oid =
                    OWN_SCHEMAS.getOrDefault(
                            name, FIRST_SCHEMA_OID + (name.hashCode() & 0x7FF_FFFF));
            while (!taken.add(oid)) {
                oid++;
            }
            schemas.add(new Schema(name, oid));
        }
        return schemas;
    }

    List<Relation> relations() {
        return context.listed().stream().map(this::placed).toList();
    }

    private Relation placed(Listed listed) {
        TableDefinition table = listed.table().definition();
        int dot = table.name().indexOf('.');
        boolean inSchema =
                dot > 0
                        && context.settings().dialect().isStandard()
                        && finds(
                                table.name().substring(0, dot),
                                table.name().substring(dot + 1),
                                table);
        String name = table.name().substring(inSchema ? dot + 1 : 0);
        return new Relation(
                listed,
                inSchema ? table.name().substring(0, dot) : schemaOf(table.database()),
                name,
                finds(null, name, table));
    }

    private boolean finds(@Nullable String schema, String name, TableDefinition table) {
        TableName place = context.environment().place(new TableName(schema, name, Position.START));
        return table.database().equals(place.database()) && table.name().equals(place.name());
    }

    List<Type> types() {
        List<Type> types = new ArrayList<>();
        for (PostgresType type : PostgresType.all()) {
            if (type.base() != Base.ENUM) {
                types.add(
                        new Type(
                                type,
                                type.oid(),
                                PG_CATALOG,
                                type.name(),
                                type.sqlName(),
                                type.array() ? type.base().oid() : 0,
                                type.array() ? 0 : new PostgresType(type.base(), true).oid(),
                                true,
                                List.of()));
            }
        }
        enums().forEach((labels, database) -> {
            String schema = schemaOf(database);
            DataType found =
                    context.environment().namedType(context.catalog().current(), labels.name());
            boolean visible = found != null && found.base().equals(labels);
            String sqlName = spelled(visible, schema, labels.name());
            long oid = labels.oid();
            types.add(
                    new Type(
                            Base.ENUM.single(),
                            oid,
                            schema,
                            labels.name(),
                            sqlName,
                            0,
                            oid + 1,
                            visible,
                            labels.labels()));
            types.add(
                    new Type(
                            new PostgresType(Base.ENUM, true),
                            oid + 1,
                            schema,
                            "_" + labels.name(),
                            sqlName + "[]",
                            oid,
                            0,
                            visible,
                            List.of()));
        });
        return types;
    }

    /// The enums of CREATE TYPE and of all columns, each with the first database that has it.
    private Map<LabelType, String> enums() {
        Catalog catalog = context.catalog();
        Map<LabelType, String> enums = new LinkedHashMap<>();
        Stream.concat(
                        catalog.tables().stream().filter(NamedTypes::isHolder),
                        context.listed().stream().map(Listed::table))
                .sorted(
                        Comparator.comparing(
                                table -> !table.definition().database().equals(catalog.current())))
                .forEach(table ->
                        table.schema()
                                .types()
                                .forEach(type -> {
                                    if (PostgresType.innermost(type).base()
                                            instanceof LabelType labels) {
                                        enums.putIfAbsent(labels, table.definition().database());
                                    }
                                }));
        return enums;
    }

    /// The objects of a type such as `regclass`, under each of their names.
    List<Entry> directory(Base kind) {
        List<Entry> entries = new ArrayList<>();
        switch (kind) {
            case REGCLASS -> {
                long unused = FIRST_OWN_VIEW;
                for (String view : PostgresCatalog.viewNames()) {
                    String schema = view.substring(0, view.indexOf('.'));
                    String name = view.substring(schema.length() + 1);
                    boolean visible = schema.equals(PG_CATALOG);
                    enter(
                            entries,
                            OWN_TABLES.getOrDefault(name, unused++),
                            visible,
                            schema,
                            name,
                            visible ? name : view);
                }
                OWN_TABLES.forEach(
                        (name, oid) -> enter(entries, oid, true, PG_CATALOG, name, name));
                for (Relation table : relations()) {
                    String key = table.name() + "_pkey";
                    enter(
                            entries,
                            table.oid(),
                            table.visible(),
                            table.schema(),
                            table.name(),
                            spelled(table.visible(), table.schema(), table.name()));
                    if (!table.listed().key().isEmpty()) {
                        enter(
                                entries,
                                table.oid() + 1,
                                table.visible(),
                                table.schema(),
                                key,
                                spelled(table.visible(), table.schema(), key));
                    }
                }
            }
            case REGTYPE ->
                    types().forEach(type ->
                            enter(
                                    entries,
                                    type.oid,
                                    type.visible,
                                    type.schema,
                                    type.name,
                                    type.sqlName));
            default ->
                    schemas()
                            .forEach(schema ->
                                    entries.add(
                                            new Entry(
                                                    List.of(schema.name),
                                                    ObjectType.value(
                                                            schema.oid,
                                                            Identifiers.quoted(schema.name)))));
        }
        return entries;
    }

    private void enter(
            List<Entry> entries,
            long oid,
            boolean visible,
            String schema,
            String name,
            String shown) {
        byte[] object = ObjectType.value(oid, shown);
        String current = context.catalog().current();
        entries.add(new Entry(List.of(schema, name), object));
        entries.add(new Entry(List.of(current, schema, name), object));
        if (schema.equals(schemaOf(current))) {
            entries.add(new Entry(List.of(current, name), object));
        }
        if (Catalog.isTemporary(schema)) {
            entries.add(new Entry(List.of(Catalog.TEMPORARY, name), object));
        }
        if (visible) {
            entries.add(new Entry(List.of(name), object));
        }
    }

    private static String spelled(boolean visible, String schema, String name) {
        return (visible ? "" : Identifiers.quoted(schema) + ".") + Identifiers.quoted(name);
    }
}
