package io.coppice.capture.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// A cursor over one message of pgoutput's protocol, version 1.
public final class Message {
    public static final byte BEGIN = 'B';
    public static final byte COMMIT = 'C';
    public static final byte RELATION = 'R';
    public static final byte INSERT = 'I';
    public static final byte UPDATE = 'U';
    public static final byte DELETE = 'D';
    public static final byte TRUNCATE = 'T';
    public static final byte EMITTED = 'M';

    /// Before a row: the new one, the old one, or only the old key.
    public static final byte NEW_ROW = 'N';

    public static final byte OLD_ROW = 'O';
    public static final byte OLD_KEY = 'K';

    /// In place of the old row of a delete, from a table without a replica identity. pgoutput has
    /// no such deletes.
    public static final byte NO_ROW = '-';

    /// Before a value. An absent one is stored out of line and has not changed.
    public static final byte TEXT = 't';

    public static final byte NULL = 'n';
    public static final byte ABSENT = 'u';

    /// The protocol counts microseconds from the year 2000.
    static final long EPOCH = 946_684_800_000_000L;

    private byte[] bytes = {};
    private int start;
    private int position;
    private int end;

    public Message over(byte[] source, int from, int to) {
        bytes = source;
        start = from;
        position = from + 1;
        end = to;
        return this;
    }

    public byte type() {
        return bytes[start];
    }

    public byte[] bytes() {
        return bytes;
    }

    public int start() {
        return start;
    }

    public int position() {
        return position;
    }

    public int end() {
        return end;
    }

    public void skip(int count) {
        position += count;
    }

    public byte readByte() {
        return bytes[position++];
    }

    public int readShort() {
        return (readByte() & 0xFF) << 8 | (readByte() & 0xFF);
    }

    public int readInt() {
        position += Integer.BYTES;
        return Integer.reverseBytes(Words.getInt(bytes, position - Integer.BYTES));
    }

    public long readOid() {
        return Integer.toUnsignedLong(readInt());
    }

    public long readLong() {
        position += Long.BYTES;
        return Long.reverseBytes(Words.getLong(bytes, position - Long.BYTES));
    }

    /// Bytes after their length, which is -1 for none.
    byte @Nullable [] readBytes() {
        int length = readInt();
        return length < 0 ? null : Arrays.copyOfRange(bytes, position, position += length);
    }

    public String readName() {
        int from = position;
        while (bytes[position] != 0) {
            position++;
        }
        return new String(bytes, from, position++ - from, UTF_8);
    }

    static void writeShort(TextBuffer out, int value) {
        out.append((byte) (value >> 8)).append((byte) value);
    }

    public static void writeInt(TextBuffer out, int value) {
        Words.putInt(out.reserve(Integer.BYTES), out.size(), Integer.reverseBytes(value));
        out.resize(out.size() + Integer.BYTES);
    }

    static void writeLong(TextBuffer out, long value) {
        writeInt(out, (int) (value >> 32));
        writeInt(out, (int) value);
    }

    static void writeName(TextBuffer out, String name) {
        out.append(name.replace('\0', ' ')).append((byte) 0);
    }

    /// Fills in a length that was written as 0, with the count of the bytes after it.
    static void closeLength(TextBuffer out, int offset) {
        Words.putInt(
                out.bytes(), offset, Integer.reverseBytes(out.size() - offset - Integer.BYTES));
    }

    static void writeBegin(TextBuffer out, long position, long time, long xid) {
        writeLong(out.append(BEGIN), position);
        writeLong(out, time - EPOCH);
        writeInt(out, (int) xid);
    }

    static void writeCommit(TextBuffer out, long position, long end, long time) {
        writeLong(out.append(COMMIT).append((byte) 0), position);
        writeLong(out, end);
        writeLong(out, time - EPOCH);
    }

    /// Appends this whole message after its length.
    public void frame(TextBuffer out) {
        writeInt(out, end - start);
        out.append(bytes, start, end);
    }

    /// Moves to the message that [#frame] wrote at an offset. The next one lies at [#end()].
    public Message overFramed(byte[] source, int offset) {
        int from = offset + Integer.BYTES;
        return over(source, from, from + Integer.reverseBytes(Words.getInt(source, offset)));
    }
}
