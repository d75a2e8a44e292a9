package io.coppice.sql.syntax;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The name of a table or view. Without a database, it is in the session's.
///
/// @param name has its schema before a dot, as in `billing.invoices`, if it is in a schema of its
///   database
/// @param only whether it stands after ONLY, which leaves out the rows of a table's children
public record TableName(@Nullable String database, String name, Position position, boolean only) {
    /// PostgreSQL's default schema.
    public static final String PUBLIC = "public";

    public TableName(@Nullable String database, String name, Position position) {
        this(database, name, position, false);
    }

    /// A name of one to three parts: the database, the schema and the table.
    public static TableName of(List<String> parts, Position position, boolean only) {
        return new TableName(
                parts.size() > 1 ? parts.getFirst() : null,
                parts.size() < 3 || parts.get(1).equals(PUBLIC)
                        ? parts.getLast()
                        : parts.get(1) + "." + parts.getLast(),
                position,
                only);
    }

    public String databaseOr(String current) {
        return database == null ? current : database;
    }

    /// What may stand before the name of one of its columns.
    public List<List<String>> qualifiers(String current) {
        String owner = databaseOr(current);
        int dot = name.indexOf('.');
        String schema = dot < 0 ? PUBLIC : name.substring(0, dot);
        String own = name.substring(dot + 1);
        return Stream.of(
                        List.of(name),
                        List.of(owner, name),
                        List.of(own),
                        List.of(schema, own),
                        List.of(owner, schema, own),
                        List.of(current, owner, name))
                .distinct()
                .toList();
    }

    @Override
    public String toString() {
        return (database == null ? "" : Quoting.name(database) + ".") + Quoting.name(name);
    }

    /// Names of this table's columns, as an INSERT lists them.
    public List<ExpressionSyntax> columns(List<String> names) {
        return names.stream()
                .<ExpressionSyntax>map(
                        column -> new ExpressionSyntax.Name(List.of(column), position))
                .toList();
    }
}
