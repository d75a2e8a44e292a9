package io.coppice.cluster.replica.transfer;

import io.coppice.cluster.peer.Peers;
import io.coppice.cluster.replica.keeper.Roster;
import io.coppice.cluster.replica.log.LogEntry;
import io.coppice.cluster.replica.log.SharedFile;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Gatherers;

/// One replica's calls to the others.
///
/// @param self its name
public record Calls(Peers peers, String generation, String self, Supplier<String> secret) {
    /// A replica that works shows it every second.
    private static final Duration SILENCE = Duration.ofSeconds(10);

    private static final int LOOKED_UP_AT_ONCE = 4_000;

    private FileRequest request(
            Roster.Member other, FileRequest.Kind kind, List<SharedFile> files) {
        return new FileRequest(generation, other.name(), self, LogEntry.newId(), kind, files);
    }

    private InputStream send(Roster.Member other, FileRequest request) throws IOException {
        return peers.call(
                other.address().orElseThrow(() -> new IOException("it is not active")),
                FileRequest.SERVICE,
                null,
                request.signed(secret.get()),
                SILENCE);
    }

    private List<SharedFile> ask(Roster.Member other, FileRequest.Kind kind, List<SharedFile> files)
            throws IOException {
        FileRequest request = request(other, kind, files);
        try (InputStream answer = send(other, request)) {
            return request.readAnswer(answer, secret.get());
        }
    }

    InputStream fetch(Roster.Member other, SharedFile file) throws IOException {
        return send(other, request(other, FileRequest.Kind.FETCH, List.of(file)));
    }

    /// Returns once another replica has these files on its disk.
    void place(Roster.Member other, List<SharedFile> files) throws IOException {
        if (ask(other, FileRequest.Kind.HOLD, files).size() < files.size()) {
            throw new IOException("it has not kept the parts");
        }
    }

    /// Those of some files that another replica does not have.
    public List<SharedFile> lacking(Roster.Member other, List<SharedFile> files)
            throws IOException {
        Set<SharedFile> lacking = new LinkedHashSet<>(files);
        for (List<SharedFile> some :
                files.stream().gather(Gatherers.windowFixed(LOOKED_UP_AT_ONCE)).toList()) {
            ask(other, FileRequest.Kind.LOOK_UP, some).forEach(lacking::remove);
        }
        return List.copyOf(lacking);
    }

    public static String describe(Roster.Member other, Exception failure) {
        return other.name()
                + other.address().map(address -> " at " + address).orElse("")
                + ": "
                + Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }
}
