package io.coppice.engine.querylog;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/// The latest statements, in memory. The oldest give way when there are too many or they grow too
/// large.
public final class QueryLog {
    static final int MAX_ENTRIES = 10_000;
    static final long MAX_BYTES = 16L << 20;

    private static final int LONGEST_TEXT = 16_384;
    private static final int BYTES_OF_FIGURES = 200;

    private final Deque<Entry> entries = new ArrayDeque<>();
    private final SkippingMaps maps = new SkippingMaps();
    private long bytes;

    /// One statement that has ended.
    ///
    /// @param exceptionCode 0 for a statement that succeeded
    public record Entry(
            Instant started,
            String queryId,
            String database,
            String query,
            Outcome outcome,
            int exceptionCode,
            String exception,
            List<ScanAccount> scans,
            String user,
            String comment) {
        /// One without a `log_comment`.
        public Entry(
                Instant started,
                String queryId,
                String database,
                String query,
                Outcome outcome,
                int exceptionCode,
                String exception,
                List<ScanAccount> scans,
                String user) {
            this(
                    started,
                    queryId,
                    database,
                    query,
                    outcome,
                    exceptionCode,
                    exception,
                    scans,
                    user,
                    "");
        }

        public Entry {
            comment = cut(comment);
            queryId = cut(queryId);
            database = cut(database);
            query = cut(query);
            exception = cut(exception);
        }

        private static String cut(String text) {
            return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "..." : text;
        }

        long byteSize() {
            long size =
                    BYTES_OF_FIGURES
                            + 2L
                                    * (queryId.length()
                                            + database.length()
                                            + query.length()
                                            + exception.length());
            for (ScanAccount scan : scans) {
                size += BYTES_OF_FIGURES + 2L * scan.table().length() + scan.pattern().byteSize();
                for (ScanAccount.Filter filter : scan.filters()) {
                    size +=
                            BYTES_OF_FIGURES
                                    + 2L * (filter.text().length() + filter.reason().length());
                }
            }
            return size;
        }
    }

    public synchronized void add(Entry entry) {
        entries.addLast(entry);
        bytes += entry.byteSize();
        while (entries.size() > MAX_ENTRIES || bytes > MAX_BYTES) {
            bytes -= entries.removeFirst().byteSize();
        }
    }

    /// The entries, oldest first.
    public synchronized List<Entry> entries() {
        return List.copyOf(entries);
    }

    public SkippingMaps maps() {
        return maps;
    }
}
