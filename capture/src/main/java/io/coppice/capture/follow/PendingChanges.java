package io.coppice.capture.follow;

import io.coppice.capture.change.Changes;
import io.coppice.capture.change.LogRows;
import io.coppice.capture.mirror.Mirror;
import io.coppice.capture.mirror.Writes;
import io.coppice.capture.stream.Message;
import io.coppice.capture.stream.SourceTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/// The changes that have arrived and are not yet in the stored tables.
final class PendingChanges {
    private static final long FLUSH_BYTES =
            Math.min(24 << 20, Runtime.getRuntime().maxMemory() / 32);

    private final TrackedTables tables;
    private final Changes changes = new Changes();
    private final List<Tracked> touched = new ArrayList<>();
    private final LogRows log = new LogRows();
    private final OptionalLong logId;

    /// @param logId of the log, unless the changes are in it already
    PendingChanges(TrackedTables tables, OptionalLong logId) {
        this.tables = tables;
        this.logId = logId;
    }

    void add(SourceTransaction transaction, Message message, Binding binding, Writes writes) {
        int change = changes.add(transaction, message, binding.mapping());
        if (binding.tracked().isLive()) {
            Mirror mirror = binding.tracked().mirror();
            if (mirror.isIdle()) {
                touched.add(binding.tracked());
            }
            mirror.add(change, binding.leaf());
        }
        if (changes.byteSize() >= FLUSH_BYTES) {
            flush(writes);
        }
    }

    void addTruncate(SourceTransaction transaction, Binding binding) {
        changes.addTruncate(transaction, binding.mapping().shape());
    }

    /// The tables come first, since they give the log each row as it was before.
    void flush(Writes writes) {
        for (Tracked tracked : touched) {
            OptionalLong missed =
                    TableFailure.attributing(
                            tracked, () -> tracked.mirror().apply(changes, writes));
            Map<String, Long> notHeld = tracked.mirror().takeNotHeld();
            if (!notHeld.isEmpty()) {
                tables.set(tracked, tracked.table().counting(notHeld));
            }
            missed.ifPresent(time ->
                    tables.set(
                            tracked,
                            tracked.table()
                                    .lostAt(time, "a change came for a row that was not here")));
        }
        touched.clear();
        logId.ifPresent(id -> log.write(changes, batch -> writes.append(id, batch)));
        changes.clear();
    }
}
