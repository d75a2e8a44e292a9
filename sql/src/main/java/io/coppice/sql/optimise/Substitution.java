package io.coppice.sql.optimise;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Assignment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Replaces columns by the expressions that define them, where that is safe and stays small.
final class Substitution {
    /// The most nodes that inlining may give an expression, unless it had more before.
    private static final int LARGEST = 400;

    private final Map<Column, Expression> definitions = new HashMap<>();

    Substitution(List<Assignment> assignments) {
        assignments.forEach(assignment -> definitions.put(assignment.target(), assignment.value()));
    }

    /// Whether each column of the expression has a definition that may be computed again.
    boolean accepts(Expression expression) {
        for (Column column : expression.columns()) {
            Expression definition = definitions.get(column);
            if (definition == null || !definition.deterministic()) {
                return false;
            }
        }
        if (expression instanceof Column) {
            return true;
        }
        int[] budget = {Math.max(LARGEST, size(expression))};
        return fits(expression, true, budget);
    }

    boolean acceptsAll(List<Expression> expressions) {
        return expressions.stream().allMatch(this::accepts);
    }

    Expression apply(Expression expression) {
        return expression.substitute(column -> requireNonNull(definitions.get(column)));
    }

    Assignment apply(Assignment assignment) {
        return new Assignment(assignment.target(), apply(assignment.value()));
    }

    private boolean fits(Expression expression, boolean substituting, int[] budget) {
        if (substituting && expression instanceof Column column) {
            return fits(requireNonNull(definitions.get(column)), false, budget);
        }
        if (expression instanceof Call call) {
            for (Expression argument : call.arguments()) {
                if (!fits(argument, substituting, budget)) {
                    return false;
                }
            }
        }
        return --budget[0] >= 0;
    }

    static int size(Expression expression) {
        int size = 1;
        if (expression instanceof Call call) {
            for (Expression argument : call.arguments()) {
                size += size(argument);
            }
        }
        return size;
    }
}
