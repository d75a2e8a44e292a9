package io.coppice.storage.scan;

import io.coppice.core.aggregate.Summary;
import io.coppice.core.bounds.Zone;
import io.coppice.core.expression.Column;
import org.jspecify.annotations.Nullable;

/// A zone that can tell what a query sees in it, where its statistics describe exactly those rows.
public interface ExactZone extends Zone {
    /// The rows that are not marked as deleted.
    long rows();

    /// A column's rows that are not NULL, marked ones too.
    long valueCount(Column column);

    /// What an aggregate needs of a column that has values here, if it is known exactly.
    @Nullable Summary summary(Column column, Summary.Need need);
}
