package io.coppice.storage.table;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// Applies changes to a copy of a snapshot, and refuses those that no longer fit it.
final class SnapshotEditor {
    private final NavigableMap<String, NavigableMap<String, Long>> names;
    private final Map<Long, TableVersion> tables;
    private Map<Long, Dropped> dropped;
    private boolean ownsDropped;
    private NavigableMap<String, String> state;
    private boolean ownsState;
    private final Set<String> copiedDatabases = new HashSet<>();
    private final Map<Long, TableDraft> drafts = new HashMap<>();
    private final List<DiskPart> removed = new ArrayList<>();

    SnapshotEditor(Snapshot base) {
        names = new TreeMap<>(base.names);
        tables = new HashMap<>(base.tables);
        state = base.state;
        dropped = base.dropped;
    }

    /// The files that the changes so far took out.
    List<DiskPart> removed() {
        return removed;
    }

    Snapshot build() {
        drafts.forEach((id, draft) -> tables.put(id, draft.build()));
        return new Snapshot(names, tables, dropped, state);
    }

    /// The change as it is to be logged. A transaction's inline rows join their partition's open
    /// memtable only now.
    Change place(Change change, LongSupplier newIds) {
        if (!(change instanceof Change.AppendRows append)) {
            return change;
        }
        TableDraft draft = draft(append.tableId());
        Long open = draft.openMemtable(append.partition().id());
        long id =
                open != null
                        ? open
                        : draft.hasMemtable(append.partId()) ? newIds.getAsLong() : append.partId();
        return new Change.AppendRows(
                append.tableId(), id, append.partition(), append.columns(), append.rows());
    }

    /// The tables that have changed since their last [Change.Stamp], and need one.
    List<TableVersion> unstamped() {
        List<TableVersion> changed = new ArrayList<>(0);
        for (TableDraft draft : drafts.values()) {
            if (draft.base.past() != null || !draft.definition.retention().isZero()) {
                changed.add(draft.build());
            }
        }
        return changed;
    }

    void apply(Change change) {
        switch (change) {
            case Change.CreateDatabase(String name) -> {
                if (names.putIfAbsent(name, new TreeMap<>()) != null) {
                    throw new CoppiceException(
                            ErrorCode.DATABASE_ALREADY_EXISTS,
                            "The database " + name + " already exists");
                }
            }
            case Change.DropEmptyDatabase(String name) -> {
                if (!database(name).isEmpty()) {
                    throw TableDraft.conflict("A table was added to the database " + name);
                }
                names.remove(name);
            }
            case Change.DropDatabase(String name) -> {
                List.copyOf(database(name).values()).forEach(this::drop);
                names.remove(name);
            }
            case Change.CreateTable(TableDefinition definition) -> {
                claimName(definition);
                drafts.put(
                        definition.id(),
                        new TableDraft(TableVersion.of(definition, List.of()), removed));
            }
            case Change.AlterTable(TableDefinition before, TableDefinition after) -> {
                TableDraft draft = draft(after.id());
                if (before != null && !before.equals(draft.definition)) {
                    throw TableDraft.conflict(
                            "The table " + before.qualifiedName() + " was altered");
                }
                database(draft.definition.database()).remove(draft.definition.name());
                claimName(after);
                draft.redefine(after);
            }
            // The log has one tag for both.
            case Change.DropTable(long tableId) when dropped.containsKey(tableId) ->
                    apply(new Change.Purge(tableId));
            case Change.Purge(long tableId) ->
                    takeDropped(tableId).allFiles().forEach(removed::add);
            case Change.DropTable(long tableId) -> drop(tableId);
            case Change.SetAside aside -> {
                TableVersion table = draft(aside.tableId()).build();
                unlist(table.definition());
                ownDropped()
                        .put(
                                table.id(),
                                new Dropped(
                                        table, aside.time(), aside.until(), aside.withDatabase()));
            }
            case Change.Undrop(TableDefinition definition) -> {
                tables.put(definition.id(), takeDropped(definition.id()));
                claimName(definition);
                draft(definition.id()).redefine(definition);
            }
            case Change.Stamp stamp -> {
                TableDraft draft = draft(stamp.tableId());
                Past past = PastEditor.stamped(draft.base, draft.build(), stamp);
                settle(draft, past, past == null);
            }
            case Change.Archive archive -> {
                TableDraft draft = draft(archive.tableId());
                settle(
                        draft,
                        PastEditor.archived(
                                draft.base.past(),
                                archive,
                                archive.written().stream().map(draft::take).toList()),
                        true);
            }
            case Change.ForgetPast(long tableId, long horizon) -> {
                Past past = draft(tableId).base.past();
                settle(draft(tableId), past == null ? null : PastEditor.since(past, horizon), true);
            }
            case Change.SetPast(long tableId, Past past) -> {
                // The versions of a part share one handle of its file.
                Map<Long, DiskPart> files = new HashMap<>(draft(tableId).build().files);
                settle(
                        draft(tableId),
                        past.copied(
                                id -> id,
                                part ->
                                        files.computeIfAbsent(part.entry().id(), _ -> part)
                                                .withoutMarks()),
                        true);
            }
            case Change.TruncateTable(long tableId) -> draft(tableId).truncate();
            case Change.AddPart(long tableId, DiskPart part) -> draft(tableId).add(part);
            case Change.RemovePart(long tableId, long partId) -> draft(tableId).remove(partId);
            case Change.AppendRows append -> draft(append.tableId()).append(append);
            case Change.RemoveRows remove -> draft(remove.tableId()).remove(remove);
            case Change.MarkRows(long tableId, long partId, RoaringBitmap numbers) ->
                    draft(tableId).mark(partId, numbers);
            case Change.RememberToken(long tableId, InsertTokens.Token token) ->
                    draft(tableId).tokens = draft(tableId).tokens.with(token);
            case Change.ForgetTokens(long tableId, String partitionId) ->
                    draft(tableId).tokens = draft(tableId).tokens.without(partitionId);
            case Change.SetCurve set -> {
                TableDraft draft = draft(set.tableId());
                TableSchema schema = draft.definition.schema();
                if (set.suits(schema)) {
                    draft.redefine(draft.definition.withSchema(schema.withCurve(set.curve())));
                }
            }
            case Change.SetState set -> {
                if (!ownsState) {
                    state = new TreeMap<>(state);
                    ownsState = true;
                }
                state.compute(set.key(), (_, _) -> set.value());
            }
        }
    }

    private void claimName(TableDefinition definition) {
        if (database(definition.database()).putIfAbsent(definition.name(), definition.id())
                != null) {
            throw new CoppiceException(
                    ErrorCode.TABLE_ALREADY_EXISTS,
                    "The table " + definition.qualifiedName() + " already exists");
        }
    }

    private void drop(long tableId) {
        TableVersion table = draft(tableId).build();
        table.allFiles().forEach(removed::add);
        unlist(table.definition());
    }

    private void unlist(TableDefinition table) {
        database(table.database()).remove(table.name());
        drafts.remove(table.id());
        tables.remove(table.id());
    }

    private TableVersion takeDropped(long tableId) {
        Dropped taken = ownDropped().remove(tableId);
        if (taken == null) {
            throw TableDraft.conflict("The dropped table was purged or brought back");
        }
        return taken.table();
    }

    private Map<Long, Dropped> ownDropped() {
        if (!ownsDropped) {
            dropped = new HashMap<>(dropped);
            ownsDropped = true;
        }
        return dropped;
    }

    /// Ends a draft with a new past. A file goes once neither that nor the current rows need it.
    private void settle(TableDraft draft, @Nullable Past past, boolean mayFree) {
        TableVersion table = draft.build().withPast(past);

        Past old = draft.base.past();
        if (old != null && mayFree) {
            old.files().forEach(removed::add);
        }
        if (!removed.isEmpty()) {
            Set<Long> needed =
                    table.allFiles().map(part -> part.entry().id()).collect(Collectors.toSet());
            removed.removeIf(part -> needed.contains(part.entry().id()));
        }
        drafts.remove(table.id());
        tables.put(table.id(), table);
    }

    private NavigableMap<String, Long> database(String name) {
        NavigableMap<String, Long> database = names.get(name);
        if (database == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_DATABASE,
                    "The database "
                            + name
                            + " does not exist."
                            + Suggestions.hint(name, names.keySet()));
        }
        if (copiedDatabases.add(name)) {
            database = new TreeMap<>(database);
            names.put(name, database);
        }
        return database;
    }

    private TableDraft draft(long tableId) {
        return drafts.computeIfAbsent(
                tableId,
                _ -> {
                    TableVersion table = tables.get(tableId);
                    if (table == null) {
                        throw TableDraft.conflict("The table was dropped");
                    }
                    return new TableDraft(table, removed);
                });
    }
}
