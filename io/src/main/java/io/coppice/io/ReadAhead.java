package io.coppice.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Serves small reads of a file that is far away from a few larger ones.
///
/// It keeps a window for each place at which the file is being read, as one for each column of a
/// Parquet file. A window starts small, and is followed by one of twice its size if reading goes on
/// at its end. So scattered reads fetch little, and a long one makes few requests.
public final class ReadAhead implements RangedInput {
    private static final int SMALLEST = 64 << 10;
    private static final int LARGEST = 4 << 20;
    private static final int MOST_HELD = 32 << 20;

    private final RangedInput input;

    /// The oldest first.
    private final Deque<Window> windows = new ArrayDeque<>();

    private long held;

    private record Window(long start, ByteBuffer bytes) {
        long end() {
            return start + bytes.limit();
        }
    }

    public ReadAhead(RangedInput input) {
        this.input = input;
    }

    @Override
    public long size() throws IOException {
        return input.size();
    }

    @Override
    public int read(long position, ByteBuffer target) throws IOException {
        if (position >= size() || target.remaining() >= LARGEST) {
            return input.read(position, target);
        }
        Window window = find(position);
        if (window == null) {
            int wanted = Math.max(target.remaining(), nextSize(position));
            ByteBuffer bytes = ByteBuffer.allocate((int) Math.min(wanted, size() - position));
            if (input.read(position, bytes) < 0) {
                return -1;
            }
            window = new Window(position, bytes.flip());
            keep(window);
        }
        int count = (int) Math.min(target.remaining(), window.end() - position);
        target.put(window.bytes.slice((int) (position - window.start), count));
        return count;
    }

    @Override
    public RangedInput expecting(List<List<ByteRange>> runs) throws IOException {
        return new PlannedReads(input, this, runs);
    }

    private synchronized @Nullable Window find(long position) {
        for (Window window : windows.reversed()) {
            if (window.start <= position && position < window.end()) {
                return window;
            }
        }
        return null;
    }

    private synchronized int nextSize(long position) {
        return windows.stream()
                .filter(window -> window.end() == position)
                .mapToInt(window -> Math.clamp(2L * window.bytes.limit(), SMALLEST, LARGEST))
                .max()
                .orElse(SMALLEST);
    }

    private synchronized void keep(Window window) {
        windows.addLast(window);
        held += window.bytes.capacity();
        while (held > MOST_HELD) {
            held -= windows.removeFirst().bytes.capacity();
        }
    }

    @Override
    public void close() throws IOException {
        synchronized (this) {
            windows.clear();
            held = 0;
        }
        input.close();
    }
}
