package io.coppice.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/// Finds the rows of a row group that may match a filter: by its statistics, then its Bloom
/// filters, then page by page. It reads the indexes of only those columns that the filter asks for.
final class RowGroupSearch {
    /// What a leaf's statistics say of so many rows.
    interface Reading {
        Bounds of(Leaf leaf, Statistics statistics, long rows);
    }

    private record Paged(PageIndex index, List<Statistics> statistics) {}

    private final RowGroup group;
    private final FileRanges file;
    private final Reading reading;
    private final Map<Leaf, Bounds> whole = new HashMap<>();
    private final Map<Leaf, Optional<Paged>> paged = new HashMap<>();

    private final Map<Leaf, PageIndex> indexes = new HashMap<>();
    // The first row past the pages that the last question was answered from.
    private long end;

    RowGroupSearch(RowGroup group, FileRanges file, Reading reading) {
        this.group = group;
        this.file = file;
        this.reading = reading;
    }

    /// The spans that may match, in order.
    List<RowSpan> find(Predicate<Function<Leaf, Bounds>> mayMatch) {
        if (!mayMatch.test(leaf -> byStatistics(group, leaf, reading))
                || !mayMatch.test(this::byFilter)) {
            return List.of();
        }
        List<RowSpan> spans = new ArrayList<>();
        for (long row = 0; row < group.num_rows; row = end) {
            long start = row;
            end = group.num_rows;
            if (mayMatch.test(leaf -> byPage(leaf, start))) {
                boolean adjoins = !spans.isEmpty() && spans.getLast().to() == start;
                spans.add(new RowSpan(adjoins ? spans.removeLast().from() : start, end));
            }
        }
        return spans;
    }

    /// The offset indexes that [#find] has read.
    Map<Leaf, PageIndex> indexes() {
        return indexes;
    }

    private static @Nullable ColumnChunk chunk(RowGroup group, Leaf leaf) {
        List<ColumnChunk> chunks = requireNonNull(group.columns);
        return leaf.index() < chunks.size() && chunks.get(leaf.index()).isSetMeta_data()
                ? chunks.get(leaf.index())
                : null;
    }

    static Bounds byStatistics(RowGroup group, Leaf leaf, Reading reading) {
        ColumnChunk chunk = chunk(group, leaf);
        return chunk == null || !chunk.meta_data.isSetStatistics()
                ? Bounds.unknown(leaf.type())
                : reading.of(leaf, chunk.meta_data.statistics, group.num_rows);
    }

    private Bounds byFilter(Leaf leaf) {
        return whole.computeIfAbsent(
                leaf,
                _ -> {
                    Bounds known = byStatistics(group, leaf, reading);
                    ColumnChunk chunk = chunk(group, leaf);
                    return chunk == null || leaf.repetition() > 0
                            ? known
                            : new Bounds(
                                    known.mayBeNull(),
                                    known.range(),
                                    null,
                                    ChunkFilter.of(leaf, chunk.meta_data, file));
                });
    }

    private Bounds byPage(Leaf leaf, long row) {
        Bounds all = byFilter(leaf);
        Paged pages = paged.computeIfAbsent(leaf, this::readPages).orElse(null);
        if (pages == null) {
            return all;
        }
        int page = pages.index.pageOf(row);
        long next = pages.index.firstRow(page + 1);
        end = Math.min(end, next);
        Bounds own =
                reading.of(leaf, pages.statistics.get(page), next - pages.index.firstRow(page));
        return own.range() instanceof Range.Any
                ? all
                : new Bounds(own.mayBeNull() && all.mayBeNull(), own.range(), null, all.probe());
    }

    private Optional<Paged> readPages(Leaf leaf) {
        ColumnChunk chunk = chunk(group, leaf);
        PageIndex index = chunk == null ? null : PageIndex.of(chunk, group.num_rows, file);
        if (index != null) {
            indexes.put(leaf, index);
        }
        return index == null || index.size() == 1
                ? Optional.empty()
                : Optional.of(new Paged(index, index.statistics(requireNonNull(chunk), file)))
                        .filter(pages -> !pages.statistics.isEmpty());
    }
}
