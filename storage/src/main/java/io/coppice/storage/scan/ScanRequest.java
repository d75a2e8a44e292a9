package io.coppice.storage.scan;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.StreamSet;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// What to read from a table. All expressions are over the table's own columns.
///
/// @param conjuncts the rows must pass all of these; one that can throw runs after those before it
/// @param hints filters, which cannot throw, for rows that would be dropped later anyway; the scan
///   applies them as far as that pays
/// @param skipping whether statistics are used at all
/// @param streams by a column's id, those of its streams that are needed, unless all are
public record ScanRequest(
        TableVersion table,
        List<Column> output,
        List<Expression> conjuncts,
        List<Expression> hints,
        boolean skipping,
        Goal goal,
        Map<Integer, StreamSet> streams) {
    public ScanRequest(
            TableVersion table,
            List<Column> output,
            List<Expression> conjuncts,
            List<Expression> hints,
            boolean skipping,
            Goal goal) {
        this(table, output, conjuncts, hints, skipping, goal, Map.of());
    }

    public static ScanRequest of(
            TableVersion table, List<Column> output, List<Expression> conjuncts) {
        return new ScanRequest(table, output, conjuncts, List.of(), true, new Goal.AllRows());
    }

    /// The conjuncts, and then the hints.
    public List<Expression> filters() {
        return Stream.concat(conjuncts.stream(), hints.stream()).toList();
    }
}
