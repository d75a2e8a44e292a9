package io.coppice.capture.follow;

import io.coppice.capture.schema.CatalogPoll;
import io.coppice.capture.schema.Observation;
import io.coppice.capture.source.Connections;
import io.coppice.capture.source.Slot;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceException;
import io.coppice.capture.source.SourceObjects;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureSettings;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Checkpoint;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Watches the slot and the catalog. It runs while a capture is paused too, since the publications
/// must go on following DDL, and the slot must not fill the source's disk.
final class Monitor {
    private static final int AUDIT_INTERVALS = 30;

    /// A large catalog is read no more than this part of the time.
    private static final int REST_FACTOR = 20;

    private static final int KEPT_SAMPLES = 600;

    private final Capture capture;
    private final Connections connections;
    private final Observations observations;
    private final CaptureHealth health;
    private final NavigableMap<Long, Long> clockAtPosition = new TreeMap<>();
    private final Derivations derivations;
    private @Nullable Link link;
    private long polledAt;
    private long pollNanos;
    private boolean hadTrigger = true;
    private boolean polled;
    private long caughtUpAt;

    /// What is left of the WAL beyond the limit that a running capture found at its start. Reading
    /// it frees the disk too, and loses nothing.
    private long backlogBytes = Long.MAX_VALUE;

    private record Link(SourceConnection source, CatalogPoll poll) {}

    Monitor(
            Capture capture,
            Connections connections,
            Observations observations,
            CaptureHealth health) {
        this.capture = capture;
        this.connections = connections;
        this.observations = observations;
        this.health = health;
        derivations = new Derivations(capture);
    }

    /// @param marks whether to read the catalog and mark the place, even if nothing has changed
    synchronized void tick(boolean marks) {
        try {
            OptionalLong _ = look(marks);
        } catch (RuntimeException failure) {
            health.monitorTrouble = CaptureHealth.troubleOf(failure);
        }
    }

    /// Reads the catalog now, and gives the position of that observation.
    synchronized long mark() {
        boolean wasConnected = link != null;
        try {
            return look(true).orElseThrow();
        } catch (SourceException failure) {
            if (!wasConnected) {
                throw failure;
            }
            // The connection may have been dead since before the source's last restart.
            return look(true).orElseThrow();
        }
    }

    private OptionalLong look(boolean forced) {
        try {
            if (link == null) {
                SourceConnection source = connections.open();
                source.limitSilence();
                new SourceObjects(source, capture.footprint()).renewDescriber();
                link = new Link(source, new CatalogPoll(source, capture.footprint()));
            }
            long clock = link.source.now();
            sample(link.source, clock);
            limitWal(link.source);
            derivations.refresh(link.source, forced);
            OptionalLong position = poll(link, forced, clock);
            health.monitorTrouble = null;
            return position;
        } catch (RuntimeException failure) {
            if (link != null) {
                link.source.abort();
                link = null;
            }
            throw failure;
        }
    }

    private void limitWal(SourceConnection source) {
        long limit = capture.definition().settings().maxRetainedWalBytes();
        long retained = health.sample().map(sample -> sample.slot().retainedBytes()).orElse(0L);
        boolean catchesUp =
                retained > limit && capture.definition().mode() == Definition.Mode.RUNNING;
        backlogBytes = catchesUp ? Math.min(backlogBytes, retained) : 0;
        if (limit == 0 || retained - backlogBytes <= limit) {
            return;
        }
        try {
            new StreamGap(
                            "The slot "
                                    + capture.footprint().name()
                                    + " held "
                                    + retained
                                    + " bytes of WAL, more than the "
                                    + limit
                                    + " of the setting "
                                    + CaptureSettings.MAX_RETAINED_WAL
                                    + ", and was given up so that the source's disk does not fill",
                            false)
                    .stop(capture);
        } finally {
            // The capture may be stuck just because nothing can be stored here.
            new Slot(source, capture.footprint()).drop();
        }
    }

    synchronized void refresh() {
        if (link != null) {
            try {
                sample(link.source, link.source.now());
            } catch (SourceException failure) {
                health.monitorTrouble = CaptureHealth.troubleOf(failure);
            }
        }
    }

    private void sample(SourceConnection source, long clock) {
        Checkpoint checkpoint = capture.read(CaptureState::checkpoint);
        health.wouldBeSynchronous = new Slot(source, capture.footprint()).wouldBeSynchronous();
        if (!health.wouldBeSynchronous) {
            health.confirmable = checkpoint.position();
        }
        health.sample =
                new Slot(source, capture.footprint())
                        .status()
                        .map(slot -> {
                            clockAtPosition.put(slot.written(), clock);
                            NavigableMap<Long, Long> reached =
                                    clockAtPosition.headMap(checkpoint.position(), true);
                            caughtUpAt =
                                    Math.max(
                                            Math.max(caughtUpAt, checkpoint.time()),
                                            reached.isEmpty() ? 0 : reached.lastEntry().getValue());
                            reached.clear();
                            if (clockAtPosition.size() > KEPT_SAMPLES) {
                                clockAtPosition.pollFirstEntry();
                            }
                            return new CaptureHealth.Sample(slot, clock, caughtUpAt);
                        })
                        .orElse(null);
    }

    private OptionalLong poll(Link open, boolean forced, long clock) {
        boolean hasTrigger = new SourceObjects(open.source, capture.footprint()).hasEventTriggers();
        health.ddlTracking = hasTrigger ? "event trigger" : "polling";
        boolean failed = observations.takeDistrust();
        boolean trusted = hasTrigger && hadTrigger && !failed;
        long interval =
                Math.max(
                                capture.definition().settings().pollInterval().toNanos(),
                                REST_FACTOR * pollNanos)
                        * (trusted ? AUDIT_INTERVALS : 1);
        long start = System.nanoTime();
        hadTrigger = trusted;
        health.triggerWorks = trusted;
        Slot slot = new Slot(open.source, capture.footprint());
        if (polled && !forced && !failed && start - polledAt < interval) {
            observations.add(new Observations.Tick(clock, slot.inserted(), false));
            return OptionalLong.empty();
        }
        List<FollowedTable> tables = capture.read(CaptureState::tables);
        OptionalLong position =
                open.poll.run(
                        capture.definition().selection(tables),
                        tables.stream()
                                .flatMap(table -> table.source().leaves().stream())
                                .map(SourceTable.Leaf::oid)
                                .collect(Collectors.toSet()),
                        trusted ? Observation.Origin.AUDIT : Observation.Origin.POLL,
                        forced || failed || (hasTrigger && !trusted),
                        capture.definition().mode() == Definition.Mode.RUNNING
                                ? observations::add
                                : _ -> {});
        if (position.isEmpty()) {
            observations.add(new Observations.Tick(clock, slot.inserted(), true));
        }
        hadTrigger = hasTrigger;
        polled = true;
        polledAt = start;
        pollNanos = position.isPresent() ? pollNanos : System.nanoTime() - start;
        return position;
    }
}
