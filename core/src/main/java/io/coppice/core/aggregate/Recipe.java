package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/// How to compute one aggregate call.
///
/// @param nullWhenEmpty whether a nullable argument makes the result nullable
public record Recipe(
        DataType type,
        Summary.Need need,
        boolean nullWhenEmpty,
        Supplier<Accumulator> accumulators) {
    /// The same over each group's distinct rows.
    Recipe distinct(List<DataType> arguments) {
        return new Recipe(
                type,
                Summary.Need.ROWS_THEMSELVES,
                nullWhenEmpty,
                () -> new DistinctRows(arguments, accumulators.get()));
    }

    Recipe orNull() {
        return type.lane() == Lane.LIST
                ? this
                : new Recipe(
                        type.withNullable(true),
                        need,
                        false,
                        () -> new NullWhenEmpty(accumulators.get()));
    }

    /// The same over other input, which `adapter` turns into this call's.
    Recipe through(UnaryOperator<Accumulator> adapter) {
        return new Recipe(
                type, Summary.Need.ROWS_THEMSELVES, false, () -> adapter.apply(accumulators.get()));
    }
}
