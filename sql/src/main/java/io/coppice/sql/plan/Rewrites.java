package io.coppice.sql.plan;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Replaces parts of expressions.
public final class Rewrites {
    private Rewrites() {}

    /// Replaces each largest subexpression that is a key of the map by its value, of the same type.
    /// Literals stay, since a call may rely on them.
    @SuppressWarnings("ReferenceEquality") // What has no such part comes back itself.
    public static Expression replace(
            Expression expression, Map<? extends Expression, ? extends Expression> replacements) {
        if (expression instanceof Literal || replacements.isEmpty()) {
            return expression;
        }
        Expression replacement = replacements.get(expression);
        if (replacement != null) {
            return replacement;
        }
        if (!(expression instanceof Call call)) {
            return expression;
        }
        List<Expression> arguments = new ArrayList<>();
        boolean changed = false;
        for (Expression argument : call.arguments()) {
            arguments.add(replace(argument, replacements));
            changed |= arguments.getLast() != argument;
        }
        if (changed) {
            return call.withArguments(arguments);
        }
        Expression apart = call.unfused();
        Expression restated = apart == null ? null : replace(apart, replacements);
        return restated == null || restated == apart ? call : restated;
    }

    /// The columns that any of the expressions reads, in order of appearance.
    public static Set<Column> columns(Collection<? extends Expression> expressions) {
        Set<Column> columns = new LinkedHashSet<>();
        expressions.forEach(expression -> columns.addAll(expression.columns()));
        return columns;
    }
}
