package io.coppice.capture.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Reads descriptions of tables.
public final class SourceCatalog {
    private static final String DESCRIBE = script("describe.sql");

    private final SourceConnection connection;
    private final Footprint footprint;

    public SourceCatalog(SourceConnection connection, Footprint footprint) {
        this.connection = connection;
        this.footprint = footprint;
    }

    static String script(String name) {
        try (InputStream stream = requireNonNull(SourceCatalog.class.getResourceAsStream(name))) {
            return new String(stream.readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /// One of the scripts that install functions, with a capture's names.
    static String script(String name, Footprint footprint) {
        return filled(
                script(name).replace("{describe}", DESCRIBE.replace("{roots}", "ARRAY[$1]")),
                footprint);
    }

    private static String filled(String sql, Footprint footprint) {
        return sql.replace("{name}", footprint.name())
                .replace("{generated}", String.valueOf(footprint.takesGenerated()))
                .replace("{publishes}", String.valueOf(footprint.plugin().publishes()));
    }

    static String array(Stream<Long> oids) {
        return oids.map(String::valueOf).collect(Collectors.joining(",", "{", "}"));
    }

    /// Leaves out what cannot be followed: views, partitions, temporary and system tables, and
    /// tables with unlogged or foreign rows.
    public List<SourceTable> describe(Collection<Long> oids) {
        return connection
                .documents(
                        filled(DESCRIBE.replace("{roots}", "?::oid[]"), footprint),
                        array(oids.stream()))
                .stream()
                .map(SourceTable::of)
                .toList();
    }

    public List<SourceTable> describe(Selection selection) {
        return describe(selected(selection).keySet());
    }

    Map<Long, SourceName> selected(Selection selection) {
        Map<Long, SourceName> names = new TreeMap<>();
        connection
                .documents(
                        """
                        SELECT json_build_object('oid', c.oid::int8, 'schema', n.nspname, 'name', c.relname)
                        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                        WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'\
                        """)
                .forEach(table -> names.put(table.number("oid"), SourceName.of(table)));
        names.entrySet().removeIf(table -> !selection.includes(table.getKey(), table.getValue()));
        return names;
    }

    /// The selected tables that are not among those described.
    public List<SourceName> passedOver(Selection selection, List<SourceTable> described) {
        Map<Long, SourceName> names = selected(selection);
        described.forEach(table -> names.remove(table.oid()));
        return List.copyOf(names.values());
    }

    /// Those of some OIDs that a table has.
    public Set<Long> existing(Collection<Long> oids) {
        return connection
                .column("SELECT oid FROM pg_class WHERE oid = ANY (?::oid[])", array(oids.stream()))
                .stream()
                .map(Long::valueOf)
                .collect(Collectors.toSet());
    }

    /// The OIDs of PostgreSQL's own types, by the names that `test_decoding` prints.
    public Map<String, Long> builtInTypes() {
        return connection
                .rows(
                        "SELECT format_type(oid, NULL), oid FROM pg_type WHERE typnamespace = 'pg_catalog'::regnamespace")
                .stream()
                .collect(Collectors.toMap(List::getFirst, row -> Long.valueOf(row.get(1))));
    }

    /// Finds a table that a statement names, in any letter case where that is unambiguous.
    public SourceTable find(SourceName wanted) {
        List<SourceTable> all = describe(Selection.ALL);
        List<SourceTable> exact =
                all.stream().filter(table -> table.name().equals(wanted)).toList();
        List<SourceTable> found =
                !exact.isEmpty()
                        ? exact
                        : all.stream()
                                .filter(table ->
                                        table.name().toString().equalsIgnoreCase(wanted.toString()))
                                .toList();
        if (found.size() == 1) {
            return found.getFirst();
        }
        String problem =
                connection.holds("to_regclass(?) IS NOT NULL", wanted.quoted())
                        ? " cannot be followed: it is a view, or has unlogged or foreign rows, or is a partition, which is followed through its parent."
                        : " does not exist on the source."
                                + Suggestions.hint(
                                        wanted.toString(),
                                        all.stream()
                                                .map(table -> table.name().toString())
                                                .toList());
        throw new CoppiceException(ErrorCode.UNKNOWN_TABLE, "The table " + wanted + problem);
    }
}
