package io.coppice.capture.mirror;

import io.coppice.capture.change.LogRows;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// Gives a table of format version 3 or earlier the columns of [ColumnLayout.Stamp], and fills them
/// from the log. No two commits have the same time, so a version's times name its transactions.
public record Stamping(Writes writes, StoredTables stored, FollowedTable table) {
    /// Beyond this, the earliest transactions are left unknown.
    private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 4;

    private static final int BYTES_OF_ENTRY = 160;

    public static boolean isDue(FollowedTable table) {
        return !table.stored().layout().isStamped();
    }

    /// Gives the table as it is afterwards.
    public FollowedTable run() {
        ColumnLayout layout = table.stored().layout().stamped();
        try {
            NavigableMap<Long, SourceTransaction> logged = logged();
            if (!logged.isEmpty()) {
                // Reading first keeps a damaged part from failing the rewrite halfway.
                Scans.forEach(
                        Versions.all(writes.transaction().snapshot(), table.stored()),
                        List.of(),
                        _ -> {});
                return rewritten(layout, logged);
            }
        } catch (CoppiceException failure) {
            if (!StoredTables.isDamage(failure)) {
                throw failure;
            }
        }
        return stored.relabel(table, layout);
    }

    private FollowedTable rewritten(
            ColumnLayout layout, NavigableMap<Long, SourceTransaction> logged) {
        return stored.rewrite(
                table,
                layout,
                rows -> {
                    Vector from = rows.column(ColumnLayout.Own.VALID_FROM.id());
                    Vector to = rows.column(ColumnLayout.Own.VALID_TO.id());
                    VectorBuilder began =
                            new VectorBuilder(DataType.INT64.withNullable(true), rows.size());
                    Endings endings = new Endings(layout);
                    for (int row = 0; row < rows.size(); row++) {
                        Endings.appendXid(logged.get(((LongVector) from).values()[row]), began);
                        endings.append(
                                to.isNull(row)
                                        ? null
                                        : logged.get(((LongVector) to).values()[row]));
                    }
                    return endings.addTo(
                            rows.with(layout.id(ColumnLayout.Stamp.XID), began.build()));
                });
    }

    /// The transactions that have changed the table, by their times.
    private NavigableMap<Long, SourceTransaction> logged() {
        NavigableMap<Long, SourceTransaction> found = new TreeMap<>();
        TableVersion log = writes.transaction().snapshot().table(stored.database(), LogRows.TABLE);
        if (log == null) {
            return found;
        }
        long[] bytes = {0};
        Scans.forEach(
                log,
                List.of(LogRows.EVENT_TIME, LogRows.XID, LogRows.ACTOR, LogRows.REASON),
                Erasure.changesOf(table),
                (_, rows) -> {
                    long[] times = ((LongVector) rows.column(LogRows.EVENT_TIME.id())).values();
                    long[] xids = ((LongVector) rows.column(LogRows.XID.id())).values();
                    for (int row = 0; row < rows.size(); row++) {
                        if (xids[row] != 0 && !found.containsKey(times[row])) {
                            SourceTransaction one =
                                    new SourceTransaction(xids[row], 0, times[row], 0);
                            one.attribute(
                                    text(rows.column(LogRows.ACTOR.id()), row),
                                    text(rows.column(LogRows.REASON.id()), row));
                            found.put(one.time(), one);
                            bytes[0] += size(one);
                        }
                    }
                    while (bytes[0] > MOST_BYTES) {
                        bytes[0] -= size(found.pollFirstEntry().getValue());
                    }
                });
        return found;
    }

    private static long size(SourceTransaction transaction) {
        byte[] actor = transaction.actor();
        byte[] reason = transaction.reason();
        return (long) BYTES_OF_ENTRY
                + (actor == null ? 0 : actor.length)
                + (reason == null ? 0 : reason.length);
    }

    private static byte @Nullable [] text(Vector texts, int row) {
        return texts.isNull(row) ? null : ((BytesVector) texts).get(row);
    }
}
