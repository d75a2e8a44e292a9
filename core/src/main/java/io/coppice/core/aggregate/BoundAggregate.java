package io.coppice.core.aggregate;

import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;

/// An aggregate function, bound to its parameters and argument types.
///
/// Its accumulator is shown no row that fails the call's condition or has a NULL argument. Equal
/// functions over equal arguments give equal results.
public interface BoundAggregate {
    String name();

    /// What [AggregateRegistry#bind(AggregateSignature)] makes this call of again.
    AggregateSignature signature();

    DataType type();

    Accumulator newAccumulator();

    /// What [Accumulator#addSummary] needs to know about the argument.
    default Summary.Need summaryNeed() {
        return Summary.Need.ROWS_THEMSELVES;
    }

    /// The result for each row as a group of its own. The one argument has no NULLs.
    default Vector ofEachRow(Vector argument, int rows, Scratch scratch) {
        return ofEachRow(new Vector[] {argument}, rows, scratch);
    }

    default Vector ofEachRow(Vector[] arguments, int rows, Scratch scratch) {
        Accumulator each = newAccumulator();
        each.grow(rows);
        each.add(Vectors.sequence(0, rows, scratch), arguments, rows, scratch);
        return each.finish(0, rows, scratch);
    }
}
