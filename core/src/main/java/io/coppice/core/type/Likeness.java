package io.coppice.core.type;

/// What is asked of two values.
public enum Likeness {
    /// Whether they are equal.
    EQUALITY("_equalityKey"),
    /// Which is less.
    ORDER("_orderKey");

    private final String function;

    Likeness(String function) {
        this.function = function;
    }

    /// The function that gives any value's [key][BaseType#keyFunction] for this question.
    public String function() {
        return function;
    }
}
