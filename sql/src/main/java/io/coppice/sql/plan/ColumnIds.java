package io.coppice.sql.plan;

import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import java.util.Collection;

/// Makes the columns of one query, each with an id of its own.
public final class ColumnIds {
    private int next;

    /// Goes on after the ids that a plan uses.
    public static ColumnIds after(Plan plan) {
        ColumnIds ids = new ColumnIds();
        ids.skip(plan);
        return ids;
    }

    private void skip(Plan plan) {
        Collection<Column> columns = plan instanceof Plan.Scan scan ? scan.sources().keySet() : plan.output();
        columns.forEach(column -> next = Math.max(next, column.id() + 1));
        plan.inputs().forEach(this::skip);
    }

    public Column create(String name, DataType type) {
        return new Column(next++, name, type);
    }
}
