package io.coppice.cluster.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.cluster.peer.Account;
import io.coppice.cluster.peer.Address;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.engine.access.PrivateFile;
import io.coppice.sql.bind.Names;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The clusters that this server knows. They lie in the [PrivateFile] `clusters`, since they hold
/// passwords: a line for each, of URL-encoded words.
///
/// ```
/// NAME USER PASSWORD (ADDRESS,...)...
/// ```
public final class Clusters {
    private static final int VERSION = 1;

    private final PrivateFile file;
    private volatile NavigableMap<String, Cluster> known = new TreeMap<>();

    public Clusters(Path directory) {
        file =
                new PrivateFile(
                        directory, "clusters", VERSION, 0, "the definitions of all clusters");
        for (String line : file.read()) {
            List<String> words =
                    Stream.of(line.split(" ", -1))
                            .map(word -> URLDecoder.decode(word, UTF_8))
                            .toList();
            known.put(
                    words.getFirst(),
                    new Cluster(
                            words.getFirst(),
                            words.stream()
                                    .skip(3)
                                    .map(shard ->
                                            Stream.of(shard.split(",", -1))
                                                    .map(Address::of)
                                                    .toList())
                                    .toList(),
                            new Account(words.get(1), words.get(2))));
        }
    }

    public List<Cluster> all() {
        return List.copyOf(known.values());
    }

    public Optional<Cluster> find(String name) {
        return Names.match(name, known.keySet()).map(known::get);
    }

    public Cluster named(String name) {
        return find(name)
                .orElseThrow(() ->
                        new CoppiceException(
                                ErrorCode.CLUSTER_DOESNT_EXIST,
                                "This server knows no cluster "
                                        + name
                                        + ". Define it with CREATE CLUSTER."
                                        + Suggestions.hint(name, known.keySet())));
    }

    /// Adds, replaces or, without a cluster, removes.
    public synchronized void set(String name, @Nullable Cluster cluster) {
        NavigableMap<String, Cluster> next = new TreeMap<>(known);
        next.compute(name, (_, _) -> cluster);
        file.write(next.values().stream().map(Clusters::line).toList());
        known = next;
    }

    private static String line(Cluster cluster) {
        return Stream.concat(
                        Stream.of(
                                cluster.name(),
                                cluster.account().user(),
                                cluster.account().password()),
                        cluster.shards().stream()
                                .map(shard ->
                                        shard.stream()
                                                .map(Address::toString)
                                                .collect(Collectors.joining(","))))
                .map(word -> URLEncoder.encode(word, UTF_8))
                .collect(Collectors.joining(" "));
    }
}
