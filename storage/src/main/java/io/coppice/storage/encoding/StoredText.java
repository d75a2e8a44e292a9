package io.coppice.storage.encoding;

import io.airlift.compress.v3.lz4.Lz4Decompressor;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.SectionReader;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Strings as [TextEncoder] wrote them. The lengths are decoded at once, and the bytes are not even
/// read before they are needed.
final class StoredText implements Text {
    private static final int MOST_LZ4_RATIO = 256;

    private final Encoding encoding;
    private final int count;
    private final int[] offsets;
    private final @Nullable Integers codeCounts;
    private final Block.@Nullable Tail tail;
    private final int at;
    private final int storedSize;
    private final byte[] stored;

    StoredText(
            Encoding encoding,
            ByteSource head,
            int count,
            Block.@Nullable Tail tail,
            Scratch scratch) {
        this.encoding = encoding;
        this.count = count;
        this.tail = tail;
        storedSize = head.readSize();
        at = tail == null ? head.skip(storedSize) : head.readSize();
        offsets = Integers.parse(head, count).offsets(scratch);
        codeCounts = encoding == Encoding.FSST ? Integers.parse(head, count) : null;
        int size = offsets[count];
        boolean fits =
                switch (encoding) {
                    case PLAIN -> size == storedSize;
                    case LZ4 -> size / MOST_LZ4_RATIO <= storedSize;
                    case FSST -> size / Long.BYTES <= storedSize;
                    default -> throw new IllegalArgumentException(encoding + " does not hold text");
                };
        if (!fits) {
            throw new IllegalStateException(
                    "strings of " + size + " bytes are stored in " + storedSize);
        }
        // All buffers are taken ahead: one taken at first use could be released before the vector
        // is.
        stored =
                tail == null
                        ? head.array()
                        : scratch.bytes(storedSize + SectionReader.CHECKSUM_BYTES);
    }

    private ByteSource read() {
        if (tail == null) {
            return new ByteSource(stored, at, at + storedSize);
        }
        tail.read(at, storedSize + SectionReader.CHECKSUM_BYTES, stored);
        return new ByteSource(stored, 0, storedSize);
    }

    @Override
    public BytesVector vector(int @Nullable [] rows, int picked, Scratch scratch) {
        if (rows != null && codeCounts != null) {
            return some(rows, picked, codeCounts.offsets(scratch), scratch);
        }
        int size = offsets[count];
        byte[] text =
                tail != null && encoding == Encoding.PLAIN
                        ? stored
                        : scratch.bytes(size + SymbolTable.SLACK);
        BytesVector all = vector(() -> decodeAll(text, size), offsets, count);
        return rows == null ? all : all.gather(rows, picked, scratch);
    }

    private BytesVector vector(Supplier<byte[]> loader, int[] starts, int rows) {
        return tail == null
                ? new BytesVector(loader.get(), starts, rows)
                : BytesVector.deferred(loader, starts, rows, null);
    }

    private byte[] decodeAll(byte[] text, int size) {
        ByteSource source = read();
        if (encoding == Encoding.FSST) {
            SymbolTable table = SymbolTable.read(source);
            int from = source.skip(0);
            checkEnd(table.decode(stored, from, from + source.remaining(), text, 0), size);
        } else if (encoding == Encoding.LZ4) {
            checkEnd(
                    Lz4Decompressor.create()
                            .decompress(stored, source.skip(0), storedSize, text, 0, size),
                    size);
        } else if (tail == null) {
            System.arraycopy(stored, at, text, 0, size);
        }
        return text;
    }

    /// Decodes those strings alone.
    private BytesVector some(int[] rows, int picked, int[] codeStarts, Scratch scratch) {
        int[] kept = scratch.ints(picked);
        int[] starts = scratch.ints(picked + 1);
        long size = 0;
        starts[0] = 0;
        for (int i = 0; i < picked; i++) {
            kept[i] = rows[i];
            size += offsets[rows[i] + 1] - offsets[rows[i]];
            starts[i + 1] = (int) size;
        }
        byte[] text = scratch.bytes(BytesVector.checkedLength(size + SymbolTable.SLACK));
        return vector(
                () -> {
                    ByteSource source = read();
                    SymbolTable table = SymbolTable.read(source);
                    int first = source.skip(codeStarts[count]);
                    for (int i = 0, next; i < picked; i = next) {
                        // Neighbours are decoded in one go.
                        next = i + 1;
                        while (next < picked && kept[next] == kept[next - 1] + 1) {
                            next++;
                        }
                        checkEnd(
                                table.decode(
                                        stored,
                                        first + codeStarts[kept[i]],
                                        first + codeStarts[kept[next - 1] + 1],
                                        text,
                                        starts[i]),
                                starts[next]);
                    }
                    return text;
                },
                starts,
                picked);
    }

    private static void checkEnd(int found, int expected) {
        if (found != expected) {
            throw new IllegalStateException("strings end at " + found + " instead of " + expected);
        }
    }

    @Override
    public long[] select(TextTest test, Scratch scratch) {
        if (codeCounts == null) {
            return test.select(vector(null, count, scratch), scratch);
        }
        long[] bits = scratch.clearBits(count);
        int[] candidates = scratch.ints(count);
        int found = test.candidates(offsets, count, candidates);
        int length = test.length();
        if (found > 0) {
            int[] codeStarts = codeCounts.offsets(scratch);
            ByteSource source = read();
            SymbolTable table = SymbolTable.read(source);
            int first = source.skip(codeStarts[count]);
            byte[] padded = Arrays.copyOf(test.constant().bytes(), length + SymbolTable.SLACK);
            for (int i = 0; i < found; i++) {
                int row = candidates[i];
                if (table.startsWith(stored, first + codeStarts[row], padded, length)) {
                    Bits.set(bits, row);
                }
            }
        }
        return bits;
    }
}
