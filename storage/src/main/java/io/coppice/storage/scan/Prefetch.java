package io.coppice.storage.scan;

import io.coppice.core.expression.Column;
import io.coppice.core.type.StreamSet;
import io.coppice.storage.file.FarFile;
import io.coppice.storage.file.FarFile.Stretch;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.PartStream;
import io.coppice.storage.part.PathReads;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Asks for the blocks that a scan will read from cold parts, ahead of its readers, so that the
/// requests are joined and wait side by side.
///
/// The window starts small, since a limit may end the scan early, and doubles each time that half
/// of it is used up. The columns of the filters are always fetched. The others are too, unless so
/// few granules have a matching row that waiting for just those costs less.
final class Prefetch {
    private static final long FIRST_WINDOW = 2 << 20;
    private static final long FIRST_WINDOW_OF_FEW_ROWS = 32 << 10;

    /// What each granule counts for at least, which bounds a walk that finds nothing to fetch.
    private static final long LEAST_GRANULE_BYTES = 2 << 10;

    /// About how many bytes are worth one wait of a reader.
    private static final long BYTES_OF_A_WAIT = 256 << 10;

    private final ScanReport report;
    private final Object lock;
    private final Supplier<@Nullable Morsel> walkAhead;
    private final Map<Integer, PathReads.Wanted> paths = new ConcurrentHashMap<>();

    /// The granules that were asked for and that no reader has begun, by their positions.
    private final SequencedMap<Long, Asked> ahead = new LinkedHashMap<>();

    /// Those that the walk has given, but that lie beyond the window since it has learned of more
    /// paths.
    private final SequencedMap<Long, Morsel> postponed = new LinkedHashMap<>();

    private long bytesAhead;
    private long window;
    private volatile boolean hasMetColdPart;

    private record Asked(Morsel morsel, long bytes) {}

    /// @param lock guards the walk
    /// @param walkAhead gives a morsel after all that have been given or handed out, or `null`
    Prefetch(ScanReport report, Object lock, Supplier<@Nullable Morsel> walkAhead) {
        this.report = report;
        this.lock = lock;
        this.walkAhead = walkAhead;
        Goal goal = report.request().goal();
        window =
                (goal instanceof Goal.FewRows || goal.first() != null
                                ? FIRST_WINDOW_OF_FEW_ROWS
                                : FIRST_WINDOW)
                        / 2;
    }

    private static @Nullable FarFile far(Morsel morsel) {
        return morsel.part() instanceof DiskPart part ? part.far() : null;
    }

    /// Notes that a reader begins a granule, and tells whether that is a cold one.
    boolean begin(Morsel morsel) {
        FarFile far = far(morsel);
        if (far == null && !hasMetColdPart) {
            return false;
        }
        hasMetColdPart = true;
        Requests requests = new Requests();
        synchronized (lock) {
            postponed.remove(morsel.position());
            Asked asked = ahead.remove(morsel.position());
            if (asked != null) {
                bytesAhead -= asked.bytes;
            } else {
                long _ = requests.addLikely(morsel);
            }
            if (far != null && bytesAhead <= window / 2) {
                window = Math.min(2 * window, far.prefetchLimit());
                fill(requests);
            }
        }
        requests.send();
        return far != null;
    }

    /// Asks for all that is still missing of a granule that has matching rows.
    void needsOutput(Morsel morsel) {
        Requests requests = new Requests();
        requests.add(morsel, locate(morsel, report.request().output()));
        requests.send();
    }

    /// What learns, from the reads of one granule, which of a column's paths the later ones need.
    PathReads pathReads(Morsel morsel, Column column) {
        return more -> {
            PathReads.Wanted known = paths.getOrDefault(column.id(), PathReads.Wanted.NONE);
            if (!known.with(more).equals(known)) {
                paths.merge(column.id(), more, PathReads.Wanted::with);
                Requests requests = new Requests();
                requests.add(morsel, locate(morsel, List.of(column)));
                synchronized (lock) {
                    widen(requests);
                }
                requests.send();
            }
        };
    }

    private void fill(Requests requests) {
        while (bytesAhead < window) {
            Morsel next =
                    postponed.isEmpty() ? walkAhead.get() : postponed.pollFirstEntry().getValue();
            if (next == null) {
                return;
            }
            long bytes = Math.max(LEAST_GRANULE_BYTES, requests.addLikely(next));
            ahead.put(next.position(), new Asked(next, bytes));
            bytesAhead += bytes;
        }
    }

    /// Asks again for the granules ahead, as far as the window now reaches.
    private void widen(Requests requests) {
        ahead.reversed().forEach((position, asked) -> postponed.putFirst(position, asked.morsel));
        ahead.clear();
        bytesAhead = 0;
        fill(requests);
    }

    private List<Stretch> locate(Morsel morsel, Collection<Column> columns) {
        FarFile far = far(morsel);
        List<Stretch> stretches = new ArrayList<>();
        for (Column column : columns) {
            PartStream stream =
                    far == null || column.id() < 0
                            ? null
                            : morsel.part().file().findStream(column.id());
            if (far != null && stream != null) {
                stream.locate(
                        morsel.granule(),
                        report.request().streams().getOrDefault(column.id(), StreamSet.ALL),
                        paths.getOrDefault(column.id(), PathReads.Wanted.NONE),
                        far,
                        stretches);
            }
        }
        return stretches;
    }

    private static long bytes(List<Stretch> stretches) {
        return stretches.stream().mapToLong(Stretch::length).sum();
    }

    /// Stretches that are asked for at one time.
    private final class Requests {
        private final Map<FarFile, List<Stretch>> byFile = new LinkedHashMap<>();

        void add(Morsel morsel, List<Stretch> stretches) {
            FarFile far = far(morsel);
            if (far != null) {
                byFile.computeIfAbsent(far, _ -> new ArrayList<>()).addAll(stretches);
            }
        }

        /// Adds what a granule will likely need, and returns its bytes.
        long addLikely(Morsel morsel) {
            Set<Column> filtered = new HashSet<>();
            for (int i = 0; i < report.filters().size(); i++) {
                if ((morsel.undecided() & Morsel.bit(i)) != 0) {
                    filtered.addAll(report.filters().get(i).expression().columns());
                }
            }
            List<Stretch> stretches = locate(morsel, filtered);
            List<Stretch> output =
                    locate(
                            morsel,
                            report.request().output().stream()
                                    .filter(column -> !filtered.contains(column))
                                    .toList());
            long read = report.readGranules();
            if (filtered.isEmpty()
                    || bytes(output) * (read + 2)
                            <= BYTES_OF_A_WAIT * (read - report.vainGranules() + 1)) {
                stretches.addAll(output);
            }
            add(morsel, stretches);
            return bytes(stretches);
        }

        void send() {
            byFile.forEach(FarFile::prefetch);
        }
    }
}
