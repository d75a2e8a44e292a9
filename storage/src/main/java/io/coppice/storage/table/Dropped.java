package io.coppice.storage.table;

/// A table that UNDROP can bring back. Times are microseconds since 1970.
///
/// @param withDatabase whether it went because its database did
public record Dropped(TableVersion table, long time, long until, boolean withDatabase) {
    /// The size of its files.
    public long bytes() {
        return table.allFiles().mapToLong(part -> part.entry().bytes()).sum();
    }
}
