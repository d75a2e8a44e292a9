package io.coppice.core.vector;

import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The arrays that operators have given back, for the next ones that hold many rows. Used again,
/// they are not cleared, the collector does not move them, and their pages are already the
/// process's.
///
/// It holds no more than was once lent at one time, and the collector may take all of it. Many
/// threads may use it.
public final class SpareArrays {
    private static final int FEWEST_KEPT = 1 << 11;
    private static final int STEP_BITS = 2;

    private final long mostBytes;
    // By kind and length, with the shelf that was least recently used first.
    private SoftReference<Shelves> kept = new SoftReference<>(new Shelves());

    private static final class Shelves {
        final Map<Long, ArrayDeque<Object>> byShape = new LinkedHashMap<>(16, 0.75f, true);
        long bytes;
    }

    public SpareArrays(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /// The length of the arrays that serve for this one: at most a quarter more.
    static int capacity(int length) {
        int step = Integer.highestOneBit(length) >>> STEP_BITS;
        return length < FEWEST_KEPT || length > 1 << 30 ? length : (length + step - 1) & -step;
    }

    /// An array of a [#capacity], if there is one. Otherwise it forgets as much as the caller will
    /// allocate.
    synchronized @Nullable Object take(int kind, int capacity) {
        if (capacity < FEWEST_KEPT) {
            return null;
        }
        Shelves shelves = shelves();
        ArrayDeque<Object> shelf = shelves.byShape.get(shape(kind, capacity));
        Object array = shelf == null ? null : shelf.poll();
        long bytes = Scratch.bytesOf(kind, capacity);
        if (array == null) {
            shrinkTo(shelves, shelves.bytes - bytes);
        } else {
            shelves.bytes -= bytes;
        }
        return array;
    }

    synchronized void give(int kind, int capacity, Object array) {
        if (capacity >= FEWEST_KEPT) {
            Shelves shelves = shelves();
            shelves.byShape
                    .computeIfAbsent(shape(kind, capacity), _ -> new ArrayDeque<>())
                    .push(array);
            shelves.bytes += Scratch.bytesOf(kind, capacity);
            shrinkTo(shelves, mostBytes);
        }
    }

    private Shelves shelves() {
        Shelves shelves = kept.get();
        if (shelves == null) {
            shelves = new Shelves();
            kept = new SoftReference<>(shelves);
        }
        return shelves;
    }

    private static long shape(int kind, int capacity) {
        return (long) kind << Integer.SIZE | capacity;
    }

    private static void shrinkTo(Shelves shelves, long bytes) {
        for (var rest = shelves.byShape.entrySet().iterator();
                shelves.bytes > bytes && rest.hasNext(); ) {
            Map.Entry<Long, ArrayDeque<Object>> shelf = rest.next();
            while (shelves.bytes > bytes && shelf.getValue().pollLast() != null) {
                shelves.bytes -=
                        Scratch.bytesOf(
                                (int) (shelf.getKey() >>> Integer.SIZE), shelf.getKey().intValue());
            }
            if (shelf.getValue().isEmpty()) {
                rest.remove();
            }
        }
    }
}
