package io.coppice.postgres.query;

import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.formats.output.ResultWriter;
import io.coppice.postgres.script.ConnectionStatement;
import io.coppice.postgres.script.ConnectionStatement.Motion;
import io.coppice.postgres.session.ConnectionState;
import io.coppice.postgres.wire.SqlStateException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// A query that DECLARE has opened. It runs only as far as FETCH asks, a batch at a time. The
/// latest rows are kept, so that it can go back.
final class Cursor {
    /// The most memory for rows that have been passed, or that wait for the end of a transaction.
    static final long MOST_BYTES = 64L << 20;

    /// Takes one row of a flat batch.
    interface Taker {
        void accept(Batch batch, int row);
    }

    private final ConnectionStatement.Declare declaration;
    private final QueryCursor query;
    private final Portal portal;
    private final TreeMap<Long, Batch> batches = new TreeMap<>();
    private List<Field> fields = List.of();
    private long bytes;
    private long count;
    private boolean ended;

    /// The current row, from 1. It may also be 0, or one past the last.
    private long position;

    /// Starts the query, so that it sees the data of this moment.
    private final String sql;

    Cursor(ConnectionStatement.Declare declaration, Portal portal, ConnectionState backend) {
        this.sql = portal.prepared().sql();
        this.declaration = declaration;
        this.portal = portal;
        ConnectionStatement.Run run = declaration.query();
        query = new QueryCursor(backend.threads(), () -> portal.run(run, this::writer));
        ended = query.fetch(0);
        // A block's snapshot ends with it.
        while (declaration.holds() && backend.session().inBlock() && reaches(count + 1)) {
            if (batches.firstKey() > 0) {
                close();
                throw new SqlStateException(
                        "54000",
                        "A cursor WITH HOLD may have "
                                + (MOST_BYTES >> 20)
                                + " MiB of rows inside a transaction block. Declare it outside one");
            }
        }
    }

    private ResultWriter writer(List<Field> columns) {
        fields = columns;
        return new ResultWriter() {
            @Override
            public void write(Batch batch) {
                if (batch.rows() > 0) {
                    query.awaitDemand();
                    keep(batch.flat(Scratch.HEAP).copy());
                }
            }

            @Override
            public void finish(Duration elapsed, long rowsRead, long bytesRead) {}
        };
    }

    private void keep(Batch batch) {
        while (!batches.isEmpty()
                && bytes > (declaration.scrolls() || declaration.holds() ? MOST_BYTES : 0)) {
            bytes -= batches.pollFirstEntry().getValue().byteSize();
        }
        batches.put(count, batch);
        bytes += batch.byteSize();
        count += batch.rows();
    }

    ConnectionStatement.Declare declaration() {
        return declaration;
    }

    List<Field> fields() {
        return fields;
    }

    /// Whether the result has a row of that number.
    private boolean reaches(long row) {
        while (count < row && !ended) {
            portal.resumed();
            ended = query.fetch(1);
        }
        return row >= 1 && row <= count;
    }

    /// Moves, and gives the number of rows that it takes on the way.
    long move(Motion motion, long distance, @Nullable Taker taker) {
        if (motion == Motion.THROUGH) {
            long taken = 0;
            while (taken < Math.abs(distance) && moveTo(position + Long.signum(distance), taker)) {
                taken++;
            }
            return taken;
        }
        if (motion == Motion.ABSOLUTE && distance < 0) {
            boolean _ = reaches(Long.MAX_VALUE);
        }
        return moveTo(
                        motion == Motion.RELATIVE
                                ? position + distance
                                : distance < 0 ? count + 1 + distance : distance,
                        taker)
                ? 1
                : 0;
    }

    private boolean moveTo(long row, @Nullable Taker taker) {
        Map.Entry<Long, Batch> batch = reaches(row) ? batches.floorEntry(row - 1) : null;
        if (row <= position
                && position > 0
                && (!declaration.scrolls() || (row >= 1 && row <= count && batch == null))) {
            throw new SqlStateException(
                    "55000",
                    declaration.scrolls()
                            ? "A cursor can go back over its last "
                                    + (MOST_BYTES >> 20)
                                    + " MiB of rows, and no further"
                            : "The cursor can only scan forward. Declare it with SCROLL");
        }
        position = Math.clamp(row, 0, count + 1);
        if (batch != null && taker != null) {
            taker.accept(batch.getValue(), (int) (row - 1 - batch.getKey()));
        }
        return batch != null;
    }

    void close() {
        query.close();
    }

    /// The text of its DECLARE.
    String sql() {
        return sql;
    }
}
