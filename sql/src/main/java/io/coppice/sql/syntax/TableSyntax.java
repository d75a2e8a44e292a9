package io.coppice.sql.syntax;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// What CREATE TABLE says about a table. A key is one expression, often a call of `tuple`: see
/// [#keyParts].
///
/// @param columns those that are stored; [#declared] has all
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
        @Nullable String comment,
        Extras extras) {
    /// The setting that says for how long a table keeps its history.
    public static final String HISTORY_RETENTION = "history_retention";

    /// One without any [Extras].
    public TableSyntax(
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
        this(
                columns,
                indexes,
                engine,
                partitionBy,
                primaryKey,
                orderBy,
                clusterBy,
                ttl,
                properties,
                settings,
                comment,
                Extras.NONE);
    }

    /// What a definition holds that storage knows nothing of.
    ///
    /// @param unstored the ALIAS and EPHEMERAL columns, by their places among all that are declared
    public record Extras(
            SortedMap<Integer, ColumnDefinition> unstored,
            List<Constraint> constraints,
            List<Projection> projections,
            @Nullable ExpressionSyntax sampleBy) {
        public static final Extras NONE =
                new Extras(Collections.emptySortedMap(), List.of(), List.of(), null);

        public Extras withConstraints(List<Constraint> changed) {
            return new Extras(unstored, changed, projections, sampleBy);
        }

        public Extras withProjections(List<Projection> changed) {
            return new Extras(unstored, constraints, changed, sampleBy);
        }

        public Extras withSampleBy(@Nullable ExpressionSyntax changed) {
            return new Extras(unstored, constraints, projections, changed);
        }

        Extras mapExpressions(UnaryOperator<ExpressionSyntax> change) {
            SortedMap<Integer, ColumnDefinition> columns = new TreeMap<>(unstored);
            columns.replaceAll((_, column) -> column.mapExpressions(change));
            return new Extras(
                    columns,
                    constraints.stream().map(rule -> rule.mapExpression(change)).toList(),
                    projections,
                    mapped(sampleBy, change));
        }
    }

    /// `CONSTRAINT name CHECK condition`, or with ASSUME one that nothing checks. The name is empty
    /// until the table gives it one.
    public record Constraint(String name, ExpressionSyntax condition, boolean checked) {
        public Constraint mapExpression(UnaryOperator<ExpressionSyntax> change) {
            return new Constraint(name, change.apply(condition), checked);
        }
    }

    public record Projection(String name, QuerySyntax query) {}

    /// Where a column's values come from.
    public enum Origin {
        /// From the insert, or else from the expression.
        DEFAULT,
        /// From the expression, when a row is written.
        MATERIALIZED,
        /// From the expression, when a row is read.
        ALIAS,
        /// From the insert, but only the defaults of other columns see them.
        EPHEMERAL;

        public boolean isStored() {
            return this == DEFAULT || this == MATERIALIZED;
        }
    }

    /// All columns, also those that are not stored.
    public List<ColumnDefinition> declared() {
        List<ColumnDefinition> all = new ArrayList<>(columns);
        extras.unstored.forEach((place, column) -> all.add(Math.min(place, all.size()), column));
        return all;
    }

    public TableSyntax withDeclared(List<ColumnDefinition> all) {
        SortedMap<Integer, ColumnDefinition> unstored = new TreeMap<>();
        for (int place = 0; place < all.size(); place++) {
            if (!all.get(place).origin.isStored()) {
                unstored.put(place, all.get(place));
            }
        }
        return withColumns(all.stream().filter(column -> column.origin.isStored()).toList())
                .withExtras(
                        new Extras(
                                unstored, extras.constraints, extras.projections, extras.sampleBy));
    }

    public TableSyntax withExtras(Extras changed) {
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
                settings,
                comment,
                changed);
    }

    public TableSyntax withKeys(
            @Nullable ExpressionSyntax primary, @Nullable ExpressionSyntax order) {
        return new TableSyntax(
                columns,
                indexes,
                engine,
                partitionBy,
                primary,
                order,
                clusterBy,
                ttl,
                properties,
                settings,
                comment,
                extras);
    }

    public TableSyntax withComment(@Nullable String changed) {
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
                settings,
                changed,
                extras);
    }

    /// One rule of a TTL: a row goes once `time` has come, if it meets `where`.
    ///
    /// @param groupBy if it has any, such rows do not go, but become one for each value of these
    ///   keys
    /// @param totals the aggregates that some of that row's columns get
    /// @param destination if it has one, such rows do not go, but move there
    public record Expiry(
            ExpressionSyntax time,
            @Nullable ExpressionSyntax where,
            List<ExpressionSyntax> groupBy,
            List<ColumnAssignment> totals,
            @Nullable Destination destination) {
        public Expiry(ExpressionSyntax time, @Nullable ExpressionSyntax where) {
            this(time, where, List.of(), List.of(), null);
        }

        public Expiry mapExpressions(UnaryOperator<ExpressionSyntax> change) {
            return new Expiry(
                    change.apply(time),
                    mapped(where, change),
                    groupBy.stream().map(change).toList(),
                    totals.stream()
                            .map(total ->
                                    new ColumnAssignment(
                                            total.column(),
                                            change.apply(total.value()),
                                            total.position()))
                            .toList(),
                    destination);
        }
    }

    /// `TO DISK` or `TO VOLUME`. Each disk is also a volume of its name.
    public record Destination(boolean isVolume, String name, Position position) {}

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
                comment,
                extras);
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
                comment,
                extras);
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
                comment,
                extras);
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
                comment,
                extras);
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
                comment,
                extras);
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
                comment,
                extras);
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
                comment,
                extras);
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
            Position position,
            Origin origin,
            @Nullable ExpressionSyntax ttl) {
        /// An ordinary one.
        public ColumnDefinition(
                String name,
                @Nullable TypeSyntax type,
                Nullability nullability,
                @Nullable ExpressionSyntax defaultValue,
                @Nullable String comment,
                List<ExpressionSyntax> codecs,
                Position position) {
            this(
                    name,
                    type,
                    nullability,
                    defaultValue,
                    comment,
                    codecs,
                    position,
                    Origin.DEFAULT,
                    null);
        }

        public ColumnDefinition mapExpressions(UnaryOperator<ExpressionSyntax> change) {
            return withValue(origin, mapped(defaultValue, change)).withTtl(mapped(ttl, change));
        }

        public ColumnDefinition named(String other) {
            return new ColumnDefinition(
                    other, type, nullability, defaultValue, comment, codecs, position, origin, ttl);
        }

        public ColumnDefinition withType(@Nullable TypeSyntax other, Nullability stated) {
            return new ColumnDefinition(
                    name, other, stated, defaultValue, comment, codecs, position, origin, ttl);
        }

        public ColumnDefinition withValue(Origin source, @Nullable ExpressionSyntax value) {
            return new ColumnDefinition(
                    name, type, nullability, value, comment, codecs, position, source, ttl);
        }

        public ColumnDefinition withNotes(@Nullable String text, List<ExpressionSyntax> hints) {
            return new ColumnDefinition(
                    name, type, nullability, defaultValue, text, hints, position, origin, ttl);
        }

        public ColumnDefinition withTtl(@Nullable ExpressionSyntax time) {
            return new ColumnDefinition(
                    name, type, nullability, defaultValue, comment, codecs, position, origin, time);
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
                columns.stream().map(column -> column.mapExpressions(change)).toList(),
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
                comment,
                extras.mapExpressions(change));
    }

    private static @Nullable ExpressionSyntax mapped(
            @Nullable ExpressionSyntax value, UnaryOperator<ExpressionSyntax> change) {
        return value == null ? null : change.apply(value);
    }
}
