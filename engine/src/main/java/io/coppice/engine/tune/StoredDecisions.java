package io.coppice.engine.tune;

import io.coppice.storage.backup.TableStates;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/// Keeps the decisions to have a structure in the commit log's state, under `tuning/TABLE/FILE`.
/// They are no part of the table's definition.
record StoredDecisions(Store store, List<StructureKind> kinds) {
    List<Decision> load(long tableId) {
        return under(TableStates.tuningOf(tableId)).values().stream()
                .flatMap(state -> Decision.ofState(state, kinds).stream())
                .toList();
    }

    /// The ids of the tables that have any, dropped tables too.
    List<Long> tables() {
        return under(TableStates.TUNING).keySet().stream()
                .map(key -> Long.valueOf(key.split("/", -1)[1]))
                .distinct()
                .toList();
    }

    /// Makes these all that is stored for a table.
    ///
    /// @param states by file name
    /// @param withFigures whether a change of the figures alone is worth a commit
    void save(long tableId, Map<String, String> states, boolean withFigures) {
        String prefix = TableStates.tuningOf(tableId);
        Map<String, String> old = under(prefix);
        List<Change> changes = new ArrayList<>();
        old.keySet().stream()
                .filter(key -> !states.containsKey(key.substring(prefix.length())))
                .forEach(key -> changes.add(new Change.SetState(key, null)));
        states.forEach((name, state) -> {
            String before = old.get(prefix + name);
            if (before == null || (withFigures && !before.equals(state))) {
                changes.add(new Change.SetState(prefix + name, state));
            }
        });
        if (!changes.isEmpty()) {
            try (Transaction transaction = store.begin()) {
                changes.forEach(transaction::stage);
                transaction.commit();
            }
        }
    }

    private Map<String, String> under(String prefix) {
        return store.peek().state().subMap(prefix, prefix + Character.MAX_VALUE);
    }
}
