package io.coppice.storage.backup;

import io.coppice.storage.repair.Repair;
import io.coppice.storage.table.Snapshot;
import java.util.Map;
import java.util.TreeMap;

/// The states in the commit log that go with a table, into a backup and out of it.
public final class TableStates {
    /// The start of the keys that say what a table has tuned itself to.
    public static final String TUNING = "tuning/";

    private TableStates() {}

    public static String tuningOf(long tableId) {
        return TUNING + tableId + "/";
    }

    /// A table's states, under the keys that they have for the table `asId`.
    public static Map<String, String> of(Snapshot snapshot, long tableId, long asId) {
        Map<String, String> states = new TreeMap<>();
        String prefix = tuningOf(tableId);
        snapshot.state()
                .subMap(prefix, prefix + Character.MAX_VALUE)
                .forEach((key, value) ->
                        states.put(tuningOf(asId) + key.substring(prefix.length()), value));
        String damage = snapshot.state().get(Repair.markOf(tableId));
        if (damage != null) {
            states.put(Repair.markOf(asId), damage);
        }
        return states;
    }
}
