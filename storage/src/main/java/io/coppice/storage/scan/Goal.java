package io.coppice.storage.scan;

import io.coppice.core.expression.Expression;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.vector.Vector;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// What the reader of a scan is after, which decides the order of the granules and which may be
/// left out.
public sealed interface Goal {
    /// The first rows that are wanted, if only those are.
    default @Nullable FirstRows first() {
        return this instanceof FirstRows first ? first : null;
    }

    /// Every row, in the table's order.
    record AllRows() implements Goal {}

    /// A few rows.
    ///
    /// @param anyWillDo whether they need not be the first ones, so that granules that match wholly
    ///   come first
    record FewRows(boolean anyWillDo) implements Goal {}

    /// The first rows by some keys, where the earlier position wins a tie. The most promising
    /// granules come first, and the scan ends when none can beat the threshold.
    ///
    /// @param threshold the worst row that is still wanted, once that is known
    record FirstRows(
            List<Expression> keys, List<SortOrder> orders, Supplier<@Nullable Threshold> threshold)
            implements Goal {}

    /// Totals. A zone that matches wholly is offered to `answer`, one at a time, and is not read if
    /// that returns true.
    ///
    /// @param constants what must have one value over a zone for its statistics to answer
    /// @param first if only some rows need to be in the totals
    record Totals(
            List<Expression> constants, Predicate<ExactZone> answer, @Nullable FirstRows first)
            implements Goal {
        public Totals(List<Expression> constants, Predicate<ExactZone> answer) {
            this(constants, answer, null);
        }
    }

    /// A row's keys, as flat vectors of one row, and its granule's [Morsel#position()].
    record Threshold(List<Vector> keys, long position) {}
}
