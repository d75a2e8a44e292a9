package io.coppice.storage.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.storage.index.IndexKind;
import io.coppice.storage.index.IndexSearch;
import io.coppice.storage.index.PartIndex;
import io.coppice.storage.part.DiskPart;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/// What one scan asks of one index beside the table's parts, and what it gains by that.
public final class IndexUse {
    private final PartIndex index;
    private final Map<Long, Optional<IndexSearch>> byPart = new HashMap<>();
    private final AtomicLong savedRows = new AtomicLong();
    private boolean denied;

    IndexUse(PartIndex index) {
        this.index = index;
    }

    /// The table's indexes that may bear on a scan. One of keys also helps a filter on what it is
    /// computed from, as an index of `lower(name)` helps `name = 'Ann'`.
    static List<PartIndex> relevant(ScanRequest request) {
        List<Expression> asked = new ArrayList<>(request.filters());
        if (request.goal() instanceof Goal.FirstRows first) {
            asked.addAll(first.keys());
        }
        List<PartIndex> all =
                request.skipping() && !asked.isEmpty() ? request.table().partIndexes() : List.of();
        if (all.isEmpty()) {
            return all;
        }
        Set<Expression> nodes = new HashSet<>();
        asked.forEach(expression -> collect(expression, nodes));
        return all.stream()
                .filter(index ->
                        index.kind() == IndexKind.RANGES
                                ? nodes.contains(index.expression())
                                : nodes.containsAll(index.expression().columns()))
                .toList();
    }

    private static void collect(Expression node, Set<Expression> nodes) {
        if (nodes.add(node) && node instanceof Call call) {
            call.arguments().forEach(argument -> collect(argument, nodes));
        }
    }

    public PartIndex index() {
        return index;
    }

    /// The rows of the zones that were ruled out with its help.
    public long savedRows() {
        return savedRows.get();
    }

    /// What it knows of a zone of granules, if their part has it.
    @Nullable Bounds bounds(DiskPart part, int level, int zone) {
        return byPart.computeIfAbsent(
                        part.entry().id(),
                        _ ->
                                Optional.ofNullable(part.index(index.fileName()))
                                        .filter(file ->
                                                file.index().equals(index) && storesColumns(part))
                                        .map(file -> new IndexSearch(file, () -> denied = true)))
                .map(search -> search.bounds(level, zone))
                .orElse(null);
    }

    /// A column that was added later takes its value from the schema, and not from the part. An
    /// ALTER that was rolled back may have built the index with another.
    private boolean storesColumns(DiskPart part) {
        return index.expression().columns().stream()
                .allMatch(column -> part.summary().streams().containsKey(column.id()));
    }

    /// Follows the end of a top-k, with the rows that it never came to.
    void ranked(ScanRequest request, long skippedRows) {
        if (index.kind() == IndexKind.RANGES
                && request.goal() instanceof Goal.FirstRows first
                && first.keys().getFirst().equals(index.expression())) {
            savedRows.addAndGet(skippedRows);
        }
    }

    /// Follows each verdict, with the rows that it ruled out.
    void judged(long skippedRows) {
        if (denied) {
            savedRows.addAndGet(skippedRows);
            denied = false;
        }
    }
}
