package io.coppice.storage.table;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// Everything in a data directory at one moment. It never changes.
public final class Snapshot {
    public static final Snapshot EMPTY =
            new Snapshot(new TreeMap<>(), Map.of(), Map.of(), new TreeMap<>());

    // Each database's tables, from name to id.
    final NavigableMap<String, NavigableMap<String, Long>> names;
    final Map<Long, TableVersion> tables;
    final Map<Long, Dropped> dropped;

    final NavigableMap<String, String> state;

    Snapshot(
            NavigableMap<String, NavigableMap<String, Long>> names,
            Map<Long, TableVersion> tables,
            Map<Long, Dropped> dropped,
            NavigableMap<String, String> state) {
        this.dropped = dropped;
        this.state = state;
        this.names = names;
        this.tables = tables;
    }

    /// This snapshot after some changes, which are committed nowhere.
    public Snapshot with(List<Change> changes) {
        SnapshotEditor editor = new SnapshotEditor(this);
        changes.forEach(editor::apply);
        return editor.build();
    }

    /// The databases' names, sorted.
    public Set<String> databases() {
        return Collections.unmodifiableSet(names.keySet());
    }

    /// A database's tables and views, by name; none if there is no such database.
    public List<TableVersion> tables(String database) {
        return names.getOrDefault(database, Collections.emptyNavigableMap()).values().stream()
                .map(id -> requireNonNull(tables.get(id)))
                .toList();
    }

    public List<TableVersion> tables() {
        return names.keySet().stream().flatMap(database -> tables(database).stream()).toList();
    }

    public @Nullable TableVersion table(String database, String name) {
        Long id = names.getOrDefault(database, Collections.emptyNavigableMap()).get(name);
        return id == null ? null : tables.get(id);
    }

    public @Nullable TableVersion table(long id) {
        return tables.get(id);
    }

    /// The tables that are set aside, from the one that was dropped first.
    public List<Dropped> dropped() {
        return dropped.values().stream()
                .sorted(
                        Comparator.comparingLong(Dropped::time)
                                .thenComparingLong(each -> each.table().id()))
                .toList();
    }

    /// The tables that hold files: those that exist, and those that are set aside.
    public List<TableVersion> keptTables() {
        List<TableVersion> all = new ArrayList<>(tables.values());
        dropped.values().forEach(each -> all.add(each.table()));
        return all;
    }

    /// What [Change.SetState] has stored, by key.
    public NavigableMap<String, String> state() {
        return Collections.unmodifiableNavigableMap(state);
    }

    /// All tables and views, in any order, and without the cost of a list.
    public Collection<TableVersion> unorderedTables() {
        return Collections.unmodifiableCollection(tables.values());
    }

    /// The size of all memtables.
    public long memoryBytes() {
        long total = 0;
        for (TableVersion table : tables.values()) {
            total += table.memoryBytes();
        }
        return total;
    }

    /// The changes that make this snapshot from nothing.
    public List<Change> asChanges() {
        List<Change> changes = new ArrayList<>();
        // These come first, while their names are free.
        for (Dropped each : dropped()) {
            String database = each.table().definition().database();
            changes.add(new Change.CreateDatabase(database));
            changes.addAll(each.table().asChanges());
            changes.add(
                    new Change.SetAside(
                            each.table().id(), each.time(), each.until(), each.withDatabase()));
            changes.add(new Change.DropEmptyDatabase(database));
        }
        names.keySet().forEach(database -> changes.add(new Change.CreateDatabase(database)));
        tables().forEach(table -> changes.addAll(table.asChanges()));
        state.forEach((key, value) -> changes.add(new Change.SetState(key, value)));
        return changes;
    }
}
