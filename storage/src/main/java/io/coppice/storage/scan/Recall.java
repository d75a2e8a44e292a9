package io.coppice.storage.scan;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// One scan's dealings with the [FilterMemory]: what it is told, and what it has to tell.
final class Recall {
    private final FilterMemory memory;
    private final List<FilterMemory.Filter> filters;
    private final List<Known> known = new ArrayList<>();
    private final Map<Cause, Map<DiskPart, FilterMemory.Empty>> found = new HashMap<>();

    /// What is remembered of one filter, by part.
    private record Known(int filter, List<FilterMemory.Entry> entries, Map<Part, BitSet> empty) {}

    /// @param dropping the bits of all filters that dropped any of a granule's rows
    private record Cause(int last, long dropping) {}

    Recall(FilterMemory memory, ScanRequest request) {
        this.memory = memory;
        // The last bit of a morsel stands for many filters.
        filters =
                request.conjuncts().stream()
                        .limit(Long.SIZE - 1)
                        .map(filter -> new FilterMemory.Filter(request.table(), filter))
                        .toList();
        for (int i = 0; i < filters.size(); i++) {
            List<FilterMemory.Entry> entries = memory.about(filters.get(i), filters);
            if (!entries.isEmpty()) {
                known.add(new Known(i, entries, new IdentityHashMap<>()));
            }
        }
    }

    /// The filter that left no row in any of a zone's granules before, or
    /// [GranuleOutcome#NO_FILTER].
    int rulingOut(GranulesZone zone) {
        for (int i = 0; i < known.size() && zone.part() instanceof DiskPart part; i++) {
            Known about = known.get(i);
            BitSet empty =
                    about.empty.computeIfAbsent(
                            part,
                            _ -> {
                                BitSet granules = new BitSet();
                                about.entries.forEach(
                                        entry -> memory.recall(entry, part, granules));
                                return granules;
                            });
            if (empty.nextClearBit(zone.first) >= zone.end) {
                return about.filter;
            }
        }
        return GranuleOutcome.NO_FILTER;
    }

    /// Notes a granule that was read in vain.
    synchronized void noteEmpty(Morsel morsel, int last, long dropping) {
        if (dropping >>> filters.size() == 0 && morsel.part() instanceof DiskPart part) {
            FilterMemory.Empty empty =
                    found.computeIfAbsent(new Cause(last, dropping), _ -> new IdentityHashMap<>())
                            .computeIfAbsent(
                                    part,
                                    _ ->
                                            new FilterMemory.Empty(
                                                    new BitSet(),
                                                    new BitSet(),
                                                    new WeakReference<>(part.hidden())));
            (morsel.hasMarks() ? empty.marked() : empty.whole()).set(morsel.granule());
        }
    }

    synchronized void remember() {
        found.forEach((cause, parts) -> {
            Set<FilterMemory.Filter> together =
                    IntStream.range(0, filters.size())
                            .filter(i -> (cause.dropping & Morsel.bit(i)) != 0)
                            .mapToObj(filters::get)
                            .collect(Collectors.toSet());
            if (together.stream()
                    .map(FilterMemory.Filter::expression)
                    .allMatch(filter -> ScanPattern.isSmall(filter) && dependsOnRowAlone(filter))) {
                memory.remember(filters.get(cause.last), together, parts);
            }
        });
        found.clear();
    }

    /// A virtual column may not, nor a function from outside the registry, such as a dictionary's.
    private static boolean dependsOnRowAlone(@Nullable Expression expression) {
        if (expression instanceof Column column) {
            return column.id() >= 0;
        }
        return !(expression instanceof Call call)
                || (call.deterministic()
                        && FunctionRegistry.builtIn().contains(call.name())
                        && dependsOnRowAlone(call.lambda())
                        && call.arguments().stream().allMatch(Recall::dependsOnRowAlone));
    }
}
