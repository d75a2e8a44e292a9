package io.coppice.capture.follow;

import io.coppice.capture.source.Slot;
import io.coppice.capture.state.FollowedTable;
import io.coppice.core.error.CoppiceException;
import io.coppice.engine.spi.Failures;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// How a capture is doing. None of it is stored, and any thread may read it.
public final class CaptureHealth {
    /// The source at one moment.
    ///
    /// @param caughtUpAt the source's latest time of which all is known to be here
    public record Sample(Slot.Status slot, long clock, long caughtUpAt) {}

    /// A failure, and when it happened by `System.nanoTime`.
    public record Trouble(CoppiceException failure, long at) {}

    /// A copy that is under way.
    ///
    /// @param expected the catalog's estimate, or 0
    public record Copying(LongSupplier rows, long expected) {}

    private static final Duration STALL = Duration.ofSeconds(5);

    final Map<Long, Copying> copying = new ConcurrentHashMap<>();
    final Map<Long, Trouble> failedTables = new ConcurrentHashMap<>();
    volatile boolean connected;
    volatile Supplier<Duration> silence = () -> Duration.ZERO;
    volatile @Nullable Trouble streamTrouble;
    volatile @Nullable Trouble monitorTrouble;
    volatile @Nullable Sample sample;
    volatile String ddlTracking = "";
    volatile boolean triggerWorks;

    /// The stream may confirm up to here: it was stored before the source was last seen to take it
    /// for no synchronous standby.
    volatile long confirmable;

    /// Whether the source would take the stream for a synchronous standby if it confirmed anything.
    volatile boolean wouldBeSynchronous;

    /// When a statement last asked for the capture to catch up. What failed before that is tried
    /// again at once.
    volatile long urgedAt = System.nanoTime();

    public boolean isConnected() {
        return connected;
    }

    /// For how long the stream has been open and silent, if that is longer than a working one is.
    public Optional<Duration> stall() {
        return Optional.of(silence.get()).filter(silent -> silent.compareTo(STALL) >= 0);
    }

    public Optional<Trouble> trouble() {
        return Optional.ofNullable(streamTrouble).or(() -> Optional.ofNullable(monitorTrouble));
    }

    public Optional<Sample> sample() {
        return Optional.ofNullable(sample);
    }

    public String ddlTracking() {
        return ddlTracking;
    }

    public Optional<Copying> copying(FollowedTable table) {
        return Optional.ofNullable(copying.get(table.id()));
    }

    public Optional<Trouble> trouble(FollowedTable table) {
        return Optional.ofNullable(failedTables.get(table.id())).filter(_ -> table.awaitsCopy());
    }

    static Trouble troubleOf(Throwable failure) {
        return new Trouble(Failures.coded(failure), System.nanoTime());
    }
}
