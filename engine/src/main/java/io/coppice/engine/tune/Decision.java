package io.coppice.engine.tune;

import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// What the tuner has made of one structure that queries asked for. The [Tuner]'s lock guards it.
final class Decision {
    private static final String VERSION = "1";

    /// Use and demand count half after this long.
    private static final Duration HALF_LIFE = Duration.ofHours(1);

    enum Status {
        /// Too few queries have asked for it.
        WATCHED,
        /// It is to be built for one part, which tells its size.
        ON_TRIAL,
        KEPT,
        /// It waits for room.
        TOO_LARGE,
        DROPPED
    }

    final Structure structure;
    Status status = Status.WATCHED;

    /// Why it is not kept.
    String obstacle = "";

    Instant since;
    Instant lastNeeded;
    long queries;

    /// Those since it was last dropped.
    int newQueries;

    long vainRows;
    long uses;
    long savedRows;
    long buildNanos;
    double bytesPerRow;

    /// How many rows the table had when that was measured.
    long measuredAtRows;

    /// When it is next tried, after a failure.
    Instant notBefore = Instant.EPOCH;

    private double worth;

    Decision(Structure structure, Instant now) {
        this.structure = structure;
        since = now;
        lastNeeded = now;
    }

    boolean hasFiles() {
        return status == Status.ON_TRIAL || status == Status.KEPT;
    }

    void become(Status next, String why, Instant now) {
        status = next;
        obstacle = why;
        since = now;
        newQueries = 0;
    }

    /// The rows that it has lately saved, or would have.
    double worth(Instant now) {
        return worth
                * Math.pow(
                        0.5,
                        Math.max(
                                0,
                                (double) Duration.between(lastNeeded, now).toMillis()
                                        / (double) HALF_LIFE.toMillis()));
    }

    void gain(long rows, Instant now) {
        worth = worth(now) + (double) rows;
        lastNeeded = now;
    }

    /// A version, the kind, the structure in Base64, and some numbers, with blanks between.
    String toState() {
        ByteSink sink = new ByteSink();
        structure.write(sink);
        return Stream.of(
                        VERSION,
                        structure.kind().name(),
                        Base64.getEncoder().encodeToString(sink.toArray()),
                        since.getEpochSecond(),
                        lastNeeded.getEpochSecond(),
                        queries,
                        vainRows,
                        uses,
                        savedRows,
                        buildNanos,
                        (long) worth)
                .map(Object::toString)
                .collect(Collectors.joining(" "));
    }

    /// A decision to keep a structure, unless this program cannot make that one.
    static Optional<Decision> ofState(String state, List<StructureKind> kinds) {
        List<String> words = List.of(state.split(" ", -1));
        try {
            return kinds.stream()
                    .filter(kind ->
                            words.get(0).equals(VERSION) && kind.name().equals(words.get(1)))
                    .findAny()
                    .map(kind -> {
                        byte[] bytes = Base64.getDecoder().decode(words.get(2));
                        Iterator<Long> numbers =
                                words.stream().skip(3).map(Long::valueOf).iterator();
                        Decision decision =
                                new Decision(
                                        kind.read(new ByteSource(bytes, 0, bytes.length)),
                                        Instant.ofEpochSecond(numbers.next()));
                        decision.status = Status.KEPT;
                        decision.lastNeeded = Instant.ofEpochSecond(numbers.next());
                        decision.queries = numbers.next();
                        decision.vainRows = numbers.next();
                        decision.uses = numbers.next();
                        decision.savedRows = numbers.next();
                        decision.buildNanos = numbers.next();
                        decision.worth = numbers.next().doubleValue();
                        return decision;
                    });
        } catch (RuntimeException _) {
            return Optional.empty();
        }
    }
}
