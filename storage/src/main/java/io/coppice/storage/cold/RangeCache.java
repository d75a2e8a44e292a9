package io.coppice.storage.cold;

import static java.util.Objects.requireNonNull;

import io.coppice.io.BoundedCache;
import io.coppice.io.Waits;
import io.coppice.storage.file.FarFile.Stretch;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// The stretches of one object that are in memory, or on their way there. No byte is asked for
/// twice at a time, and neighbours that are missing share a request.
final class RangeCache {
    /// A request costs more than so many bytes that nobody wants.
    private static final int JOINED_GAP = 16 << 10;

    /// Beyond this, several requests side by side are faster than one.
    private static final int LARGEST_REQUEST = 1 << 20;

    private static final int LARGEST_PIECE = 256 << 10;
    private static final int PIECE_OVERHEAD = 256;

    private final BoundedCache cache;
    private final int pieceBytes;
    private final Function<Stretch, CompletableFuture<byte[]>> fetch;

    /// By their starts. They do not overlap.
    private final NavigableMap<Long, Piece> pieces = new TreeMap<>();

    /// What the cache keeps or drops as one.
    private static final class Piece {
        final long start;
        final long end;
        // The first until the bytes have come, and then the second.
        volatile @Nullable CompletableFuture<byte[]> coming = new CompletableFuture<>();
        volatile BoundedCache.@Nullable Entry<SoftReference<byte[]>> held;

        Piece(long start, long end) {
            this.start = start;
            this.end = end;
        }

        /// Its bytes, unless they have been dropped.
        @Nullable CompletableFuture<byte[]> bytes() {
            CompletableFuture<byte[]> awaited = coming;
            var entry = held;
            SoftReference<byte[]> reference = entry == null ? null : entry.get();
            byte[] bytes = reference == null ? null : reference.get();
            return bytes == null ? awaited : CompletableFuture.completedFuture(bytes);
        }
    }

    RangeCache(BoundedCache cache, Function<Stretch, CompletableFuture<byte[]>> fetch) {
        this.cache = cache;
        this.fetch = fetch;
        pieceBytes = Math.clamp(cache.heaviest() - PIECE_OVERHEAD, 1024, LARGEST_PIECE);
    }

    void copy(long offset, int length, byte[] buffer) {
        for (int done = 0; done < length; ) {
            long at = offset + done;
            Piece piece;
            CompletableFuture<byte[]> bytes;
            List<List<Piece>> requests = List.of();
            synchronized (this) {
                piece = holding(at);
                bytes = piece == null ? null : piece.bytes();
                if (piece == null || bytes == null) {
                    requests = claim(List.of(new Stretch(at, offset + length)));
                    piece = requests.getFirst().getFirst();
                    bytes = requireNonNull(piece.coming);
                }
            }
            requests.forEach(this::send);
            int count = (int) Math.min(length - done, piece.end - at);
            System.arraycopy(Waits.await(bytes), (int) (at - piece.start), buffer, done, count);
            done += count;
        }
    }

    void prefetch(List<Stretch> wanted) {
        claim(wanted.stream().sorted(Comparator.comparingLong(Stretch::start)).toList())
                .forEach(this::send);
    }

    private @Nullable Piece holding(long offset) {
        Map.Entry<Long, Piece> before = pieces.floorEntry(offset);
        return before == null || before.getValue().end <= offset ? null : before.getValue();
    }

    /// Enters pieces for all that is missing of some sorted stretches, and gives those of each
    /// request.
    private synchronized List<List<Piece>> claim(List<Stretch> wanted) {
        List<List<Piece>> requests = new ArrayList<>();
        for (Stretch stretch : missing(wanted)) {
            for (long start = stretch.start(); start < stretch.end(); start += LARGEST_REQUEST) {
                long end = Math.min(stretch.end(), start + LARGEST_REQUEST);
                requests.add(new ArrayList<>());
                for (long at = start; at < end; at += pieceBytes) {
                    Piece piece = new Piece(at, Math.min(end, at + pieceBytes));
                    pieces.put(at, piece);
                    requests.getLast().add(piece);
                }
            }
        }
        return requests;
    }

    private List<Stretch> missing(List<Stretch> wanted) {
        List<Stretch> missing = new ArrayList<>();
        long at = 0;
        for (Stretch stretch : wanted) {
            for (at = Math.max(at, stretch.start()); at < stretch.end(); ) {
                Piece piece = holding(at);
                if (piece != null && piece.bytes() != null) {
                    at = piece.end;
                } else if (piece != null) {
                    pieces.remove(piece.start);
                } else {
                    long end =
                            Math.min(
                                    stretch.end(),
                                    Objects.requireNonNullElse(
                                            pieces.higherKey(at), Long.MAX_VALUE));
                    boolean joins =
                            !missing.isEmpty()
                                    && at - missing.getLast().end() <= JOINED_GAP
                                    && pieces.subMap(missing.getLast().end(), at).isEmpty();
                    missing.add(new Stretch(joins ? missing.removeLast().start() : at, end));
                    at = end;
                }
            }
        }
        return missing;
    }

    private void send(List<Piece> request) {
        long start = request.getFirst().start;
        var _ =
                fetch.apply(new Stretch(start, request.getLast().end))
                        .thenAccept(bytes ->
                                request.forEach(piece ->
                                        keep(
                                                piece,
                                                request.size() == 1
                                                        ? bytes
                                                        : Arrays.copyOfRange(
                                                                bytes,
                                                                (int) (piece.start - start),
                                                                (int) (piece.end - start)))))
                        .exceptionally(failure -> {
                            request.forEach(piece -> fail(piece, failure));
                            return null;
                        });
    }

    private void keep(Piece piece, byte[] bytes) {
        var entry =
                cache.add(
                        new SoftReference<>(bytes),
                        bytes.length + PIECE_OVERHEAD,
                        _ -> remove(piece));
        piece.held = entry;
        requireNonNull(piece.coming).complete(bytes);
        piece.coming = null;
        if (!isListed(piece)) {
            entry.drop();
        }
    }

    private void fail(Piece piece, Throwable failure) {
        CompletableFuture<byte[]> coming = piece.coming;
        if (coming != null) {
            remove(piece);
            coming.completeExceptionally(failure);
        }
    }

    private synchronized boolean isListed(Piece piece) {
        return piece.equals(pieces.get(piece.start));
    }

    private synchronized void remove(Piece piece) {
        pieces.remove(piece.start, piece);
    }

    /// Drops all that it has. Whoever waits for a piece still gets it.
    void clear() {
        List<Piece> all;
        synchronized (this) {
            all = List.copyOf(pieces.values());
            pieces.clear();
        }
        all.stream()
                .map(piece -> piece.held)
                .filter(Objects::nonNull)
                .forEach(BoundedCache.Entry::drop);
    }
}
