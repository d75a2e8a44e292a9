package io.coppice.capture.follow;

import io.coppice.capture.schema.CatalogPoll;
import io.coppice.capture.schema.Observation;
import io.coppice.capture.source.Connections;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceObjects;
import io.coppice.capture.state.CaptureState;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;

/// Brings a restored capture up to the present. The log since the backup holds the messages of the
/// original's triggers, and knows only the original's publications. So this reads with the
/// original's footprint, through the capture's own slot, and changes nothing that the original has.
public final class Handover {
    private Handover() {}

    /// Applies all that the source has committed. Returns false if the stream has a gap.
    public static boolean catchUp(Capture capture, Runnable checkAlive) {
        Observations observations = new Observations();
        CaptureHealth health = new CaptureHealth();
        try (Connections connections = new Connections(capture.url())) {
            long mark = mark(capture, connections, observations, health);
            while (true) {
                try {
                    return Streaming.run(
                                    capture,
                                    observations,
                                    health,
                                    connections,
                                    () -> {
                                        checkAlive.run();
                                        return !observations.includes(mark);
                                    })
                            .isEmpty();
                } catch (TableFailure failure) {
                    failure.loseTable(capture);
                }
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new CoppiceException(
                    ErrorCode.QUERY_WAS_CANCELLED, "The capture was stopped", interrupted);
        }
    }

    private static long mark(
            Capture capture,
            Connections connections,
            Observations observations,
            CaptureHealth health) {
        try (SourceConnection source = connections.open()) {
            health.triggerWorks = new SourceObjects(source, capture.footprint()).hasEventTriggers();
            return new CatalogPoll(source, capture.footprint())
                    .observe(
                            capture.read(CaptureState::selection),
                            health.triggerWorks
                                    ? Observation.Origin.AUDIT
                                    : Observation.Origin.POLL,
                            observations::add);
        }
    }
}
