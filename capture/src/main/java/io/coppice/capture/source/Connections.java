package io.coppice.capture.source;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/// Opens connections to one source, and cuts them all when the work that they serve is stopped.
public final class Connections implements AutoCloseable {
    private final SourceUrl url;
    private final Set<SourceConnection> opened = Collections.newSetFromMap(new WeakHashMap<>());
    private volatile boolean closed;

    public Connections(SourceUrl url) {
        this.url = url;
    }

    public SourceConnection open() {
        return register(SourceConnection.open(url));
    }

    public SourceConnection forReplication() {
        return register(SourceConnection.forReplication(url));
    }

    private synchronized SourceConnection register(SourceConnection connection) {
        opened.add(connection);
        if (closed) {
            connection.abort();
        }
        return connection;
    }

    public void checkOpen() {
        if (closed) {
            throw new CoppiceException(ErrorCode.QUERY_WAS_CANCELLED, "The capture was stopped");
        }
    }

    public boolean isClosed() {
        return closed;
    }

    @Override
    public synchronized void close() {
        closed = true;
        for (SourceConnection connection : opened) {
            Thread.startVirtualThread(() -> {
                connection.cancel();
                connection.abort();
            });
        }
        opened.clear();
    }
}
