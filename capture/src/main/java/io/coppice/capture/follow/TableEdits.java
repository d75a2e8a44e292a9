package io.coppice.capture.follow;

import io.coppice.capture.mirror.StoredTables;
import io.coppice.capture.mirror.Writes;
import io.coppice.capture.source.Selection;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Checkpoint;
import io.coppice.capture.state.ColumnChoice;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import io.coppice.engine.statement.Services;
import java.util.List;
import java.util.Optional;

/// A statement's changes to a capture that is not running, as one transaction.
public final class TableEdits implements AutoCloseable {
    private final String name;
    private final Writes writes;
    private final TrackedTables tables;
    private Definition definition;
    private Checkpoint checkpoint;

    public TableEdits(Services services, String name) {
        this.name = name;
        writes = new Writes(services);
        CaptureState state = CaptureState.of(writes.transaction().snapshot(), name).orElseThrow();
        tables = new TrackedTables(state, System.nanoTime());
        definition = state.definition();
        checkpoint = state.checkpoint();
    }

    public Definition definition() {
        return definition;
    }

    public void define(Definition changed) {
        definition = changed;
    }

    public List<FollowedTable> tables() {
        return tables.all().stream().map(Tracked::table).toList();
    }

    public long position() {
        return checkpoint.position();
    }

    public Selection selection() {
        return definition.selection(tables());
    }

    private StoredTables stored() {
        return new StoredTables(writes, name, definition.settings());
    }

    private SchemaChanges schema() {
        return new SchemaChanges(definition, tables, stored(), checkpoint.time() + 1);
    }

    private Tracked tracked(FollowedTable table) {
        return tables.byName(table.name()).orElseThrow();
    }

    /// Has a table copied and followed, with the history that it has here.
    public void follow(SourceTable description, ColumnChoice choice, String cause) {
        Tracked tracked = tables.byOid(description.oid()).orElse(null);
        if (tracked == null) {
            schema().add(description, choice, System.nanoTime());
        } else {
            tables.set(
                    tracked,
                    tracked.table().with(description, choice).with(FollowedTable.Status.FOLLOWED));
            schema().lose(tracked, cause);
        }
    }

    public void copyAgain(FollowedTable table, String cause) {
        schema().lose(tracked(table), cause);
    }

    /// Stops following a table, and keeps its rows.
    public void remove(FollowedTable table, String cause) {
        Tracked tracked = tracked(table);
        schema().lose(tracked, cause);
        tables.set(tracked, tracked.table().with(FollowedTable.Status.REMOVED));
    }

    /// Ties the tables to those of another server that have their names.
    public void matchByName(List<SourceTable> there, String cause) {
        for (Tracked tracked : tables.all()) {
            FollowedTable table = tracked.table();
            Optional<SourceTable> match =
                    there.stream()
                            .filter(other ->
                                    other.name().equals(table.source().name())
                                            && table.name().equals(other.name().local()))
                            .findAny();
            tables.set(tracked, match.map(table::matchedByName).orElseGet(table::withoutSource));
            if (match.isEmpty() && tracked.isFollowed()) {
                remove(table, cause);
            }
        }
    }

    /// Starts the stream at a new slot.
    public void restartAt(long position) {
        checkpoint = new Checkpoint(position, checkpoint.time(), checkpoint.lastTableId());
        stored().ensureLog();
    }

    public void applyRetention() {
        stored().applyRetention(tables());
    }

    public void commit() {
        tables.save(writes);
        CaptureState.save(writes.transaction(), name, definition);
        CaptureState.save(
                writes.transaction(),
                name,
                new Checkpoint(checkpoint.position(), checkpoint.time(), tables.lastId()));
        writes.commit();
    }

    @Override
    public void close() {
        writes.close();
    }
}
