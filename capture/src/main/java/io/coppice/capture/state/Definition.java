package io.coppice.capture.state;

import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.Identities;
import io.coppice.capture.source.Plugin;
import io.coppice.capture.source.Selection;
import io.coppice.capture.source.SourceName;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.source.SourceUrl;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.capture.value.Document;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// A capture, whose name is that of its database.
///
/// @param url without the password
/// @param objectName of what it keeps on the source
/// @param installed what that is
/// @param server tells the source's database from all others
/// @param listed the tables that were named, with their columns
/// @param problem why it has stopped
/// @param forgotten the time before which earlier settings of the retention have removed history
public record Definition(
        SourceUrl url,
        String objectName,
        Installed installed,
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

    /// What the capture has on its source.
    ///
    /// @param plugin of its slot
    /// @param outdated whether it is as format version 1 had it, and is to be renewed at the next
    ///   connection
    /// @param takesGenerated as in [Footprint]. A capture of format version 1 or 2 goes on without
    ///   them, since its tables would otherwise have to be copied again.
    public record Installed(Plugin plugin, boolean outdated, boolean takesGenerated) {}

    public Definition renewed(Plugin plugin) {
        return new Definition(
                url,
                objectName,
                new Installed(plugin, false, installed.takesGenerated),
                server,
                settings,
                followsAll,
                listed,
                mode,
                problem,
                forgotten);
    }

    /// With another name for what it keeps on the source.
    public Definition owning(String objects) {
        return new Definition(
                url,
                objects,
                installed,
                server,
                settings,
                followsAll,
                listed,
                mode,
                problem,
                forgotten);
    }

    public Definition in(Mode wanted, String why) {
        return new Definition(
                url,
                objectName,
                installed,
                server,
                settings,
                followsAll,
                listed,
                wanted,
                why,
                forgotten);
    }

    public Definition at(SourceUrl wanted, String identity) {
        return new Definition(
                wanted.withPassword(null),
                objectName,
                installed,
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
                installed,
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
                url,
                objectName,
                installed,
                server,
                settings,
                followsAll,
                all,
                mode,
                problem,
                forgotten);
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
                                        table -> table.status() != FollowedTable.Status.REMOVED)),
                settings.appendOnly());
    }

    /// Why a table cannot be followed as it is described, if it cannot.
    public Optional<String> obstacle(SourceTable table) {
        return table.unidentified().isEmpty() || settings.isAppendOnly(table)
                ? Optional.empty()
                : Optional.of(Identities.remedy(table));
    }

    public Footprint footprint(String token) {
        return new Footprint(
                objectName,
                installed.plugin,
                settings.tracksActor(),
                token,
                installed.takesGenerated);
    }

    Document toDocument() {
        return new Document()
                .with("url", url)
                .with("objects", objectName)
                .with("plugin", installed.plugin)
                .with("outdated", installed.outdated)
                .with("generated", installed.takesGenerated)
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
        CaptureSettings settings = CaptureSettings.of(document.document("settings"));
        return new Definition(
                SourceUrl.parse(document.text("url")),
                document.text("objects"),
                document.has("plugin")
                        ? new Installed(
                                Plugin.valueOf(document.text("plugin")),
                                document.flag("outdated"),
                                document.flag("generated"))
                        : new Installed(
                                settings.namesPlugin() ? settings.plugin() : Plugin.PGOUTPUT,
                                true,
                                false),
                document.text("server"),
                settings,
                document.flag("all"),
                listed,
                Mode.valueOf(document.text("mode")),
                document.text("problem"),
                document.number("forgotten"));
    }
}
