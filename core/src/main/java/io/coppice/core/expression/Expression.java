package io.coppice.core.expression;

import io.coppice.core.type.DataType;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Function;

/// A typed, immutable expression. Two are equal when they compute the same thing in the same way.
public sealed interface Expression permits Column, Literal, Call {
    DataType type();

    /// Whether evaluating this can fail for some row.
    default boolean mayThrow() {
        return false;
    }

    /// Whether the same row always gives the same value.
    default boolean deterministic() {
        return true;
    }

    /// Whether this may be evaluated earlier, again, or on other rows than it was written for.
    default boolean movable() {
        return deterministic() && !mayThrow();
    }

    /// The columns that this reads, in order of appearance.
    default Set<Column> columns() {
        Set<Column> found = new LinkedHashSet<>();
        collect(this, found, Collections.newSetFromMap(new IdentityHashMap<>()));
        return found;
    }

    /// This expression with each column replaced by one of the same type.
    default Expression substitute(Function<Column, Expression> replacement) {
        return substitute(this, replacement, new IdentityHashMap<>());
    }

    // Aliases make a tree share its branches, so both walks visit each node once.
    private static void collect(Expression node, Set<Column> found, Set<Expression> seen) {
        if (node instanceof Column column) {
            found.add(column);
        } else if (node instanceof Call call && seen.add(call)) {
            call.arguments().forEach(argument -> collect(argument, found, seen));
        }
    }

    private static Expression substitute(
            Expression node,
            Function<Column, Expression> replacement,
            IdentityHashMap<Call, Expression> done) {
        return switch (node) {
            case Column column -> replacement.apply(column);
            case Literal literal -> literal;
            case Call call -> {
                Expression result = done.get(call);
                if (result == null) {
                    result =
                            call.withArguments(
                                    call.arguments().stream()
                                            .map(argument ->
                                                    substitute(argument, replacement, done))
                                            .toList());
                    done.put(call, result);
                }
                yield result;
            }
        };
    }
}
