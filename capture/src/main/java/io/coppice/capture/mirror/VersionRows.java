package io.coppice.capture.mirror;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.change.Changes;
import io.coppice.capture.change.LogRows;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.vector.VectorBuilder;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Collects versions of rows: the values of a change, with when it was valid and who made it. One
/// thread uses it.
final class VersionRows {
    private final RowCodec codec;
    private boolean hasEnded;
    private final Map<Integer, VectorBuilder> own = new HashMap<>();
    private final VectorBuilder from;
    private final VectorBuilder to;
    private final VectorBuilder actor;
    private final VectorBuilder reason;
    private final VectorBuilder leaf;
    private final @Nullable VectorBuilder key;
    private final VectorBuilder xid = new VectorBuilder(ColumnLayout.Stamp.XID.type(), 0);
    private final Endings endings;

    VersionRows(ColumnLayout layout) {
        codec = new RowCodec(layout.live());
        layout.stored(true).stream()
                .filter(column ->
                        column.id() <= ColumnLayout.Own.KEY.id()
                                && column.id() != ColumnLayout.Own.NOT_HELD.id())
                .forEach(column -> own.put(column.id(), new VectorBuilder(column.type(), 0)));
        from = builder(ColumnLayout.Own.VALID_FROM);
        to = builder(ColumnLayout.Own.VALID_TO);
        actor = builder(ColumnLayout.Own.ACTOR);
        reason = builder(ColumnLayout.Own.REASON);
        leaf = builder(ColumnLayout.Own.LEAF);
        key = own.get(ColumnLayout.Own.KEY.id());
        own.put(layout.id(ColumnLayout.Stamp.XID), xid);
        endings = new Endings(layout);
    }

    private VectorBuilder builder(ColumnLayout.Own column) {
        return requireNonNull(own.get(column.id()));
    }

    RowCodec codec() {
        return codec;
    }

    int size() {
        return from.size();
    }

    /// @param ender null for a current row. The rows are all current, or all ended.
    void append(
            Changes changes,
            int change,
            @Nullable SourceTransaction ender,
            long leafOid,
            long keyHigh,
            long keyLow) {
        SourceTransaction transaction = changes.transaction(change);
        codec.append(changes.images(), changes.after(change));
        from.appendLong(transaction.time());
        Endings.appendXid(transaction, xid);
        if (ender == null) {
            to.appendNull();
        } else {
            to.appendLong(ender.time());
            endings.append(ender);
            hasEnded = true;
        }
        LogRows.appendText(transaction.actor(), actor);
        LogRows.appendText(transaction.reason(), reason);
        leaf.appendLong(leafOid);
        if (key != null) {
            RowKeys.append(keyHigh, keyLow, key);
        }
    }

    /// The rows so far, which are good until the next append.
    StoredRows take() {
        StoredRows rows = codec.take();
        own.forEach((id, values) -> {
            rows.columns().put(id, values.build());
            values.truncate(0);
        });
        return hasEnded ? endings.addTo(rows) : rows;
    }
}
