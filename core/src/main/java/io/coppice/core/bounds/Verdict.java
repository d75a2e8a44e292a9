package io.coppice.core.bounds;

/// Whether a predicate holds for the rows of a zone. NULL counts as not holding.
public enum Verdict {
    NEVER,
    MAYBE,
    ALWAYS
}
