package io.coppice.embedded;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.schedule.Canceller;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.Failures;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.ResultWriter;
import io.coppice.sql.parse.Script;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.Enumeration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/// One statement on a thread of its own, since the engine pushes rows and the caller pulls them.
final class Run implements Client {
    private static final long MOST_READ_AHEAD_BYTES = Runtime.getRuntime().maxMemory() / 8;

    private final io.coppice.engine.session.EngineSession session;
    private final byte[] text;
    private final @Nullable Pipe<byte[]> appended;
    private final Pipe<Rows> rows = new Pipe<>();
    private final CompletableFuture<List<Field>> fields = new CompletableFuture<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private InputStream data = InputStream.nullInputStream();
    private final Canceller canceller = new Canceller();
    private @Nullable CoppiceException failure;
    private long writtenRows;
    private long readAheadBytes;

    /// @param appended the data of an INSERT, if it is not in the text
    Run(
            io.coppice.engine.session.EngineSession session,
            byte[] text,
            @Nullable Pipe<byte[]> appended) {
        this.session = session;
        this.text = text;
        this.appended = appended;
    }

    void execute() {
        try {
            Script.Entry entry =
                    Script.single(text, text.length, true, session.settings().dialect());
            data =
                    appended == null
                            ? new ByteArrayInputStream(
                                    text, entry.dataStart(), entry.dataEnd() - entry.dataStart())
                            : streamOf(appended);
            writtenRows = session.execute(Request.of(entry), this).writtenRows();
        } catch (RuntimeException | Error thrown) {
            session.failBlock();
            failure = Failures.coded(thrown);
        } finally {
            if (appended != null) {
                appended.breakOff();
            }
            ended.complete(true);
            fields.complete(List.of());
            rows.end();
        }
    }

    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing newer.
    private static InputStream streamOf(Pipe<byte[]> pieces) {
        return new SequenceInputStream(
                new Enumeration<InputStream>() {
                    private boolean more = true;

                    @Override
                    public boolean hasMoreElements() {
                        return more;
                    }

                    @Override
                    public InputStream nextElement() {
                        byte[] piece = pieces.take();
                        more = piece != null;
                        return piece == null
                                ? InputStream.nullInputStream()
                                : new ByteArrayInputStream(piece);
                    }
                }) {
            // Closing would read on to the end.
            @Override
            public void close() {}
        };
    }

    /// The columns of the result, or none if the statement has ended without one.
    List<Field> awaitFields() {
        List<Field> known = fields.join();
        if (known.isEmpty()) {
            awaitEnd();
        }
        return known;
    }

    @Nullable Rows next() {
        Rows next =
                DatabaseException.translating(() -> Optional.ofNullable(rows.take())).orElse(null);
        if (next == null) {
            awaitEnd();
        }
        return next;
    }

    /// Returns the rows written, or throws the statement's error.
    long awaitEnd() {
        ended.join();
        if (failure != null) {
            throw new DatabaseException(failure);
        }
        return writtenRows;
    }

    /// Ends the statement, so that the session can run another.
    void makeWay() {
        if (appended != null && !ended.isDone()) {
            throw new IllegalStateException("Commit or close the session's appender first");
        }
        rows.stopHoldingBack();
        ended.join();
    }

    void cancel() {
        canceller.cancel();
        if (appended != null) {
            appended.breakOff();
        }
    }

    /// Ends the statement, whose rows are not wanted. A query that is cut short this way has not
    /// failed.
    void abandon() {
        rows.breakOff();
        if (!fields.isDone() || !session.inBlock()) {
            cancel();
        }
        ended.join();
    }

    @Override
    public void started(QueryContext started) {
        canceller.started(started);
    }

    @Override
    public InputStream data() {
        return data;
    }

    @Override
    public ResultWriter result(List<Field> columns, FormatSettings settings) {
        List<JavaValues> readers =
                columns.stream()
                        .map(column -> new JavaValues(column.type(), settings.zone()))
                        .toList();
        fields.complete(columns);
        return new ResultWriter() {
            @Override
            public void write(Batch batch) {
                Batch kept = batch.flat(Scratch.HEAP).copy();
                readAheadBytes += rows.holdsBack() ? 0 : kept.byteSize();
                if (readAheadBytes > MOST_READ_AHEAD_BYTES) {
                    throw new CoppiceException(
                            ErrorCode.MEMORY_LIMIT_EXCEEDED,
                            "The session ran another statement, and the rest of this result does not fit in memory. Use a second session");
                }
                if (!rows.put(new Rows(kept, readers))) {
                    throw new Client.Enough();
                }
            }

            @Override
            public void finish(Duration elapsed, long rowsRead, long bytesRead) {}
        };
    }
}
