package io.coppice.server.http;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.network.ConnectionBudget;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/// Bounds the number of connections, and closes those that wait too long for a request. Only the
/// event loop changes it.
final class OpenConnections {
    /// @param idle from a connection's start or its last answer, until its next statement starts
    record Limits(int connections, Duration idle) {
        static final Limits DEFAULT = new Limits(4096, Duration.ofHours(1));
    }

    /// A full server still listens to a few more, to say that it is full.
    private static final int TOLD_TO_LEAVE = 64;

    /// A connection that has sent no request yet has this long, at most.
    private static final Duration FIRST_REQUEST = Duration.ofMinutes(1);

    private final Limits limits;
    private final Set<HttpConnection> open = ConcurrentHashMap.newKeySet();

    OpenConnections(Limits limits) {
        this.limits = limits;
    }

    int count() {
        return open.size();
    }

    /// Lets a connection in until it closes, or turns it away.
    void admit(HttpConnection connection, Channel channel) {
        if (open.size() >= limits.connections + TOLD_TO_LEAVE
                || !ConnectionBudget.SHARED.tryAcquire()) {
            var _ = channel.close();
            return;
        }
        CoppiceException refusal = ConnectionBudget.SHARED.refusal();
        if (refusal != null) {
            connection.turnAway(refusal);
        } else if (open.size() >= limits.connections) {
            connection.turnAway(
                    new CoppiceException(
                            ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                            limits.connections + " connections are open already. Try again later"));
        }
        open.add(connection);
        var _ =
                channel.closeFuture()
                        .addListener(_ -> {
                            open.remove(connection);
                            ConnectionBudget.SHARED.release();
                        });
    }

    void closeIdle() {
        long now = System.nanoTime();
        open.forEach(connection ->
                connection.closeIfIdle(
                        now,
                        connection.isNew() && FIRST_REQUEST.compareTo(limits.idle) < 0
                                ? FIRST_REQUEST
                                : limits.idle));
    }
}
