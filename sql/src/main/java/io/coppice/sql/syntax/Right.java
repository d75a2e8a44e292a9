package io.coppice.sql.syntax;

/// What a user may do. ADMIN includes all others.
public enum Right {
    READ,
    WRITE,
    ADMIN,
    /// Reading and writing with `file()`.
    FILE,
    /// `remote()` and `remoteSecure()`.
    REMOTE,
    /// `postgresql()`.
    POSTGRES;

    /// Whether it is about databases. The others are held only on `*.*`, and show no database.
    public boolean isOnDatabases() {
        return this == READ || this == WRITE || this == ADMIN;
    }
}
