package io.coppice.capture.statement;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.change.LogRows;
import io.coppice.capture.control.Captures;
import io.coppice.capture.mirror.StoredTables;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.Field;
import io.coppice.engine.catalog.Listed;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.StreamPosition;
import io.coppice.engine.spi.TableProvider;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableVersion;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Provides a capture's tables: their present rows and their past. No user may change them.
record CapturedTables(Captures captures) implements TableProvider {

    @Override
    public Environment.@Nullable Stored find(TableName name, PlanningContext context) {
        Snapshot snapshot = context.catalog().snapshot();
        String database = name.databaseOr(context.catalog().current());
        CaptureState state = CaptureState.of(snapshot, database).orElse(null);
        if (state == null
                || snapshot.table(database, name.name()) != null
                || !context.rights().allows(Right.SELECT, database)) {
            return null;
        }
        return new DerivedNames(state)
                .view(name.name())
                .<Environment.Stored>map(view -> view)
                .or(() -> partition(state, name.name(), context))
                .orElse(null);
    }

    private Optional<Environment.Stored> partition(
            CaptureState state, String name, PlanningContext context) {
        return new DerivedNames(state)
                .partition(name)
                .map(found ->
                        new CapturedRelation(
                                        state,
                                        found.parent(),
                                        wholeParent(found, context),
                                        context,
                                        captures)
                                .partition(found.leaf()));
    }

    /// A partition's name cannot follow its table's row policies.
    private static TableVersion wholeParent(
            DerivedNames.Partition partition, PlanningContext context) {
        TableVersion parent =
                requireNonNull(
                        context.catalog().snapshot().table(partition.parent().stored().current()));
        context.rights()
                .requireUnfiltered(parent.definition().database(), parent.definition().name());
        if (context.environment().pastTime() != null) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A partition has only its current rows, so it cannot be read while as_of is set. Read "
                            + parent.definition().qualifiedName());
        }
        return parent;
    }

    /// A history is never listed. PostgreSQL's dialect lists what the source has: the partitions
    /// too, and neither the log nor the tables that were dropped.
    @Override
    public List<Listed> listed(List<Listed> tables, PlanningContext context) {
        Snapshot snapshot = context.catalog().snapshot();
        boolean standard = context.settings().dialect().isStandard();
        List<Listed> all = new ArrayList<>();
        for (Listed listed : tables) {
            String name = listed.table().definition().name();
            CaptureState state =
                    CaptureState.of(snapshot, listed.table().definition().database()).orElse(null);
            FollowedTable followed = state == null ? null : state.table(name).orElse(null);
            if (followed != null) {
                if (!standard || followed.status() != FollowedTable.Status.DROPPED) {
                    all.add(new Listed(listed.table(), true, followed.source().primaryKeyNames()));
                }
            } else if (state == null
                    || !StoredTables.isReserved(name)
                    || (!standard && name.equals(LogRows.TABLE))) {
                all.add(listed);
            }
        }
        for (CaptureState state : CaptureState.all(snapshot)) {
            if (context.rights().allows(Right.SELECT, state.database())) {
                DerivedNames names = new DerivedNames(state);
                names.listedViews(name -> binds(name, context)).forEach(all::add);
                names.listedPartitions().filter(_ -> standard).forEach(all::add);
            }
        }
        return all;
    }

    private static boolean binds(TableName view, PlanningContext context) {
        try {
            List<Field> _ = context.columnsOf(view);
            return true;
        } catch (CoppiceException _) {
            return false;
        }
    }

    @Override
    public Environment.@Nullable Stored read(TableVersion table, PlanningContext context) {
        TableDefinition definition = table.definition();
        // A table that has become a partition keeps its past, but its rows are now its parent's.
        return CaptureState.of(context.catalog().snapshot(), definition.database())
                .filter(state ->
                        state.table(definition.name())
                                        .filter(followed ->
                                                followed.status() == FollowedTable.Status.SUSPENDED)
                                        .isPresent()
                                && context.rights().allows(Right.SELECT, definition.database()))
                .flatMap(state -> partition(state, definition.name(), context))
                .or(() -> CapturedRelation.of(table, context, captures).map(CapturedRelation::now))
                .orElse(null);
    }

    @Override
    public Environment.@Nullable Stored readPast(
            TableVersion table,
            Relation.Period period,
            List<Literal> times,
            PlanningContext context) {
        return CapturedRelation.of(table, context, captures)
                .map(relations -> relations.during(period, times))
                .orElse(null);
    }

    @Override
    public Environment.@Nullable Changed readChanges(
            TableVersion table, Literal from, Literal to, PlanningContext context) {
        return CapturedRelation.of(table, context, captures)
                .map(relation -> relation.changes(from.longValue(), to.longValue()))
                .orElse(null);
    }

    @Override
    public void checkChange(TableDefinition table) {
        ownerOf(table)
                .ifPresent(state -> {
                    throw new CoppiceException(
                            ErrorCode.ACCESS_DENIED,
                            table.qualifiedName()
                                    + " belongs to the capture "
                                    + table.database()
                                    + ", and nothing else may change it. To remove its data, run "
                                    + (state.definition().mode() == Definition.Mode.DROPPED
                                            ? ""
                                            : "DROP CAPTURE and then ")
                                    + "DROP DATABASE");
                });
    }

    @Override
    public void checkFeed(TableDefinition table) {
        if (ownerOf(table).isPresent()) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    table.qualifiedName()
                            + " belongs to a capture, whose updates and deletes another table could not follow. Leave out TO and ENGINE, and the view equals its query");
        }
    }

    @Override
    public @Nullable StreamPosition position(String database, Snapshot snapshot) {
        return CaptureState.of(snapshot, database)
                .map(CaptureState::checkpoint)
                .map(at ->
                        new StreamPosition(
                                at.position() + "/" + at.time(),
                                Instant.EPOCH.plus(at.time(), ChronoUnit.MICROS)))
                .orElse(null);
    }

    @Override
    public boolean isCaptured(TableDefinition table, Snapshot snapshot) {
        return CaptureState.of(snapshot, table.database())
                .flatMap(state -> state.table(table.name()))
                .isPresent();
    }

    private Optional<CaptureState> ownerOf(TableDefinition table) {
        return CaptureState.of(captures.store().peek(), table.database())
                .filter(state ->
                        StoredTables.isReserved(table.name())
                                || state.table(table.name()).isPresent());
    }
}
