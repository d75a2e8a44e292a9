package io.coppice.capture.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.capture.value.Document;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Reads descriptions of tables.
public final class SourceCatalog {
    private static final String DESCRIBE = script("describe.sql");

    private final SourceConnection connection;
    private final String objectName;

    /// @param objectName what the capture's objects on the source are called
    public SourceCatalog(SourceConnection connection, String objectName) {
        this.connection = connection;
        this.objectName = objectName;
    }

    static String script(String name) {
        try (InputStream stream = requireNonNull(SourceCatalog.class.getResourceAsStream(name))) {
            return new String(stream.readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static String describing(String roots) {
        return DESCRIBE.replace("{roots}", roots);
    }

    static String array(Stream<Long> oids) {
        return oids.map(String::valueOf).collect(Collectors.joining(",", "{", "}"));
    }

    /// Leaves out what cannot be followed: views, partitions, and unlogged, temporary and system
    /// tables.
    public List<SourceTable> describe(Collection<Long> oids) {
        return connection
                .column(describing("?::oid[]").replace("{name}", objectName), array(oids.stream()))
                .stream()
                .map(text -> SourceTable.of(Document.parse(text)))
                .toList();
    }

    public List<SourceTable> describe(Selection selection) {
        return describe(
                connection
                        .rows(
                                """
                                SELECT c.oid, n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                                WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname !~ '^pg_'\
                                """)
                        .stream()
                        .filter(row ->
                                selection.includes(
                                        Long.parseLong(row.get(0)),
                                        new SourceName(row.get(1), row.get(2))))
                        .map(row -> Long.valueOf(row.get(0)))
                        .toList());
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
                        ? " cannot be followed: it is a view, an unlogged table, or a partition, which is followed through its parent."
                        : " does not exist on the source."
                                + Suggestions.hint(
                                        wanted.toString(),
                                        all.stream()
                                                .map(table -> table.name().toString())
                                                .toList());
        throw new CoppiceException(ErrorCode.UNKNOWN_TABLE, "The table " + wanted + problem);
    }
}
