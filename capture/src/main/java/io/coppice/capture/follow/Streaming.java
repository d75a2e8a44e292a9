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

    /// Behind the source, or with only a position to store, larger commits matter more than prompt
    /// ones.
    private static final long LAZY_COMMIT_NANOS = Duration.ofSeconds(1).toNanos();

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
        long started = System.nanoTime();
        long committedAt = started;
        long stored = applier.position();
        boolean prompt = false;
        while (!connections.isClosed()) {
            try (Delivery delivery = stream.poll(TICK)) {
                if (delivery != null) {
                    applier.apply(delivery, connections::checkOpen);
                    prompt = delivery.transactions().isEmpty() ? prompt : !delivery.behind();
                }
            }
            boolean copiesDue = copies.isDue();
            if (applier.position() > stored
                    && (copiesDue
                            || applier.hasObserved()
                            || System.nanoTime() - committedAt
                                    > (prompt ? COMMIT_NANOS : LAZY_COMMIT_NANOS))) {
                applier.commit();
                stored = applier.position();
                stream.confirm(stored);
                committedAt = System.nanoTime();
                prompt = false;
                health.streamTrouble = null;
            }
            if (copiesDue && copies.isDue()) {
                copies.advance();
            }
        }
    }
}
