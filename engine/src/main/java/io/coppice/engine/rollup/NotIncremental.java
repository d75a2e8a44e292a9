package io.coppice.engine.rollup;

import static java.util.Objects.requireNonNull;

/// Tells why a query's result cannot be derived from the changes of its tables.
final class NotIncremental extends RuntimeException {
    private static final long serialVersionUID = 1;

    /// @param reason fits after "because"
    NotIncremental(String reason) {
        super(reason, null, false, false);
    }

    String reason() {
        return requireNonNull(getMessage());
    }
}
