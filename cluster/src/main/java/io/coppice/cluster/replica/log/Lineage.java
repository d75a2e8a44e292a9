package io.coppice.cluster.replica.log;

/// Where in the log a part's rows come from.
///
/// @param origin the position of the earliest entry that inserted any of them, or an earlier one
/// @param since the position of the entry that added the part
public record Lineage(long origin, long since) {
    /// Whether some rows of another part of the partition may have been rewritten into this one.
    public boolean mayStemFrom(Lineage other) {
        return origin <= other.origin && other.since < since;
    }

    /// Whether it may have rows that the entry at a position inserted.
    public boolean spans(long position) {
        return origin <= position && position <= since;
    }
}
