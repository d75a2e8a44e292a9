package io.coppice.sql.plan;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import java.util.Collection;
import java.util.List;

/// Gives a value a column of its type. A column that is merely passed on is its own target.
public record Assignment(Column target, Expression value) {
    public static Assignment identity(Column column) {
        return new Assignment(column, column);
    }

    public static List<Column> targets(List<Assignment> assignments) {
        return assignments.stream().map(Assignment::target).toList();
    }

    public static List<Expression> values(List<Assignment> assignments) {
        return assignments.stream().map(Assignment::value).toList();
    }

    public static List<Assignment> identities(Collection<Column> columns) {
        return columns.stream().map(Assignment::identity).toList();
    }
}
