package io.coppice.capture.state;

import io.coppice.capture.change.RowShape;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.value.Document;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/// A table of the source, and where its rows are here.
///
/// @param id stays through renames and moves to another server
/// @param source its latest description; while it awaits a copy, that is ahead of `stored`
/// @param notHeld by column, how many values its type could not hold
public record FollowedTable(
        long id,
        String name,
        Status status,
        SourceTable source,
        ColumnChoice choice,
        Coverage coverage,
        Stored stored,
        Map<String, Long> notHeld) {
    /// Stored state holds these names.
    public enum Status {
        FOLLOWED,
        /// The source no longer has it, so all its rows have ended.
        DROPPED,
        /// The source has it, but not in a form that can be followed. Its rows are unknown until it
        /// has one again.
        SUSPENDED,
        /// A statement took it out of the capture. Its rows are as they were then.
        REMOVED
    }

    /// The ids of the tables of current rows and of ended versions.
    public record Stored(long current, long history, ColumnLayout layout) {}

    public static FollowedTable first(
            long id, String name, SourceTable source, ColumnChoice choice, Stored stored) {
        return new FollowedTable(
                id, name, Status.FOLLOWED, source, choice, Coverage.NOTHING, stored, Map.of());
    }

    public boolean awaitsCopy() {
        return status == Status.FOLLOWED && coverage.resumed() == Coverage.NEVER;
    }

    public FollowedTable named(String wanted) {
        return new FollowedTable(id, wanted, status, source, choice, coverage, stored, notHeld);
    }

    public FollowedTable with(Status wanted) {
        return new FollowedTable(id, name, wanted, source, choice, coverage, stored, notHeld);
    }

    public FollowedTable with(SourceTable description, ColumnChoice columns) {
        return new FollowedTable(id, name, status, description, columns, coverage, stored, notHeld);
    }

    public FollowedTable with(Stored tables) {
        return new FollowedTable(id, name, status, source, choice, coverage, tables, notHeld);
    }

    public FollowedTable lostAt(long time, String cause) {
        return with(coverage.lostAt(time, cause));
    }

    public FollowedTable with(Coverage wanted) {
        return new FollowedTable(id, name, status, source, choice, wanted, stored, notHeld);
    }

    /// After a copy, which counts what is not held anew.
    public FollowedTable resumedAt(long time) {
        return new FollowedTable(
                id, name, status, source, choice, coverage.resumedAt(time), stored, Map.of());
    }

    public FollowedTable counting(Map<String, Long> more) {
        Map<String, Long> all = new TreeMap<>(notHeld);
        more.forEach((column, count) -> all.merge(column, count, Long::sum));
        return withNotHeld(all);
    }

    public FollowedTable withNotHeld(Map<String, Long> counts) {
        return new FollowedTable(id, name, status, source, choice, coverage, stored, counts);
    }

    /// The same table, from now on taken from another that has its name.
    public FollowedTable matchedByName(SourceTable description) {
        FollowedTable table = with(description, choice);
        return table.with(
                new Stored(
                        stored.current, stored.history, stored.layout.matchedByName(description)));
    }

    /// The same table, when the server has none with its name. No table has a negative OID.
    public FollowedTable withoutSource() {
        return with(
                new SourceTable(
                        -id,
                        source.name(),
                        source.partitioned(),
                        source.attributes(),
                        source.collation(),
                        source.primaryKey(),
                        source.columns(),
                        source.leaves()),
                choice);
    }

    /// The shape of its rows in the stream and the log.
    public RowShape shape() {
        List<SourceTable.Attribute> columns = choice.of(source);
        return new RowShape(
                id,
                source.name(),
                columns.stream().map(SourceTable.Attribute::name).toList(),
                columns.stream().map(column -> column.type().outerForm()).toList());
    }

    Document toDocument() {
        Document counts = new Document();
        notHeld.forEach(counts::with);
        return new Document()
                .with("id", id)
                .with("name", name)
                .with("status", status)
                .with("source", source.toDocument())
                .with("choice", choice.toDocument())
                .with("gaps", coverage.toDocuments())
                .with("notHeld", counts)
                .with(
                        "stored",
                        stored.layout
                                .toDocument()
                                .with("current", stored.current)
                                .with("history", stored.history));
    }

    static FollowedTable of(Document table) {
        Document counts = table.document("notHeld");
        Document stored = table.document("stored");
        return new FollowedTable(
                table.number("id"),
                table.text("name"),
                Status.valueOf(table.text("status")),
                SourceTable.of(table.document("source")),
                ColumnChoice.from(table.document("choice")),
                Coverage.of(table, "gaps"),
                new Stored(
                        stored.number("current"),
                        stored.number("history"),
                        ColumnLayout.of(stored)),
                counts.names().stream().collect(Collectors.toMap(name -> name, counts::number)));
    }
}
