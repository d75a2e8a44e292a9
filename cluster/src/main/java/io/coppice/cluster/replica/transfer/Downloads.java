package io.coppice.cluster.replica.transfer;

import io.coppice.cluster.replica.copy.LocalCopy;
import io.coppice.cluster.replica.keeper.Roster;
import io.coppice.cluster.replica.log.SharedFile;
import io.coppice.cluster.replica.log.SharedPart;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;

/// Fetches the files that a replica lacks into its inbox, a few at a time, each from whichever
/// replica has it.
public final class Downloads {
    private static final int AT_ONCE = 4;
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(500);

    private final Calls calls;
    private final LocalCopy copy;
    private final Executor threads;
    private final Runnable onArrival;
    private final Map<String, CompletableFuture<Optional<String>>> running =
            new ConcurrentHashMap<>();
    private final Map<String, Long> received = new ConcurrentHashMap<>();
    private final Map<String, Failure> failures = new ConcurrentHashMap<>();
    // A replica that has not answered is asked last, until it does.
    private final Set<String> silent = ConcurrentHashMap.newKeySet();
    private final Deque<SharedFile> wanted = new ArrayDeque<>();
    private List<Roster.Member> sources = List.of();
    private int workers;
    private volatile boolean closed;

    private record Failure(long nanoTime, String cause) {}

    public Downloads(Calls calls, LocalCopy copy, Executor threads, Runnable onArrival) {
        this.calls = calls;
        this.copy = copy;
        this.threads = threads;
        this.onArrival = onArrival;
    }

    /// Fetches these in the background, in place of those that were wanted before.
    public synchronized void want(List<SharedFile> files, List<Roster.Member> others) {
        Set<String> keys = files.stream().map(SharedFile::key).collect(Collectors.toSet());
        received.keySet().retainAll(keys);
        failures.keySet().retainAll(keys);
        sources = others;
        wanted.clear();
        for (SharedFile file : files) {
            Failure last = failures.get(file.key());
            if (!copy.inbox().has(file.key())
                    && !running.containsKey(file.key())
                    && (last == null
                            || System.nanoTime() - last.nanoTime > PAUSE_AFTER_FAILURE.toNanos())) {
                wanted.add(file);
            }
        }
        for (int more = wanted.size(); more > 0 && workers < AT_ONCE; more--) {
            threads.execute(this::work);
            workers++;
        }
    }

    private void work() {
        while (true) {
            SharedFile file;
            List<Roster.Member> others;
            synchronized (this) {
                file = closed ? null : wanted.poll();
                others = sources;
                if (file == null) {
                    workers--;
                    return;
                }
            }
            Optional<String> _ = fetch(file, others);
        }
    }

    /// Fetches a file unless it is here, or waits for whoever is doing so. Tells why that failed,
    /// if it did.
    public Optional<String> fetch(SharedFile file, List<Roster.Member> others) {
        CompletableFuture<Optional<String>> own = new CompletableFuture<>();
        CompletableFuture<Optional<String>> earlier = running.putIfAbsent(file.key(), own);
        if (earlier != null) {
            return earlier.join();
        }
        try {
            own.complete(copy.has(file.key()) ? Optional.empty() : fetchFromAny(file, others));
            return own.join();
        } finally {
            running.remove(file.key());
            own.complete(Optional.of("The transfer broke down"));
        }
    }

    private Optional<String> fetchFromAny(SharedFile file, List<Roster.Member> others) {
        StringJoiner causes = new StringJoiner("; ").setEmptyValue("no other replica is active");
        Set<String> last = Set.copyOf(silent);
        for (Roster.Member other :
                others.stream()
                        .sorted(
                                Comparator.comparing((Roster.Member member) ->
                                                last.contains(member.name()))
                                        .thenComparing(
                                                member -> !member.name().equals(file.source())))
                        .toList()) {
            try (InputStream bytes = calls.fetch(other, file)) {
                copy.inbox()
                        .receive(
                                file,
                                bytes,
                                count -> {
                                    if (closed) {
                                        throw new CoppiceException(
                                                ErrorCode.ABORTED, "The replica has stopped");
                                    }
                                    received.merge(file.key(), count, Math::max);
                                });
                silent.remove(other.name());
                failures.remove(file.key());
                onArrival.run();
                return Optional.empty();
            } catch (IOException | RuntimeException failure) {
                if (failure instanceof IOException) {
                    silent.add(other.name());
                }
                causes.add(Calls.describe(other, failure));
            }
        }
        String cause =
                "Cannot fetch a part of "
                        + file.rows()
                        + " rows in partition "
                        + file.partitionId()
                        + ", which "
                        + file.source()
                        + " wrote: "
                        + causes;
        failures.put(file.key(), new Failure(System.nanoTime(), cause));
        return Optional.of(cause);
    }

    /// A number that changes while any of some files comes nearer.
    public long progress(List<SharedPart> parts) {
        return parts.stream().mapToLong(part -> 1 + received.getOrDefault(part.key(), 0L)).sum();
    }

    /// Why a file could not be fetched, if that has happened to one that is still wanted.
    public Optional<String> failure() {
        return failures.values().stream()
                .max(Comparator.comparingLong(Failure::nanoTime))
                .map(Failure::cause);
    }

    public void close() {
        closed = true;
    }
}
