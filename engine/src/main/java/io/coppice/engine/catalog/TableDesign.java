package io.coppice.engine.catalog;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.TypeResolver;
import io.coppice.sql.bind.TypeResolver.Usage;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.sql.syntax.TableSyntax.ColumnDefinition;
import io.coppice.sql.syntax.TableSyntax.Nullability;
import io.coppice.sql.syntax.TypeSyntax;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/// A checked definition of a new table.
///
/// @param syntax in its canonical form, with every column's type spelt out
public record TableDesign(TableSchema schema, TableSyntax syntax) {
    /// A table whose columns are written out, in the session's dialect.
    public static TableDesign of(TableSyntax given, Environment environment) {
        TableSyntax written =
                given.withDeclared(
                        given.declared().stream()
                                .map(column -> withStoredType(column, given, environment))
                                .toList());
        List<DataType> types = declaredTypes(written, () -> new Binder(environment));
        TableSyntax stored = forStoring(written, columns(written.declared(), types), environment);
        return design(stored, stored.declared(), types, environment);
    }

    /// A column of the session's dialect, with its type named as stored text names it.
    public static ColumnDefinition withStoredType(
            ColumnDefinition column, TableSyntax table, Environment session) {
        DataType own =
                column.type() == null || Usage.of(table) != Usage.STANDARD_TABLE
                        ? null
                        : new Binder(session).ownType(column.type());
        return own == null
                ? column
                : column.withType(TypeResolver.syntaxOf(own), column.nullability());
    }

    /// A table as another server has stored it.
    public static TableDesign ofStored(TableSyntax stored, Environment environment) {
        return design(
                stored,
                stored.declared(),
                declaredTypes(stored, () -> storedBinder(environment)),
                environment);
    }

    private static TableSyntax forStoring(
            TableSyntax written, List<Column> columns, Environment environment) {
        return StoredExpressions.storing(columns, environment).restated(written);
    }

    private static Binder storedBinder(Environment environment) {
        return new Binder(environment, Dialect.STORED);
    }

    /// A table with the columns of a query's result.
    public static TableDesign ofResult(
            TableSyntax written, List<Field> fields, Environment environment) {
        Usage usage = Usage.of(written);
        List<String> eventTime =
                TableProperties.eventTimeNames(
                        written.withProperties(TableProperties.canonical(written.properties())));
        List<ColumnDefinition> columns =
                fields.stream()
                        .map(field ->
                                new ColumnDefinition(
                                        field.name(),
                                        null,
                                        Nullability.UNSTATED,
                                        null,
                                        null,
                                        List.of(),
                                        Position.START))
                        .toList();
        List<DataType> types =
                fields.stream()
                        .map(field ->
                                !field.type().nullable()
                                                && eventTime.stream()
                                                        .anyMatch(field.name()::equalsIgnoreCase)
                                        ? field.type()
                                        : inferred(
                                                environment.dialect().isStandard()
                                                                && field.type().truth()
                                                        ? DataType.BOOL.withNullable(
                                                                field.type().nullable())
                                                        : field.type(),
                                                usage))
                        .toList();
        return design(
                forStoring(written, columns(columns, types), environment),
                columns,
                types,
                environment);
    }

    /// A table with the columns and indexes of another, and with its engine and keys unless
    /// `written` has its own.
    public static TableDesign like(TableSyntax given, TableVersion other, Environment environment) {
        TableSyntax written = forStoring(given, other.schema().columns(), environment);
        TableSyntax model = Declarations.syntax(other.definition());
        boolean ownKeys =
                written.engine() != null
                        || written.orderBy() != null
                        || written.primaryKey() != null
                        || written.clusterBy() != null
                        || !written.properties().isEmpty();
        // Another engine of the MergeTree family takes the keys over, unless it comes with its own.
        boolean inherits =
                written.engine() != null
                        && written.engine().name().endsWith(TableEngines.MERGE_TREE)
                        && model.orderBy() != null
                        && written.orderBy() == null
                        && written.primaryKey() == null
                        && written.clusterBy() == null;
        TableSyntax keyed = ownKeys && !inherits ? written : model;
        ExpressionSyntax sampleBy =
                written.extras().sampleBy() != null
                        ? written.extras().sampleBy()
                        : ownKeys && !inherits && !Sharding.isOf(written)
                                ? null
                                : model.extras().sampleBy();
        TableSyntax merged =
                new TableSyntax(
                        model.columns(),
                        model.indexes(),
                        inherits ? written.engine() : keyed.engine(),
                        written.partitionBy() != null ? written.partitionBy() : keyed.partitionBy(),
                        keyed.primaryKey(),
                        keyed.orderBy(),
                        keyed.clusterBy(),
                        written.ttl().isEmpty() ? keyed.ttl() : written.ttl(),
                        keyed.properties(),
                        written.settings().isEmpty() ? keyed.settings() : written.settings(),
                        written.comment(),
                        model.extras().withSampleBy(sampleBy));
        return design(
                merged,
                model.declared(),
                ColumnRules.of(other.definition()).all().stream().map(Column::type).toList(),
                environment);
    }

    private static TableDesign design(
            TableSyntax written,
            List<ColumnDefinition> definitions,
            List<DataType> types,
            Environment environment) {
        TableSyntax.Engine engine = TableEngines.of(written);
        List<Column> all = columns(definitions, types);
        List<Column> declared = new ArrayList<>();
        all.stream()
                .filter(column -> definitions.get(column.id()).origin().isStored())
                .forEach(column ->
                        declared.add(new Column(declared.size(), column.name(), column.type())));
        List<Expression> uniqueKey =
                engine == null ? Keys.bindAll(written.primaryKey(), declared) : List.of();
        List<Column> columns =
                declared.stream()
                        .map(column ->
                                uniqueKey.contains(column)
                                        ? new Column(
                                                column.id(),
                                                column.name(),
                                                column.type().withNullable(false))
                                        : column)
                        .toList();
        Iterator<Column> stored = columns.iterator();
        List<ColumnDefinition> canonical = new ArrayList<>();
        for (ColumnDefinition column : definitions) {
            canonical.add(
                    canonical(
                            column,
                            column.origin().isStored()
                                    ? stored.next().type()
                                    : types.get(canonical.size()),
                            written));
        }
        List<TableSyntax.Constraint> constraints = List.of();
        for (TableSyntax.Constraint constraint : written.extras().constraints()) {
            constraints = Constraints.with(constraints, constraint);
        }
        TableSyntax syntax =
                TableProperties.withDefaultKey(
                        new TableSyntax(
                                        List.of(),
                                        written.indexes(),
                                        engine,
                                        written.partitionBy(),
                                        written.primaryKey(),
                                        written.orderBy() == null && engine != null
                                                ? written.primaryKey()
                                                : written.orderBy(),
                                        written.clusterBy(),
                                        written.ttl(),
                                        TableProperties.canonical(written.properties()),
                                        written.settings(),
                                        written.comment(),
                                        written.extras().withConstraints(constraints))
                                .withDeclared(canonical),
                        columns);
        check(new ColumnRules(syntax, columns), environment);
        return new TableDesign(Schemas.create(syntax, columns), syntax);
    }

    /// Checks an altered definition, whose columns are those of `schema`, and gives its schema.
    public static TableSchema revise(
            TableSchema schema, TableSyntax syntax, Environment environment) {
        TableSyntax.Engine _ = TableEngines.of(syntax);
        check(new ColumnRules(syntax, schema.columns()), environment);
        return Schemas.revise(schema, syntax);
    }

    /// Checks what the schema does not hold.
    private static void check(ColumnRules table, Environment environment) {
        if (table.ordinary().isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.INCORRECT_QUERY,
                    "A table needs a column that is neither MATERIALIZED, ALIAS nor EPHEMERAL");
        }
        Defaults.check(Defaults.bind(table, environment));
        Constraints _ = Constraints.of(table, environment);
        Expression _ = Traits.samplingKey(table);
        DeclaredProjections.check(table);
        Sharding.check(table.syntax(), table.columns());
    }

    /// The type of a column that is added to a table, or changed.
    public static DataType typeOf(
            ColumnDefinition column,
            TableSyntax table,
            List<Column> others,
            Environment environment) {
        return columns(
                        List.of(column),
                        List.of(
                                declaredType(
                                        column,
                                        Usage.of(table),
                                        others,
                                        () -> storedBinder(environment))))
                .getFirst()
                .type();
    }

    /// A column without a type has that of its default, which may read any column that gets a type
    /// without it.
    private static List<DataType> declaredTypes(TableSyntax written, Supplier<Binder> binder) {
        List<ColumnDefinition> definitions = written.declared();
        Map<Integer, Column> typed = new TreeMap<>();
        List<Integer> open =
                IntStream.range(0, definitions.size())
                        .boxed()
                        .sorted(
                                Comparator.comparing(
                                        place -> definitions.get(place).type() == null))
                        .toList();
        while (!open.isEmpty()) {
            List<Integer> waiting = new ArrayList<>();
            CoppiceException unknown = null;
            for (int place : open) {
                ColumnDefinition column = definitions.get(place);
                try {
                    typed.put(
                            place,
                            new Column(
                                    place,
                                    column.name(),
                                    declaredType(
                                            column,
                                            Usage.of(written),
                                            column.type() != null
                                                    ? List.of()
                                                    : List.copyOf(typed.values()),
                                            binder)));
                } catch (CoppiceException failure) {
                    if (failure.code() != ErrorCode.UNKNOWN_IDENTIFIER) {
                        throw failure;
                    }
                    waiting.add(place);
                    unknown = failure;
                }
            }
            if (waiting.size() == open.size()) {
                throw requireNonNull(unknown);
            }
            open = waiting;
        }
        return typed.values().stream().map(Column::type).toList();
    }

    private static DataType declaredType(
            ColumnDefinition column, Usage usage, List<Column> others, Supplier<Binder> binder) {
        if (column.type() != null) {
            return TypeResolver.column(column.type(), column.nullability(), usage);
        }
        DataType type =
                inferred(
                        binder.get()
                                .expression(requireNonNull(column.defaultValue()), others)
                                .type(),
                        usage);
        boolean stated = column.nullability() != Nullability.UNSTATED;
        return stated ? type.withNullable(column.nullability() == Nullability.NULL) : type;
    }

    private static DataType inferred(DataType type, Usage usage) {
        DataType plain = type.truth() ? DataType.UINT8.withNullable(type.nullable()) : type;
        return usage == Usage.STANDARD_TABLE ? plain.withNullable(true) : plain;
    }

    private static List<Column> columns(List<ColumnDefinition> definitions, List<DataType> types) {
        if (definitions.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.INCORRECT_QUERY,
                    "A table needs a list of columns, AS SELECT, or AS and another table");
        }
        List<Column> columns = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (ColumnDefinition column : definitions) {
            DataType type = types.get(columns.size());
            if (!names.add(Catalog.checkedName(column.name()))) {
                throw column.position()
                        .error(
                                ErrorCode.DUPLICATE_COLUMN,
                                "The column " + column.name() + " is given twice.");
            }
            if (!isStorable(type)) {
                throw column.position()
                        .error(
                                ErrorCode.ILLEGAL_COLUMN,
                                "The column "
                                        + column.name()
                                        + " has the type "
                                        + type
                                        + ", which a table cannot hold. Cast it to another.");
            }
            columns.add(new Column(columns.size(), column.name(), type));
        }
        return List.copyOf(columns);
    }

    private static boolean isStorable(DataType type) {
        return type.kind() != Kind.NOTHING
                && type.kind() != Kind.INTERVAL
                && type.elements().stream().allMatch(TableDesign::isStorable);
    }

    /// A column of a table, with its type spelt out.
    public static ColumnDefinition canonical(
            ColumnDefinition column, DataType type, TableSyntax table) {
        boolean standard = Usage.of(table) == Usage.STANDARD_TABLE;
        DataType declared =
                TypeResolver.withLengths(
                        standard && !type.isDynamic() ? type.withNullable(false) : type,
                        column.type());
        TypeSyntax syntax =
                standard
                                || declared.limitsLength()
                                || type.holds(part -> part.isProvided() || part.isLocalTimestamp())
                        ? TypeResolver.syntaxOf(declared)
                        : Parser.type(type.toString());
        return column.withType(
                syntax,
                !type.nullable() && (standard || column.nullability() == Nullability.NOT_NULL)
                        ? Nullability.NOT_NULL
                        : Nullability.UNSTATED);
    }
}
