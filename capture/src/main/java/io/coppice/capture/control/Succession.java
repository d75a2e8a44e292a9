package io.coppice.capture.control;

import io.coppice.capture.follow.Capture;
import io.coppice.capture.follow.StreamGap;
import io.coppice.capture.follow.TableEdits;
import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.Publications;
import io.coppice.capture.source.ServerHistory;
import io.coppice.capture.source.Slot;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceObjects;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.Secrets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// Gives a restored capture a slot: that of its original, or a new one.
record Succession(Captures captures, Capture capture, TableEdits edits, SourceConnection source) {
    /// Takes over what the original has on the source, if nobody reads its slot and that still has
    /// every change since the backup. Otherwise it leaves all that alone.
    List<Note> resume() {
        if (edits.originalSlot().isEmpty()) {
            return List.of();
        }
        Optional<String> token =
                original()
                        .filter(this::isFreeAndWhole)
                        .flatMap(footprint -> new SourceObjects(source, footprint).token());
        if (token.isEmpty()) {
            return copyAgain();
        }
        String slot = original().orElseThrow().name();
        // An earlier set-up that failed may have left something under its own name.
        new SourceObjects(source, capture.footprint()).remove();
        captures.secrets().write(slot, new Secrets.Entry(capture.url().password(), token.get()));
        edits.define(edits.definition().owning(slot).in(Definition.Mode.RUNNING, ""));
        edits.forgetOriginalSlot();
        edits.commit();
        captures.secrets().delete(capture.footprint().name());
        return List.of(new Note("continued", "replication slot " + slot));
    }

    /// Sets the source up under the capture's own name, and records the gap.
    List<Note> copyAgain() {
        Optional<Footprint> idle =
                original()
                        .filter(footprint -> {
                            Slot slot = new Slot(source, footprint);
                            return slot.status().isPresent() && !slot.isActive();
                        });
        List<Note> notes =
                new ArrayList<>(
                        Installation.run(
                                source,
                                capture.footprint(),
                                edits,
                                false,
                                "the capture was restored from a backup"));
        idle.ifPresent(footprint ->
                notes.add(
                        Note.warning(
                                "Nothing reads the original's slot, which holds WAL back. If the original is gone for good, run on the source: "
                                        + SourceObjects.removal(footprint))));
        return notes;
    }

    /// The name comes from a backup and goes into SQL, so only one that a capture can have counts.
    private Optional<Footprint> original() {
        return edits.originalSlot()
                .filter(slot -> slot.matches("coppice_[a-z0-9_]+"))
                .map(slot ->
                        edits.definition().owning(slot).footprint(capture.footprint().token()));
    }

    private boolean isFreeAndWhole(Footprint original) {
        Slot slot = new Slot(source, original);
        return !slot.isActive()
                && StreamGap.find(
                                edits.definition(),
                                edits.checkpoint(),
                                ServerHistory.of(source),
                                slot)
                        .isEmpty()
                && new Publications(source, original).exist();
    }
}
