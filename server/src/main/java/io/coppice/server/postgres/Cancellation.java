package io.coppice.server.postgres;

import io.coppice.engine.schedule.QueryContext;
import org.jspecify.annotations.Nullable;

/// The statement that another thread's cancel request reaches. One that comes between statements
/// does nothing.
final class Cancellation {
    private @Nullable QueryContext running;
    private boolean closed;

    synchronized void watch(@Nullable QueryContext query) {
        running = query;
        if (closed) {
            cancel();
        }
    }

    synchronized void cancel() {
        if (running != null) {
            running.cancel();
        }
    }

    /// Also cancels the statements that are yet to start.
    synchronized void cancelAll() {
        closed = true;
        cancel();
    }
}
