package io.coppice.capture.stream;

import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.Lsn;
import io.coppice.capture.source.Plugin;
import io.coppice.capture.source.SourceConnection;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.engine.session.Failures;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyDual;

/// Reads a slot on a thread of its own, so that the source decodes while the last transactions are
/// applied.
///
/// It speaks the replication protocol itself. The driver's stream confirms positions of its own
/// accord, and only a position that is stored with its rows may be confirmed.
public final class Replication implements AutoCloseable {
    private static final int QUEUED_DELIVERIES = 24;
    private static final long MILLISECOND = 1_000_000;
    private static final long DELIVERY_INTERVAL = 20 * MILLISECOND;
    private static final long STATUS_INTERVAL = 500 * MILLISECOND;
    private static final long NAP = 5 * MILLISECOND;
    private static final Duration SILENCE = Duration.ofMinutes(2);
    private static final int DATA_HEADER_BYTES = 25;

    private final SourceConnection connection;
    private final CopyDual copy;
    private final Assembler assembler;
    private final @Nullable Wal2Json wal2Json;
    private final BlockingQueue<Delivery> queue = new ArrayBlockingQueue<>(QUEUED_DELIVERIES);
    private final Message message = new Message();
    private final Thread thread;

    private volatile long stored;
    private volatile boolean closed;
    private volatile @Nullable Throwable failure;
    private long statusSent;

    /// @param start the end of the last transaction that is stored
    public Replication(
            SourceConnection connection,
            Footprint footprint,
            long start,
            String actorPrefix,
            Path spoolFolder) {
        this.connection = connection;
        stored = start;
        statusSent = System.nanoTime();
        assembler =
                new Assembler(
                        start, actorPrefix, footprint.rolePrefix(), spoolFolder, this::enqueue);
        wal2Json =
                footprint.plugin() == Plugin.WAL2JSON
                        ? new Wal2Json(ZoneOffsets.UTC.zone(), assembler::accept)
                        : null;
        String options =
                wal2Json == null
                        ? "proto_version '1', messages 'true', publication_names '"
                                + footprint.name()
                                + ","
                                + footprint.insertsPublication()
                                + "'"
                        : "\"format-version\" '2', \"include-xids\" '1', \"include-timestamp\" '1', \"include-lsn\" '1', \"include-type-oids\" '1'";
        copy =
                connection.call(() ->
                        connection
                                .copies()
                                .copyDual(
                                        "START_REPLICATION SLOT "
                                                + footprint.name()
                                                + " LOGICAL "
                                                + Lsn.text(start)
                                                + " ("
                                                + options
                                                + ")"));
        thread = Thread.ofPlatform().daemon().name("capture-stream").unstarted(this::run);
    }

    public void start() {
        thread.start();
    }

    /// The next delivery, if one comes in time. It throws what ended the stream.
    public @Nullable Delivery poll(Duration patience) throws InterruptedException {
        Delivery delivery = queue.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
        Throwable ended = failure;
        if (delivery == null && ended != null) {
            throw Failures.coded(ended);
        }
        return delivery;
    }

    /// Lets the source forget its log before a position.
    public void confirm(long position) {
        stored = position;
    }

    private void run() {
        try (assembler) {
            long heard = System.nanoTime();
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
                if (now - delivered > DELIVERY_INTERVAL) {
                    assembler.deliver();
                    delivered = now;
                }
                if (now - statusSent > STATUS_INTERVAL) {
                    sendStatus(now - heard > STATUS_INTERVAL);
                }
                // Meanwhile messages pile up in the socket, and the source need not wake this
                // thread for each.
                if (!any) {
                    LockSupport.parkNanos(NAP);
                }
            }
            sendStatus(false);
        } catch (RuntimeException | Error thrown) {
            failure = thrown;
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
        message.over(packet, 0, packet.length);
        if (message.type() == 'k') {
            assembler.reached(message.readLong());
            return;
        }
        message.skip(2 * Long.BYTES);
        assembler.sourceClockReads(message.readLong() + Message.EPOCH);
        if (wal2Json == null) {
            assembler.accept(message.over(packet, DATA_HEADER_BYTES, packet.length));
        } else {
            wal2Json.read(packet, DATA_HEADER_BYTES, packet.length);
        }
    }

    /// While storage is busy, the source must go on hearing from its reader, or it hangs up.
    private void enqueue(Delivery delivery) {
        try {
            while (!closed) {
                if (queue.offer(delivery, DELIVERY_INTERVAL, TimeUnit.NANOSECONDS)) {
                    return;
                }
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
        byte[] status =
                ByteBuffer.allocate(34)
                        .put((byte) 'r')
                        .putLong(position)
                        .putLong(position)
                        .putLong(position)
                        .putLong(SourceTransaction.now() - Message.EPOCH)
                        .put((byte) (wantsReply ? 1 : 0))
                        .array();
        statusSent =
                connection.call(() -> {
                    copy.writeToCopy(status, 0, status.length);
                    copy.flushCopy();
                    return System.nanoTime();
                });
    }

    @Override
    public void close() {
        closed = true;
        try {
            thread.join(1000);
            connection.abort();
            thread.join();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        queue.forEach(Delivery::close);
    }
}
