package io.coppice.storage.upkeep;

import io.coppice.storage.merge.MergePolicy;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.TableVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// Keeps merges that run at once off each other's parts.
///
/// A merge may take only parts that came after all that are being merged. So neighbours in arrival
/// stay neighbours, and new small parts do not wait for a large merge of old ones.
final class Claims {
    // The id of the table of each merge that runs.
    private final Map<MergePolicy.Choice, Long> tables = new HashMap<>();

    synchronized boolean hasAny(long tableId) {
        return tables.containsValue(tableId);
    }

    /// Those of a partition's parts, which are in order of arrival, that a merge may take.
    synchronized List<Part> free(List<Part> partition) {
        Set<Long> taken =
                tables.keySet().stream()
                        .flatMap(choice -> choice.inputs().stream())
                        .map(part -> part.entry().id())
                        .collect(Collectors.toSet());
        int first = partition.size();
        while (first > 0 && !taken.contains(partition.get(first - 1).entry().id())) {
            first--;
        }
        return partition.subList(first, partition.size());
    }

    /// Tells whether the inputs were still free, and are now the caller's until [#release].
    synchronized boolean claim(
            TableVersion table, List<Part> partition, MergePolicy.Choice choice) {
        // The log of a replicated table takes its merges one at a time.
        return !(table.definition().isReplicated() && hasAny(table.id()))
                && free(partition).containsAll(choice.inputs())
                && tables.putIfAbsent(choice, table.id()) == null;
    }

    synchronized void release(MergePolicy.Choice choice) {
        tables.remove(choice);
    }
}
