package io.coppice.postgres.routine;

/// Where a cast applies. Each place allows those before it too. Stored calls hold the order.
public enum CastContext {
    IMPLICIT,
    ASSIGNMENT,
    EXPLICIT
}
