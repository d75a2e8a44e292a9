package io.coppice.storage.table;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// A list that never changes, and gets a new last item in constant time.
public final class Chain<T> {
    private final T last;
    private final @Nullable Chain<T> earlier;
    private final int size;

    private Chain(@Nullable Chain<T> earlier, T last) {
        this.earlier = earlier;
        this.last = last;
        this.size = earlier == null ? 1 : earlier.size + 1;
    }

    /// @param earlier null stands for no items, here and in the other methods
    static <T> Chain<T> append(@Nullable Chain<T> earlier, T last) {
        return new Chain<>(earlier, last);
    }

    static <T> @Nullable Chain<T> of(List<T> items) {
        Chain<T> chain = null;
        for (T item : items) {
            chain = append(chain, item);
        }
        return chain;
    }

    public T last() {
        return last;
    }

    public int size() {
        return size;
    }

    public List<T> toList() {
        List<T> items = new ArrayList<>(size);
        for (Chain<T> link = this; link != null; link = link.earlier) {
            items.add(link.last);
        }
        return items.reversed();
    }

    @Nullable Chain<T> filter(Predicate<T> kept) {
        return of(toList().stream().filter(kept).toList());
    }
}
