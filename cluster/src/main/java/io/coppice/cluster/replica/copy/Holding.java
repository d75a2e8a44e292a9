package io.coppice.cluster.replica.copy;

import io.coppice.cluster.replica.log.Lineage;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// Which part of the log a part of this directory is. It is stored under
/// `replica/TABLE_ID/PART_ID`, as the key and the lineage, and has the version of the [Standing].
public record Holding(long partId, String key, Lineage lineage) {
    private static String prefix(long tableId) {
        return Standing.key(tableId) + "/";
    }

    static Map<String, String> all(Snapshot snapshot, long tableId) {
        return snapshot.state().subMap(prefix(tableId), prefix(tableId) + Character.MAX_VALUE);
    }

    static List<Holding> in(Snapshot snapshot, long tableId) {
        return all(snapshot, tableId).keySet().stream()
                .map(key ->
                        of(
                                snapshot,
                                tableId,
                                Long.parseLong(key.substring(prefix(tableId).length()))))
                .toList();
    }

    public static Holding of(Snapshot snapshot, long tableId, long partId) {
        return find(snapshot, tableId, partId).orElseThrow();
    }

    public static Optional<Holding> find(Snapshot snapshot, long tableId, long partId) {
        return Optional.ofNullable(snapshot.state().get(prefix(tableId) + partId))
                .map(text -> text.split(" ", -1))
                .map(words ->
                        new Holding(
                                partId,
                                words[0],
                                new Lineage(Long.parseLong(words[1]), Long.parseLong(words[2]))));
    }

    Change stored(long tableId) {
        return new Change.SetState(
                prefix(tableId) + partId, key + " " + lineage.origin() + " " + lineage.since());
    }

    Change erased(long tableId) {
        return new Change.SetState(prefix(tableId) + partId, null);
    }
}
