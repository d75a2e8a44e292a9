package io.coppice.cluster.topology;

import io.coppice.cluster.peer.Account;
import io.coppice.cluster.peer.Address;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/// Some shards, each with the addresses of its replicas in the order that they are tried.
public record Cluster(String name, List<List<Address>> shards, Account account) {
    private static final int MOST_SERVERS = 4096;

    public static Cluster of(Statement.CreateCluster create) {
        List<List<Address>> shards =
                create.shards().stream()
                        .map(shard -> shard.stream().map(Address::of).toList())
                        .toList();
        Set<Address> seen = new HashSet<>();
        shards.stream()
                .flatMap(List::stream)
                .forEach(address -> {
                    if (!seen.add(address)) {
                        throw new CoppiceException(
                                ErrorCode.BAD_ARGUMENTS,
                                address + " is listed twice, so its rows would count twice");
                    }
                });
        if (seen.size() > MOST_SERVERS) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "A cluster has at most " + MOST_SERVERS + " servers");
        }
        return new Cluster(create.name(), shards, new Account(create.user(), create.password()));
    }

    /// The statement that makes it known to another server. It holds the password.
    public String createStatement() {
        return "CREATE CLUSTER IF NOT EXISTS "
                + Quoting.string(name)
                + shards.stream()
                        .map(shard ->
                                shard.stream()
                                        .map(address -> Quoting.string(address.toString()))
                                        .collect(Collectors.joining(", ", " SHARD (", ")")))
                        .collect(Collectors.joining(","))
                + " USER "
                + Quoting.string(account.user())
                + " PASSWORD "
                + Quoting.string(account.password());
    }

    /// How a message names a shard, which is counted from 0 here and from 1 there.
    public String title(int shard) {
        return "Shard " + (shard + 1) + " of the cluster " + name;
    }
}
