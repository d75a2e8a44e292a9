package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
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

    /// The same for a count, which is not NULL even where an argument can be.
    Recipe neverNull() {
        return new Recipe(type, need, false, accumulators);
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

    /// The same, but NULL or the type's default for a group without rows.
    Recipe orElse(boolean isNull) {
        DataType result =
                isNull && type.lane() != Lane.LIST && type.kind() != Kind.TUPLE && !type.isState()
                        ? type.withNullable(true)
                        : type;
        return new Recipe(
                result,
                need,
                false,
                () ->
                        new Counted(accumulators.get()) {
                            @Override
                            public Vector finish(int from, int count, Scratch scratch) {
                                Vector own = inner.finish(from, count, scratch).flat(scratch);
                                long[] rows = counts.finish(from, count, scratch).longs(scratch);
                                VectorBuilder out = new VectorBuilder(result, count, scratch);
                                for (int i = 0; i < count; i++) {
                                    if (rows[i] > 0 || result.isState()) {
                                        out.appendRow(own, i);
                                    } else {
                                        out.appendDefault();
                                    }
                                }
                                return out.build();
                            }
                        });
    }

    /// The same over other input, which `adapter` turns into this call's.
    Recipe through(UnaryOperator<Accumulator> adapter) {
        return new Recipe(
                type, Summary.Need.ROWS_THEMSELVES, false, () -> adapter.apply(accumulators.get()));
    }
}
