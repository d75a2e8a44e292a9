package io.coppice.capture.control;

import io.coppice.capture.follow.Capture;
import io.coppice.capture.follow.Handover;
import io.coppice.capture.follow.StreamGap;
import io.coppice.capture.follow.TableEdits;
import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.Identities;
import io.coppice.capture.source.Publications;
import io.coppice.capture.source.Selection;
import io.coppice.capture.source.ServerHistory;
import io.coppice.capture.source.Slot;
import io.coppice.capture.source.SourceCatalog;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceObjects;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Definition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// Sets a source up for a restored capture.
///
/// Nothing on the source tells an original that is gone from one that is paused, or whose server is
/// down. So the restored capture takes nothing over: it gets a slot, triggers and publications of
/// its own, and either capture can be dropped without harm to the other.
record Succession(Capture capture, SourceConnection source) {
    /// Goes on from a copy of the original's slot, if that still has every change since the backup.
    /// The capture stays stopped until the last commit, and a try that was cut can be repeated.
    List<Note> resume(Runnable checkAlive) {
        if (state().originalSlot().isEmpty()) {
            return List.of();
        }
        Optional<List<SourceTable>> published =
                original()
                        .filter(this::copySlot)
                        .flatMap(original -> catchUp(original, checkAlive));
        try (TableEdits edits = new TableEdits(capture.store(), capture.name())) {
            if (published.isEmpty()) {
                return copyAgain(edits);
            }
            List<Note> notes = new ArrayList<>();
            notes.add(
                    new Note(
                            "continued",
                            "from a copy of the replication slot "
                                    + original().orElseThrow().name()));
            notes.addAll(
                    Note.about("created", new SourceObjects(source, capture.footprint()).list()));
            notes.addAll(warningOfIdleSlot());
            edits.continueWith(published.get());
            edits.define(edits.definition().in(Definition.Mode.RUNNING, ""));
            edits.commit();
            return notes;
        }
    }

    /// Starts from a new slot and a new copy, and records the gap.
    List<Note> copyAgain(TableEdits edits) {
        List<Note> warning = warningOfIdleSlot();
        original().ifPresent(new Identities(source, capture.footprint())::share);
        List<Note> notes =
                new ArrayList<>(
                        Installation.run(
                                source,
                                capture.footprint(),
                                edits,
                                false,
                                "the capture was restored from a backup"));
        notes.addAll(warning);
        return notes;
    }

    /// Returns whether the capture now has a slot without a gap.
    private boolean copySlot(Footprint original) {
        if (!ServerHistory.of(source).identity().equals(capture.definition().server())
                || !isInstalled(original)) {
            return false;
        }
        Installation.check(source, capture.footprint(), state().selection());
        Slot own = new Slot(source, capture.footprint());
        own.copyFrom(original.name());
        // The original may move on at any moment, so it is the copy that is asked.
        return StreamGap.find(
                        capture.definition(), state().checkpoint(), ServerHistory.of(source), own)
                .isEmpty();
    }

    /// Follows the log up to a place from which the capture's own objects cover every transaction.
    /// Gives the tables as those objects publish them, or nothing if the log has a gap.
    private Optional<List<SourceTable>> catchUp(Footprint original, Runnable checkAlive) {
        Optional<String> token = new SourceObjects(source, original).token();
        if (token.isEmpty()) {
            return Optional.empty();
        }
        List<SourceTable> published = install(original);
        new Slot(source, capture.footprint()).awaitWriters(checkAlive);
        Capture borrowing =
                new Capture(
                        capture.store(),
                        capture.name(),
                        capture.definition(),
                        capture.url(),
                        capture.definition()
                                .owning(original.name())
                                .footprint(token.get())
                                .through(capture.footprint().slot()),
                        capture.spoolFolder(),
                        capture.views());
        return Handover.catchUp(borrowing, checkAlive) && isInstalled(original)
                ? Optional.of(published)
                : Optional.empty();
    }

    private List<SourceTable> install(Footprint original) {
        Selection selection = state().selection();
        SourceCatalog catalog = new SourceCatalog(source, capture.footprint());
        SourceObjects objects = new SourceObjects(source, capture.footprint());
        objects.create(capture.definition().settings().wantsEventTrigger(), selection);
        new Identities(source, capture.footprint()).share(original);
        catalog.describe(selection)
                .forEach(table ->
                        objects.follow(table, capture.definition().settings().isAppendOnly(table)));
        return catalog.describe(selection);
    }

    /// Without its slot, the original's triggers are silent.
    private boolean isInstalled(Footprint original) {
        return new Slot(source, original).status().isPresent()
                && new Publications(source, original).exist();
    }

    private List<Note> warningOfIdleSlot() {
        return original()
                .filter(original -> {
                    Slot slot = new Slot(source, original);
                    return slot.status().isPresent() && !slot.isActive();
                })
                .map(original ->
                        Note.warning(
                                "Nothing reads the original's slot, which holds WAL back. If the original is gone for good, run on the source: "
                                        + SourceObjects.removal(original)))
                .stream()
                .toList();
    }

    /// The name comes from a backup and goes into SQL, so only one that a capture can have counts.
    private Optional<Footprint> original() {
        return state().originalSlot()
                .filter(slot -> slot.matches("coppice_[a-z0-9_]+"))
                .map(slot ->
                        capture.definition().owning(slot).footprint(capture.footprint().token()));
    }

    private CaptureState state() {
        return CaptureState.of(capture.store().peek(), capture.name()).orElseThrow();
    }
}
