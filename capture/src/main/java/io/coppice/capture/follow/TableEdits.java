package io.coppice.capture.follow;

import io.coppice.capture.mirror.ColumnErasure;
import io.coppice.capture.mirror.Retyping;
import io.coppice.capture.mirror.Stamping;
import io.coppice.capture.mirror.StoredTables;
import io.coppice.capture.mirror.Writes;
import io.coppice.capture.source.Selection;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Checkpoint;
import io.coppice.capture.state.ColumnChoice;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.Erased;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.storage.table.Store;
import java.util.List;
import java.util.Optional;

/// A statement's changes to a capture that is not running, as one transaction.
public final class TableEdits implements AutoCloseable {
    private final String name;
    private final Writes writes;
    private final TrackedTables tables;
    private Definition definition;
    private Checkpoint checkpoint;
    private boolean erased;

    public TableEdits(Store store, String name) {
        this.name = name;
        writes = new Writes(store);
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

    public Checkpoint checkpoint() {
        return checkpoint;
    }

    public Selection selection() {
        return definition.selection(tables());
    }

    private StoredTables stored() {
        return new StoredTables(writes, name, definition.settings());
    }

    private SchemaChanges schema() {
        return new SchemaChanges(
                definition,
                tables,
                stored(),
                new SourceTransaction(
                        0, checkpoint.position(), checkpoint.time() + 1, SourceTransaction.now()),
                checkpoint.verified() + 1);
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

    /// Erases the values that a table has here in columns that it leaves out, and gives their
    /// names.
    public List<String> eraseLeftOut(SourceTable description) {
        FollowedTable table = tables.byOid(description.oid()).orElseThrow().table();
        ColumnLayout layout = table.stored().layout();
        List<ColumnLayout.Held> leftOut =
                layout.columns().stream()
                        .filter(held ->
                                !layout.isReplaced(held)
                                        && (held.number() != 0
                                                        ? description.column(held.number())
                                                        : description.column(held.name()))
                                                .filter(column -> !table.choice().stores(column))
                                                .isPresent())
                        .toList();
        erase(table, leftOut);
        return leftOut.stream().map(ColumnLayout.Held::name).toList();
    }

    /// Erases columns that are not followed, with all that they have replaced.
    public void erase(FollowedTable table, List<ColumnLayout.Held> columns) {
        if (!columns.isEmpty()) {
            tables.set(
                    tracked(table),
                    new ColumnErasure(
                                    writes,
                                    stored(),
                                    table,
                                    columns.stream()
                                            .flatMap(held ->
                                                    table.stored().layout().lineage(held).stream())
                                            .toList())
                            .run());
            erased = true;
        }
    }

    /// Whether a table is as an earlier format has left it.
    public static boolean isOutdated(FollowedTable table) {
        return Retyping.isDue(table) || Stamping.isDue(table);
    }

    /// Takes one such table a step towards today's format.
    public void migrateNext() {
        FollowedTable table =
                tables().stream().filter(TableEdits::isOutdated).findFirst().orElse(null);
        if (table != null && Retyping.isDue(table)) {
            tables.set(
                    tracked(table),
                    new Retyping(writes, stored(), table).run(checkpoint.verified() + 1));
        } else if (table != null) {
            tables.set(tracked(table), new Stamping(writes, stored(), table).run());
            CaptureState.save(
                    writes.transaction(), name, table, Erased.unrecordedUntil(checkpoint.time()));
        }
    }

    /// Takes note of the tables that `coppice repair` could not make whole. The stream may lack
    /// changes too, so it stops.
    public boolean admitDamage() {
        CaptureState state = CaptureState.of(writes.transaction().snapshot(), name).orElseThrow();
        boolean any = false;
        for (FollowedTable table : tables()) {
            Optional<String> damage = state.damage(table);
            if (damage.isPresent()) {
                tables.set(
                        tracked(table),
                        table.with(
                                table.coverage()
                                        .doubted("the directory was repaired: " + damage.get())));
                CaptureState.forgetDamage(writes.transaction(), table);
                any = true;
            }
        }
        if (any && definition.mode() != Definition.Mode.DROPPED) {
            definition =
                    definition.in(
                            Definition.Mode.STOPPED,
                            new StreamGap("The data directory was repaired", false)
                                    .problem(name, checkpoint));
        }
        return any;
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
    public void restartAt(long position, long timeline) {
        checkpoint = checkpoint.restartedAt(position, timeline);
        stored().ensureLog();
        forgetOriginalSlot();
    }

    /// Has the stream go on from where it is with other publications, which are in these
    /// descriptions. They need not hold the last transaction, so that is not asked for again.
    public void continueWith(List<SourceTable> published) {
        for (SourceTable description : published) {
            tables.byOid(description.oid())
                    .ifPresent(tracked -> {
                        FollowedTable table = tracked.table();
                        tables.set(
                                tracked,
                                table.with(
                                        table.source().publishedAs(description), table.choice()));
                    });
        }
        restartAt(checkpoint.position(), checkpoint.timeline());
    }

    /// As [CaptureState#originalSlot()].
    public Optional<String> originalSlot() {
        return CaptureState.of(writes.transaction().snapshot(), name)
                .flatMap(CaptureState::originalSlot);
    }

    private void forgetOriginalSlot() {
        CaptureState.forgetOriginalSlot(writes.transaction(), name);
    }

    public void applyRetention() {
        stored().applyRetention(tables());
    }

    public void commit() {
        tables.save(writes);
        CaptureState.save(writes.transaction(), name, definition);
        CaptureState.save(writes.transaction(), name, checkpoint.withLastTableId(tables.lastId()));
        Store store = writes.transaction().store();
        writes.commit();
        if (erased) {
            // Rows that were stored inline are still in the commit log.
            writes.close();
            store.checkpoint();
        }
    }

    @Override
    public void close() {
        writes.close();
    }
}
