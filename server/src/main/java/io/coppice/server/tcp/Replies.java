package io.coppice.server.tcp;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.function.system.Release;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.Progress;
import io.coppice.formats.block.BinaryText;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.BlockWriter;
import io.coppice.server.http.Frames;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Writes the server's packets. Any thread may call it, and a call blocks while the client does not
/// read, which holds up the query.
final class Replies {
    static final int DATA = 1;
    static final int TOTALS = 7;
    static final int EXTREMES = 8;

    private static final int HELLO = 0;
    private static final int EXCEPTION = 2;
    private static final int PROGRESS = 3;
    private static final int PONG = 4;
    private static final int END_OF_STREAM = 5;
    private static final int PROFILE_INFO = 6;
    private static final int TABLES_STATUS = 9;
    private static final int LOG = 10;
    private static final int TABLE_COLUMNS = 11;
    private static final int PROFILE_EVENTS = 14;

    private final PacketSocket wire;
    private final Revision revision;
    private TextBuffer out = new TextBuffer();
    private OutputStream blocks;

    Replies(PacketSocket wire, Revision revision) {
        this.wire = wire;
        this.revision = revision;
        blocks = wire.output();
    }

    /// Clients choose their features by the version, so it is that of the ClickHouse that Coppice
    /// follows.
    synchronized void hello(ZoneId zone) {
        int[] version =
                Stream.of(Release.CLICKHOUSE_VERSION.split("\\.", -1))
                        .mapToInt(Integer::parseInt)
                        .toArray();
        counts(HELLO);
        BinaryText.string(out, "Coppice");
        counts(version[0], version[1], Revision.OWN);
        BinaryText.string(out, zone.getId());
        if (revision.has(Revision.DISPLAY_NAME)) {
            BinaryText.string(out, "coppice");
        }
        if (revision.has(Revision.VERSION_PATCH)) {
            counts(version[2]);
        }
        send();
    }

    synchronized void pong() {
        counts(PONG);
        send();
    }

    /// Tells a ClickHouse server that none of its replicas' delays applies to some tables, so that
    /// it goes on to its query. Whether they exist is for that query to find.
    ///
    /// @param names a database and a table in turn
    synchronized void tablesStatus(List<String> names) {
        counts(TABLES_STATUS, names.size() / 2);
        for (int i = 0; i < names.size(); i += 2) {
            BinaryText.string(out, names.get(i));
            BinaryText.string(out, names.get(i + 1));
            counts(0);
        }
        send();
    }

    /// Chooses how the blocks of data that follow are compressed, if at all.
    synchronized void compress(Frames.@Nullable Method method) {
        blocks = method == null ? wire.output() : Frames.writer(wire.output(), method);
    }

    /// Sends the rows that wait as a packet of some type, and tells their bytes.
    synchronized int block(int type, BlockWriter rows) {
        return block(type, rows, blocks);
    }

    private int block(int type, BlockWriter rows, OutputStream through) {
        counts(type);
        BinaryText.string(out, "");
        wire.write(out, wire.output());
        rows.drainTo(out);
        int bytes = out.size();
        wire.write(out, through);
        return bytes;
    }

    /// Asks for the blocks of an INSERT.
    synchronized void askForRows(InsertTarget target, BlockLayout layout) {
        if (revision.has(Revision.COLUMN_DEFAULTS) && !target.defaults().isEmpty()) {
            counts(TABLE_COLUMNS);
            BinaryText.string(out, "");
            BinaryText.string(out, target.defaults());
        }
        int _ = block(DATA, new BlockWriter(target.fields(), layout));
        send();
    }

    /// Some drivers wait for events after each block that they have sent.
    synchronized void tookBlock() {
        if (revision.has(Revision.EVENTS_IN_INSERT)) {
            aside(PROFILE_EVENTS, Telemetry.EVENT_FIELDS, Telemetry.events(null));
            send();
        }
    }

    synchronized void events(Outcome outcome) {
        if (revision.has(Revision.EVENTS)) {
            aside(PROFILE_EVENTS, Telemetry.EVENT_FIELDS, Telemetry.events(outcome));
        }
    }

    synchronized void log(String queryId, String text) {
        if (revision.has(Revision.LOGS)) {
            aside(LOG, Telemetry.LOG_FIELDS, Telemetry.warning(queryId, text));
        }
    }

    /// These blocks are never compressed.
    private void aside(int type, List<Field> fields, Batch rows) {
        BlockWriter writer = new BlockWriter(fields, new BlockLayout(revision.number(), false));
        writer.append(rows);
        int _ = block(type, writer, wire.output());
    }

    /// Tells what has been added since the last time.
    synchronized void progress(@Nullable Progress before, Progress now, long writtenRows) {
        ToLongFunction<ToLongFunction<Progress>> added =
                figure ->
                        Math.max(
                                0,
                                figure.applyAsLong(now)
                                        - (before == null ? 0 : figure.applyAsLong(before)));
        counts(
                PROGRESS,
                added.applyAsLong(Progress::rowsRead),
                added.applyAsLong(Progress::bytesRead),
                added.applyAsLong(Progress::rowsTotal));
        if (revision.has(Revision.WRITTEN_ROWS)) {
            counts(writtenRows, 0);
        }
        if (revision.has(Revision.ELAPSED_TIME)) {
            counts(added.applyAsLong(progress -> progress.elapsed().toNanos()));
        }
    }

    /// The rows before a LIMIT are not counted, and the packet says so.
    synchronized void profile(long rows, long blockCount, long bytes) {
        counts(PROFILE_INFO, rows, blockCount, bytes, 0, 0, 1);
    }

    synchronized void end() {
        counts(END_OF_STREAM);
        send();
        out = new TextBuffer();
    }

    synchronized void error(CoppiceException failure) {
        counts(EXCEPTION);
        BinaryText.word(out, failure.code().number(), Integer.BYTES);
        BinaryText.string(out, "DB::Exception");
        BinaryText.string(out, "DB::Exception: " + failure.getMessage());
        // No stack trace, and no cause.
        counts(0, 0);
        send();
        out = new TextBuffer();
    }

    private void counts(long... values) {
        for (long value : values) {
            BinaryText.count(out, value);
        }
    }

    synchronized void send() {
        wire.write(out, wire.output());
        wire.flush();
    }
}
