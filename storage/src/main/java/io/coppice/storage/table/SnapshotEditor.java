package io.coppice.storage.table;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/// Applies changes to a copy of a snapshot, and refuses those that no longer fit it.
final class SnapshotEditor {
    private final NavigableMap<String, NavigableMap<String, Long>> names;
    private final Map<Long, TableVersion> tables;
    private final Set<String> copiedDatabases = new HashSet<>();
    private final Map<Long, Draft> drafts = new HashMap<>();
    private final List<Part> removed = new ArrayList<>();

    private static final class Draft {
        TableDefinition definition;
        final Map<Long, Part> parts = new LinkedHashMap<>();

        Draft(TableDefinition definition, List<Part> parts) {
            this.definition = definition;
            parts.forEach(part -> this.parts.put(part.entry().id(), part));
        }
    }

    SnapshotEditor(Snapshot base) {
        names = new TreeMap<>(base.names);
        tables = new HashMap<>(base.tables);
    }

    /// The parts that the changes so far took out.
    List<Part> removed() {
        return removed;
    }

    Snapshot build() {
        drafts.forEach((id, draft) ->
                tables.put(id, new TableVersion(draft.definition, draft.parts.values())));
        return new Snapshot(names, tables);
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
                    throw conflict("A table was added to the database " + name);
                }
                names.remove(name);
            }
            case Change.DropDatabase(String name) -> {
                List.copyOf(database(name).values()).forEach(this::drop);
                names.remove(name);
            }
            case Change.CreateTable(TableDefinition definition) -> {
                claimName(definition);
                drafts.put(definition.id(), new Draft(definition, List.of()));
            }
            case Change.AlterTable(TableDefinition before, TableDefinition after) -> {
                Draft draft = draft(after.id());
                if (before != null && !before.equals(draft.definition)) {
                    throw conflict("The table " + before.qualifiedName() + " was altered");
                }
                database(draft.definition.database()).remove(draft.definition.name());
                claimName(after);
                draft.definition = after;
            }
            case Change.DropTable(long tableId) -> drop(tableId);
            case Change.TruncateTable(long tableId) -> truncate(draft(tableId));
            case Change.AddPart(long tableId, Part part) ->
                    draft(tableId).parts.put(part.entry().id(), part);
            case Change.RemovePart(long tableId, long partId) -> {
                Part part = draft(tableId).parts.remove(partId);
                if (part == null) {
                    throw conflict(
                            "A part of "
                                    + draft(tableId).definition.qualifiedName()
                                    + " was removed");
                }
                removed.add(part);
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
        Draft draft = draft(tableId);
        truncate(draft);
        database(draft.definition.database()).remove(draft.definition.name());
        drafts.remove(tableId);
        tables.remove(tableId);
    }

    private void truncate(Draft draft) {
        removed.addAll(draft.parts.values());
        draft.parts.clear();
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

    private Draft draft(long tableId) {
        return drafts.computeIfAbsent(
                tableId,
                _ -> {
                    TableVersion table = tables.get(tableId);
                    if (table == null) {
                        throw conflict("The table was dropped");
                    }
                    return new Draft(table.definition(), table.parts());
                });
    }

    private static CoppiceException conflict(String cause) {
        return new CoppiceException(
                ErrorCode.ABORTED,
                cause
                        + " by another statement while this one ran. Nothing was changed: run it again");
    }
}
