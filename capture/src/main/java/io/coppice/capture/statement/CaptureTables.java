package io.coppice.capture.statement;

import io.coppice.capture.control.Captures;
import io.coppice.capture.follow.CaptureHealth;
import io.coppice.capture.source.Lsn;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Checkpoint;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.Coverage;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.DataType;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.system.SystemTable;
import io.coppice.sql.syntax.Right;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/// `system.captures` and `system.capture_tables`.
final class CaptureTables {
    private record CaptureRow(
            String name,
            Definition definition,
            Checkpoint checkpoint,
            List<FollowedTable> tables,
            Optional<CaptureHealth> health,
            Optional<CoppiceException> startFailure,
            boolean beingSetUp) {
        Optional<CaptureHealth.Sample> sample() {
            return health.flatMap(CaptureHealth::sample);
        }

        Optional<Duration> stall() {
            return health.flatMap(CaptureHealth::stall);
        }

        String state() {
            if (beingSetUp) {
                return "setting up";
            }
            if (definition.mode() != Definition.Mode.RUNNING) {
                return definition.mode().name().toLowerCase(Locale.ROOT);
            }
            if (health.isEmpty()) {
                return startFailure.isPresent() ? "stopped" : "idle";
            }
            if (stall().isPresent()) {
                return "stalled";
            }
            return !health.get().isConnected() && health.get().trouble().isPresent()
                    ? "reconnecting"
                    : tables.stream()
                                    .anyMatch(table ->
                                            table.awaitsCopy()
                                                    && health.get().trouble(table).isEmpty())
                            ? "copying"
                            : "streaming";
        }

        Optional<Long> lagBytes() {
            return sample().map(
                            sample -> Math.max(0, sample.slot().written() - checkpoint.position()));
        }

        Optional<Long> lagSeconds() {
            return sample().map(sample ->
                    sample.slot().written() <= checkpoint.position()
                                    && health.flatMap(CaptureHealth::trouble).isEmpty()
                                    && stall().isEmpty()
                            ? 0
                            : secondsSince(Math.max(sample.caughtUpAt(), checkpoint.time())));
        }

        String ownError() {
            if (beingSetUp) {
                return "";
            }
            return !definition.problem().isEmpty()
                    ? definition.problem()
                    : startFailure
                            .or(() ->
                                    health.flatMap(CaptureHealth::trouble)
                                            .map(CaptureHealth.Trouble::failure))
                            .map(CoppiceException::getMessage)
                            .or(() ->
                                    stall().map(silent ->
                                            "The source has sent nothing for "
                                                    + silent.toSeconds()
                                                    + " seconds"))
                            .orElse("");
        }

        Stream<TableRow> tableRows() {
            return tables.stream().map(table -> new TableRow(this, table));
        }
    }

    private record TableRow(CaptureRow capture, FollowedTable table) {
        Optional<CaptureHealth.Copying> copying() {
            return capture.health.flatMap(health -> health.copying(table));
        }

        /// A capture that has stopped knows nothing from then on.
        Coverage coverage() {
            return capture.definition.mode() == Definition.Mode.STOPPED
                            && table.status() == FollowedTable.Status.FOLLOWED
                    ? table.coverage()
                            .lostAt(capture.checkpoint.verified() + 1, "the capture has stopped")
                    : table.coverage();
        }

        List<String> keyColumns() {
            SourceTable source = table.source();
            return source.leaves().stream()
                    .limit(1)
                    .flatMap(leaf -> leaf.key().stream())
                    .flatMap(number -> source.column(number).stream())
                    .map(SourceTable.Attribute::name)
                    .toList();
        }

        Optional<String> error() {
            return capture.health
                    .flatMap(health -> health.trouble(table))
                    .map(trouble -> trouble.failure().getMessage());
        }

        String state() {
            if (table.status() != FollowedTable.Status.FOLLOWED) {
                return table.status().name().toLowerCase(Locale.ROOT);
            }
            if (error().isPresent() && copying().isEmpty()) {
                return "failed";
            }
            String whole = capture.state();
            if (!whole.equals("streaming") && !whole.equals("copying")) {
                // A table is followed only while its capture runs.
                return whole.equals("dropped") ? "removed" : whole;
            }
            return !table.awaitsCopy()
                    ? "streaming"
                    : copying().isPresent() ? "copying" : "waiting";
        }

        Optional<Long> lagSeconds() {
            return !table.awaitsCopy()
                    ? capture.lagSeconds()
                    : Optional.of(table.coverage().gaps().getLast().from())
                            .filter(from -> from > 0)
                            .map(CaptureTables::secondsSince);
        }
    }

    private CaptureTables() {}

    private static long secondsSince(long time) {
        return Math.max(0, SourceTransaction.now() - time) / 1_000_000;
    }

    private static List<CaptureRow> rows(Captures captures, Catalog catalog) {
        return CaptureState.all(catalog.snapshot()).stream()
                .filter(state ->
                        catalog.rights().isAdmin()
                                || (catalog.rights().allows(Right.ADMIN, state.database())
                                        && !catalog.rights().isFiltered(state.database(), null)))
                .map(state ->
                        new CaptureRow(
                                state.database(),
                                state.definition(),
                                state.checkpoint(),
                                state.tables(),
                                captures.health(state.database()),
                                captures.startFailure(state.database()),
                                captures.isBeingSetUp(state.database())))
                .toList();
    }

    static SystemTable<?> captures(Captures captures) {
        return SystemTable.<CaptureRow>ofCatalog("captures", catalog -> rows(captures, catalog))
                .text("name", CaptureRow::name)
                .text("source", row -> row.definition.url().toString())
                .text("state", CaptureRow::state)
                .text("plugin", row -> row.definition.installed().plugin().title())
                .text("slot", row -> row.definition.objectName())
                .text("ddl_tracking", row -> row.health.map(CaptureHealth::ddlTracking).orElse(""))
                .text("position", row -> Lsn.text(row.checkpoint.position()))
                .optionalNumber(
                        "last_commit_time",
                        ColumnLayout.TIME,
                        row -> Optional.of(row.checkpoint.last().time()).filter(time -> time > 0))
                .optionalNumber(
                        "history_until",
                        ColumnLayout.TIME,
                        row -> Optional.of(row.checkpoint.verified()).filter(time -> time > 0))
                .optionalNumber("lag_bytes", DataType.UINT64, CaptureRow::lagBytes)
                .optionalNumber("lag_seconds", DataType.UINT64, CaptureRow::lagSeconds)
                .optionalNumber(
                        "retained_wal_bytes",
                        DataType.UINT64,
                        row -> row.sample().map(sample -> sample.slot().retainedBytes()))
                .optionalNumber(
                        "safe_wal_bytes",
                        DataType.UINT64,
                        row ->
                                row.sample()
                                        .map(sample -> sample.slot().safeBytes())
                                        .filter(bytes -> bytes >= 0))
                .text(
                        "wal_status",
                        row -> row.sample().map(sample -> sample.slot().walStatus()).orElse(""))
                .text(
                        "last_error",
                        row ->
                                !row.ownError().isEmpty()
                                        ? row.ownError()
                                        : row.tableRows()
                                                .flatMap(table ->
                                                        table
                                                                .error()
                                                                .map(error ->
                                                                        table.table.name()
                                                                                + ": "
                                                                                + error)
                                                                .stream())
                                                .findFirst()
                                                .orElse(""));
    }

    static SystemTable<?> tables(Captures captures) {
        return SystemTable.<TableRow>ofCatalog(
                        "capture_tables",
                        catalog ->
                                rows(captures, catalog).stream()
                                        .flatMap(CaptureRow::tableRows)
                                        .toList())
                .text("capture", row -> row.capture.name)
                .text("name", row -> row.table.name())
                .count("table_id", row -> row.table.id())
                .text("source_schema", row -> row.table.source().name().schema())
                .text("source_table", row -> row.table.source().name().name())
                .text("state", TableRow::state)
                .text(
                        "follows",
                        row ->
                                row.capture.definition.obstacle(row.table.source()).isPresent()
                                        ? "nothing"
                                        : row.table.source().identity() == SourceTable.Identity.NONE
                                                ? "inserts and truncates"
                                                : "all changes")
                .texts("key_columns", TableRow::keyColumns)
                .texts(
                        "columns_left_out",
                        row ->
                                row.table.source().columns().stream()
                                        .filter(column ->
                                                !row.table
                                                        .choice()
                                                        .of(row.table.source())
                                                        .contains(column))
                                        .map(SourceTable.Attribute::name)
                                        .toList())
                .count(
                        "rows_copied",
                        row -> row.copying().map(copy -> copy.rows().getAsLong()).orElse(0L))
                .count(
                        "rows_to_copy",
                        row -> row.copying().map(CaptureHealth.Copying::expected).orElse(0L))
                .optionalNumber(
                        "history_since",
                        ColumnLayout.TIME,
                        row ->
                                Optional.of(row.table.coverage().since())
                                        .filter(time -> time != Coverage.NEVER))
                .texts(
                        "gaps",
                        row ->
                                row.coverage().gaps().stream()
                                        .skip(1)
                                        .map(Coverage.Gap::toString)
                                        .toList())
                .count(
                        "values_not_held",
                        row ->
                                row.table.notHeld().values().stream()
                                        .mapToLong(count -> count)
                                        .sum())
                .texts(
                        "columns_not_held",
                        row -> row.table.notHeld().keySet().stream().sorted().toList())
                .optionalNumber("lag_bytes", DataType.UINT64, row -> row.capture.lagBytes())
                .optionalNumber("lag_seconds", DataType.UINT64, TableRow::lagSeconds)
                .text("last_error", row -> row.error().orElseGet(row.capture::ownError));
    }
}
