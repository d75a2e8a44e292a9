package io.coppice.capture.stream;

import io.coppice.capture.source.Lsn;
import io.coppice.core.text.TextBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Gathers messages into deliveries. A transaction is held back until its commit, on disk if it is
/// large: its actor may be named last, and a connection may break in the middle of it.
final class Assembler implements AutoCloseable {
    private static final int DELIVERY_BYTES = 1 << 20;
    private static final int SPOOLED_BYTES = 4 << 20;
    private static final long BEHIND_MICROS = 1_000_000;

    private final String actorPrefix;
    private final String rolePrefix;
    private final Path spoolFolder;
    private final Consumer<Delivery> consumer;
    private final long start;

    private List<SourceTransaction> complete = new ArrayList<>();
    private TextBuffer messages = new TextBuffer();
    private @Nullable SourceTransaction open;
    private @Nullable Spool spool;
    private boolean actorNamed;
    private long position;
    private long delivered;
    private long sourceClock;

    Assembler(
            long start,
            String actorPrefix,
            String rolePrefix,
            Path spoolFolder,
            Consumer<Delivery> consumer) {
        this.start = start;
        this.actorPrefix = actorPrefix;
        this.rolePrefix = rolePrefix;
        this.spoolFolder = spoolFolder;
        this.consumer = consumer;
        position = start;
        delivered = start;
    }

    void sourceClockReads(long time) {
        sourceClock = time;
    }

    /// The source has decoded its log up to here. Inside a transaction, that says nothing about
    /// what has been sent.
    void reached(long decoded) {
        if (open == null) {
            position = Math.max(position, decoded);
        }
    }

    void accept(Message message) {
        SourceTransaction transaction = open;
        if (message.type() == Message.BEGIN) {
            open = SourceTransaction.begin(message);
            actorNamed = false;
        } else if (transaction != null && message.type() == Message.COMMIT) {
            message.skip(1 + Long.BYTES);
            commit(transaction, message.readLong());
        } else if (transaction != null
                && (message.type() != Message.EMITTED
                        || !takesActor(transaction, Emitted.read(message)))) {
            message.frame(messages);
            if (messages.size() >= SPOOLED_BYTES) {
                spill();
            }
        }
    }

    /// The application's word outranks the trigger's.
    private boolean takesActor(SourceTransaction transaction, Emitted emitted) {
        boolean named = emitted.prefix().equals(actorPrefix);
        boolean role = emitted.prefix().equals(rolePrefix);
        if (emitted.transactional() && (named || (role && !actorNamed))) {
            transaction.nameActor(emitted.content());
            actorNamed |= named;
        }
        return named || role;
    }

    private void commit(SourceTransaction transaction, long end) {
        if (transaction.commitPosition() < start) {
            throw new IllegalStateException(
                    "the source sent a transaction from before " + Lsn.text(start));
        }
        open = null;
        transaction.end = messages.size();
        complete.add(transaction);
        position = Math.max(position, end);
        if (spool != null || messages.size() >= DELIVERY_BYTES) {
            deliver();
        }
    }

    private void spill() {
        deliver();
        if (spool == null) {
            spool = new Spool(spoolFolder);
        }
        spool.append(messages);
        messages.clear();
    }

    /// Hands over the transactions that are complete, and the position.
    void deliver() {
        if (complete.isEmpty() && position == delivered) {
            return;
        }
        int end = complete.isEmpty() ? 0 : complete.getLast().end;
        TextBuffer whole = new TextBuffer().append(messages.bytes(), 0, end);
        System.arraycopy(messages.bytes(), end, messages.bytes(), 0, messages.size() - end);
        messages.resize(messages.size() - end);
        boolean behind =
                !complete.isEmpty() && sourceClock - complete.getLast().time() > BEHIND_MICROS;
        Delivery delivery =
                new Delivery(complete, open == null ? spool : null, whole, position, behind);
        if (open == null) {
            spool = null;
        }
        complete = new ArrayList<>();
        delivered = position;
        consumer.accept(delivery);
    }

    @Override
    public void close() {
        if (spool != null) {
            spool.close();
        }
    }
}
