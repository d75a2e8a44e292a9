package io.coppice.postgres.routine;

import io.coppice.core.expression.Literal;

/// Where a cast applies. Each place allows those before it too.
public enum CastContext {
    IMPLICIT,
    ASSIGNMENT,
    EXPLICIT;

    /// How a call holds it.
    public Literal literal() {
        return Literal.of(name());
    }
}
