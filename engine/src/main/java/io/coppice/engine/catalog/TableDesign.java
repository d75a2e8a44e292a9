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
import io.coppice.sql.bind.TypeResolver.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableDefinition;
import io.coppice.sql.syntax.TableDefinition.ColumnDefinition;
import io.coppice.sql.syntax.TableDefinition.Nullability;
import io.coppice.sql.syntax.TypeSyntax;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/// A checked definition of a new table.
///
/// @param syntax in its canonical form, with every column's type spelt out
public record TableDesign(TableSchema schema, TableDefinition syntax) {
    /// A table whose columns are written out.
    public static TableDesign of(TableDefinition written, Environment environment) {
        return design(written, written.columns(), declaredTypes(written, environment), environment);
    }

    /// A table with the columns of a query's result.
    public static TableDesign ofResult(
            TableDefinition written, List<Field> fields, Environment environment) {
        Dialect dialect = Dialect.of(written);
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
        return design(
                written,
                columns,
                fields.stream().map(field -> inferred(field.type(), dialect)).toList(),
                environment);
    }

    /// A table with the columns and indexes of another, and with its engine and keys unless
    /// `written` has its own.
    public static TableDesign like(
            TableDefinition written, TableVersion other, Environment environment) {
        TableDefinition model = Declarations.syntax(other.definition());
        boolean ownKeys =
                written.engine() != null
                        || written.orderBy() != null
                        || written.primaryKey() != null;
        TableDefinition keyed = ownKeys ? written : model;
        TableDefinition merged =
                new TableDefinition(
                        model.columns(),
                        model.indexes(),
                        keyed.engine(),
                        written.partitionBy() != null ? written.partitionBy() : keyed.partitionBy(),
                        keyed.primaryKey(),
                        keyed.orderBy(),
                        null,
                        List.of(),
                        List.of(),
                        written.settings().isEmpty() ? keyed.settings() : written.settings(),
                        written.comment());
        return design(merged, model.columns(), other.schema().types(), environment);
    }

    private static TableDesign design(
            TableDefinition written,
            List<ColumnDefinition> definitions,
            List<DataType> types,
            Environment environment) {
        Dialect dialect = Dialect.of(written);
        TableDefinition.Engine engine = TableEngines.of(written);
        List<Column> columns = columns(definitions, types);
        Defaults.check(Defaults.bind(definitions, columns, environment));
        ExpressionSyntax orderBy =
                written.orderBy() != null ? written.orderBy() : written.primaryKey();
        List<Expression> sortKey = Keys.bindAll(orderBy, columns);
        checkPrimaryKey(written, sortKey, columns);
        TableSchema schema =
                new TableSchema(
                                columns,
                                Keys.bindAll(written.partitionBy(), columns),
                                sortKey.stream()
                                        .map(key -> new TableSchema.SortKey(key, false))
                                        .toList(),
                                List.of(),
                                TableEngines.granularity(written.settings()),
                                columns.size())
                        .withSortKeyIndexes();
        for (TableDefinition.IndexDefinition index : written.indexes()) {
            schema = Indexes.add(schema, index);
        }
        List<ColumnDefinition> canonical =
                IntStream.range(0, columns.size())
                        .mapToObj(i -> canonical(definitions.get(i), types.get(i), dialect))
                        .toList();
        return new TableDesign(
                schema,
                new TableDefinition(
                        canonical,
                        written.indexes(),
                        engine,
                        written.partitionBy(),
                        written.primaryKey(),
                        orderBy,
                        null,
                        List.of(),
                        List.of(),
                        written.settings(),
                        written.comment()));
    }

    /// A column without a type has that of its default, which may read the typed columns and those
    /// before it.
    private static List<DataType> declaredTypes(TableDefinition written, Environment environment) {
        Dialect dialect = Dialect.of(written);
        List<ColumnDefinition> definitions = written.columns();
        Map<Integer, Column> typed = new TreeMap<>();
        for (int i = 0; i < definitions.size(); i++) {
            ColumnDefinition column = definitions.get(i);
            if (column.type() != null) {
                typed.put(
                        i,
                        new Column(
                                i,
                                column.name(),
                                TypeResolver.column(column.type(), column.nullability(), dialect)));
            }
        }
        for (int i = 0; i < definitions.size(); i++) {
            ColumnDefinition column = definitions.get(i);
            if (column.type() == null) {
                DataType type =
                        inferred(
                                new Binder(environment)
                                        .expression(
                                                requireNonNull(column.defaultValue()),
                                                List.copyOf(typed.values()))
                                        .type(),
                                dialect);
                boolean stated =
                        column.nullability() != Nullability.UNSTATED && type.elements().isEmpty();
                typed.put(
                        i,
                        new Column(
                                i,
                                column.name(),
                                stated
                                        ? type.withNullable(
                                                column.nullability() == Nullability.NULL)
                                        : type));
            }
        }
        return typed.values().stream().map(Column::type).toList();
    }

    private static DataType inferred(DataType type, Dialect dialect) {
        DataType plain = type.truth() ? DataType.UINT8.withNullable(type.nullable()) : type;
        return dialect == Dialect.STANDARD_TABLE && plain.elements().isEmpty()
                ? plain.withNullable(true)
                : plain;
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

    private static void checkPrimaryKey(
            TableDefinition written, List<Expression> sortKey, List<Column> columns) {
        ExpressionSyntax syntax = written.primaryKey();
        if (syntax == null) {
            return;
        }
        if (Dialect.of(written) == Dialect.STANDARD_TABLE) {
            throw syntax.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "A unique PRIMARY KEY is not supported yet. To sort by these columns without making them unique, use ORDER BY.");
        }
        List<Expression> key = Keys.bindAll(syntax, columns);
        if (key.size() > sortKey.size() || !key.equals(sortKey.subList(0, key.size()))) {
            throw syntax.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "The PRIMARY KEY must be a prefix of the ORDER BY key.");
        }
    }

    private static ColumnDefinition canonical(
            ColumnDefinition column, DataType type, Dialect dialect) {
        boolean standard = dialect == Dialect.STANDARD_TABLE;
        TypeSyntax syntax =
                standard
                        ? TypeResolver.syntaxOf(type.withNullable(false))
                        : Parser.type(type.toString());
        return new ColumnDefinition(
                column.name(),
                syntax,
                standard && !type.nullable() ? Nullability.NOT_NULL : Nullability.UNSTATED,
                column.defaultValue(),
                column.comment(),
                column.codecs(),
                column.position());
    }
}
