package io.coppice.engine.advise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// One way in which queries read the table.
///
/// @param query the text of one of them
/// @param runs how many scans this stands for
/// @param filters over the table's present columns, with a top-k's cutoff as one more
/// @param constants see [ScanPattern.Question]
/// @param mostRows what it reads at most, in any layout
/// @param matchingGranules those in which it last found rows
/// @param rowsNow what one scan reads of the table as it is
record Access(
        String query,
        double runs,
        List<Expression> filters,
        @Nullable List<Expression> constants,
        long mostRows,
        long matchingGranules,
        long rowsNow) {
    Stream<Expression> expressions() {
        return Stream.concat(
                filters.stream(), constants == null ? Stream.empty() : constants.stream());
    }

    /// Such as "day and origin".
    String filteredColumns() {
        return filters.stream()
                .flatMap(filter -> filter.columns().stream())
                .map(Column::name)
                .distinct()
                .sorted()
                .collect(Collectors.joining(" and "));
    }
}
