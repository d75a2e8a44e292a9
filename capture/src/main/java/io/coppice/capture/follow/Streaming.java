package io.coppice.capture.follow;

import io.coppice.capture.source.Connections;
import io.coppice.capture.source.ServerHistory;
import io.coppice.capture.source.Slot;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Checkpoint;
import io.coppice.capture.stream.Anchor;
import io.coppice.capture.stream.Delivery;
import io.coppice.capture.stream.SlotReader;
import io.coppice.capture.stream.StreamException;
import io.coppice.core.error.CoppiceException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/// Follows the source from the stored position, until something fails or it is stopped.
final class Streaming {
    private static final Duration TICK = Duration.ofMillis(10);
    private static final long COMMIT_NANOS = Duration.ofMillis(200).toNanos();
    private static final long IDLE_COMMIT_NANOS = Duration.ofSeconds(1).toNanos();

    /// Behind the source, large commits matter more than prompt ones.
    private static final long BEHIND_COMMIT_NANOS = Duration.ofSeconds(5).toNanos();

    /// While the source writes nothing, only the time is new.
    private static final long SILENT_COMMIT_NANOS = Duration.ofMinutes(1).toNanos();

    private static final long ADVANCE_NANOS = Duration.ofSeconds(5).toNanos();

    /// No more than this part of the time goes into advancing the slot, which reads the log from
    /// its oldest open transaction.
    private static final int ADVANCE_FACTOR = 20;

    private final Capture capture;
    private final CaptureHealth health;
    private final Connections connections;
    private final Applier applier;
    private final Copies copies;
    private final Checkpoint start;

    /// Tells when to end. With it, no table is copied.
    private final @Nullable BooleanSupplier hasArrived;

    private long stored;
    private long committedAt = System.nanoTime();
    private long advanceAt = committedAt + ADVANCE_NANOS;

    /// The last position that the source may be told of, and the last that it was told of without
    /// the stream.
    private long durable;

    private long advanced;

    private Streaming(
            Capture capture,
            CaptureHealth health,
            Connections connections,
            Applier applier,
            Copies copies,
            Checkpoint start,
            @Nullable BooleanSupplier hasArrived) {
        this.hasArrived = hasArrived;
        this.capture = capture;
        this.health = health;
        this.connections = connections;
        this.applier = applier;
        this.copies = copies;
        this.start = start;
        stored = applier.position();
    }

    /// Returns the gap that ended it, if one did.
    static Optional<StreamGap> run(
            Capture capture,
            Observations observations,
            CaptureHealth health,
            Connections connections,
            @Nullable BooleanSupplier hasArrived)
            throws InterruptedException {
        Checkpoint checkpoint = capture.read(CaptureState::checkpoint);
        ServerHistory server;
        long confirmed;
        try (SourceConnection source = connections.open()) {
            server = ServerHistory.of(source);
            Slot slot = new Slot(source, capture.footprint());
            Optional<StreamGap> gap =
                    StreamGap.find(capture.definition(), checkpoint, server, slot);
            if (gap.isPresent()) {
                return gap;
            }
            confirmed = slot.status().map(Slot.Status::confirmed).orElse(0L);
        }
        if (server.timeline() != checkpoint.timeline()) {
            observations.clear();
        }
        // A standby that took over may have used the positions between the last transaction and the
        // stored one for its own.
        Anchor anchor = checkpoint.last().beyond(Math.min(confirmed, checkpoint.position()));
        try (Applier applier =
                        capture.read(state ->
                                new Applier(
                                        capture,
                                        state,
                                        anchor,
                                        server.timeline(),
                                        observations,
                                        health,
                                        connections));
                Copies copies = new Copies(capture, applier, health)) {
            return new Streaming(
                            capture, health, connections, applier, copies, checkpoint, hasArrived)
                    .run();
        } catch (StreamException failure) {
            if (!failure.hasDiverged()) {
                throw failure;
            }
            return Optional.of(new StreamGap(failure.getMessage(), true));
        } finally {
            health.connected = false;
            health.silence = () -> Duration.ZERO;
        }
    }

    private Optional<StreamGap> run() throws InterruptedException {
        while (goesOn()) {
            try (SourceConnection replication = connections.forReplication();
                    SlotReader stream =
                            new SlotReader(
                                    replication,
                                    capture.footprint(),
                                    applier.last().beyond(advanced),
                                    capture.definition().settings().actorPrefix(),
                                    capture.spoolFolder())) {
                // Only now that the slot is taken can nobody else move it.
                try (SourceConnection source = connections.open()) {
                    Optional<String> gap = new Slot(source, capture.footprint()).gapAfter(stored);
                    if (gap.isPresent()) {
                        return gap.map(cause -> new StreamGap(cause, false));
                    }
                }
                stream.start();
                health.silence = stream::silence;
                health.connected = true;
                follow(stream);
            }
            if (goesOn()) {
                advance();
            }
        }
        return Optional.empty();
    }

    private boolean goesOn() {
        return !connections.isClosed() && (hasArrived == null || !hasArrived.getAsBoolean());
    }

    /// Returns with all committed, when it is stopped or the slot is to be advanced.
    private void follow(SlotReader stream) throws InterruptedException {
        long heardAt = System.nanoTime();
        long interval = IDLE_COMMIT_NANOS;
        while (goesOn() && !isAdvanceDue(stream)) {
            try (Delivery delivery = poll(stream)) {
                if (delivery != null) {
                    applier.apply(delivery, connections::checkOpen);
                    if (!delivery.transactions().isEmpty()) {
                        interval = delivery.behind() ? BEHIND_COMMIT_NANOS : COMMIT_NANOS;
                        heardAt = System.nanoTime();
                    }
                }
            }
            if (System.nanoTime() - heardAt > COMMIT_NANOS) {
                interval = Math.min(interval, IDLE_COMMIT_NANOS);
            }
            boolean copiesDue = hasArrived == null && copies.isDue();
            long waited = System.nanoTime() - committedAt;
            if (applier.position() > stored
                    ? copiesDue || applier.hasObserved() || waited > interval
                    : waited > SILENT_COMMIT_NANOS) {
                commit();
                interval = IDLE_COMMIT_NANOS;
            }
            stream.confirm(Math.min(durable, health.confirmable));
            if (copiesDue && copies.isDue()) {
                copies.advance();
            }
        }
        commit();
    }

    /// What came before a failure of the stream is kept.
    private @Nullable Delivery poll(SlotReader stream) throws InterruptedException {
        try {
            return stream.poll(TICK);
        } catch (CoppiceException failure) {
            commit();
            throw failure;
        }
    }

    private void commit() {
        applier.commit();
        committedAt = System.nanoTime();
        if (applier.position() > stored) {
            stored = applier.position();
            durable = stored;
            if (stored > start.position() || applier.last().time() != start.last().time()) {
                health.streamTrouble = null;
            }
        }
    }

    private boolean isAdvanceDue(SlotReader stream) {
        return health.wouldBeSynchronous
                && durable > advanced
                && System.nanoTime() - advanceAt > 0
                && !stream.isSpooling();
    }

    /// Tells the source what is stored in a way that no commit there can take for a standby's
    /// answer.
    private void advance() {
        long began = System.nanoTime();
        try (SourceConnection source = connections.open()) {
            new Slot(source, capture.footprint()).advance(durable);
        }
        advanced = durable;
        long now = System.nanoTime();
        advanceAt = now + Math.max(ADVANCE_NANOS, ADVANCE_FACTOR * (now - began));
    }
}
