package io.coppice.storage.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.Words;
import io.coppice.core.vector.BytesVector;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/// A growing buffer of stored bytes. Fixed-width numbers are little-endian. A **count** is an
/// unsigned LEB128 number, a **number** a zigzagged one, and a **string** a count of bytes and then
/// UTF-8.
public final class ByteSink {
    private byte[] bytes = new byte[256];
    private int size;

    public static int checksum(byte[] bytes, int from, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, length);
        return (int) crc.getValue();
    }

    public int size() {
        return size;
    }

    /// The buffer, until the next write.
    public byte[] array() {
        return bytes;
    }

    public void clear() {
        size = 0;
    }

    /// Adds `length` bytes for the caller to fill in [#array()], and returns where they start.
    public int extend(int length) {
        if (length > bytes.length - size) {
            int needed = BytesVector.checkedLength((long) size + length);
            bytes =
                    Arrays.copyOf(
                            bytes, Math.clamp(2L * bytes.length, needed, BytesVector.MAX_BYTES));
        }
        size += length;
        return size - length;
    }

    public void writeByte(int value) {
        int at = extend(1);
        bytes[at] = (byte) value;
    }

    public void writeBoolean(boolean value) {
        writeByte(value ? 1 : 0);
    }

    public void writeInt(int value) {
        int at = extend(4);
        Words.putInt(bytes, at, value);
    }

    public void writeLong(long value) {
        int at = extend(8);
        Words.putLong(bytes, at, value);
    }

    public void writeCount(long value) {
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            writeByte((int) rest | 0x80);
        }
        writeByte((int) rest);
    }

    public void writeNumber(long value) {
        writeCount(value << 1 ^ value >> 63);
    }

    public void writeRaw(byte[] source, int from, int length) {
        int at = extend(length);
        System.arraycopy(source, from, bytes, at, length);
    }

    public void writeString(String value) {
        writeBytes(value.getBytes(UTF_8));
    }

    /// A count, and then the bytes.
    public void writeBytes(byte[] value) {
        writeCount(value.length);
        writeRaw(value, 0, value.length);
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, size);
    }

    /// Whether there is a value (u8), and if so the value.
    public <T> void writeOptional(@Nullable T value, Consumer<T> writeValue) {
        writeBoolean(value != null);
        if (value != null) {
            writeValue.accept(value);
        }
    }

    /// A count, and then the items.
    public <T> void writeList(Collection<T> items, Consumer<T> writeItem) {
        writeCount(items.size());
        items.forEach(writeItem);
    }

    /// Ends the section that began at `start` with its checksum, and returns its whole length.
    public int seal(int start) {
        writeInt(checksum(bytes, start, size - start));
        return size - start;
    }
}
