package io.coppice.sql.syntax;

/// What a user may do.
public enum Right {
    /// SELECT and HISTORY together.
    READ,
    WRITE,
    /// Includes all others.
    ADMIN,
    /// Reading and writing with `file()`.
    FILE,
    /// `remote()` and `remoteSecure()`.
    REMOTE,
    /// `postgresql()`.
    POSTGRES,
    /// Reaching a bucket.
    S3,
    /// `url()`.
    URL,
    /// Reading the present rows.
    SELECT,
    /// Reading the past of whatever the user may select.
    HISTORY;

    /// Whether it is about databases. The others are held only on `*.*`, and show no database.
    public boolean isOnDatabases() {
        return this != FILE && this != REMOTE && this != POSTGRES && this != S3 && this != URL;
    }

    public boolean includes(Right other) {
        return this == other
                || this == ADMIN
                || (this == READ && (other == SELECT || other == HISTORY));
    }
}
