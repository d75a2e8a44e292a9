package io.coppice.engine.catalog;

import io.coppice.core.aggregate.StateColumns;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.bind.Names;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.NestedColumns;
import io.coppice.storage.schema.Reducer;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Checks the ENGINE of a table. Every engine that is accepted is stored as a MergeTree, some with
/// a reducer.
public final class TableEngines {
    static final String MERGE_TREE = "MergeTree";

    /// It keeps no row, and only feeds materialized views.
    public static final String NULL = "Null";

    /// It reads the tables whose names match a pattern.
    public static final String MERGE = "Merge";

    /// It stands in front of another table. Small inserts are cheap here, so it holds nothing back.
    public static final String BUFFER = "Buffer";

    public static final String GENERATE_RANDOM = "GenerateRandom";
    public static final String JOIN = "Join";
    public static final String SET = "Set";

    private static final Map<String, Reducer.Kind> REDUCING =
            Map.of(
                    "ReplacingMergeTree",
                    Reducer.Kind.REPLACING,
                    "SummingMergeTree",
                    Reducer.Kind.SUMMING,
                    "AggregatingMergeTree",
                    Reducer.Kind.AGGREGATING,
                    "CollapsingMergeTree",
                    Reducer.Kind.COLLAPSING,
                    "VersionedCollapsingMergeTree",
                    Reducer.Kind.VERSIONED_COLLAPSING);

    public static final List<String> ENGINES =
            Stream.of(
                            family(),
                            family().map(name -> ReplicaName.PREFIX + name),
                            Stream.of(
                                    "Memory",
                                    "Log",
                                    "TinyLog",
                                    "StripeLog",
                                    NULL,
                                    MERGE,
                                    BUFFER,
                                    GENERATE_RANDOM,
                                    JOIN,
                                    SET,
                                    Sharding.ENGINE))
                    .flatMap(names -> names)
                    .toList();

    private TableEngines() {}

    private static Stream<String> family() {
        return Stream.concat(Stream.of(MERGE_TREE), REDUCING.keySet().stream().sorted());
    }

    /// The engine under its proper name. A standard table has none.
    static TableSyntax.@Nullable Engine of(TableSyntax table) {
        TableSyntax.Engine engine = table.engine();
        if (engine == null) {
            return table.orderBy() == null
                    ? null
                    : new TableSyntax.Engine(MERGE_TREE, List.of(), Position.START);
        }
        String name =
                Names.match(engine.name(), ENGINES)
                        .orElseThrow(() ->
                                engine.position()
                                        .error(
                                                ErrorCode.UNKNOWN_STORAGE,
                                                "The table engine "
                                                        + engine.name()
                                                        + " is not supported. There are "
                                                        + String.join(", ", ENGINES)
                                                        + "."
                                                        + Suggestions.hint(
                                                                engine.name(), ENGINES)));
        TableSyntax.Engine named =
                new TableSyntax.Engine(name, engine.arguments(), engine.position());
        TableSyntax.Engine plain = ReplicaName.plain(named);
        if (!plain.name().equals(name)) {
            ReplicaName _ = ReplicaName.of(named);
        }
        if (!plain.arguments().isEmpty()
                && !REDUCING.containsKey(plain.name())
                && !Set.of(Sharding.ENGINE, MERGE, BUFFER, GENERATE_RANDOM, JOIN).contains(name)) {
            throw engine.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            name
                                    + " takes no "
                                    + (plain.name().equals(name) ? "" : "further ")
                                    + "arguments. Use PARTITION BY, ORDER BY and SETTINGS.");
        }
        if (!name.endsWith(MERGE_TREE)
                && (table.orderBy() != null
                        || table.partitionBy() != null
                        || table.primaryKey() != null
                        || table.clusterBy() != null)) {
            throw engine.position()
                    .error(ErrorCode.BAD_ARGUMENTS, name + " takes no keys. Use MergeTree.");
        }
        if (REDUCING.containsKey(plain.name())
                && table.orderBy() == null
                && table.primaryKey() == null) {
            throw engine.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            name + " merges rows with equal keys, so it needs ORDER BY.");
        }
        return named;
    }

    /// Whether a table's rows are those of others, or are made as they are read.
    public static boolean isComputed(String engine) {
        return engine.equals(MERGE) || engine.equals(BUFFER) || engine.equals(GENERATE_RANDOM);
    }

    /// The key of `Join(strictness, kind, key, ...)`.
    public static List<Column> joinKey(TableSyntax.Engine engine, List<Column> columns) {
        List<ExpressionSyntax> given = engine.arguments();
        if (given.size() < 3
                || !given.stream().allMatch(ExpressionSyntax.Name.class::isInstance)
                || !word(engine, 0).matches("ANY|ALL|SEMI|ANTI")
                || !word(engine, 1).matches("INNER|LEFT|RIGHT|FULL")) {
            throw engine.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "Write Join(ANY | ALL | SEMI | ANTI, INNER | LEFT | RIGHT | FULL, column, ...).");
        }
        return given.stream().skip(2).map(name -> (Column) Keys.bind(name, columns)).toList();
    }

    private static String word(TableSyntax.Engine engine, int place) {
        return ((ExpressionSyntax.Name) engine.arguments().get(place))
                .last()
                .toUpperCase(Locale.ROOT);
    }

    /// The columns by which a Set or a Join keeps only the first of equal rows. They are its unique
    /// key.
    static List<Column> firstRowKey(TableSyntax table, List<Column> columns) {
        TableSyntax.Engine engine = table.engine();
        if (engine == null || !engine.name().equals(JOIN)) {
            return engine != null && engine.name().equals(SET) ? columns : List.of();
        }
        List<Column> key = joinKey(engine, columns);
        return word(engine, 0).equals("ALL") || word(engine, 1).matches("RIGHT|FULL")
                ? List.of()
                : key;
    }

    /// One of the strings that start the arguments of a Merge or a Buffer: its database, and then
    /// its tables.
    public static String text(TableSyntax.Engine engine, int place) {
        return ((ExpressionSyntax.StringLiteral) engine.arguments().get(place)).text();
    }

    /// The definition of a table that moves to another database, together with the tables that it
    /// names.
    static TableSyntax moved(TableSyntax table, String from, String to) {
        TableSyntax.Engine engine = table.engine();
        if (engine == null
                || !(engine.name().equals(MERGE) || engine.name().equals(BUFFER))
                || !text(engine, 0).equals(from)) {
            return table;
        }
        List<ExpressionSyntax> arguments = new ArrayList<>(engine.arguments());
        arguments.set(0, ExpressionSyntax.StringLiteral.of(to, engine.position()));
        return table.withEngine(
                new TableSyntax.Engine(engine.name(), arguments, engine.position()));
    }

    /// The schema, whose keys are set, with the engine's reducer.
    static TableSchema withReducer(TableSchema schema, TableSyntax table) {
        TableSyntax.Engine engine =
                table.engine() == null ? null : ReplicaName.plain(table.engine());
        Reducer.Kind kind = engine == null ? null : REDUCING.get(engine.name());
        if (engine == null || kind == null) {
            return schema;
        }
        if (table.clusterBy() != null) {
            throw table.clusterBy()
                    .position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "The sort key of a "
                                    + engine.name()
                                    + " says which rows are the same, so CLUSTER BY cannot change it.");
        }
        return switch (kind) {
            case REPLACING -> {
                List<Column> given =
                        arguments(
                                engine,
                                engine.arguments(),
                                schema,
                                0,
                                2,
                                "[version [, is_deleted]]");
                if (!given.isEmpty()) {
                    checkVersion(engine, given.getFirst());
                }
                if (given.size() == 2) {
                    check(
                            engine,
                            given.getLast(),
                            Set.of(DataType.UINT8, DataType.BOOL).contains(given.getLast().type()),
                            "a deletion flag is UInt8");
                }
                yield schema.withReducer(kind, given);
            }
            case SUMMING -> schema.withReducer(kind, summed(engine, schema));
            case AGGREGATING ->
                    schema.withReducer(
                            kind, arguments(engine, engine.arguments(), schema, 0, 0, ""));
            case COLLAPSING ->
                    schema.withReducer(
                            kind,
                            sign(
                                    engine,
                                    arguments(engine, engine.arguments(), schema, 1, 1, "sign")));
            case VERSIONED_COLLAPSING -> {
                List<Column> given =
                        arguments(engine, engine.arguments(), schema, 2, 2, "sign, version");
                checkVersion(engine, given.getLast());
                yield schema.withOrder(
                                Stream.concat(
                                                schema.orderBy().stream(),
                                                Stream.of(
                                                        new TableSchema.SortKey(
                                                                given.getLast(), false)))
                                        .distinct()
                                        .toList(),
                                null)
                        .withReducer(kind, sign(engine, given));
            }
        };
    }

    private static List<Column> sign(TableSyntax.Engine engine, List<Column> given) {
        check(
                engine,
                given.getFirst(),
                given.getFirst().type().equals(DataType.INT8),
                "a sign is Int8");
        return given.subList(0, 1);
    }

    private static void checkVersion(TableSyntax.Engine engine, Column version) {
        DataType type = version.type();
        check(
                engine,
                version,
                !type.nullable() && (type.isInteger() || type.isDate() || type.isDateTime()),
                "a version is an integer, a date or a time, and not nullable");
    }

    private static List<Column> summed(TableSyntax.Engine engine, TableSchema schema) {
        Predicate<Column> summable =
                column ->
                        column.type().isAnyNumber()
                                && column.type().kind() != Kind.BOOL
                                && StateColumns.merger(column.type()) == null
                                && !schema.placingColumns().contains(column);
        List<ExpressionSyntax> listed =
                engine.arguments().size() == 1
                        ? TableSyntax.keyParts(engine.arguments().getFirst())
                        : engine.arguments();
        // Nested maps are summed whether or not they are named.
        List<ExpressionSyntax> plain =
                listed.stream()
                        .filter(item ->
                                !(item instanceof ExpressionSyntax.Name name
                                        && name.last().endsWith("Map")
                                        && NestedColumns.among(schema.columns()).stream()
                                                .anyMatch(nested ->
                                                        nested.name().equals(name.last()))))
                        .toList();
        List<Column> given =
                arguments(engine, plain, schema, 0, Integer.MAX_VALUE, "[(column, ...)]");
        given.forEach(column ->
                check(
                        engine,
                        column,
                        summable.test(column),
                        "a summed column is a number outside the keys"));
        return listed.isEmpty() ? schema.columns().stream().filter(summable).toList() : given;
    }

    private static List<Column> arguments(
            TableSyntax.Engine engine,
            List<ExpressionSyntax> given,
            TableSchema schema,
            int least,
            int most,
            String form) {
        if (given.size() < least
                || given.size() > most
                || !given.stream().allMatch(ExpressionSyntax.Name.class::isInstance)) {
            throw engine.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "Write " + engine.name() + "(" + form + "), with names of columns.");
        }
        return given.stream()
                .map(name -> (Column) Keys.bind(name, schema.columns()))
                .distinct()
                .toList();
    }

    private static void check(
            TableSyntax.Engine engine, Column column, boolean holds, String rule) {
        if (!holds) {
            throw engine.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            engine.name()
                                    + " cannot use the column "
                                    + column.name()
                                    + ", of type "
                                    + column.type()
                                    + ": "
                                    + rule
                                    + ".");
        }
    }
}
