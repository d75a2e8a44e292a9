package io.coppice.capture.control;

import io.coppice.capture.source.Plugin;
import io.coppice.capture.source.SourceChecks;
import io.coppice.capture.source.SourceObjects;
import io.coppice.capture.source.SourceTable;
import java.util.List;
import java.util.stream.Stream;

/// A line of what a statement reports.
///
/// @param kind `created`, `following`, `removed` or `warning`
public record Note(String kind, String detail) {
    static Note warning(String detail) {
        return new Note("warning", detail);
    }

    static List<Note> about(String kind, List<SourceObjects.Item> items) {
        return items.stream().map(item -> new Note(kind, item.kind() + " " + item.name())).toList();
    }

    static List<Note> following(SourceTable table, Plugin plugin) {
        return Stream.concat(
                        Stream.of(new Note("following", table.name().toString())),
                        SourceChecks.warnings(table, plugin).stream().map(Note::warning))
                .toList();
    }
}
