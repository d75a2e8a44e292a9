package io.coppice.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.coppice.io.ByteRange;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/// Where a column chunk's pages lie, which rows they hold, and their statistics. An index that is
/// missing or invalid tells nothing.
final class PageIndex {
    private static final int MAX_BYTES = 16 << 20;

    private final List<PageLocation> pages;
    private final long[] firstRows;
    private final long rows;

    private PageIndex(List<PageLocation> pages, long rows) {
        this.pages = pages;
        this.rows = rows;
        firstRows = pages.stream().mapToLong(page -> page.first_row_index).toArray();
    }

    static @Nullable PageIndex of(ColumnChunk chunk, long rows, FileRanges file) {
        if (!chunk.isSetOffset_index_offset() || chunk.offset_index_length > MAX_BYTES) {
            return null;
        }
        byte[] stored = file.bytes(chunk.offset_index_offset, chunk.offset_index_length);
        List<PageLocation> pages;
        try {
            pages =
                    requireNonNull(
                            Util.readOffsetIndex(new ByteArrayInputStream(stored)).page_locations);
        } catch (IOException | RuntimeException invalid) {
            return null;
        }
        boolean valid =
                !pages.isEmpty()
                        && pages.getFirst().first_row_index == 0
                        && pages.getLast().first_row_index < rows
                        && IntStream.range(1, pages.size())
                                .allMatch(i ->
                                        pages.get(i).first_row_index
                                                        > pages.get(i - 1).first_row_index
                                                && pages.get(i).offset > pages.get(i - 1).offset);
        return valid ? new PageIndex(pages, rows) : null;
    }

    /// Each page's statistics, in the form of a chunk's, or none.
    List<Statistics> statistics(ColumnChunk chunk, FileRanges file) {
        if (!chunk.isSetColumn_index_offset() || chunk.column_index_length > MAX_BYTES) {
            return List.of();
        }
        byte[] stored = file.bytes(chunk.column_index_offset, chunk.column_index_length);
        try {
            ColumnIndex index = Util.readColumnIndex(new ByteArrayInputStream(stored));
            return index.null_pages.size() == pages.size()
                    ? IntStream.range(0, pages.size())
                            .mapToObj(page -> statistics(index, page))
                            .toList()
                    : List.of();
        } catch (IOException | RuntimeException invalid) {
            return List.of();
        }
    }

    // Some writers call a page without statistics one of NULLs, so only its count says that.
    private static Statistics statistics(ColumnIndex index, int page) {
        Statistics statistics = new Statistics();
        if (index.isSetNull_counts() && index.null_counts.get(page) >= 0) {
            statistics.setNull_count(index.null_counts.get(page));
        }
        return index.null_pages.get(page)
                ? statistics
                : statistics
                        .setMin_value(index.min_values.get(page))
                        .setMax_value(index.max_values.get(page));
    }

    /// The bytes of the dictionary, and of the pages that hold some rows.
    ///
    /// @param start where the chunk starts
    List<ByteRange> ranges(long start, List<RowSpan> spans) {
        return Stream.concat(
                        Stream.of(new ByteRange(start, offset(0))),
                        spans.stream()
                                .map(span ->
                                        new ByteRange(
                                                offset(pageOf(span.from())),
                                                offset(pageOf(span.to() - 1) + 1))))
                .filter(range -> range.start() < range.end())
                .toList();
    }

    int pageOf(long row) {
        int found = Arrays.binarySearch(firstRows, row);
        return found >= 0 ? found : -found - 2;
    }

    long firstRow(int page) {
        return page < firstRows.length ? firstRows[page] : rows;
    }

    /// A page's place in the file, or for the one after the last, where that ends.
    long offset(int page) {
        return page < pages.size()
                ? pages.get(page).offset
                : pages.getLast().offset + pages.getLast().compressed_page_size;
    }

    int size() {
        return pages.size();
    }
}
