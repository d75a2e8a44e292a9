package io.coppice.server.http;

import io.coppice.engine.network.Endpoint;
import io.coppice.engine.network.Logins;
import io.coppice.engine.spi.PeerService;
import io.coppice.server.console.Route;
import java.util.Map;
import java.util.function.Supplier;

/// What all connections of one server share.
///
/// @param metrics gives the answer to `/metrics`
/// @param peers by their paths
/// @param console by their paths
record Site(
        Endpoint endpoint,
        Logins logins,
        Sessions sessions,
        Statements statements,
        Supplier<String> metrics,
        Map<String, PeerService> peers,
        Map<String, Route> console) {}
