package io.coppice.capture.follow;

import io.coppice.capture.source.Connections;
import io.coppice.capture.source.Slot;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.stream.Delivery;
import io.coppice.capture.stream.Replication;
import java.time.Duration;
import java.util.Optional;

/// Follows the source over one connection, from the stored position until something fails or it is
/// stopped.
final class Streaming {
    private static final Duration TICK = Duration.ofMillis(10);
    private static final long COMMIT_NANOS = Duration.ofMillis(200).toNanos();

    private static final long IDLE_COMMIT_NANOS = Duration.ofSeconds(1).toNanos();

    /// Behind the source, large commits matter more than prompt ones.
    private static final long BEHIND_COMMIT_NANOS = Duration.ofSeconds(5).toNanos();

    private Streaming() {}

    /// Returns the gap that ended it, if one did.
    static Optional<String> run(
            Capture capture, Observations observations, Health health, Connections connections)
            throws InterruptedException {
        try (Applier applier =
                capture.read(state -> new Applier(capture, state, observations, connections))) {
            Optional<String> gap = gap(capture, connections, applier.position(), true);
            if (gap.isPresent()) {
                return gap;
            }
            try (SourceConnection source = connections.forReplication();
                    Replication stream =
                            new Replication(
                                    source,
                                    capture.footprint(),
                                    applier.position(),
                                    capture.definition().settings().actorPrefix(),
                                    capture.spoolFolder());
                    Copies copies = new Copies(capture, applier, health)) {
                // Only now that the slot is taken can nobody else move it.
                gap = gap(capture, connections, applier.position(), false);
                if (gap.isEmpty()) {
                    stream.start();
                    health.connected = true;
                    follow(stream, applier, copies, health, connections);
                }
                return gap;
            } finally {
                health.connected = false;
            }
        }
    }

    private static Optional<String> gap(
            Capture capture, Connections connections, long position, boolean checksServer) {
        try (SourceConnection source = connections.open()) {
            Slot slot = new Slot(source, capture.footprint());
            return checksServer && !slot.serverIdentity().equals(capture.definition().server())
                    ? Optional.of(
                            capture.definition().url()
                                    + " is now another database than the one that was copied")
                    : slot.gapAfter(position);
        }
    }

    private static void follow(
            Replication stream,
            Applier applier,
            Copies copies,
            Health health,
            Connections connections)
            throws InterruptedException {
        long committedAt = System.nanoTime();
        long heardAt = committedAt;
        long stored = applier.position();
        long interval = IDLE_COMMIT_NANOS;
        while (!connections.isClosed()) {
            try (Delivery delivery = stream.poll(TICK)) {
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
            boolean copiesDue = copies.isDue();
            if (applier.position() > stored
                    && (copiesDue
                            || applier.hasObserved()
                            || System.nanoTime() - committedAt > interval)) {
                applier.commit();
                stored = applier.position();
                stream.confirm(stored);
                committedAt = System.nanoTime();
                interval = IDLE_COMMIT_NANOS;
                health.streamTrouble = null;
            }
            if (copiesDue && copies.isDue()) {
                copies.advance();
            }
        }
    }
}
