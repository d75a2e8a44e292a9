package io.coppice.sql.syntax;

/// What a user may do with a database. ADMIN includes the other two.
public enum Right {
    READ,
    WRITE,
    ADMIN
}
