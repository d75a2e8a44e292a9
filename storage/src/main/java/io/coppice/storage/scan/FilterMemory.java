package io.coppice.storage.scan;

import io.coppice.core.expression.Expression;
import io.coppice.storage.file.SideFiles;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Marks;
import io.coppice.storage.table.TableVersion;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;

/// Remembers, for parts, the granules in which some filters together kept no row. A later scan that
/// has all those filters skips them. So a dashboard's refresh reads only the granules that matched,
/// and the new parts, even if its range of time has moved on.
///
/// A part's file never changes, so this cannot go stale. The one exception is a granule with
/// deleted rows, which is remembered only for the very marks that the scan saw.
public final class FilterMemory {
    private static final int MOST_FILTERS = 4096;
    private static final int MOST_COMPANIES = 16;
    private static final int BYTES_OF_PART = 256;

    /// That of all directories which this process has open.
    public static final FilterMemory SHARED =
            new FilterMemory(Math.min(64L << 20, Runtime.getRuntime().maxMemory() / 64));

    private final long capacity;
    // By the filter that dropped the last row, with the least recently used first.
    private final Map<Filter, List<Entry>> entries = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    /// All that a filter's result depends on, beside the part.
    ///
    /// @param columns for each, its type, which may change, or else the value that it has in older
    ///   parts: a column that is added and rolled back leaves its id to the next
    record Filter(long tableId, Expression expression, List<Object> columns) {
        Filter(TableVersion table, Expression expression) {
            this(
                    table.id(),
                    expression,
                    expression.columns().stream()
                            .map(column ->
                                    Objects.<Object>requireNonNullElse(
                                            table.schema().backfill().get(column.id()),
                                            column.type()))
                            .toList());
        }
    }

    /// Granules of one part without a match. The sets are never changed.
    ///
    /// @param marked those that have deleted rows, as of `marks`
    record Empty(BitSet whole, BitSet marked, WeakReference<Marks> marks) {
        @SuppressWarnings("ReferenceEquality")
        boolean hasMarksOf(DiskPart part) {
            return marks.get() == part.hidden();
        }

        long bytes() {
            return BYTES_OF_PART + (whole.size() + (long) marked.size()) / Byte.SIZE;
        }
    }

    static final class Entry {
        private final Set<Filter> filters;
        // All versions of a part share their side files, and nothing else does. So those stand for
        // the part, which is forgotten when it goes.
        private final Map<SideFiles, Empty> parts = new WeakHashMap<>();
        private long bytes;

        private Entry(Set<Filter> filters) {
            this.filters = filters;
        }
    }

    FilterMemory(long capacity) {
        this.capacity = capacity;
    }

    public synchronized void clear() {
        entries.clear();
        bytes = 0;
    }

    /// What is known of `last` in the company of any of a scan's filters.
    synchronized List<Entry> about(Filter last, List<Filter> all) {
        List<Entry> known = entries.get(last);
        return known == null
                ? List.of()
                : known.stream().filter(entry -> all.containsAll(entry.filters)).toList();
    }

    /// Adds the granules that an entry knows to be without a match.
    synchronized void recall(Entry entry, DiskPart part, BitSet granules) {
        Empty empty = entry.parts.get(part.sideFiles());
        if (empty != null) {
            granules.or(empty.whole);
            if (empty.hasMarksOf(part)) {
                granules.or(empty.marked);
            }
        }
    }

    /// Takes over the sets of `found`.
    synchronized void remember(Filter last, Set<Filter> filters, Map<DiskPart, Empty> found) {
        List<Entry> companies = entries.computeIfAbsent(last, _ -> new ArrayList<>());
        Entry entry =
                companies.stream()
                        .filter(each -> each.filters.equals(filters))
                        .findAny()
                        .orElseGet(() -> new Entry(filters));
        companies.remove(entry);
        companies.add(entry);
        if (companies.size() > MOST_COMPANIES) {
            bytes -= companies.removeFirst().bytes;
        }
        found.forEach((part, empty) -> {
            Empty before = entry.parts.put(part.sideFiles(), empty);
            if (before != null) {
                empty.whole.or(before.whole);
                if (before.hasMarksOf(part)) {
                    empty.marked.or(before.marked);
                }
            }
        });
        bytes -= entry.bytes;
        entry.bytes =
                entry.parts.values().stream().mapToLong(Empty::bytes).sum()
                        + filters.stream()
                                .mapToLong(filter -> ScanPattern.size(filter.expression, 0))
                                .sum();
        bytes += entry.bytes;
        for (Iterator<List<Entry>> oldest = entries.values().iterator();
                bytes > capacity || entries.size() > MOST_FILTERS; ) {
            bytes -= oldest.next().stream().mapToLong(each -> each.bytes).sum();
            oldest.remove();
        }
    }
}
