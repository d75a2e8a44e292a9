package io.coppice.capture.mirror;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.change.Changes;
import io.coppice.capture.change.LogRows;
import io.coppice.capture.change.RowShape;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureSettings;
import io.coppice.capture.state.ColumnChoice;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.engine.access.Rights;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Creates, changes and empties a capture's stored tables, in one transaction.
public final class StoredTables {
    private static final String COPY_PREFIX = "_copy_";

    private final Writes writes;
    private final Designs designs;

    public StoredTables(Writes writes, String database, CaptureSettings settings) {
        this.writes = writes;
        designs = new Designs(database, settings);
    }

    /// Whether a name is that of the log, of a history or of a copy.
    public static boolean isReserved(String name) {
        return Rights.holdsOthersRows(name);
    }

    public boolean isFree(String name) {
        return !isReserved(name) && find(name) == null;
    }

    private @Nullable TableVersion find(String name) {
        return writes.transaction().snapshot().table(designs.database(), name);
    }

    String database() {
        return designs.database();
    }

    public long logId() {
        return requireNonNull(find(LogRows.TABLE)).id();
    }

    public void ensureLog() {
        if (find(LogRows.TABLE) == null) {
            create(designs::log);
        }
    }

    private long create(LongFunction<TableDefinition> design) {
        long id = writes.transaction().store().newId();
        writes.transaction().stage(new Change.CreateTable(design.apply(id)));
        return id;
    }

    private void alter(long id, UnaryOperator<TableDefinition> change) {
        TableDefinition before = writes.lockNoting(id).definition();
        TableDefinition after = change.apply(before);
        // Columns are equal by their ids, but the declaration has their names.
        if (!after.name().equals(before.name())
                || !after.properties().equals(before.properties())
                || !Objects.equals(after.schema().expiry(), before.schema().expiry())) {
            writes.transaction().stage(new Change.AlterTable(before, after));
        }
    }

    private void drop(long id) {
        writes.transaction().stage(new Change.DropTable(writes.lock(id).id()));
    }

    /// The empty tables of one that is followed from now on.
    public FollowedTable.Stored create(
            long tableId, String name, SourceTable source, ColumnChoice choice) {
        ColumnLayout layout = ColumnLayout.EMPTY.following(source, choice, 0, false);
        return new FollowedTable.Stored(
                create(id -> designs.current(id, name, source, layout)),
                create(id -> designs.history(id, tableId, layout)),
                layout);
    }

    public void drop(FollowedTable table) {
        drop(table.stored().current());
        drop(table.stored().history());
    }

    public void rename(FollowedTable table) {
        alter(
                table.stored().current(),
                old ->
                        new TableDefinition(
                                old.id(),
                                old.database(),
                                table.name(),
                                old.schema(),
                                old.properties()));
    }

    public void applyRetention(List<FollowedTable> tables) {
        if (find(LogRows.TABLE) != null) {
            alter(logId(), old -> designs.log(old.id()));
        }
        tables.forEach(this::reshapeHistory);
    }

    private void reshapeHistory(FollowedTable table) {
        alter(
                table.stored().history(),
                old -> designs.history(old.id(), table.id(), table.stored().layout()));
    }

    /// Gives the stored tables the columns of the table's description, without a rewrite.
    public FollowedTable reshape(FollowedTable table, long time) {
        return relabel(
                table,
                table.stored().layout().following(table.source(), table.choice(), time, true));
    }

    /// Gives the stored tables a layout in which the values that they have mean the same.
    FollowedTable relabel(FollowedTable table, ColumnLayout layout) {
        FollowedTable.Stored old = table.stored();
        FollowedTable reshaped =
                table.with(new FollowedTable.Stored(old.current(), old.history(), layout));
        alter(
                old.current(),
                before -> designs.current(before.id(), before.name(), orderOf(before), layout));
        reshapeHistory(reshaped);
        return reshaped;
    }

    /// Ends all rows, and begins an empty table for the description, unless that lacks a column of
    /// its key.
    public Optional<FollowedTable> restart(FollowedTable table, SourceTransaction cause) {
        FollowedTable.Stored old = table.stored();
        ColumnLayout layout =
                old.layout().following(table.source(), table.choice(), cause.time(), false);
        if (table.choice().keyColumnLeftOut(table.source()).isPresent()) {
            return Optional.empty();
        }
        endAll(table, cause);
        drop(old.current());
        FollowedTable restarted =
                table.with(
                        new FollowedTable.Stored(
                                create(id ->
                                        designs.current(id, table.name(), table.source(), layout)),
                                old.history(),
                                layout));
        reshapeHistory(restarted);
        return Optional.of(restarted);
    }

    /// Ends all rows. If there are any, the log tells it as a truncate.
    public void endAll(FollowedTable table, SourceTransaction cause) {
        if (writes.lock(table.stored().current()).liveRows() > 0) {
            Changes truncate = new Changes();
            truncate.addTruncate(cause, table.shape());
            log(truncate);
        }
        truncate(table, cause);
    }

    /// Ends all rows, for a change that is in the log already.
    public void truncate(FollowedTable table, SourceTransaction cause) {
        TableVersion current = writes.lock(table.stored().current());
        Scans.forEach(current, List.of(), rows -> Mirror.end(rows, cause, table.stored(), writes));
        writes.transaction().stage(new Change.TruncateTable(current.id()));
    }

    private void log(Changes changes) {
        new LogRows().write(changes, batch -> writes.append(logId(), batch));
    }

    /// Ends the rows of some partitions.
    ///
    /// @param logs whether the log tells each as a delete
    public void endLeaves(
            FollowedTable table, Set<Long> leaves, SourceTransaction cause, boolean logs) {
        RowCodec codec = new RowCodec(table.stored().layout().live());
        RowShape shape = table.shape();
        Changes deletes = new Changes();
        for (long leaf : leaves) {
            TableVersion current = writes.lockNoting(table.stored().current());
            Matches matches =
                    Matches.find(current, List.of(Versions.inLeaf(current, leaf)), () -> {});
            Scans.forEach(
                    matches.asTable(),
                    List.of(),
                    rows -> {
                        writes.deltas().note(current.id(), rows.columns(), rows.size(), -1);
                        Mirror.end(rows, cause, table.stored(), writes);
                        if (logs) {
                            deletes.clear();
                            int first = codec.print(rows, deletes.images());
                            IntStream.range(0, rows.size())
                                    .forEach(row ->
                                            deletes.addDelete(
                                                    cause, shape, first + row * shape.width()));
                            log(deletes);
                        }
                    });
            matches.mark(writes.transaction());
        }
    }

    /// Begins the table that takes a copy's rows, and gives the history its columns.
    public FollowedTable stageCopy(FollowedTable table, long time) {
        FollowedTable.Stored old = table.stored();
        ColumnLayout layout = old.layout().following(table.source(), table.choice(), time, false);
        long current =
                create(id -> designs.current(id, COPY_PREFIX + table.id(), table.source(), layout));
        writes.transaction()
                .stage(
                        new Change.AlterTable(
                                writes.read(old.history()).definition(),
                                designs.history(old.history(), table.id(), layout)));
        return table.with(new FollowedTable.Stored(current, old.history(), layout)).resumedAt(time);
    }

    /// Writes a table's rows and versions anew, with only the columns of a layout.
    FollowedTable rewrite(
            FollowedTable table, ColumnLayout layout, UnaryOperator<StoredRows> change) {
        TableVersion current = writes.lock(table.stored().current());
        TableVersion history = writes.lock(table.stored().history());
        drop(table);
        List<Integer> order =
                orderOf(current.definition()).stream()
                        .filter(id -> layout.column(id).isPresent())
                        .toList();
        FollowedTable.Stored stored =
                new FollowedTable.Stored(
                        create(id -> designs.current(id, table.name(), order, layout)),
                        create(id -> designs.history(id, table.id(), layout)),
                        layout);
        Scans.forEach(
                current, List.of(), rows -> writes.append(stored.current(), change.apply(rows)));
        Scans.forEach(
                history, List.of(), rows -> writes.append(stored.history(), change.apply(rows)));
        return table.with(stored);
    }

    private static List<Integer> orderOf(TableDefinition table) {
        return table.schema().sortExpressions().stream().map(key -> ((Column) key).id()).toList();
    }

    /// Whether another try would meet the same failure.
    public static boolean isDamage(CoppiceException failure) {
        return Set.of(
                        ErrorCode.CORRUPTED_DATA,
                        ErrorCode.CHECKSUM_DOESNT_MATCH,
                        ErrorCode.FILE_DOESNT_EXIST,
                        ErrorCode.INCORRECT_DATA)
                .contains(failure.code());
    }

    /// Puts a copy's table in the place of the one before it.
    public void swap(FollowedTable earlier, FollowedTable copied) {
        drop(earlier.stored().current());
        rename(copied);
    }
}
