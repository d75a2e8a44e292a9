package io.coppice.core.function.declaration;

/// The kind of bounds rule that a function has, as `system.functions` and the reference show it.
public enum RuleName {
    /// No rule of its own: the kernel is run where the arguments have few possible values.
    FEW_VALUES("few values"),
    MONOTONIC("monotonic"),
    PIECEWISE("piecewise"),
    INTERVAL_ARITHMETIC("interval arithmetic"),
    /// A predicate decided from ranges, lengths and probes.
    RANGE_TEST("range test"),
    THREE_VALUED("three-valued logic"),
    /// The call becomes a literal when it is bound.
    FOLDED("constant"),
    /// Not deterministic, so nothing is known.
    NO_RULE("unknown");

    private final String text;

    RuleName(String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }
}
