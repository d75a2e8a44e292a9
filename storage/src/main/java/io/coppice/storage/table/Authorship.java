package io.coppice.storage.table;

import io.coppice.storage.part.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// What a transaction knows of its changes beyond the changes themselves, for the tables that keep
/// their history: which statements made them, and which rows only moved.
final class Authorship {
    private final Set<String> statements = new LinkedHashSet<>(0);
    private final List<Carry> carries = new ArrayList<>(0);

    /// Empty for work that no client has sent.
    String statement = "";

    /// Whether the transaction does nothing but merge.
    volatile boolean merge;

    private record Carry(long tableId, Map<Long, RoaringBitmap> rows, Set<Long> outputs) {}

    void noteChange() {
        if (!statement.isEmpty()) {
            statements.add(statement);
        }
    }

    void carry(long tableId, Map<Long, RoaringBitmap> rows, Set<Long> outputs) {
        carries.add(new Carry(tableId, rows, outputs));
    }

    /// A carry is left out if the transaction went on to change its outputs. Its rows then end and
    /// are born again, which is always right.
    Change.Stamp stamp(TableVersion after, long time) {
        Map<Long, RoaringBitmap> carried = new HashMap<>();
        Set<Long> merged = new HashSet<>();
        for (Carry carry : carries) {
            if (carry.tableId == after.id()
                    && (merge
                            || carry.outputs.stream()
                                    .map(after::part)
                                    .allMatch(Authorship::isWhole))) {
                carried.putAll(carry.rows);
                merged.addAll(carry.outputs);
            }
        }
        return new Change.Stamp(after.id(), time, List.copyOf(statements), carried, merged);
    }

    private static boolean isWhole(@Nullable Part part) {
        return part != null && part.marked().isEmpty();
    }
}
