package io.coppice.capture.source;

import io.coppice.capture.value.Document;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/// What the source derives from its tables: views, and generated columns. The stream has neither
/// definition, so they are read from the catalog.
///
/// @param views each one's query, by its name here
/// @param expressions by a table's OID, those of its generated columns by their numbers. One that
///   calls a function of the source's is empty.
public record SourceDerivations(Map<String, String> views, Map<Long, Document> expressions) {
    private static final String VIEWS = SourceCatalog.script("views.sql");

    /// A column is `foreign` if it calls what a user has defined. PostgreSQL 14 notes that for the
    /// column, and later versions for its expression.
    private static final String COLUMNS =
            """
            SELECT json_build_object('oid', d.oid::int8, 'table', adrelid::int8, 'number', adnum, 'foreign', EXISTS (
                SELECT FROM pg_depend WHERE refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass)
                    AND (classid, objid, objsubid) IN (('pg_attrdef'::regclass, d.oid, 0), ('pg_class'::regclass, adrelid, adnum))))
            FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
            WHERE attgenerated <> '' AND adrelid = ANY (?::oid[])\
            """;

    /// A text that changes whenever a definition does, or a name in one. Reading it takes no lock.
    public static String fingerprint(SourceConnection source) {
        return source.value(
                """
                WITH used AS (
                    SELECT refobjid AS oid FROM pg_depend
                    WHERE classid = 'pg_rewrite'::regclass AND objid >= 16384 AND refclassid = 'pg_class'::regclass
                    UNION SELECT adrelid FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE attgenerated <> '')
                SELECT concat_ws(' ', count(*), sum(hashtext(mark))) FROM (
                    SELECT xmin::text FROM pg_rewrite WHERE oid >= 16384
                    UNION ALL SELECT xmin::text FROM pg_attrdef WHERE adrelid IN (TABLE used)
                    UNION ALL SELECT xmin::text FROM pg_attribute WHERE attrelid IN (TABLE used) AND attnum > 0
                    UNION ALL SELECT oid::regclass::text FROM used
                    UNION ALL SELECT xmin::text || enumtypid::regtype FROM pg_enum WHERE EXISTS (TABLE used)) marks(mark)\
                """);
    }

    /// Printing a definition locks its tables, so this fails rather than wait for DDL.
    public static SourceDerivations read(
            SourceConnection source, Footprint footprint, Selection selection) {
        String tables =
                SourceCatalog.array(
                        new SourceCatalog(source, footprint).selected(selection).keySet().stream());
        List<Document> views = source.documents(VIEWS, tables);
        List<Document> columns = source.documents(COLUMNS, tables);
        SourceDerivations found = new SourceDerivations(new TreeMap<>(), new TreeMap<>());
        source.inTransaction(
                "100ms",
                () -> {
                    // Names in `public` are printed bare. While it is searched, a function there
                    // could
                    // stand in for one of PostgreSQL's, so every name below has its schema.
                    source.execute("SET LOCAL search_path = pg_catalog, public");
                    List<String> queries =
                            source.column(
                                    "SELECT COALESCE(pg_catalog.pg_get_viewdef(o), '') FROM pg_catalog.unnest(?::pg_catalog.oid[]) o",
                                    oids(views));
                    for (int i = 0; i < views.size(); i++) {
                        found.views.put(SourceName.of(views.get(i)).local(), queries.get(i));
                    }
                    for (Document column : columns) {
                        found.expressions
                                .computeIfAbsent(column.number("table"), _ -> new Document())
                                .with(
                                        column.text("number"),
                                        column.flag("foreign")
                                                ? ""
                                                : source
                                                        .column(
                                                                "SELECT pg_catalog.pg_get_expr(adbin, adrelid) FROM pg_catalog.pg_attrdef WHERE oid OPERATOR(pg_catalog.=) ?::pg_catalog.oid",
                                                                column.text("oid"))
                                                        .stream()
                                                        .findAny()
                                                        .orElse(null));
                    }
                });
        return found;
    }

    private static String oids(List<Document> objects) {
        return SourceCatalog.array(objects.stream().map(object -> object.number("oid")));
    }
}
