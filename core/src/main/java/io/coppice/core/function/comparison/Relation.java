package io.coppice.core.function.comparison;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Truths;

/// A comparison, as the set of outcomes for which it holds.
enum Relation {
    EQUALS("equals", "=", Relation.SAME),
    NOT_EQUALS("notEquals", "!=", Relation.BELOW | Relation.ABOVE | Relation.UNORDERED),
    LESS("less", "<", Relation.BELOW),
    LESS_OR_EQUALS("lessOrEquals", "<=", Relation.BELOW | Relation.SAME),
    GREATER("greater", ">", Relation.ABOVE),
    GREATER_OR_EQUALS("greaterOrEquals", ">=", Relation.ABOVE | Relation.SAME);

    static final int BELOW = 1;
    static final int SAME = 2;
    static final int ABOVE = 4;

    /// One side is NaN.
    static final int UNORDERED = 8;

    final String function;
    final String symbol;
    final int outcomes;

    Relation(String function, String symbol, int outcomes) {
        this.function = function;
        this.symbol = symbol;
        this.outcomes = outcomes;
    }

    /// The outcome for the result of a `compare` method.
    static int outcome(int order) {
        return 1 << (Integer.signum(order) + 1);
    }

    boolean holds(int outcome) {
        return (outcomes & outcome) != 0;
    }

    boolean isEquality() {
        return this == EQUALS || this == NOT_EQUALS;
    }

    /// The relation with its sides swapped.
    Relation mirrored() {
        return switch (this) {
            case LESS -> GREATER;
            case LESS_OR_EQUALS -> GREATER_OR_EQUALS;
            case GREATER -> LESS;
            case GREATER_OR_EQUALS -> LESS_OR_EQUALS;
            case EQUALS, NOT_EQUALS -> this;
        };
    }

    Bounds given(int possibleOutcomes) {
        return Truths.of((possibleOutcomes & outcomes) != 0, (possibleOutcomes & ~outcomes) != 0);
    }
}
