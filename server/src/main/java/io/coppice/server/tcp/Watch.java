package io.coppice.server.tcp;

import io.coppice.engine.network.Listener;
import io.coppice.engine.schedule.Canceller;
import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/// Attends to a client while the connection's own thread runs its statement: it reports now and
/// then, and cancels the statement if the client asks for that or goes away. A statement that ends
/// within the first interval costs no thread.
final class Watch {
    private static final Duration INTERVAL = Duration.ofMillis(100);

    private final PacketSocket wire;
    private final Canceller canceller;
    private final Runnable report;
    private final Object reading = new Object();
    private @Nullable Future<?> planned;
    private volatile boolean stopped;
    private volatile boolean cancelled;

    Watch(PacketSocket wire, Canceller canceller, Runnable report) {
        this.wire = wire;
        this.canceller = canceller;
        this.report = report;
    }

    void start(Listener<?> listener) {
        planned = listener.later(INTERVAL, this::attend);
    }

    private void attend() {
        synchronized (reading) {
            try {
                while (!stopped) {
                    int type = wire.peek(INTERVAL);
                    if (!handle(type)) {
                        return;
                    }
                }
            } catch (RuntimeException | Error _) {
                // Half a packet may have been written.
                wire.close();
                canceller.cancel();
            }
        }
    }

    /// Returns whether there is more to watch for.
    private synchronized boolean handle(int type) {
        if (stopped) {
            return false;
        }
        switch (type) {
            case PacketSocket.NOTHING -> report.run();
            case PacketSocket.KEEP_ALIVE -> wire.skip();
            case PacketSocket.CANCEL, PacketSocket.END -> {
                cancelled = type == PacketSocket.CANCEL;
                canceller.cancel();
                return false;
            }
            default -> {
                // The client has sent its next request early. That waits its turn.
                return false;
            }
        }
        return true;
    }

    /// Whether the client has asked to cancel.
    boolean isCancelled() {
        return cancelled;
    }

    /// After this, it reports no more.
    synchronized void stop() {
        stopped = true;
        if (planned != null) {
            planned.cancel(false);
        }
    }

    /// Waits until it has let go of the socket, as it does once a packet comes.
    void awaitEnd() {
        synchronized (reading) {
            stop();
        }
    }
}
