package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;

/// An aggregate function, bound to its parameters and argument types.
///
/// Its accumulator is shown no row that fails the call's condition or has a NULL argument. Equal
/// functions over equal arguments give equal results.
public interface BoundAggregate {
    String name();

    DataType type();

    Accumulator newAccumulator();

    /// What [Accumulator#addSummary] needs to know about the argument.
    default Summary.Need summaryNeed() {
        return Summary.Need.ROWS_THEMSELVES;
    }
}
