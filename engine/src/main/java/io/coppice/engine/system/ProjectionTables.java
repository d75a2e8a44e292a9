package io.coppice.engine.system;

import io.coppice.core.type.DataType;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.projection.ProjectionPlanner;
import io.coppice.engine.tune.Parts;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.projection.Projection;
import io.coppice.storage.projection.ProjectionPart;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/// `system.projections`, which are the declared ones, and `system.projection_parts`, which has the
/// files of the self-tuned ones too.
final class ProjectionTables {
    private record Declared(TableDefinition table, TableSyntax.Projection syntax) {
        List<String> keys() {
            return syntax.query() instanceof QuerySyntax.Select select
                    ? Stream.concat(
                                    select.groupBy().stream(),
                                    select.orderBy().stream()
                                            .flatMap(key ->
                                                    TableSyntax.keyParts(key.value()).stream()))
                            .map(SqlText::of)
                            .toList()
                    : List.of();
        }

        boolean isSorted() {
            return syntax.query() instanceof QuerySyntax.Select select
                    && !select.orderBy().isEmpty();
        }
    }

    private record File(TableVersion table, DiskPart parent, String name, DiskPart part) {}

    private ProjectionTables() {}

    static SystemTable<?> projections() {
        return new SystemTable<>(
                        "projections",
                        state ->
                                state.catalog().tables().stream()
                                        .map(TableVersion::definition)
                                        .filter(table -> !Declarations.isView(table))
                                        .flatMap(table ->
                                                Declarations.syntax(table)
                                                        .extras()
                                                        .projections()
                                                        .stream()
                                                        .map(syntax -> new Declared(table, syntax)))
                                        .toList())
                .text("database", row -> row.table.database())
                .text("table", row -> row.table.name())
                .text("name", row -> row.syntax.name())
                .text("type", row -> row.isSorted() ? "Normal" : "Aggregate")
                .texts("sorting_key", Declared::keys)
                .text("query", row -> SqlText.of(row.syntax.query()));
    }

    static SystemTable<?> parts() {
        return new SystemTable<>(
                        "projection_parts",
                        state ->
                                state.catalog().readableTables().stream()
                                        .flatMap(table -> files(table).stream())
                                        .toList())
                .text("partition_id", row -> row.parent.entry().partitionId())
                .text("name", File::name)
                .text("parent_name", row -> row.parent.entry().name())
                .number("active", DataType.UINT8, _ -> 1)
                .count("rows", row -> row.part.entry().rows())
                .count("granules", row -> row.part.granules())
                .count("marks", row -> row.part.granules() + 1)
                .count("bytes_on_disk", row -> row.part.entry().bytes())
                .count("parent_rows", row -> row.parent.entry().rows())
                .count("parent_bytes_on_disk", row -> row.parent.entry().bytes())
                .text("database", row -> row.table.definition().database())
                .text("table", row -> row.table.definition().name());
    }

    private static List<File> files(TableVersion table) {
        List<File> files = new ArrayList<>();
        for (Projection projection : table.projections()) {
            for (DiskPart parent : Parts.files(table)) {
                SideFile file = parent.sideFiles().find(projection.fileName());
                ProjectionPart opened = file == null ? null : ProjectionPart.open(parent, file);
                if (opened != null) {
                    files.add(
                            new File(
                                    table,
                                    parent,
                                    ProjectionPlanner.name(table, projection),
                                    opened.rows()));
                }
            }
        }
        return files;
    }
}
