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
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.sql.syntax.TableSyntax.ColumnDefinition;
import io.coppice.sql.syntax.TableSyntax.Nullability;
import io.coppice.sql.syntax.TypeSyntax;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/// A checked definition of a new table.
///
/// @param syntax in its canonical form, with every column's type spelt out
public record TableDesign(TableSchema schema, TableSyntax syntax) {
    /// A table whose columns are written out, in the session's dialect.
    public static TableDesign of(TableSyntax given, Environment environment) {
        TableSyntax written =
                given.withColumns(
                        given.columns().stream()
                                .map(column -> withStoredType(column, given, environment))
                                .toList());
        List<DataType> types = declaredTypes(written, () -> new Binder(environment));
        TableSyntax stored = forStoring(written, columns(written.columns(), types), environment);
        return design(stored, stored.columns(), types, environment);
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
                : new ColumnDefinition(
                        column.name(),
                        TypeResolver.syntaxOf(own),
                        column.nullability(),
                        column.defaultValue(),
                        column.comment(),
                        column.codecs(),
                        column.position());
    }

    /// A table as another server has stored it.
    public static TableDesign ofStored(TableSyntax stored, Environment environment) {
        return design(
                stored,
                stored.columns(),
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
        TableSyntax keyed = ownKeys ? written : model;
        TableSyntax merged =
                new TableSyntax(
                        model.columns(),
                        model.indexes(),
                        keyed.engine(),
                        written.partitionBy() != null ? written.partitionBy() : keyed.partitionBy(),
                        keyed.primaryKey(),
                        keyed.orderBy(),
                        keyed.clusterBy(),
                        written.ttl().isEmpty() ? keyed.ttl() : written.ttl(),
                        keyed.properties(),
                        written.settings().isEmpty() ? keyed.settings() : written.settings(),
                        written.comment());
        return design(merged, model.columns(), other.schema().types(), environment);
    }

    private static TableDesign design(
            TableSyntax written,
            List<ColumnDefinition> definitions,
            List<DataType> types,
            Environment environment) {
        TableSyntax.Engine engine = TableEngines.of(written);
        List<Column> declared = columns(definitions, types);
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
        Defaults.check(
                Defaults.bind(
                        new ColumnRules(written.withColumns(definitions), columns), environment));
        TableSyntax syntax =
                TableProperties.withDefaultKey(
                        new TableSyntax(
                                columns.stream()
                                        .map(column ->
                                                canonical(
                                                        definitions.get(column.id()),
                                                        column.type(),
                                                        written))
                                        .toList(),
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
                                written.comment()),
                        columns);
        Sharding.check(syntax, columns);
        return new TableDesign(Schemas.create(syntax, columns), syntax);
    }

    /// Checks an altered definition, whose columns are those of `schema`, and gives its schema.
    public static TableSchema revise(
            TableSchema schema, TableSyntax syntax, Environment environment) {
        TableSyntax.Engine _ = TableEngines.of(syntax);
        Defaults.check(Defaults.bind(new ColumnRules(syntax, schema.columns()), environment));
        Sharding.check(syntax, schema.columns());
        return Schemas.revise(schema, syntax);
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

    /// A column without a type has that of its default, which may read the typed columns and those
    /// before it.
    private static List<DataType> declaredTypes(TableSyntax written, Supplier<Binder> binder) {
        List<ColumnDefinition> definitions = written.columns();
        Map<Integer, Column> typed = new TreeMap<>();
        for (boolean hasType : List.of(true, false)) {
            for (int i = 0; i < definitions.size(); i++) {
                ColumnDefinition column = definitions.get(i);
                if ((column.type() != null) == hasType) {
                    typed.put(
                            i,
                            new Column(
                                    i,
                                    column.name(),
                                    declaredType(
                                            column,
                                            Usage.of(written),
                                            hasType ? List.of() : List.copyOf(typed.values()),
                                            binder)));
                }
            }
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
                TypeResolver.withLengths(standard ? type.withNullable(false) : type, column.type());
        TypeSyntax syntax =
                standard
                                || declared.limitsLength()
                                || type.holds(part -> part.isProvided() || part.isLocalTimestamp())
                        ? TypeResolver.syntaxOf(declared)
                        : Parser.type(type.toString());
        return new ColumnDefinition(
                column.name(),
                syntax,
                !type.nullable() && (standard || column.nullability() == Nullability.NOT_NULL)
                        ? Nullability.NOT_NULL
                        : Nullability.UNSTATED,
                column.defaultValue(),
                column.comment(),
                column.codecs(),
                column.position());
    }
}
