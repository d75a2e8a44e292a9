package io.coppice.capture.schema;

import io.coppice.capture.source.SourceTable;
import io.coppice.capture.value.Document;
import java.util.List;
import java.util.Set;

/// What the source's catalog said at a place in the stream.
///
/// @param readAt when the catalog was read, by `System.nanoTime`; of two readings, the later counts
/// @param gone tables that are no longer followed ones: dropped, unlogged, or now partitions
/// @param empty leaves that had no rows at that place
/// @param rewritten leaves whose values a statement has changed, unseen by the stream
public record Observation(
        Origin origin,
        long position,
        long readAt,
        List<SourceTable> tables,
        Set<Long> gone,
        Set<Long> empty,
        Set<Long> rewritten) {
    /// Where it comes from, and so how much it is worth.
    public enum Origin {
        /// The event trigger, at the very place of the DDL.
        TRIGGER,
        /// A reading of the catalog, some time after any number of statements.
        POLL,
        /// A reading while the event trigger works. It only shows what that has missed.
        AUDIT
    }

    public static Observation ofTrigger(long position, String json) {
        Document news = Document.parse(json);
        return new Observation(
                Origin.TRIGGER,
                position,
                System.nanoTime(),
                news.documents("tables", SourceTable::of),
                Set.copyOf(news.numbers("gone")),
                Set.copyOf(news.numbers("empty")),
                Set.copyOf(news.numbers("rewritten")));
    }

    public static Observation ofReading(long readAt, SourceTable table) {
        return new Observation(
                Origin.POLL, 0, readAt, List.of(table), Set.of(), Set.of(), Set.of());
    }

    public boolean showsEmpty(SourceTable table) {
        return table.leaves().stream().allMatch(leaf -> empty.contains(leaf.oid()));
    }
}
