package io.coppice.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// What CREATE TABLE says about a table. A key is one expression, often a call of `tuple`: see
/// [#keyParts].
public record TableDefinition(
        List<ColumnDefinition> columns,
        List<IndexDefinition> indexes,
        @Nullable Engine engine,
        @Nullable ExpressionSyntax partitionBy,
        @Nullable ExpressionSyntax primaryKey,
        @Nullable ExpressionSyntax orderBy,
        List<Setting> settings,
        @Nullable String comment) {

    /// The expressions of a key: none for an absent key or `tuple()`, two for `(a, b)`.
    public static List<ExpressionSyntax> keyParts(@Nullable ExpressionSyntax key) {
        if (key instanceof ExpressionSyntax.Call call && call.name().equals("tuple")) {
            return call.arguments();
        }
        return key == null ? List.of() : List.of(key);
    }

    /// A column. It has a type, a default or both.
    public record ColumnDefinition(
            String name,
            @Nullable TypeSyntax type,
            Nullability nullability,
            @Nullable ExpressionSyntax defaultValue,
            @Nullable String comment,
            List<ExpressionSyntax> codecs,
            Position position) {}

    public enum Nullability {
        UNSTATED,
        NULL,
        NOT_NULL
    }

    /// `INDEX name expression TYPE type(arguments) GRANULARITY granularity`.
    public record IndexDefinition(
            String name,
            ExpressionSyntax expression,
            String type,
            List<ExpressionSyntax> arguments,
            int granularity,
            Position position) {}

    public record Engine(String name, List<ExpressionSyntax> arguments, Position position) {}
}
