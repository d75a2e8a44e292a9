package io.coppice.capture.schema;

import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.Publications;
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
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Reads the source's catalog, and keeps the publications and statement triggers in step with it.
public final class CatalogPoll {
    private final SourceConnection source;
    private final SourceCatalog catalog;
    private final SourceObjects objects;
    private final Publications publications;
    private final Slot slot;
    private final boolean publishes;
    private @Nullable List<SourceTable> last;
    private @Nullable Selection told;

    public CatalogPoll(SourceConnection source, Footprint footprint) {
        this.source = source;
        catalog = new SourceCatalog(source, footprint);
        publications = new Publications(source, footprint);
        publishes = footprint.plugin().publishes();
        objects = new SourceObjects(source, footprint);
        slot = new Slot(source, footprint);
    }

    /// Hands over what it sees, before the stream can reach that place, and gives the place. Unless
    /// it is `forced`, it writes nothing to a source whose catalog has not changed.
    ///
    /// @param known the OIDs of the leaves that are followed so far
    public OptionalLong run(
            Selection selection,
            Set<Long> known,
            Observation.Origin origin,
            boolean forced,
            Consumer<Observation> consumer) {
        if (!selection.equals(told) && attempt(() -> objects.select(selection))) {
            told = selection;
        }
        List<SourceTable> seen = catalog.describe(selection);
        if (!forced && seen.equals(last)) {
            return OptionalLong.empty();
        }
        attempt(publications::allowGenerated);
        List<SourceTable.Leaf> fresh = new ArrayList<>();
        for (SourceTable table : seen) {
            for (SourceTable.Leaf leaf : publications.misplaced(table)) {
                if (table.partitioned() && leaf.publication().isEmpty()) {
                    fresh.add(leaf);
                } else {
                    attempt(() -> source.briefly(() -> publications.publish(leaf)));
                }
            }
            table.leaves().stream()
                    .filter(leaf -> !publishes && !known.contains(leaf.oid()))
                    .forEach(fresh::add);
        }
        attempt(() -> publications.withdrawOthers(selection));
        attempt(() -> objects.trackActor(seen));
        return OptionalLong.of(observe(selection, fresh, origin, consumer));
    }

    /// Hands over what it sees and gives the place, but arranges nothing on the source.
    public long observe(
            Selection selection, Observation.Origin origin, Consumer<Observation> consumer) {
        return observe(selection, List.of(), origin, consumer);
    }

    private long observe(
            Selection selection,
            List<SourceTable.Leaf> fresh,
            Observation.Origin origin,
            Consumer<Observation> consumer) {
        AtomicLong position = new AtomicLong();
        source.briefly(() -> {
            Set<Long> empty = emptyAmong(fresh);
            Observation.Reading reading =
                    new Observation.Reading(
                            System.nanoTime(),
                            source.now(),
                            slot.inserted(),
                            Long.parseLong(source.value("SELECT pg_current_xact_id()::xid")));
            List<SourceTable> tables = catalog.describe(selection);
            Set<Long> gone = new HashSet<>(selection.known().keySet());
            tables.forEach(table -> gone.remove(table.oid()));
            Set<Long> hidden = catalog.existing(gone);
            gone.removeAll(hidden);
            // What was unlogged, or had another name, since it was found empty has rows that the
            // stream has not shown.
            Set<SourceTable.Leaf> unchanged =
                    tables.stream()
                            .flatMap(table -> table.leaves().stream())
                            .collect(Collectors.toSet());
            fresh.stream()
                    .filter(leaf -> !publishes && !unchanged.contains(leaf))
                    .forEach(leaf -> empty.remove(leaf.oid()));
            last = tables;
            position.set(slot.mark());
            consumer.accept(
                    new Observation(
                            origin,
                            position.get(),
                            reading,
                            tables,
                            gone,
                            hidden,
                            empty,
                            Set.of()));
        });
        return position.get();
    }

    /// A new leaf that stays empty until the stream tells of it needs no copy. Where that takes
    /// publishing it, a lock sees to that.
    private Set<Long> emptyAmong(List<SourceTable.Leaf> leaves) {
        Set<Long> empty = new HashSet<>();
        for (SourceTable.Leaf leaf : leaves) {
            source.execute("SAVEPOINT leaf");
            boolean done =
                    attempt(() -> {
                        if (publishes) {
                            publications.publish(leaf);
                            source.execute(
                                    "LOCK TABLE ONLY "
                                            + leaf.name().quoted()
                                            + " IN SHARE MODE NOWAIT");
                        }
                        if (source.holds(
                                "pg_relation_size(?::oid) = 0", String.valueOf(leaf.oid()))) {
                            empty.add(leaf.oid());
                        }
                    });
            source.execute(done ? "RELEASE leaf" : "ROLLBACK TO leaf");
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
