package io.coppice.bench.sweep;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/// Reads from Linux how long a process's threads have run. The JIT compiler's are left out.
final class ProcessorClock {
    private final Path threads;
    private final Map<Path, Long> lastSeen = new HashMap<>();
    private final Set<Path> compilers = new HashSet<>();

    ProcessorClock(long pid) {
        threads = Path.of("/proc", Long.toString(pid), "task");
    }

    /// The milliseconds since the last call, or NaN where the system does not tell.
    double lap() {
        try (Stream<Path> all = Files.list(threads)) {
            return (double) all.mapToLong(this::lap).sum() / 1e6;
        } catch (IOException unknown) {
            return Double.NaN;
        }
    }

    private long lap(Path thread) {
        try {
            if (compilers.contains(thread)
                    || (!lastSeen.containsKey(thread)
                            && Files.readString(thread.resolve("comm")).contains("Compiler"))) {
                compilers.add(thread);
                return 0;
            }
            String figures = Files.readString(thread.resolve("schedstat"));
            long nanoseconds = Long.parseLong(figures.substring(0, figures.indexOf(' ')));
            return nanoseconds - Objects.requireNonNullElse(lastSeen.put(thread, nanoseconds), 0L);
        } catch (IOException ended) {
            return 0;
        }
    }
}
