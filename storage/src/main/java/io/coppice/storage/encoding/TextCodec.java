package io.coppice.storage.encoding;

import io.airlift.compress.v3.lz4.Lz4Compressor;
import io.airlift.compress.v3.lz4.Lz4Decompressor;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.SectionReader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The bytes of strings, which lie apart from their lengths.
///
/// ```
/// PLAIN | LZ4   stored size (count), then either the stored bytes, or, in a block with a tail,
///               their offset there (count); in the tail they are a section of their own
/// ```
final class TextCodec {
    // Loading the compressor takes longer than any small text could save.
    private static final int SMALLEST_COMPRESSED = 1024;
    private static final int MOST_LZ4_RATIO = 256;

    private TextCodec() {}

    static Encoding write(
            BytesVector strings, ByteSink head, @Nullable ByteSink tail, Scratch scratch) {
        int count = strings.size();
        byte[] stored = strings.bytes();
        int storedSize = strings.offsets()[count];
        Encoding encoding = Encoding.PLAIN;
        if (storedSize >= SMALLEST_COMPRESSED) {
            Lz4Compressor compressor = Lz4Compressor.create();
            int room = compressor.maxCompressedLength(storedSize);
            byte[] compressed = scratch.bytes(room);
            int compressedSize = compressor.compress(stored, 0, storedSize, compressed, 0, room);
            if (compressedSize < storedSize - storedSize / 8) {
                stored = compressed;
                storedSize = compressedSize;
                encoding = Encoding.LZ4;
            }
        }
        encoding.write(head);
        head.writeCount(storedSize);
        if (tail == null) {
            head.writeRaw(stored, 0, storedSize);
        } else {
            int start = tail.size();
            head.writeCount(start);
            tail.writeRaw(stored, 0, storedSize);
            tail.seal(start);
        }
        IntegerEncoder.writeLengths(strings.offsets(), count, head, scratch);
        return encoding;
    }

    /// Decodes the lengths now, and the bytes at first use.
    static BytesVector read(
            Encoding encoding,
            ByteSource head,
            int count,
            Block.@Nullable Tail tail,
            Scratch scratch) {
        int storedSize = head.readSize();
        int at = tail == null ? head.skip(storedSize) : head.readSize();
        int[] offsets = Integers.parse(head, count).offsets(scratch);
        int size = offsets[count];
        if (encoding == Encoding.PLAIN ? size != storedSize : size / MOST_LZ4_RATIO > storedSize) {
            throw new IllegalStateException(
                    "strings of " + size + " bytes are stored in " + storedSize);
        }
        // Both buffers are taken now: one taken at first use could be released before the vector
        // is.
        byte[] stored =
                tail == null
                        ? head.array()
                        : scratch.bytes(storedSize + SectionReader.CHECKSUM_BYTES);
        byte[] text = tail != null && encoding == Encoding.PLAIN ? stored : scratch.bytes(size);
        Supplier<byte[]> loader =
                () -> {
                    if (tail != null) {
                        tail.read(at, storedSize + SectionReader.CHECKSUM_BYTES, stored);
                    }
                    if (encoding == Encoding.LZ4) {
                        Lz4Decompressor.create()
                                .decompress(
                                        stored, tail == null ? at : 0, storedSize, text, 0, size);
                    } else if (tail == null) {
                        System.arraycopy(stored, at, text, 0, size);
                    }
                    return text;
                };
        return tail == null
                ? new BytesVector(loader.get(), offsets, count)
                : BytesVector.deferred(loader, offsets, count, null);
    }
}
