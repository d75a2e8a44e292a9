package io.coppice.formats.parquet;

import java.util.List;
import java.util.Map;

/// Some rows of one row group, with the indexes of pages that were read to find them.
public final class WantedRows {
    final int group;
    final List<RowSpan> spans;
    final Map<Leaf, PageIndex> indexes;

    WantedRows(int group, List<RowSpan> spans, Map<Leaf, PageIndex> indexes) {
        this.group = group;
        this.spans = spans;
        this.indexes = indexes;
    }

    public List<RowSpan> spans() {
        return spans;
    }
}
