package io.coppice.postgres.wire;

import io.coppice.engine.network.PortLimits;
import java.time.Duration;

/// What the server grants its clients.
///
/// @param messageBytes of one message, of one row of COPY, and of a connection's named statements
///   or portals together
/// @param statements prepared statements of one connection
/// @param portals of one connection
/// @param login from connecting to being ready
/// @param idle between statements, outside a transaction block
/// @param patience between statements inside a block, and for a client that stops sending or
///   reading
public record ServerLimits(
        int connections,
        int messageBytes,
        int statements,
        int portals,
        Duration login,
        Duration idle,
        Duration patience) {
    public static final ServerLimits DEFAULT =
            new ServerLimits(
                    PortLimits.DEFAULT.connections(),
                    64 << 20,
                    4096,
                    32,
                    PortLimits.DEFAULT.login(),
                    PortLimits.DEFAULT.idle(),
                    PortLimits.DEFAULT.patience());
}
