package io.coppice.capture.mirror;

import io.coppice.capture.change.LogRows;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.ColumnLayout.Stamp;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.vector.VectorBuilder;
import org.jspecify.annotations.Nullable;

/// Collects, for some versions, the transactions that ended them. One thread uses it.
final class Endings {
    private final ColumnLayout layout;
    private final VectorBuilder xid = new VectorBuilder(Stamp.ENDED_XID.type(), 0);
    private final VectorBuilder actor = new VectorBuilder(Stamp.ENDED_ACTOR.type(), 0);
    private final VectorBuilder reason = new VectorBuilder(Stamp.ENDED_REASON.type(), 0);

    Endings(ColumnLayout layout) {
        this.layout = layout;
    }

    /// A copy, and what the capture does by itself, have the id 0, which is no transaction's.
    static void appendXid(@Nullable SourceTransaction transaction, VectorBuilder out) {
        if (transaction == null || transaction.xid() == 0) {
            out.appendNull();
        } else {
            out.appendLong(transaction.xid());
        }
    }

    void append(@Nullable SourceTransaction ender) {
        appendXid(ender, xid);
        LogRows.appendText(ender == null ? null : ender.actor(), actor);
        LogRows.appendText(ender == null ? null : ender.reason(), reason);
    }

    /// Some rows with the endings so far, which are good until the next append.
    StoredRows addTo(StoredRows rows) {
        if (!layout.isStamped()) {
            return rows;
        }
        StoredRows all = rows.with(layout.id(Stamp.ENDED_XID), xid.build());
        all.columns().put(layout.id(Stamp.ENDED_ACTOR), actor.build());
        all.columns().put(layout.id(Stamp.ENDED_REASON), reason.build());
        xid.truncate(0);
        actor.truncate(0);
        reason.truncate(0);
        return all;
    }
}
