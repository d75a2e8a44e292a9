package io.coppice.capture.state;

import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.Selection;
import io.coppice.capture.source.SourceName;
import io.coppice.capture.source.SourceUrl;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.capture.value.Document;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// A capture, whose name is that of its database.
///
/// @param url without the password
/// @param objectName of what it keeps on the source
/// @param server tells the source's database from all others
/// @param listed the tables that were named, with their columns
/// @param problem why it has stopped
/// @param forgotten the time before which earlier settings of the retention have removed history
public record Definition(
        SourceUrl url,
        String objectName,
        String server,
        CaptureSettings settings,
        boolean followsAll,
        Map<SourceName, ColumnChoice> listed,
        Mode mode,
        String problem,
        long forgotten) {
    /// Stored state holds these names.
    public enum Mode {
        RUNNING,
        PAUSED,
        /// The slot has a gap, or the set-up was cut short.
        STOPPED,
        /// Only the data is left.
        DROPPED
    }

    public Definition in(Mode wanted, String why) {
        return new Definition(
                url, objectName, server, settings, followsAll, listed, wanted, why, forgotten);
    }

    public Definition at(SourceUrl wanted, String identity) {
        return new Definition(
                wanted.withPassword(null),
                objectName,
                identity,
                settings,
                followsAll,
                listed,
                mode,
                problem,
                forgotten);
    }

    public Definition with(CaptureSettings wanted) {
        return new Definition(
                url,
                objectName,
                server,
                wanted,
                followsAll,
                listed,
                mode,
                problem,
                forgottenBefore(SourceTransaction.now()));
    }

    /// With a table among those named, or without `columns` no longer so.
    public Definition listing(SourceName table, @Nullable ColumnChoice columns) {
        Map<SourceName, ColumnChoice> all = new LinkedHashMap<>(listed);
        all.compute(table, (_, _) -> columns);
        return new Definition(
                url, objectName, server, settings, followsAll, all, mode, problem, forgotten);
    }

    /// The time before which versions may be missing.
    public long forgottenBefore(long now) {
        return Math.max(
                forgotten,
                settings.historyRetention()
                        .map(span -> now - span.toSeconds() * 1_000_000)
                        .orElse(0L));
    }

    public void checkRunning(String name) {
        String obstacle =
                switch (mode) {
                    case RUNNING -> "";
                    case PAUSED -> "is paused. Run ALTER CAPTURE " + name + " RESUME";
                    case STOPPED -> "has stopped. " + problem;
                    case DROPPED -> "was dropped";
                };
        if (mode != Mode.RUNNING) {
            throw new CoppiceException(
                    ErrorCode.POSTGRESQL_REPLICATION_INTERNAL_ERROR,
                    "The capture " + name + " " + obstacle);
        }
    }

    public Selection selection(List<FollowedTable> tables) {
        return new Selection(
                followsAll,
                List.copyOf(listed.keySet()),
                tables.stream()
                        .filter(table -> table.source().oid() > 0)
                        .collect(
                                Collectors.toMap(
                                        table -> table.source().oid(),
                                        table -> table.status() != FollowedTable.Status.REMOVED)));
    }

    public Footprint footprint(String token) {
        return new Footprint(objectName, settings.plugin(), settings.tracksActor(), token);
    }

    Document toDocument() {
        return new Document()
                .with("url", url)
                .with("objects", objectName)
                .with("server", server)
                .with("settings", settings.toDocument())
                .with("all", followsAll)
                .with(
                        "listed",
                        listed.entrySet().stream()
                                .map(table ->
                                        table.getKey()
                                                .toDocument()
                                                .with("columns", table.getValue().toDocument()))
                                .toList())
                .with("mode", mode)
                .with("problem", problem)
                .with("forgotten", forgotten);
    }

    static Definition of(Document document) {
        Map<SourceName, ColumnChoice> listed = new LinkedHashMap<>();
        document.documents("listed", table -> table)
                .forEach(table ->
                        listed.put(
                                SourceName.of(table),
                                ColumnChoice.from(table.document("columns"))));
        return new Definition(
                SourceUrl.parse(document.text("url")),
                document.text("objects"),
                document.text("server"),
                CaptureSettings.of(document.document("settings")),
                document.flag("all"),
                listed,
                Mode.valueOf(document.text("mode")),
                document.text("problem"),
                document.number("forgotten"));
    }
}
