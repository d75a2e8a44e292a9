package io.coppice.engine.system;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Feed;
import io.coppice.engine.catalog.Indexes;
import io.coppice.engine.catalog.Listed;
import io.coppice.engine.catalog.TableProperties;
import io.coppice.engine.catalog.TextIndexes;
import io.coppice.engine.tune.IndexStructure;
import io.coppice.engine.tune.Parts;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.part.PartStream;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// `system.databases`, `system.tables`, `system.columns` and `system.data_skipping_indices`.
final class SchemaTables {
    /// A stored table, a view, or without `stored` a system table.
    private record TableRow(
            String database,
            String name,
            Optional<TableVersion> stored,
            String detachedPath,
            List<TableVersion> all) {
        /// A temporary table is in none.
        String shownDatabase() {
            return Catalog.isTemporary(database) ? "" : database;
        }

        /// The engine with all clauses, on one line.
        String fullEngine() {
            return syntax().map(table ->
                            SqlText.of(
                                            table.withComment(null)
                                                    .withIndexes(List.of())
                                                    .withColumns(List.of())
                                                    .withExtras(
                                                            TableSyntax.Extras.NONE.withSampleBy(
                                                                    table.extras().sampleBy())))
                                    .replaceFirst("^\nENGINE = ", "")
                                    .replace('\n', ' '))
                    .map(text -> text.isEmpty() || text.startsWith(" ") ? "MergeTree" + text : text)
                    .orElse("");
        }

        String query() {
            return stored.map(TableVersion::definition)
                    .flatMap(table ->
                            Declarations.engine(table).equals("View")
                                    ? Optional.of(Declarations.view(table))
                                    : Optional.ofNullable(Declarations.feed(table))
                                            .map(Feed::query))
                    .map(Environment.StoredView::query)
                    .orElse("");
        }

        /// The materialized views that it feeds.
        List<String> dependents(Function<TableDefinition, String> part) {
            return stored.stream()
                    .flatMap(table ->
                            all.stream()
                                    .map(TableVersion::definition)
                                    .filter(view -> Declarations.isFedBy(view, table.definition())))
                    .map(part)
                    .toList();
        }

        long overRows(ToLongFunction<PartRow> figure) {
            return withRows().stream()
                    .flatMap(table -> PartRow.of(table).stream())
                    .mapToLong(figure)
                    .sum();
        }

        Optional<TableVersion> withRows() {
            return stored.filter(table -> !Declarations.isView(table.definition()));
        }

        Optional<TableSyntax> syntax() {
            return withRows().map(table -> Declarations.syntax(table.definition()));
        }

        String key(Function<TableSyntax, @Nullable ExpressionSyntax> clause) {
            return syntax().map(table -> keyText(clause.apply(table))).orElse("");
        }

        int primaryKeySize() {
            return syntax().map(table ->
                            TableSyntax.keyParts(
                                            table.primaryKey() != null
                                                    ? table.primaryKey()
                                                    : table.orderBy())
                                    .size())
                    .orElse(0);
        }

        long overParts(ToLongFunction<PartEntry> figure) {
            return stored.stream()
                    .flatMap(table -> table.parts().stream())
                    .map(Part::entry)
                    .mapToLong(figure)
                    .sum();
        }
    }

    private record ColumnRow(TableRow table, int position, ColumnDescription column) {
        boolean isIn(Function<TableSchema, List<Expression>> key) {
            return table.withRows()
                    .filter(stored ->
                            key.apply(stored.schema()).stream()
                                    .anyMatch(part -> part.columns().stream().anyMatch(this::is)))
                    .isPresent();
        }

        Optional<Long> ofType(Predicate<DataType> has, ToLongFunction<DataType> figure) {
            return Optional.of(column.field().type()).filter(has).map(figure::applyAsLong);
        }

        private boolean is(Column stored) {
            return stored.name().equals(column.field().name());
        }

        long overParts(ToLongFunction<PartStream> figure) {
            return table.withRows().stream()
                    .flatMapToLong(stored ->
                            stored.schema().columns().stream()
                                    .filter(this::is)
                                    .flatMapToLong(own ->
                                            PartRow.of(stored).stream()
                                                    .mapToLong(
                                                            part -> part.figure(own.id(), figure))))
                    .sum();
        }
    }

    private record IndexRow(TableVersion table, TableSyntax.IndexDefinition index) {
        long bytes() {
            List<SkipIndex> stored = Indexes.named(table.schema(), index.name());
            return PartRow.of(table).stream()
                            .mapToLong(part -> stored.stream().mapToLong(part::bytesOf).sum())
                            .sum()
                    + IndexStructure.of(
                                    TextIndexes.besideParts(
                                            table.definition(), index.name()::equals))
                            .stream()
                            .mapToLong(beside -> Parts.bytes(Parts.files(table), beside))
                            .sum();
        }

        String fullType() {
            return index.type()
                    + (index.arguments().isEmpty()
                            ? ""
                            : index.arguments().stream()
                                    .map(SqlText::of)
                                    .collect(Collectors.joining(", ", "(", ")")));
        }
    }

    private SchemaTables() {}

    static SystemTable<String> databases() {
        return new SystemTable<>("databases", state -> state.catalog().databases())
                .text("name", name -> name)
                .text("engine", _ -> "Atomic")
                .text("engine_full", _ -> "Atomic")
                .uuid("uuid", _ -> 0)
                .text("comment", _ -> "")
                .text("database", name -> name);
    }

    static SystemTable<?> tables() {
        return new SystemTable<>("tables", SchemaTables::tableRows)
                .text("database", TableRow::shownDatabase)
                .text("name", TableRow::name)
                .text(
                        "engine",
                        row ->
                                row.stored
                                        .map(table -> Declarations.engine(table.definition()))
                                        .orElse("System"))
                .text(
                        "create_table_query",
                        row ->
                                row.stored
                                        .map(table ->
                                                Declarations.createStatement(table.definition()))
                                        .orElse(""))
                .text("partition_key", row -> row.key(TableSyntax::partitionBy))
                .text("sorting_key", row -> row.key(TableSyntax::orderBy))
                .text(
                        "primary_key",
                        row ->
                                row.key(table ->
                                        table.primaryKey() != null
                                                ? table.primaryKey()
                                                : table.orderBy()))
                .text(
                        "event_time_column",
                        row -> row.syntax().map(TableProperties::eventTimeText).orElse(""))
                .text("clustering_key", row -> row.key(TableSyntax::clusterBy))
                .flag(
                        "automatic_clustering",
                        row ->
                                row.withRows()
                                        .map(table -> table.schema().clustering())
                                        .filter(clustering -> !clustering.suspended())
                                        .isPresent())
                .text("detached_path", TableRow::detachedPath)
                .count("total_rows", row -> row.stored.map(TableVersion::liveRows).orElse(0L))
                .count("total_bytes", row -> row.overParts(PartEntry::bytes))
                .count("parts", row -> row.overParts(_ -> 1))
                .text(
                        "comment",
                        row ->
                                row.stored
                                        .map(table -> Declarations.comment(table.definition()))
                                        .orElse(""))
                .uuid("uuid", row -> row.stored.map(TableVersion::id).orElse(0L))
                .text("table", TableRow::name)
                .flag("is_temporary", row -> Catalog.isTemporary(row.database))
                .text("engine_full", TableRow::fullEngine)
                .text("as_select", TableRow::query)
                .text("sampling_key", row -> row.key(table -> table.extras().sampleBy()))
                .text("storage_policy", row -> row.withRows().isPresent() ? "default" : "")
                .texts("dependencies_database", row -> row.dependents(TableDefinition::database))
                .texts("dependencies_table", row -> row.dependents(TableDefinition::name))
                .count("active_parts", row -> row.overParts(_ -> 1))
                .count("total_marks", row -> row.overRows(part -> part.granules() + 1))
                .count(
                        "total_bytes_uncompressed",
                        row -> row.overRows(part -> part.overColumns(PartStream::rawBytes)))
                .flag(
                        "has_own_data",
                        row ->
                                row.withRows()
                                        .filter(table -> Declarations.keepsRows(table.definition()))
                                        .isPresent());
    }

    static SystemTable<?> columns() {
        return new SystemTable<>("columns", SchemaTables::columnRows)
                .text("database", row -> row.table.shownDatabase())
                .text("table", row -> row.table.name)
                .text("name", row -> row.column.field().name())
                .text("type", row -> row.column.field().type().toString())
                .count("position", ColumnRow::position)
                .text("default_kind", row -> row.column.defaultKind())
                .text("default_expression", row -> row.column.defaultExpression())
                .count("data_compressed_bytes", row -> row.overParts(PartStream::dataBytes))
                .count("data_uncompressed_bytes", row -> row.overParts(PartStream::rawBytes))
                .text("comment", row -> row.column.comment())
                .flag("is_in_partition_key", row -> row.isIn(TableSchema::partitionBy))
                .flag("is_in_sorting_key", row -> row.isIn(TableSchema::sortExpressions))
                .flag(
                        "is_in_primary_key",
                        row ->
                                row.table
                                                .syntax()
                                                .filter(syntax -> syntax.engine() != null)
                                                .isPresent()
                                        ? row.isIn(schema ->
                                                schema.sortExpressions()
                                                        .subList(
                                                                0,
                                                                Math.min(
                                                                        schema.sortKeys().size(),
                                                                        row.table
                                                                                .primaryKeySize())))
                                        : row.isIn(schema -> List.copyOf(schema.uniqueKey())))
                .flag("is_nullable", row -> row.column.field().type().nullable())
                .count("marks_bytes", row -> row.overParts(PartStream::statisticsBytes))
                .flag(
                        "is_in_sampling_key",
                        row ->
                                row.table
                                        .syntax()
                                        .map(table -> table.extras().sampleBy())
                                        .filter(key -> names(key, row.column.field().name()))
                                        .isPresent())
                .text(
                        "compression_codec",
                        row ->
                                row.column.codecs().isEmpty()
                                        ? ""
                                        : "CODEC(" + row.column.codecs() + ")")
                .optionalNumber(
                        "character_octet_length",
                        DataType.UINT64,
                        row ->
                                row.ofType(
                                        type -> type.kind() == Kind.FIXED_STRING,
                                        DataType::fixedLength))
                .optionalNumber(
                        "numeric_precision",
                        DataType.UINT64,
                        row ->
                                row.ofType(
                                        SchemaTables::isExact,
                                        type -> type.isDecimal() ? type.precision() : type.bits()))
                .optionalNumber(
                        "numeric_precision_radix",
                        DataType.UINT64,
                        row -> row.ofType(SchemaTables::isExact, type -> type.isDecimal() ? 10 : 2))
                .optionalNumber(
                        "numeric_scale",
                        DataType.UINT64,
                        row -> row.ofType(SchemaTables::isExact, DataType::scale))
                .optionalNumber(
                        "datetime_precision",
                        DataType.UINT64,
                        row ->
                                row.ofType(
                                        type -> type.isDate() || type.isDateTime(),
                                        DataType::scale));
    }

    static SystemTable<?> indexes() {
        return new SystemTable<>("data_skipping_indices", SchemaTables::indexRows)
                .text("database", row -> row.table.definition().database())
                .text("table", row -> row.table.definition().name())
                .text("name", row -> row.index.name())
                .text("type", row -> row.index.type())
                .text("type_full", IndexRow::fullType)
                .text("expr", row -> keyText(row.index.expression()))
                .count("granularity", row -> row.index.granularity())
                .count("data_compressed_bytes", IndexRow::bytes)
                .count("data_uncompressed_bytes", IndexRow::bytes);
    }

    private static boolean isExact(DataType type) {
        return type.isInteger() || type.isDecimal();
    }

    private static boolean names(ExpressionSyntax key, String column) {
        return key instanceof ExpressionSyntax.Name name
                ? String.join(".", name.parts()).equals(column)
                : key.children().stream().anyMatch(part -> names(part, column));
    }

    private static String keyText(@Nullable ExpressionSyntax key) {
        return TableSyntax.keyParts(key).stream()
                .map(SqlText::of)
                .collect(Collectors.joining(", "));
    }

    private static List<TableRow> tableRows(SystemState state) {
        List<TableVersion> all = state.catalog().tables();
        return Stream.concat(
                        state.listed().get().stream()
                                .map(Listed::table)
                                .map(table ->
                                        new TableRow(
                                                table.definition().database(),
                                                table.definition().name(),
                                                Optional.of(table),
                                                Declarations.isView(table.definition())
                                                        ? ""
                                                        : state.detached()
                                                                .folder(table.id())
                                                                .toAbsolutePath()
                                                                .toString(),
                                                all)),
                        state.tables().names().stream()
                                .map(name ->
                                        new TableRow(
                                                Catalog.SYSTEM, name, Optional.empty(), "", all)))
                .toList();
    }

    private static List<ColumnRow> columnRows(SystemState state) {
        List<ColumnRow> rows = new ArrayList<>();
        for (TableRow table : tableRows(state)) {
            List<ColumnDescription> columns =
                    table.withRows()
                            .map(ColumnDescription::of)
                            .orElseGet(() ->
                                    fields(table, state).stream()
                                            .map(ColumnDescription::of)
                                            .toList());
            for (int i = 0; i < columns.size(); i++) {
                rows.add(new ColumnRow(table, i + 1, columns.get(i)));
            }
        }
        return rows;
    }

    private static List<Field> fields(TableRow table, SystemState state) {
        try {
            return table.stored
                    .map(state.viewFields())
                    .orElseGet(() -> state.tables().fields(table.name));
        } catch (CoppiceException brokenView) {
            // A view whose table is gone has no columns, and must not hide those of the others.
            return List.of();
        }
    }

    private static List<IndexRow> indexRows(SystemState state) {
        return state.catalog().tables().stream()
                .filter(table -> !Declarations.isView(table.definition()))
                .flatMap(table ->
                        Declarations.syntax(table.definition()).indexes().stream()
                                .map(index -> new IndexRow(table, index)))
                .toList();
    }
}
