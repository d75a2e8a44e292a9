package io.coppice.engine.schedule;

import org.jspecify.annotations.Nullable;

/// Lets any thread cancel a statement, before it has begun too.
public final class Canceller {
    private volatile @Nullable QueryContext query;
    private volatile boolean cancelled;

    public void started(QueryContext started) {
        query = started;
        if (cancelled) {
            started.cancel();
        }
    }

    public void cancel() {
        cancelled = true;
        QueryContext running = query;
        if (running != null) {
            running.cancel();
        }
    }
}
