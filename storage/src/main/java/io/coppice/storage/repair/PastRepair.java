package io.coppice.storage.repair;

import static java.util.Objects.requireNonNull;

import io.coppice.storage.part.DiskPart;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Past;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.TableVersion;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/// Saves a table's history, if neither a commit nor any of the table's files is damaged. Otherwise
/// its answers could change, so the history begins anew.
record PastRepair(Replay replay, PartCopies copies, LostAndFound lostAndFound) {
    /// The changes that make a table.
    List<Change> run(TableHistory history) {
        TableDefinition definition = history.definition;
        if (definition == null || definition.retention().isZero()) {
            return new TableRepair(history, copies, lostAndFound).run();
        }
        TableVersion table =
                replay.exact == null
                        ? null
                        : replay.exact.keptTables().stream()
                                .filter(each -> each.id() == history.id)
                                .findAny()
                                .orElse(null);
        if (table != null && table.allFiles().allMatch(part -> part.check(() -> {}).isEmpty())) {
            return copied(table);
        }
        copies.findings()
                .add(
                        new Finding(
                                Finding.Kind.LOST,
                                definition.qualifiedName(),
                                0,
                                "its history, which now begins with this repair"));
        List<Change> changes =
                new ArrayList<>(new TableRepair(history, copies, lostAndFound).run());
        changes.add(
                new Change.Stamp(
                        history.id, RowTimes.of(Instant.now()), List.of(), Map.of(), Set.of()));
        return changes;
    }

    private List<Change> copied(TableVersion table) {
        Map<Long, DiskPart> files = new HashMap<>();
        table.allFiles()
                .forEach(part -> files.put(part.entry().id(), copies.copied(part.withoutMarks())));
        UnaryOperator<DiskPart> copy = part -> requireNonNull(files.get(part.entry().id()));
        return table.asChanges().stream()
                .map(change ->
                        switch (change) {
                            case Change.AddPart(long id, DiskPart part) ->
                                    new Change.AddPart(id, copy.apply(part));
                            case Change.SetPast(long id, Past past) ->
                                    new Change.SetPast(id, past.copied(same -> same, copy));
                            default -> change;
                        })
                .toList();
    }
}
