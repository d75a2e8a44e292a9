package io.coppice.core.type;

import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/// Types or functions that a later module adds, as a [ServiceLoader] provider of a subinterface. A
/// library is loaded when something first names it.
public interface Library {
    /// The name of its dialect. Stored types and calls hold it, so it never changes.
    String name();

    /// The library of that name among those of one kind, if there is one.
    static <T extends Library> @Nullable T find(Class<T> kind, String name) {
        for (Library library : Loaded.BY_KIND.get(kind)) {
            if (library.name().equals(name)) {
                return kind.cast(library);
            }
        }
        return null;
    }

    /// The library of an identity such as `postgresql.left(text,int4)`, if it names one.
    static <T extends Library> @Nullable T owning(Class<T> kind, String identity) {
        int dot = identity.indexOf('.');
        return dot < 0 ? null : find(kind, identity.substring(0, dot));
    }

    /// The libraries of each kind.
    final class Loaded {
        private static final ClassValue<List<Library>> BY_KIND =
                new ClassValue<>() {
                    @Override
                    protected List<Library> computeValue(Class<?> kind) {
                        return ServiceLoader.load(kind, kind.getClassLoader()).stream()
                                .map(provider -> (Library) provider.get())
                                .toList();
                    }
                };

        private Loaded() {}
    }
}
