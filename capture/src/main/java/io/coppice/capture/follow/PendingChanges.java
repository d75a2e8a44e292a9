package io.coppice.capture.follow;

import io.coppice.capture.change.Changes;
import io.coppice.capture.change.Images;
import io.coppice.capture.change.LogRows;
import io.coppice.capture.mirror.Mirror;
import io.coppice.capture.mirror.StoredTables;
import io.coppice.capture.mirror.Writes;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.Message;
import io.coppice.capture.stream.SourceTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/// The changes that have arrived and are not yet in the stored tables.
final class PendingChanges {
    private static final long FLUSH_BYTES =
            Math.min(24 << 20, Runtime.getRuntime().maxMemory() / 32);

    private final TrackedTables tables;
    private final Changes changes = new Changes();
    private final List<Tracked> touched = new ArrayList<>();
    private final LogRows log = new LogRows();
    private final OptionalLong logId;
    private final Horizon horizon;

    /// @param logId of the log, unless the changes are in it already
    PendingChanges(TrackedTables tables, Horizon horizon, OptionalLong logId) {
        this.horizon = horizon;
        this.tables = tables;
        this.logId = logId;
    }

    void add(SourceTransaction transaction, Message message, TableBinding binding, Writes writes) {
        int change = changes.add(transaction, message, binding.mapping());
        if (binding.tracked().isLive() && isBlind(change, binding.leaf())) {
            flush(writes);
            tables.set(
                    binding.tracked(),
                    binding.tracked()
                            .table()
                            .lostAt(
                                    horizon.earliest(transaction.time()),
                                    "a row of "
                                            + binding.leaf().name()
                                            + " was changed without a replica identity"));
        } else if (binding.tracked().isLive()) {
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

    /// Whether the stream does not tell which row a change is about.
    private boolean isBlind(int change, SourceTable.Leaf leaf) {
        Changes.Kind kind = changes.kind(change);
        return kind != Changes.Kind.INSERT
                && (leaf.identity() == SourceTable.Identity.NONE
                        || (changes.before(change) == Images.NONE
                                && (kind == Changes.Kind.DELETE
                                        || leaf.identity() == SourceTable.Identity.ROW)));
    }

    /// Logs and applies the truncation of some of a table's leaves. Only that of all is a truncate
    /// of the table. That of some is a delete of each of their rows, or a truncate under their own
    /// names while those rows are not known.
    void truncate(
            SourceTransaction transaction,
            Tracked tracked,
            Set<SourceTable.Leaf> leaves,
            StoredTables stored,
            Writes writes) {
        flush(writes);
        FollowedTable table = tracked.table();
        boolean whole = leaves.size() == table.source().leaves().size();
        if (whole) {
            changes.addTruncate(transaction, table.shape());
        } else if (!tracked.isLive()) {
            leaves.forEach(leaf -> changes.addTruncate(transaction, table.shape().of(leaf.name())));
        }
        flush(writes);
        if (tracked.isLive() && whole) {
            stored.truncate(table, transaction);
        } else if (tracked.isLive()) {
            stored.endLeaves(
                    table,
                    leaves.stream().map(SourceTable.Leaf::oid).collect(Collectors.toSet()),
                    transaction,
                    logId.isPresent());
        }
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
                                    .lostAt(
                                            horizon.earliest(time),
                                            "a change came for a row that was not here")));
        }
        touched.clear();
        logId.ifPresent(id -> log.write(changes, batch -> writes.append(id, batch)));
        changes.clear();
    }
}
