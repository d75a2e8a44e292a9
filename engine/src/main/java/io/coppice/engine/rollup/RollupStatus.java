package io.coppice.engine.rollup;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.DataType;
import io.coppice.engine.access.Rights;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.statement.Services;
import io.coppice.engine.system.SystemTable;
import io.coppice.sql.syntax.Refresh;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// A row of `system.rollups`.
///
/// @param freshAsOf the time whose rows it stores, unless it has none to use
record RollupStatus(TableVersion view, @Nullable Instant freshAsOf, String failure, long rebuilds) {
    static SystemTable<RollupStatus> table(Rollups rollups, Services services) {
        DataType time = DataType.timestamp(6, null);
        return SystemTable.ofCatalog(
                        "rollups",
                        catalog ->
                                catalog.tables().stream()
                                        .filter(table -> Declarations.isRollup(table.definition()))
                                        .map(view -> of(view, catalog.rights(), rollups, services))
                                        .flatMap(Optional::stream)
                                        .toList())
                .text("database", row -> row.definition().database())
                .text("name", row -> row.definition().name())
                .text("mode", row -> row.capture().isPresent() ? "incremental" : "scheduled")
                .optionalText("capture", RollupStatus::capture)
                .optionalText(
                        "schedule",
                        row ->
                                Optional.ofNullable(Declarations.refresh(row.definition()))
                                        .map(Refresh::toString))
                .text("reason", row -> Declarations.scheduleReason(row.definition()))
                .text("state", RollupStatus::state)
                .optionalNumber(
                        "fresh_as_of",
                        time,
                        row -> Optional.ofNullable(row.freshAsOf).map(RollupStatus::microseconds))
                .optionalNumber(
                        "next_refresh",
                        time,
                        row -> row.nextRefresh().map(RollupStatus::microseconds))
                .count("full_refreshes", RollupStatus::rebuilds)
                .text("last_error", RollupStatus::failure);
    }

    private static Optional<RollupStatus> of(
            TableVersion listed, Rights reader, Rollups rollups, Services services) {
        try (Transaction transaction = services.store().begin()) {
            Snapshot snapshot = transaction.snapshot();
            TableVersion view = snapshot.table(listed.id());
            if (view == null) {
                return Optional.empty();
            }
            String failure = Stamp.of(view.id(), snapshot).failure();
            Instant fresh = Declarations.filled(view.definition());
            try (ViewQuery query = new ViewQuery(view.definition(), services, transaction, null)) {
                ViewQuery.Incremental bound = RollupTables.fresh(view, query, services, snapshot);
                if (bound != null) {
                    fresh =
                            requireNonNull(Rollups.position(bound.capture(), services, snapshot))
                                    .time();
                }
            } catch (CoppiceException cause) {
                failure = Stamp.failed(cause).failure();
            }
            boolean hidden =
                    !failure.isEmpty() && !new Audience(reader, view.definition()).mayKnowCauses();
            return Optional.of(
                    new RollupStatus(
                            view,
                            fresh,
                            hidden
                                    ? "Only its definer and administrators are told the cause"
                                    : failure,
                            rollups.rebuilds(view.id())));
        }
    }

    private TableDefinition definition() {
        return view.definition();
    }

    private Optional<String> capture() {
        return Optional.ofNullable(Declarations.followedCapture(definition()));
    }

    private String state() {
        return !failure.isEmpty()
                ? "failed"
                : freshAsOf == null
                        ? "waiting"
                        : Declarations.isPaused(definition()) ? "stopped" : "fresh";
    }

    private Optional<Instant> nextRefresh() {
        return Optional.ofNullable(Declarations.refresh(definition()))
                .filter(_ -> !Declarations.isPaused(definition()))
                .map(refresh -> refresh.next(Declarations.refreshed(definition())));
    }

    private static long microseconds(Instant time) {
        return ChronoUnit.MICROS.between(Instant.EPOCH, time);
    }
}
