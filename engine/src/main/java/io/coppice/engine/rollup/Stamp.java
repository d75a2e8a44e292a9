package io.coppice.engine.rollup;

import io.coppice.engine.spi.Failures;
import io.coppice.engine.spi.StreamPosition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Transaction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// What a view's stored rows stand for. It is committed with them, under the key `rollup/ID` of the
/// store's state, as `1`, the basis and the failure on a line each. This is a stored format.
///
/// A reader trusts the rows only if their basis is that of its own snapshot. So whatever changes a
/// table behind a view's back, such as a restore or a repair, makes the view slow and never wrong.
///
/// @param basis the [Fingerprint] and the capture's position, or empty for a view without rows
/// @param failure why it has none, or empty
record Stamp(String basis, String failure) {
    static final String PREFIX = "rollup/";
    private static final String VERSION = "1";

    static Stamp of(long view, Snapshot snapshot) {
        String[] lines = snapshot.state().getOrDefault(PREFIX + view, "").split("\n", 3);
        return lines.length == 3 && lines[0].equals(VERSION)
                ? new Stamp(lines[1], lines[2])
                : new Stamp("", "");
    }

    static Stamp failed(Throwable cause) {
        return new Stamp(
                "",
                cause instanceof NotIncremental why
                        ? "Its query can no longer follow the capture, because " + why.reason()
                        : String.valueOf(Failures.coded(cause).getMessage()));
    }

    /// The basis of groups that are up to date in a snapshot.
    static String basis(Shape shape, long view, StreamPosition position, Snapshot snapshot) {
        return shape.fingerprint()
                + " "
                + position.mark()
                + Stream.concat(
                                shape.inputs().stream().map(input -> input.table().id()),
                                Stream.of(view))
                        .map(snapshot::table)
                        .map(table -> table == null ? " none" : " " + table.liveRows())
                        .collect(Collectors.joining());
    }

    void save(long view, Transaction transaction) {
        save(view, transaction.snapshot(), transaction);
    }

    /// Stages it, unless a snapshot of the transaction has it already.
    void save(long view, Snapshot snapshot, Transaction transaction) {
        if (!equals(of(view, snapshot))) {
            transaction.stage(
                    new Change.SetState(PREFIX + view, VERSION + "\n" + basis + "\n" + failure));
        }
    }

    /// Removes the stamps of views that are gone.
    static void tidy(Transaction transaction) {
        Snapshot snapshot = transaction.snapshot();
        snapshot.state().subMap(PREFIX, PREFIX + ":").keySet().stream()
                .filter(key ->
                        snapshot.table(Long.parseLong(key.substring(PREFIX.length()))) == null)
                .forEach(key -> transaction.stage(new Change.SetState(key, null)));
    }
}
