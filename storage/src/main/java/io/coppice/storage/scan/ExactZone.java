package io.coppice.storage.scan;

import io.coppice.core.aggregate.Summary;
import io.coppice.core.bounds.Zone;
import io.coppice.core.expression.Column;
import org.jspecify.annotations.Nullable;

/// A zone whose statistics describe exactly the rows that a query sees in it.
public interface ExactZone extends Zone {
    long rows();

    /// A column's rows that are not NULL.
    long valueCount(Column column);

    /// What an aggregate needs of a column that has values here, if it is known exactly.
    @Nullable Summary summary(Column column, Summary.Need need);
}
