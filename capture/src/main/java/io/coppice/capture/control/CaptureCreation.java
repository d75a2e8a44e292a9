package io.coppice.capture.control;

import io.coppice.capture.change.LogRows;
import io.coppice.capture.follow.TableEdits;
import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.MissingPluginException;
import io.coppice.capture.source.Plugin;
import io.coppice.capture.source.SourceCatalog;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceException;
import io.coppice.capture.source.SourceName;
import io.coppice.capture.source.SourceObjects;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.source.SourceUrl;
import io.coppice.capture.state.CaptureSettings;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Checkpoint;
import io.coppice.capture.state.ColumnChoice;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.state.Secrets;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Transaction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/// CREATE CAPTURE and DROP CAPTURE.
public record CaptureCreation(Captures captures) {
    /// Sets the source up. The first copy follows in the background.
    ///
    /// @param tables none means all
    public List<Note> create(
            String name,
            boolean ifNotExists,
            SourceUrl url,
            Map<SourceName, ColumnChoice> tables,
            CaptureSettings settings) {
        return exists(name, ifNotExists)
                ? List.of()
                : captures.settingUp(
                        name,
                        () ->
                                exists(name, ifNotExists)
                                        ? List.of()
                                        : createNew(name, url, tables, settings));
    }

    private boolean exists(String name, boolean tolerated) {
        boolean exists =
                captures.find(name)
                        .filter(definition -> definition.mode() != Definition.Mode.DROPPED)
                        .isPresent();
        if (exists && !tolerated) {
            throw new CoppiceException(
                    ErrorCode.DATABASE_ALREADY_EXISTS, "The capture " + name + " already exists");
        }
        return exists;
    }

    private List<Note> createNew(
            String name,
            SourceUrl url,
            Map<SourceName, ColumnChoice> tables,
            CaptureSettings settings) {
        try {
            return createNew(name, url, tables, settings, settings.plugin());
        } catch (MissingPluginException missing) {
            if (settings.namesPlugin()) {
                throw missing;
            }
            return Stream.concat(
                            createNew(name, url, tables, settings, Plugin.PGOUTPUT).stream(),
                            Stream.of(
                                    Note.warning(
                                            "The source lacks test_decoding or does not allow it, so the capture reads pgoutput, which needs publications")))
                    .toList();
        }
    }

    private List<Note> createNew(
            String name,
            SourceUrl url,
            Map<SourceName, ColumnChoice> tables,
            CaptureSettings settings,
            Plugin plugin) {
        Optional<Definition> earlier = captures.find(name);
        Footprint footprint =
                new Footprint(
                        Footprint.newName(name),
                        plugin,
                        settings.tracksActor(),
                        Footprint.randomHex(16));
        try (SourceConnection source = SourceConnection.open(url)) {
            Map<SourceName, ColumnChoice> listed = new LinkedHashMap<>();
            tables.forEach((wanted, columns) -> {
                SourceTable table = new SourceCatalog(source, footprint).find(wanted);
                listed.put(table.name(), columns.checkedAgainst(table));
            });
            // It is stored before the source is touched, so that after a crash DROP CAPTURE knows
            // what to remove.
            Definition definition =
                    new Definition(
                            url.withPassword(null),
                            footprint.name(),
                            new Definition.Installed(
                                    footprint.plugin(), false, footprint.takesGenerated()),
                            earlier.map(Definition::server).orElse(""),
                            settings,
                            tables.isEmpty(),
                            listed,
                            Definition.Mode.STOPPED,
                            "Its set-up was cut short. Finish it with ALTER CAPTURE "
                                    + name
                                    + " RESYNC, or undo it with DROP CAPTURE",
                            earlier.map(old -> old.forgottenBefore(SourceTransaction.now()))
                                    .orElse(0L));
            Installation.check(source, footprint, definition.selection(List.of()));
            boolean newDatabase = reserve(name, definition, earlier.isEmpty());
            try (TableEdits edits = new TableEdits(captures.store(), name)) {
                captures.secrets()
                        .write(
                                footprint.name(),
                                new Secrets.Entry(url.password(), footprint.token()));
                return Installation.run(source, footprint, edits, true, "the capture was dropped");
            } catch (RuntimeException failure) {
                new SourceObjects(source, footprint).remove();
                release(name, earlier, newDatabase);
                captures.secrets().delete(footprint.name());
                throw failure;
            }
        }
    }

    /// Returns whether the database is new.
    private boolean reserve(String name, Definition definition, boolean first) {
        try (Transaction transaction = captures.store().begin()) {
            boolean newDatabase = !transaction.snapshot().databases().contains(name);
            if (newDatabase) {
                transaction.stage(new Change.CreateDatabase(name));
            } else if (first && transaction.snapshot().table(name, LogRows.TABLE) != null) {
                throw new CoppiceException(
                        ErrorCode.TABLE_ALREADY_EXISTS,
                        "The database "
                                + name
                                + " has a table "
                                + LogRows.TABLE
                                + " already. Rename it, or give the capture another name");
            }
            if (first) {
                CaptureState.save(transaction, name, Checkpoint.START);
            }
            CaptureState.save(transaction, name, definition);
            transaction.commit();
            return newDatabase;
        }
    }

    private void release(String name, Optional<Definition> earlier, boolean newDatabase) {
        try (Transaction transaction = captures.store().begin()) {
            earlier.ifPresentOrElse(
                    definition -> CaptureState.save(transaction, name, definition),
                    () -> CaptureState.forget(transaction, name));
            if (newDatabase && transaction.snapshot().tables(name).isEmpty()) {
                transaction.stage(new Change.DropDatabase(name));
            }
            transaction.commit();
        }
    }

    /// Cleans the source, and keeps the data.
    ///
    /// @param force whether to go on if the source cannot be cleaned
    public List<Note> drop(String name, boolean force) {
        return captures.changing(
                name,
                () -> {
                    try (TableEdits edits = new TableEdits(captures.store(), name)) {
                        Definition definition = edits.definition();
                        List<Note> notes =
                                clean(
                                        captures,
                                        definition,
                                        failure -> {
                                            // A restored capture has put nothing on the source yet.
                                            if (!force && edits.originalSlot().isEmpty()) {
                                                throw new CoppiceException(
                                                        failure.code(),
                                                        failure.getMessage()
                                                                + ". What the capture has on the source would stay, and a slot holds WAL back. To drop the capture all the same, add FORCE",
                                                        failure);
                                            }
                                        });
                        edits.tables().stream()
                                .filter(table -> table.status() == FollowedTable.Status.FOLLOWED)
                                .forEach(table -> edits.remove(table, "the capture was dropped"));
                        edits.define(definition.in(Definition.Mode.DROPPED, ""));
                        edits.commit();
                        captures.secrets().delete(definition.objectName());
                        return notes;
                    }
                });
    }

    /// Removes all that a capture has on its source, or else says how to.
    static List<Note> clean(
            Captures captures, Definition definition, Consumer<SourceException> onFailure) {
        Footprint footprint = definition.footprint("");
        try (SourceConnection source =
                SourceConnection.open(
                        definition
                                .url()
                                .withPassword(
                                        captures.secrets()
                                                .read(footprint.name())
                                                .map(Secrets.Entry::password)
                                                .orElse(null)))) {
            SourceObjects objects = new SourceObjects(source, footprint);
            List<Note> notes = Note.about("removed", objects.list());
            objects.remove();
            return notes;
        } catch (SourceException failure) {
            onFailure.accept(failure);
            return List.of(
                    Note.warning(
                            "Could not clean "
                                    + definition.url()
                                    + " ("
                                    + failure.getMessage()
                                    + "). If it still runs, run there: "
                                    + SourceObjects.removal(footprint)));
        }
    }
}
