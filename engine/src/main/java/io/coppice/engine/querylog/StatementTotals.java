package io.coppice.engine.querylog;

import io.coppice.engine.schedule.Progress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/// What all statements since the start add up to.
public final class StatementTotals {
    /// The upper ends of the classes of duration. A last class has no end.
    public static final List<Duration> DURATIONS =
            Stream.of(1, 10, 100, 1000, 10_000, 100_000).map(Duration::ofMillis).toList();

    public final LongAdder ended = new LongAdder();
    public final LongAdder failures = new LongAdder();
    public final LongAdder nanos = new LongAdder();
    public final LongAdder readRows = new LongAdder();
    public final LongAdder readBytes = new LongAdder();
    public final LongAdder writtenRows = new LongAdder();
    private final AtomicLongArray byDuration = new AtomicLongArray(DURATIONS.size() + 1);

    public void add(Outcome outcome, boolean failed) {
        ended.increment();
        Progress progress = outcome.progress();
        int slot = 0;
        while (slot < DURATIONS.size() && progress.elapsed().compareTo(DURATIONS.get(slot)) > 0) {
            slot++;
        }
        byDuration.incrementAndGet(slot);
        nanos.add(progress.elapsed().toNanos());
        readRows.add(progress.rowsRead());
        readBytes.add(progress.bytesRead());
        writtenRows.add(outcome.writtenRows());
        if (failed) {
            failures.increment();
        }
    }

    /// The statements in one class of duration.
    public long statements(int slot) {
        return byDuration.get(slot);
    }
}
