package io.coppice.capture.stream;

import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.Lsn;
import io.coppice.capture.source.PacedSockets;
import io.coppice.capture.source.SourceCatalog;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceEncoding;
import io.coppice.capture.source.SourceException;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.engine.spi.Failures;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyDual;

/// Reads a slot on a thread of its own, so that the source decodes while the last transactions are
/// applied.
///
/// It speaks the replication protocol itself. The driver's stream confirms positions of its own
/// accord, and only a position that is stored with its rows may be confirmed.
///
/// PostgreSQL can take any reader for a synchronous standby that reports how far it has flushed. So
/// this one reports no such position, but for the instant in which it confirms one.
public final class SlotReader implements AutoCloseable {
    private static final int QUEUED_DELIVERIES = 24;
    private static final long MILLISECOND = 1_000_000;
    private static final long DELIVERY_INTERVAL = 20 * MILLISECOND;
    private static final long STATUS_INTERVAL = 500 * MILLISECOND;

    private static final Duration SILENCE = Duration.ofMinutes(2);
    private static final int DATA_HEADER_BYTES = 25;

    private final SourceConnection connection;
    private final CopyDual copy;
    private final Assembler assembler;
    private final Decoder decoder;
    private final BlockingQueue<Delivery> queue = new ArrayBlockingQueue<>(QUEUED_DELIVERIES);
    private final Message message = new Message();
    private final Thread thread;

    private volatile long stored;
    private volatile long heard = System.nanoTime();
    private volatile boolean spooling;
    private volatile boolean closed;
    private volatile @Nullable Throwable failure;
    private long statusSent;
    private long confirmed;
    private long received;

    /// Turns what a plugin sent at some position into pgoutput's messages.
    private interface Decoder {
        void read(byte[] packet, int from, int to, long position);
    }

    /// @param anchor the last transaction that is stored
    public SlotReader(
            SourceConnection connection,
            Footprint footprint,
            Anchor anchor,
            String actorPrefix,
            Path spoolFolder) {
        this.connection = connection;
        statusSent = System.nanoTime();
        assembler =
                new Assembler(
                        anchor, actorPrefix, footprint.rolePrefix(), spoolFolder, this::enqueue);
        SourceEncoding encoding = connection.encoding();
        Consumer<Message> messages =
                encoding.needsConversion()
                        ? new Recoder(encoding, assembler::accept)
                        : assembler::accept;
        String options;
        switch (footprint.plugin()) {
            case TEST_DECODING -> {
                decoder =
                        new TestDecoding(
                                        new SourceCatalog(connection, footprint).builtInTypes(),
                                        messages)
                                ::read;
                options = TestDecoding.OPTIONS;
            }
            case WAL2JSON -> {
                Wal2Json wal2Json = new Wal2Json(ZoneOffsets.UTC.zone(), messages);
                decoder = (packet, from, to, _) -> wal2Json.read(packet, from, to);
                options =
                        "\"format-version\" '2', \"include-xids\" '1', \"include-timestamp\" '1', \"include-lsn\" '1', \"include-type-oids\" '1'";
            }
            default -> {
                // With this, the source converts nothing.
                connection.execute("SET client_encoding = 'SQL_ASCII'");
                decoder = (packet, from, to, _) -> messages.accept(message.over(packet, from, to));
                options =
                        "proto_version '1', messages 'true', publication_names '"
                                + footprint.name()
                                + ","
                                + footprint.insertsPublication()
                                + "'";
            }
        }
        copy =
                connection.call(() ->
                        connection
                                .copies()
                                .copyDual(
                                        "START_REPLICATION SLOT "
                                                + footprint.slot()
                                                + " LOGICAL "
                                                + Lsn.text(anchor.from())
                                                + " ("
                                                + options
                                                + ")"));
        thread = Thread.ofPlatform().daemon().name("capture-stream").unstarted(this::run);
    }

    public void start() {
        thread.start();
    }

    /// The next delivery, if one comes in time. After the last, it throws what ended the stream.
    public @Nullable Delivery poll(Duration patience) throws InterruptedException {
        Throwable ended = failure;
        Delivery delivery = queue.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
        if (delivery == null && ended != null) {
            throw isPermanent(ended) ? StreamException.unreadable(ended) : Failures.coded(ended);
        }
        return delivery;
    }

    private static boolean isPermanent(Throwable failure) {
        return switch (failure) {
            case SourceException refusal -> refusal.isAboutData();
            case CoppiceException coded -> coded.code() == ErrorCode.INCORRECT_DATA;
            default -> !(failure instanceof UncheckedIOException);
        };
    }

    /// Whether a large transaction is on its way, which would be sent again if the stream were
    /// closed now.
    public boolean isSpooling() {
        return spooling;
    }

    /// For how long the source has sent nothing, though it is asked twice a second.
    public Duration silence() {
        return Duration.ofNanos(System.nanoTime() - heard);
    }

    /// Lets the source forget its log before a position, at which no commit may be waiting for a
    /// standby.
    public void confirm(long position) {
        stored = position;
    }

    private void run() {
        try {
            heard = System.nanoTime();
            long delivered = heard;
            while (!closed) {
                boolean any = connection.call(this::readSome);
                long now = System.nanoTime();
                heard = any ? now : heard;
                if (now - heard > SILENCE.toNanos()) {
                    throw new CoppiceException(
                            ErrorCode.SOCKET_TIMEOUT,
                            "The source has not answered for " + SILENCE.toMinutes() + " minutes");
                }
                spooling = assembler.isSpooling();
                if (now - delivered > DELIVERY_INTERVAL) {
                    assembler.deliver();
                    delivered = now;
                }
                if (now - statusSent > STATUS_INTERVAL) {
                    sendStatus(now - heard > STATUS_INTERVAL);
                }

                if (!any) {
                    LockSupport.parkNanos(PacedSockets.PAUSE.toNanos());
                }
            }
            sendStatus(false);
        } catch (RuntimeException | Error thrown) {
            try {
                // The transactions before the flaw are whole.
                assembler.deliver();
            } catch (RuntimeException | Error another) {
                thrown.addSuppressed(another);
            }
            failure = thrown;
        } finally {
            assembler.close();
        }
    }

    private boolean readSome() throws SQLException {
        for (int count = 0; count < 256; count++) {
            byte[] packet = copy.readFromCopy(false);
            if (packet == null) {
                if (!copy.isActive()) {
                    throw new SQLException("The server ended the stream");
                }
                return count > 0;
            }
            take(packet);
        }
        return true;
    }

    private void take(byte[] packet) {
        long position = message.over(packet, 0, packet.length).readLong();
        received = Math.max(received, position);
        if (message.type() == 'k') {
            assembler.reached(position);
            return;
        }
        message.skip(Long.BYTES);
        assembler.sourceClockReads(message.readLong() + Message.EPOCH);
        decoder.read(packet, DATA_HEADER_BYTES, packet.length, position);
    }

    /// While storage is busy, the source must go on hearing from its reader, or it hangs up.
    private void enqueue(Delivery delivery) {
        try {
            while (!closed) {
                if (queue.offer(delivery, DELIVERY_INTERVAL, TimeUnit.NANOSECONDS)) {
                    return;
                }
                // It is not the source that is silent.
                heard = System.nanoTime();
                if (System.nanoTime() - statusSent > STATUS_INTERVAL) {
                    sendStatus(false);
                }
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            closed = true;
        }
        delivery.close();
    }

    private void sendStatus(boolean wantsReply) {
        long position = stored;
        statusSent =
                connection.call(() -> {
                    if (position > confirmed) {
                        writeStatus(position, false);
                        confirmed = position;
                    }
                    writeStatus(0, wantsReply);
                    copy.flushCopy();
                    return System.nanoTime();
                });
    }

    /// A source that shuts down waits until all that it has sent is reported as received.
    private void writeStatus(long flushed, boolean wantsReply) throws SQLException {
        byte[] status =
                ByteBuffer.allocate(34)
                        .put((byte) 'r')
                        .putLong(received)
                        .putLong(flushed)
                        .putLong(0)
                        .putLong(SourceTransaction.now() - Message.EPOCH)
                        .put((byte) (wantsReply ? 1 : 0))
                        .array();
        copy.writeToCopy(status, 0, status.length);
    }

    @Override
    public void close() {
        closed = true;
        try {
            thread.join(1000);
            if (!thread.isAlive()) {
                connection.close();
            }
            connection.abort();
            thread.join();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        queue.forEach(Delivery::close);
    }
}
