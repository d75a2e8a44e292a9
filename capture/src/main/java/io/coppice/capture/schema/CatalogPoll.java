package io.coppice.capture.schema;

import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.Selection;
import io.coppice.capture.source.Slot;
import io.coppice.capture.source.SourceCatalog;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceException;
import io.coppice.capture.source.SourceObjects;
import io.coppice.capture.source.SourceTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/// Reads the source's catalog, and keeps the publications and statement triggers in step with it.
public final class CatalogPoll {
    private final SourceConnection source;
    private final SourceCatalog catalog;
    private final SourceObjects objects;
    private final Slot slot;
    private List<SourceTable> last = List.of();

    public CatalogPoll(SourceConnection source, Footprint footprint) {
        this.source = source;
        catalog = new SourceCatalog(source, footprint.name());
        objects = new SourceObjects(source, footprint);
        slot = new Slot(source, footprint);
    }

    /// Hands over what it sees, before the stream can reach that place, and gives the place. Unless
    /// it is `forced`, it writes nothing to a source whose catalog has not changed.
    public OptionalLong run(
            Selection selection,
            Observation.Origin origin,
            boolean forced,
            Consumer<Observation> consumer) {
        List<SourceTable> seen = catalog.describe(selection);
        if (!forced && seen.equals(last)) {
            return OptionalLong.empty();
        }
        List<SourceTable.Leaf> fresh = new ArrayList<>();
        for (SourceTable table : seen) {
            for (SourceTable.Leaf leaf : objects.misplaced(table)) {
                if (table.partitioned() && leaf.publication().isEmpty()) {
                    fresh.add(leaf);
                } else {
                    attempt(() -> source.briefly(() -> objects.publish(leaf)));
                }
            }
        }
        attempt(() -> objects.withdrawOthers(seen, selection));
        attempt(() -> objects.trackActor(seen));
        AtomicLong position = new AtomicLong();
        source.briefly(() -> {
            Set<Long> empty = publishPartitions(fresh);
            long readAt = System.nanoTime();
            last = catalog.describe(selection);
            Set<Long> gone = new HashSet<>(selection.known().keySet());
            last.forEach(table -> gone.remove(table.oid()));
            position.set(slot.mark());
            consumer.accept(
                    new Observation(origin, position.get(), readAt, last, gone, empty, Set.of()));
        });
        return OptionalLong.of(position.get());
    }

    /// A new partition that stays empty until it is published needs no copy. The lock sees to that.
    private Set<Long> publishPartitions(List<SourceTable.Leaf> leaves) {
        Set<Long> empty = new HashSet<>();
        for (SourceTable.Leaf leaf : leaves) {
            source.execute("SAVEPOINT partition");
            boolean published =
                    attempt(() -> {
                        objects.publish(leaf);
                        source.execute(
                                "LOCK TABLE ONLY "
                                        + leaf.name().quoted()
                                        + " IN SHARE MODE NOWAIT");
                        if (source.holds(
                                "pg_relation_size(?::oid) = 0", String.valueOf(leaf.oid()))) {
                            empty.add(leaf.oid());
                        }
                    });
            source.execute(published ? "RELEASE partition" : "ROLLBACK TO partition");
        }
        return empty;
    }

    /// A table that cannot be published now is copied later, which tries again and reports the
    /// reason.
    private static boolean attempt(Runnable step) {
        try {
            step.run();
            return true;
        } catch (SourceException refused) {
            return false;
        }
    }
}
