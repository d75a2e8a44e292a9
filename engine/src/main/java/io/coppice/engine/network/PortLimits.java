package io.coppice.engine.network;

import java.time.Duration;

/// What a port with a thread for each connection grants its clients.
///
/// @param login from connecting to being ready
/// @param idle between statements, outside a transaction block
/// @param patience between statements inside a block, and for a client that stops sending or
///   reading
public record PortLimits(int connections, Duration login, Duration idle, Duration patience) {
    public static final PortLimits DEFAULT =
            new PortLimits(128, Duration.ofSeconds(30), Duration.ofHours(8), Duration.ofMinutes(5));
}
