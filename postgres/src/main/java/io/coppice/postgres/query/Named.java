package io.coppice.postgres.query;

import io.coppice.postgres.wire.ServerLimits;
import io.coppice.postgres.wire.SqlStateException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;

/// A connection's prepared statements, its portals or its cursors, within a limit on their number
/// and size. The unnamed one is replaced by the next.
final class Named<T> {
    private record Entry<T>(T value, int bytes) {}

    private final Map<String, Entry<T>> entries = new HashMap<>();
    private final String kind;
    private final String missingState;
    private final String duplicateState;
    private final int most;
    private final int mostBytes;
    private final Consumer<T> closer;
    private long bytes;

    private Named(
            String kind,
            String missingState,
            String duplicateState,
            int most,
            int mostBytes,
            Consumer<T> closer) {
        this.kind = kind;
        this.missingState = missingState;
        this.duplicateState = duplicateState;
        this.most = most;
        this.mostBytes = mostBytes;
        this.closer = closer;
    }

    static Named<Prepared> statements(ServerLimits limits) {
        return new Named<>(
                "prepared statement",
                "26000",
                "42P05",
                limits.statements(),
                limits.messageBytes(),
                _ -> {});
    }

    static Named<Portal> portals(ServerLimits limits) {
        return new Named<>(
                "portal", "34000", "42P03", limits.portals(), limits.messageBytes(), Portal::close);
    }

    static Named<Cursor> cursors(ServerLimits limits) {
        return new Named<>(
                "cursor", "34000", "42P03", limits.portals(), limits.messageBytes(), Cursor::close);
    }

    boolean contains(String name) {
        return entries.containsKey(name);
    }

    void put(String name, T value, int size) {
        if (name.isEmpty()) {
            remove(name);
        } else if (entries.containsKey(name)) {
            throw new SqlStateException(
                    duplicateState, "The " + kind + " " + name + " exists already");
        } else if (entries.size() - (entries.containsKey("") ? 1 : 0) >= most
                || bytes + size > mostBytes) {
            throw new SqlStateException(
                    "54000",
                    "A connection may have "
                            + most
                            + " named "
                            + kind
                            + "s, of "
                            + mostBytes
                            + " bytes together. Close some");
        }
        Entry<T> entry = new Entry<>(value, name.isEmpty() ? 0 : size);
        entries.put(name, entry);
        bytes += entry.bytes;
    }

    T get(String name) {
        Entry<T> entry = entries.get(name);
        if (entry == null) {
            throw new SqlStateException(
                    missingState, "The " + kind + " \"" + name + "\" does not exist");
        }
        return entry.value;
    }

    void remove(String name) {
        Entry<T> entry = entries.remove(name);
        if (entry != null) {
            bytes -= entry.bytes;
            closer.accept(entry.value);
        }
    }

    /// Those that have a name, in the order of their names.
    <R> List<R> listed(BiFunction<String, T, R> shown) {
        return entries.keySet().stream()
                .filter(name -> !name.isEmpty())
                .sorted()
                .map(name -> shown.apply(name, get(name)))
                .toList();
    }

    void clear() {
        removeIf(_ -> true);
    }

    void removeIf(Predicate<T> test) {
        if (!entries.isEmpty()) {
            entries.entrySet().stream()
                    .filter(entry -> test.test(entry.getValue().value))
                    .map(Map.Entry::getKey)
                    .toList()
                    .forEach(this::remove);
        }
    }
}
