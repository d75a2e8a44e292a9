package io.coppice.capture.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.capture.value.Document;
import io.coppice.core.text.TextBuffer;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// One committed transaction of the source. Times are microseconds since 1970.
public final class SourceTransaction {
    private final long xid;

    private final long received;
    private long commitPosition;
    private long time;
    private byte @Nullable [] actor;
    private byte @Nullable [] reason;
    private long changes;

    /// Where its messages end in a [Delivery].
    int end;

    public SourceTransaction(long xid, long commitPosition, long time, long received) {
        this.xid = xid;
        this.commitPosition = commitPosition;
        this.time = time;
        this.received = received;
    }

    public static SourceTransaction begin(Message message) {
        long position = message.readLong();
        long time = message.readLong() + Message.EPOCH;
        return new SourceTransaction(message.readOid(), position, time, now());
    }

    /// Takes what some plugins tell only at the end.
    void committed(long position, long when) {
        commitPosition = position;
        time = when;
    }

    /// This machine's clock.
    public static long now() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
    }

    public long xid() {
        return xid;
    }

    public long commitPosition() {
        return commitPosition;
    }

    public long time() {
        return time;
    }

    public long received() {
        return received;
    }

    public byte @Nullable [] actor() {
        return actor;
    }

    public byte @Nullable [] reason() {
        return reason;
    }

    /// Commit times can go back a little from one commit to the next, and history needs them in
    /// order.
    public void placeAfter(long earlier) {
        time = Math.max(time, earlier + 1);
    }

    /// Counts a change, and gives its place in the transaction, from 1.
    public long nextOrdinal() {
        return ++changes;
    }

    /// Takes the actor from a message: a JSON object's `user` and `reason`, or else the whole text.
    public void nameActor(String content) {
        try {
            Document claim = Document.parse(content);
            String user = claim.optionalText("user");
            String why = claim.optionalText("reason");
            if (user != null || why != null) {
                attribute(
                        user == null ? actor : user.getBytes(UTF_8),
                        why == null ? null : why.getBytes(UTF_8));
                return;
            }
        } catch (IllegalArgumentException plainText) {
            // It is the actor's name.
        }
        attribute(content.getBytes(UTF_8), null);
    }

    public void attribute(byte @Nullable [] who, byte @Nullable [] why) {
        actor = who;
        reason = why;
    }

    /// Appends what dates and attributes a version of a row.
    public void write(TextBuffer out) {
        Message.writeLong(out.append(Message.BEGIN), xid);
        Message.writeLong(out, commitPosition);
        Message.writeLong(out, time);
        for (byte[] text : Arrays.asList(actor, reason)) {
            Message.writeInt(out, text == null ? -1 : text.length);
            out.append(text == null ? new byte[0] : text);
        }
    }

    /// Reads what [#write] wrote.
    public static SourceTransaction read(Message message) {
        SourceTransaction transaction =
                new SourceTransaction(
                        message.readLong(), message.readLong(), message.readLong(), 0);
        transaction.attribute(message.readBytes(), message.readBytes());
        return transaction;
    }
}
