package io.coppice.server.tcp;

import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.BlockWriter;
import io.coppice.formats.output.ResultWriter;
import java.time.Duration;
import java.util.List;

/// Sends a result: its columns, its rows in blocks, its totals and extremes, and its size.
final class ResultPackets implements ResultWriter {
    private final Replies replies;
    private final BlockLayout layout;
    private final BlockWriter pending;
    private long rows;
    private long blocks;
    private long bytes;

    ResultPackets(List<Field> fields, BlockLayout layout, Replies replies) {
        this.replies = replies;
        this.layout = layout;
        pending = new BlockWriter(fields, layout);
        int _ = replies.block(Replies.DATA, pending);
    }

    @Override
    public synchronized void write(Batch batch) {
        pending.append(batch);
        if (pending.isFull()) {
            sendPending();
        }
    }

    /// Another thread calls it now and then, so that the rows of a slow query do not wait.
    synchronized void sendPending() {
        if (pending.rows() > 0) {
            rows += pending.rows();
            blocks++;
            bytes += replies.block(Replies.DATA, pending);
        }
    }

    @Override
    public synchronized void append(Appendix appendix, Batch extra) {
        sendPending();
        pending.append(extra);
        int _ =
                replies.block(
                        appendix == Appendix.TOTALS ? Replies.TOTALS : Replies.EXTREMES, pending);
    }

    @Override
    public synchronized void finish(Duration elapsed, long rowsRead, long bytesRead) {
        sendPending();
        replies.profile(rows, blocks, bytes);
        int _ = replies.block(Replies.DATA, new BlockWriter(List.of(), layout));
    }
}
