package io.coppice.sql.syntax;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// What CREATE TABLE says about a table. A key is one expression, often a call of `tuple`: see
/// [#keyParts].
public record TableSyntax(
        List<ColumnDefinition> columns,
        List<IndexDefinition> indexes,
        @Nullable Engine engine,
        @Nullable ExpressionSyntax partitionBy,
        @Nullable ExpressionSyntax primaryKey,
        @Nullable ExpressionSyntax orderBy,
        @Nullable ExpressionSyntax clusterBy,
        List<Expiry> ttl,
        List<Setting> properties,
        List<Setting> settings,
        @Nullable String comment) {

    /// One rule of a TTL: a row goes once `time` has come, if it meets `where`.
    public record Expiry(ExpressionSyntax time, @Nullable ExpressionSyntax where) {
        public Expiry mapExpressions(UnaryOperator<ExpressionSyntax> change) {
            return new Expiry(change.apply(time), mapped(where, change));
        }
    }

    public TableSyntax withColumns(List<ColumnDefinition> changed) {
        return new TableSyntax(
                changed,
                indexes,
                engine,
                partitionBy,
                primaryKey,
                orderBy,
                clusterBy,
                ttl,
                properties,
                settings,
                comment);
    }

    public TableSyntax withEngine(Engine changed) {
        return new TableSyntax(
                columns,
                indexes,
                changed,
                partitionBy,
                primaryKey,
                orderBy,
                clusterBy,
                ttl,
                properties,
                settings,
                comment);
    }

    public TableSyntax withIndexes(List<IndexDefinition> changed) {
        return new TableSyntax(
                columns,
                changed,
                engine,
                partitionBy,
                primaryKey,
                orderBy,
                clusterBy,
                ttl,
                properties,
                settings,
                comment);
    }

    public TableSyntax withClusterBy(@Nullable ExpressionSyntax changed) {
        return new TableSyntax(
                columns,
                indexes,
                engine,
                partitionBy,
                primaryKey,
                orderBy,
                changed,
                ttl,
                properties,
                settings,
                comment);
    }

    public TableSyntax withTtl(List<Expiry> changed) {
        return new TableSyntax(
                columns,
                indexes,
                engine,
                partitionBy,
                primaryKey,
                orderBy,
                clusterBy,
                changed,
                properties,
                settings,
                comment);
    }

    public TableSyntax withProperties(List<Setting> changed) {
        return new TableSyntax(
                columns,
                indexes,
                engine,
                partitionBy,
                primaryKey,
                orderBy,
                clusterBy,
                ttl,
                changed,
                settings,
                comment);
    }

    public TableSyntax withSettings(List<Setting> changed) {
        return new TableSyntax(
                columns,
                indexes,
                engine,
                partitionBy,
                primaryKey,
                orderBy,
                clusterBy,
                ttl,
                properties,
                changed,
                comment);
    }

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
            Position position) {
        public ColumnDefinition mapDefault(UnaryOperator<ExpressionSyntax> change) {
            return new ColumnDefinition(
                    name,
                    type,
                    nullability,
                    mapped(defaultValue, change),
                    comment,
                    codecs,
                    position);
        }
    }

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
            Position position) {
        public IndexDefinition mapExpression(UnaryOperator<ExpressionSyntax> change) {
            return new IndexDefinition(
                    name, change.apply(expression), type, arguments, granularity, position);
        }
    }

    public record Engine(String name, List<ExpressionSyntax> arguments, Position position) {}

    /// This definition with every expression in it changed.
    public TableSyntax mapExpressions(UnaryOperator<ExpressionSyntax> change) {
        return new TableSyntax(
                columns.stream().map(column -> column.mapDefault(change)).toList(),
                indexes.stream().map(index -> index.mapExpression(change)).toList(),
                engine == null
                        ? null
                        : new Engine(
                                engine.name,
                                engine.arguments.stream().map(change).toList(),
                                engine.position),
                mapped(partitionBy, change),
                mapped(primaryKey, change),
                mapped(orderBy, change),
                mapped(clusterBy, change),
                ttl.stream().map(rule -> rule.mapExpressions(change)).toList(),
                properties,
                settings,
                comment);
    }

    private static @Nullable ExpressionSyntax mapped(
            @Nullable ExpressionSyntax value, UnaryOperator<ExpressionSyntax> change) {
        return value == null ? null : change.apply(value);
    }
}
