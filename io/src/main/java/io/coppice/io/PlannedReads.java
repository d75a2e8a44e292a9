package io.coppice.io;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/// Fetches known ranges of a file that is far away, several at a time.
///
/// Ranges that lie close together are joined, and long ones are cut into pieces, each of which is
/// one request. If all pieces fit into memory, all are asked for at once. Otherwise each run stays
/// one piece ahead of its reader, and the pieces that were used longest ago make room.
final class PlannedReads implements RangedInput {
    /// Fetching so many unwanted bytes costs less than another request.
    private static final int WIDEST_GAP = 16 << 10;

    private static final int SMALLEST_PIECE = 64 << 10;
    private static final int LARGEST_PIECE = 4 << 20;
    private static final int MOST_HELD = 32 << 20;
    private static final int MOST_REQUESTS = 8;

    private final RangedInput remote;
    private final RangedInput unplanned;
    private final NavigableMap<Long, ByteRange> pieces = new TreeMap<>();
    private final Semaphore requests = new Semaphore(MOST_REQUESTS, true);

    /// In the order of their last use.
    private final LinkedHashMap<ByteRange, FutureTask<ByteBuffer>> fetches =
            new LinkedHashMap<>(16, 0.75f, true);

    private final Set<ByteRange> dropped = new HashSet<>();
    private final long room;
    private long held;

    /// @param unplanned the same file, for reads outside the ranges. It is closed with this.
    PlannedReads(RangedInput remote, RangedInput unplanned, List<List<ByteRange>> runs)
            throws IOException {
        this.remote = remote;
        this.unplanned = unplanned;
        // Each run has a piece that was read, one that is being read, and one that is coming.
        long live = 3L * Math.max(1, runs.size());
        int pieceBytes = Math.clamp(MOST_HELD / live, SMALLEST_PIECE, LARGEST_PIECE);
        room = Math.max(MOST_HELD, live * pieceBytes);
        long total = 0;
        for (ByteRange range : joined(runs, remote.size())) {
            total += range.end() - range.start();
            for (long start = range.start(); start < range.end(); start += pieceBytes) {
                pieces.put(start, new ByteRange(start, Math.min(range.end(), start + pieceBytes)));
            }
        }
        if (total <= room) {
            pieces.values().forEach(this::prefetch);
        } else {
            runs.stream()
                    .filter(run -> !run.isEmpty())
                    .forEach(run -> prefetch(pieceAt(run.getFirst().start())));
        }
    }

    private static List<ByteRange> joined(List<List<ByteRange>> runs, long size) {
        List<ByteRange> joined = new ArrayList<>();
        runs.stream()
                .flatMap(List::stream)
                .map(range ->
                        new ByteRange(Math.max(0, range.start()), Math.min(size, range.end())))
                .filter(range -> range.start() < range.end())
                .sorted(Comparator.comparingLong(ByteRange::start))
                .forEachOrdered(range -> {
                    boolean near =
                            !joined.isEmpty()
                                    && range.start() - joined.getLast().end() <= WIDEST_GAP;
                    ByteRange first = near ? joined.removeLast() : range;
                    joined.add(new ByteRange(first.start(), Math.max(first.end(), range.end())));
                });
        return joined;
    }

    private @Nullable ByteRange pieceAt(long position) {
        Map.Entry<Long, ByteRange> before = pieces.floorEntry(position);
        return before == null || position >= before.getValue().end() ? null : before.getValue();
    }

    @Override
    public long size() throws IOException {
        return remote.size();
    }

    @Override
    public int read(long position, ByteBuffer target) throws IOException {
        ByteRange piece = pieceAt(position);
        if (piece == null) {
            return unplanned.read(position, target);
        }
        FutureTask<ByteBuffer> fetch = fetch(piece);
        Map.Entry<Long, ByteRange> next = pieces.higherEntry(position);
        prefetch(next == null ? null : next.getValue());
        int count = (int) Math.min(target.remaining(), piece.end() - position);
        try {
            target.put(fetch.get().slice((int) (position - piece.start()), count));
            return count;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the read was interrupted");
        } catch (ExecutionException failure) {
            switch (failure.getCause()) {
                case IOException cause -> throw cause;
                case RuntimeException cause -> throw cause;
                case null, default -> throw new IOException(failure);
            }
        }
    }

    /// The piece after a run's last one is another run's first, which may be long done with.
    private synchronized void prefetch(@Nullable ByteRange piece) {
        if (piece != null && !dropped.contains(piece)) {
            FutureTask<ByteBuffer> _ = fetch(piece);
        }
    }

    private synchronized FutureTask<ByteBuffer> fetch(ByteRange piece) {
        FutureTask<ByteBuffer> fetch = fetches.get(piece);
        if (fetch == null) {
            FutureTask<ByteBuffer> started = new FutureTask<>(() -> download(piece));
            Thread.startVirtualThread(() -> {
                requests.acquireUninterruptibly();
                started.run();
                requests.release();
            });
            fetch = started;
            fetches.put(piece, fetch);
            held += piece.end() - piece.start();
            while (held > room) {
                ByteRange oldest = requireNonNull(fetches.pollFirstEntry()).getKey();
                dropped.add(oldest);
                held -= oldest.end() - oldest.start();
            }
        }
        return fetch;
    }

    private ByteBuffer download(ByteRange piece) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate((int) (piece.end() - piece.start()));
        while (bytes.hasRemaining()) {
            if (remote.read(piece.start() + bytes.position(), bytes) < 0) {
                throw new EOFException("the file is shorter than its stated size");
            }
        }
        return bytes.flip();
    }

    /// Requests that have not begun are never made.
    @Override
    public void close() throws IOException {
        synchronized (this) {
            fetches.values().forEach(fetch -> fetch.cancel(false));
            fetches.clear();
            held = 0;
        }
        unplanned.close();
    }
}
