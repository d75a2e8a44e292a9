package io.coppice.storage.part;

import java.lang.ref.SoftReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// A value that is loaded at first use, and may be dropped when memory runs short.
final class Cached<T> implements Supplier<T> {
    private final Supplier<T> loader;
    private volatile @Nullable SoftReference<T> held;

    Cached(Supplier<T> loader) {
        this.loader = loader;
    }

    @Override
    public T get() {
        T value = peek();
        return value != null ? value : load();
    }

    private @Nullable T peek() {
        SoftReference<T> reference = held;
        return reference == null ? null : reference.get();
    }

    private synchronized T load() {
        T value = peek();
        if (value == null) {
            value = loader.get();
            held = new SoftReference<>(value);
        }
        return value;
    }
}
