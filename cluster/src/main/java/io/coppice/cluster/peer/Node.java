package io.coppice.cluster.peer;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/// This process among the others.
///
/// @param zooKeeper the value of `--zookeeper`
/// @param address where the others reach this server; never known in a process that serves no port
public record Node(Peers peers, Optional<String> zooKeeper, CompletableFuture<Address> address) {
    public static Node alone() {
        return new Node(Peers.PLAIN, Optional.empty(), new CompletableFuture<>());
    }
}
