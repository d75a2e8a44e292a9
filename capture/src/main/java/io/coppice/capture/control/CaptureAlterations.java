package io.coppice.capture.control;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.follow.Capture;
import io.coppice.capture.follow.StreamGap;
import io.coppice.capture.follow.TableEdits;
import io.coppice.capture.mirror.Erasure;
import io.coppice.capture.mirror.StoredTables;
import io.coppice.capture.mirror.Writes;
import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.Publications;
import io.coppice.capture.source.Selection;
import io.coppice.capture.source.ServerHistory;
import io.coppice.capture.source.Slot;
import io.coppice.capture.source.SourceCatalog;
import io.coppice.capture.source.SourceChecks;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceException;
import io.coppice.capture.source.SourceName;
import io.coppice.capture.source.SourceObjects;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.source.SourceUrl;
import io.coppice.capture.state.CaptureSettings;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.ColumnChoice;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.state.Secrets;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.bind.Names;
import io.coppice.storage.table.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The forms of ALTER CAPTURE.
public record CaptureAlterations(Captures captures, String name, Runnable checkAlive) {
    private List<Note> editing(Function<TableEdits, List<Note>> change) {
        return captures.changing(
                name,
                () -> {
                    try (TableEdits edits = new TableEdits(captures.store(), name)) {
                        return change.apply(edits);
                    }
                });
    }

    private List<Note> redefining(UnaryOperator<Definition> change) {
        return editing(edits -> {
            edits.define(change.apply(edits.definition()));
            edits.applyRetention();
            edits.commit();
            return List.of();
        });
    }

    private List<Note> onSource(BiFunction<TableEdits, SourceConnection, List<Note>> change) {
        return editing(edits -> {
            try (SourceConnection source = SourceConnection.open(captures.open(name).url())) {
                return change.apply(edits, source);
            }
        });
    }

    private Footprint footprint() {
        return captures.open(name).footprint();
    }

    public List<Note> pause() {
        return redefining(definition ->
                definition.mode() == Definition.Mode.RUNNING
                        ? definition.in(Definition.Mode.PAUSED, "")
                        : definition);
    }

    /// A capture that stopped at a gap looks at its slot again, and stops again unless the gap was
    /// the fault of a wrong address.
    public List<Note> resume() {
        if (CaptureState.of(captures.store().peek(), name)
                .flatMap(CaptureState::originalSlot)
                .isPresent()) {
            return captures.changing(
                    name,
                    () -> {
                        Capture capture = captures.open(name);
                        try (SourceConnection source = SourceConnection.open(capture.url())) {
                            return new Succession(capture, source).resume(checkAlive);
                        }
                    });
        }
        return redefining(definition -> {
            if (definition.server().isEmpty()) {
                definition.checkRunning(name);
            }
            return definition.in(Definition.Mode.RUNNING, "");
        });
    }

    public List<Note> modify(Map<String, String> settings) {
        CaptureSettings _ = new CaptureSettings(settings).checkedAgainst(captures.store().cold());
        return redefining(definition -> definition.with(definition.settings().with(settings)));
    }

    /// For a table that is followed already, it changes the columns if any are named.
    public List<Note> addTable(SourceName wanted, ColumnChoice columns) {
        catchUpIfFollowed(wanted);
        return onSource((edits, source) -> {
            Footprint footprint = footprint();
            SourceTable table = new SourceCatalog(source, footprint).find(wanted);
            ColumnChoice choice = columns.checkedAgainst(table);
            if (edits.tables().stream()
                    .anyMatch(known ->
                            known.source().oid() == table.oid()
                                    && known.status() == FollowedTable.Status.FOLLOWED
                                    && (choice.equals(ColumnChoice.ALL)
                                            || choice.equals(known.choice())))) {
                return List.of();
            }
            new SourceChecks(source, footprint).tables(List.of(table)).finish();
            edits.define(edits.definition().listing(table.name(), choice));
            edits.follow(table, choice, "other columns were chosen");
            SourceObjects objects = new SourceObjects(source, footprint);
            objects.select(edits.selection());
            List<SourceObjects.Item> before = objects.list();
            Optional<SourceException> _ =
                    objects.follow(table, edits.definition().settings().isAppendOnly(table));
            List<Note> notes =
                    new ArrayList<>(
                            Note.about(
                                    "created",
                                    objects.list().stream()
                                            .filter(item -> !before.contains(item))
                                            .toList()));
            new SourceCatalog(source, footprint)
                    .describe(List.of(table.oid()))
                    .forEach(
                            arranged -> notes.addAll(Note.following(arranged, edits.definition())));
            notes.addAll(Note.erased(table.name(), edits.eraseLeftOut(table)));
            edits.commit();
            return notes;
        });
    }

    private void catchUpIfFollowed(SourceName wanted) {
        try (Transaction transaction = captures.store().begin()) {
            if (CaptureState.of(transaction.snapshot(), name)
                    .flatMap(state -> state.table(wanted.local()))
                    .isPresent()) {
                captures.catchUpIfConnected(name, checkAlive);
            }
        }
    }

    public List<Note> dropTable(SourceName wanted) {
        catchUpIfFollowed(wanted);
        return onSource((edits, source) -> {
            FollowedTable table = followed(edits, wanted);
            edits.define(edits.definition().listing(table.source().name(), null));
            edits.remove(table, "the table was taken out of the capture");
            new SourceObjects(source, footprint()).unfollowOthers(edits.selection());
            edits.commit();
            return List.of();
        });
    }

    private FollowedTable followed(TableEdits edits, SourceName wanted) {
        return named(
                edits.tables().stream()
                        .filter(table ->
                                table.status() == FollowedTable.Status.FOLLOWED
                                        || table.status() == FollowedTable.Status.SUSPENDED)
                        .toList(),
                wanted);
    }

    private FollowedTable named(List<FollowedTable> tables, SourceName wanted) {
        Map<String, FollowedTable> byName =
                tables.stream().collect(Collectors.toMap(FollowedTable::name, table -> table));
        return Names.match(wanted.local(), byName.keySet())
                .map(byName::get)
                .orElseThrow(() ->
                        new CoppiceException(
                                ErrorCode.UNKNOWN_TABLE,
                                "The capture "
                                        + name
                                        + " follows no table "
                                        + wanted
                                        + "."
                                        + Suggestions.hint(wanted.local(), byName.keySet())));
    }

    /// A stream that does not catch up first is left behind, with its slot.
    public List<Note> resync(@Nullable SourceName wanted) {
        boolean stuck = !captures.catchUpIfRunning(name, checkAlive);
        return onSource((edits, source) -> {
            FollowedTable chosen = wanted == null ? null : followed(edits, wanted);
            if (edits.originalSlot().isPresent()) {
                return new Succession(captures.open(name), source).copyAgain(edits);
            }
            if (stuck || !continuesAt(source, edits)) {
                return Installation.run(
                        source,
                        footprint(),
                        edits,
                        false,
                        stuck ? "the stream could not be read" : "the slot lost changes");
            }
            if (chosen == null) {
                new SourceObjects(source, footprint())
                        .create(
                                edits.definition().settings().wantsEventTrigger(),
                                edits.selection());
            }
            (chosen == null ? edits.tables() : List.of(chosen))
                    .stream()
                            .filter(table -> table.status() == FollowedTable.Status.FOLLOWED)
                            .forEach(table -> edits.copyAgain(table, "RESYNC"));
            edits.commit();
            return List.of();
        });
    }

    /// Goes on from a new slot and a new copy.
    void skipAhead(String cause) {
        List<Note> _ =
                onSource((edits, source) ->
                        Installation.run(source, footprint(), edits, false, cause));
    }

    private static boolean continuesAt(SourceConnection source, TableEdits edits) {
        Footprint footprint = edits.definition().footprint("");
        return edits.definition().mode() != Definition.Mode.STOPPED
                && StreamGap.find(
                                edits.definition(),
                                edits.checkpoint(),
                                ServerHistory.of(source),
                                new Slot(source, footprint))
                        .isEmpty()
                && new Publications(source, footprint).exist();
    }

    /// Where the slot goes on, so does the stream. Any other server is set up, and its tables are
    /// copied.
    public List<Note> setConnection(SourceUrl url) {
        captures.catchUpIfConnected(name, checkAlive);
        return editing(edits -> {
            Definition before = edits.definition();
            Optional<Secrets.Entry> known = captures.secrets().read(before.objectName());
            Footprint footprint =
                    before.footprint(
                            known.map(Secrets.Entry::token)
                                    .orElseGet(() -> Footprint.randomHex(16)));
            Secrets.Entry entry = new Secrets.Entry(url.password(), footprint.token());
            try (SourceConnection source = SourceConnection.open(url)) {
                new SourceChecks(source, footprint).server().finish();
                boolean sameServer = ServerHistory.of(source).identity().equals(before.server());
                // A restored capture stays stopped, until it is told which slot to use.
                if (sameServer
                        && (edits.originalSlot().isPresent()
                                || (known.isPresent()
                                        && (url.toString().equals(before.url().toString())
                                                || continuesAt(source, edits))))) {
                    edits.define(before.at(url, before.server()));
                    captures.secrets().write(footprint.name(), entry);
                    edits.commit();
                    return List.of();
                }
                // OIDs mean nothing on another server, so only the names are checked before the old
                // one is given up.
                Installation.check(
                        source,
                        footprint,
                        sameServer
                                ? edits.selection()
                                : new Selection(
                                        false,
                                        edits.tables().stream()
                                                .filter(table ->
                                                        table.status()
                                                                == FollowedTable.Status.FOLLOWED)
                                                .map(table -> table.source().name())
                                                .toList(),
                                        Map.of(),
                                        List.of()));
                List<Note> notes =
                        new ArrayList<>(CaptureCreation.clean(captures, before, _ -> {}));
                notes.addAll(
                        Installation.run(
                                source, footprint, edits, false, "the capture moved to " + url));
                captures.secrets().write(footprint.name(), entry);
                return notes;
            }
        });
    }

    private void deleteColdObjects() {
        try {
            captures.store().sweep(checkAlive);
        } catch (CoppiceException failure) {
            throw new CoppiceException(
                    failure.code(),
                    "The values are erased from the tables, but old objects may still hold them. Those are deleted as soon as that is possible. "
                            + failure.getMessage(),
                    failure);
        }
    }

    /// Removes every value of a column that is no longer followed.
    public List<Note> eraseColumn(SourceName wanted, String column) {
        captures.catchUpIfConnected(name, checkAlive);
        return editing(edits -> {
            FollowedTable table = named(edits.tables(), wanted);
            ColumnLayout layout = table.stored().layout();
            Map<String, ColumnLayout.Held> byName = new HashMap<>();
            layout.stored(false)
                    .forEach(stored ->
                            layout.column(stored.id())
                                    .ifPresent(held -> byName.put(stored.name(), held)));
            String exact =
                    Names.match(column, byName.keySet())
                            .orElseThrow(() ->
                                    new CoppiceException(
                                            ErrorCode.NO_SUCH_COLUMN_IN_TABLE,
                                            "The table "
                                                    + table.name()
                                                    + " has no column "
                                                    + column
                                                    + "."
                                                    + Suggestions.hint(column, byName.keySet())));
            ColumnLayout.Held held = requireNonNull(byName.get(exact));
            if (held.number() != 0 && table.status() == FollowedTable.Status.FOLLOWED) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The column "
                                + exact
                                + " is followed. To leave it out and erase it, run ALTER CAPTURE "
                                + name
                                + " ADD TABLE "
                                + table.name()
                                + " EXCEPT ("
                                + exact
                                + ")");
            }
            edits.erase(table, List.of(held));
            edits.commit();
            deleteColdObjects();
            return Note.erased(table.source().name(), List.of(exact));
        });
    }

    /// Removes the past of the rows that meet a condition.
    ///
    /// @param binder gives the condition over some columns
    public List<Note> erase(SourceName wanted, Function<List<Column>, Expression> binder) {
        captures.catchUpIfConnected(name, checkAlive);
        return captures.changing(
                name,
                () -> {
                    Erasure.Counts counts;
                    try (Writes writes = new Writes(captures.store())) {
                        CaptureState state =
                                CaptureState.of(writes.transaction().snapshot(), name)
                                        .orElseThrow();
                        FollowedTable table = named(state.tables(), wanted);
                        Expression condition =
                                binder.apply(
                                        table.stored().layout().stored(false).stream()
                                                .filter(column ->
                                                        table.stored()
                                                                .layout()
                                                                .column(column.id())
                                                                .isPresent())
                                                .toList());
                        if (!condition.type().isInteger()) {
                            throw new CoppiceException(
                                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                                    "ERASE takes a condition, such as id = 7, and this one is "
                                            + condition.type());
                        }
                        counts =
                                new Erasure(
                                                writes,
                                                table,
                                                new StoredTables(
                                                                writes,
                                                                name,
                                                                state.definition().settings())
                                                        .logId(),
                                                condition,
                                                checkAlive)
                                        .run();
                        CaptureState.save(
                                writes.transaction(),
                                name,
                                table,
                                state.erased(table).and(counts.times()));
                        writes.commit();
                    }
                    captures.store().checkpoint();
                    deleteColdObjects();
                    return List.of(
                            new Note(
                                    "removed",
                                    counts.versions()
                                            + " versions and "
                                            + counts.changes()
                                            + " changes"));
                });
    }
}
