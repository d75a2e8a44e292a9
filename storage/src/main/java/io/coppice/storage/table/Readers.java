package io.coppice.storage.table;

import static java.util.Objects.requireNonNull;

import io.coppice.storage.part.DiskPart;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Hands out the latest snapshot, and deletes a removed part once no reader can see it.
final class Readers {
    private final ArrayDeque<Generation> generations =
            new ArrayDeque<>(List.of(new Generation(Snapshot.EMPTY)));

    /// One snapshot's readers, and the parts that the next commit removed from it.
    private static final class Generation {
        @Nullable Snapshot snapshot;
        List<DiskPart> lastSeen = List.of();
        int readers;

        Generation(Snapshot snapshot) {
            this.snapshot = snapshot;
        }
    }

    /// A snapshot, whose files stay until `leave` has run.
    record Lease(Snapshot snapshot, Runnable leave, Supplier<Lease> another) {}

    synchronized Snapshot latest() {
        return requireNonNull(generations.getLast().snapshot);
    }

    synchronized Lease enter() {
        return enter(generations.getLast(), latest());
    }

    private synchronized Lease enter(Generation generation, Snapshot snapshot) {
        generation.readers++;
        return new Lease(
                snapshot,
                () -> leave(generation).forEach(DiskPart::delete),
                () -> enter(generation, snapshot));
    }

    void publish(Snapshot snapshot, List<DiskPart> removed) {
        advance(snapshot, removed).forEach(DiskPart::delete);
    }

    private synchronized List<DiskPart> advance(Snapshot snapshot, List<DiskPart> removed) {
        generations.getLast().lastSeen = removed;
        generations.getLast().snapshot = null;
        generations.add(new Generation(snapshot));
        return unseen();
    }

    private synchronized List<DiskPart> leave(Generation generation) {
        generation.readers--;
        return unseen();
    }

    private List<DiskPart> unseen() {
        List<DiskPart> parts = new ArrayList<>(0);
        while (generations.size() > 1 && generations.getFirst().readers == 0) {
            parts.addAll(generations.removeFirst().lastSeen);
        }
        return parts;
    }
}
