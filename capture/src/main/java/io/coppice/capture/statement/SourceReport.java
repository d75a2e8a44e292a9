package io.coppice.capture.statement;

import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.Identities;
import io.coppice.capture.source.Selection;
import io.coppice.capture.source.SourceCatalog;
import io.coppice.capture.source.SourceChecks;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceName;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.source.SourceUrl;
import io.coppice.capture.state.CaptureSettings;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.source.BatchSource;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.TableArguments;
import io.coppice.sql.plan.Table;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/// `check_postgresql(url)`: what a capture with the default settings would find on a source, and
/// what it would create there. It changes nothing.
final class SourceReport {
    private static final String OK = "ok";
    private static final String WARNING = "warning";
    private static final String FAILED = "failed";
    private static final List<Field> FIELDS =
            Stream.of("kind", "schema", "name", "status", "detail")
                    .map(name -> new Field(name, DataType.STRING))
                    .toList();

    private final List<VectorBuilder> columns =
            FIELDS.stream().map(field -> new VectorBuilder(field.type(), 0)).toList();

    private SourceReport() {}

    static Table of(List<Literal> arguments, PlanningContext context) {
        context.rights().requireAdmin();
        SourceUrl url =
                SourceUrl.parse(
                        TableArguments.strings(
                                        arguments,
                                        1,
                                        1,
                                        "check_postgresql('postgresql://user:password@host:5432/database')")
                                .getFirst());
        TableArguments.keepOutOfViews(Objects.requireNonNullElse(url.password(), ""), context);
        SourceReport report = new SourceReport();
        if (!context.isDescribing() && !context.needsOnlyColumns()) {
            try (SourceConnection source = SourceConnection.open(url)) {
                report.examine(source);
            }
        }
        int rows = report.columns.getFirst().size();
        return new BatchSource(
                "check_postgresql",
                FIELDS,
                new Batch(report.columns.stream().map(VectorBuilder::build).toList(), rows));
    }

    private void examine(SourceConnection source) {
        Footprint footprint =
                new Footprint(
                        Footprint.newName("check"),
                        new CaptureSettings(Map.of()).plugin(),
                        false,
                        Footprint.randomHex(16));
        SourceChecks checks = new SourceChecks(source, footprint).server();
        for (SourceChecks.Finding finding : checks.findings()) {
            add(
                    "server",
                    "",
                    finding.subject(),
                    finding.passed() ? OK : FAILED,
                    finding.passed() ? finding.found() : finding.found() + ". " + finding.remedy());
        }
        if (!checks.isVersionKnown()) {
            return;
        }
        checks.warnings()
                .forEach(warning -> add("server", "", "max_slot_wal_keep_size", WARNING, warning));
        add(
                "creates",
                "",
                "a replication slot",
                OK,
                "It makes the source keep the WAL that the capture has not stored yet");
        if (source.holds("current_setting('is_superuser') = 'on'")) {
            add(
                    "creates",
                    "",
                    "a schema and three event triggers",
                    OK,
                    "They write each schema change into the stream. The schema has no table");
        } else {
            add(
                    "server",
                    "",
                    "event triggers",
                    WARNING,
                    "They take a superuser. If the source refuses them, the catalog is polled, and the history has a short gap around some schema changes");
        }
        SourceCatalog catalog = new SourceCatalog(source, footprint);
        List<SourceTable> tables = catalog.describe(Selection.ALL);
        Map<Long, List<String>> remedies = checks.remediesByLeaf(tables);
        Set<Long> alterable = checks.alterableLeaves(tables);
        tables.forEach(table -> addTable(table, remedies, alterable));
        for (SourceName table : catalog.passedOver(Selection.ALL, tables)) {
            add(
                    "left out",
                    table.schema(),
                    table.name(),
                    WARNING,
                    "It cannot be followed, since it has unlogged or foreign rows");
        }
    }

    private void addTable(
            SourceTable table, Map<Long, List<String>> remedies, Set<Long> alterable) {
        List<String> needed =
                table.leaves().stream()
                        .flatMap(leaf -> remedies.getOrDefault(leaf.oid(), List.of()).stream())
                        .distinct()
                        .toList();
        String schema = table.name().schema();
        String name = table.name().name();
        if (!needed.isEmpty()) {
            add("table", schema, name, FAILED, String.join(". ", needed));
        } else if (table.unidentified().isEmpty()) {
            add("table", schema, name, OK, "");
        } else if (table.unidentified().stream().allMatch(leaf -> alterable.contains(leaf.oid()))) {
            add(
                    "table",
                    schema,
                    name,
                    WARNING,
                    "It has no key that the stream can use, so it gets REPLICA IDENTITY FULL, which puts each old row into the WAL. To avoid that, give it a primary key");
        } else {
            add("table", schema, name, FAILED, Identities.remedy(table));
        }
    }

    private void add(String... values) {
        for (int i = 0; i < values.length; i++) {
            columns.get(i).appendString(values[i]);
        }
    }
}
