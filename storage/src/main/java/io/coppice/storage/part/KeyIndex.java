package io.coppice.storage.part;

import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.storage.encoding.IntegerEncoder;
import io.coppice.storage.encoding.Integers;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.index.IndexHashes;
import io.coppice.storage.schema.TableSchema;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/// A part's index from the codes of its unique keys (see [KeyBatch]) to their rows. Only the filter
/// and one code in 128 are on the heap.
///
/// ```
/// blocks   a section for each 128 entries, by rising code:
///          code step, least row (numbers), row step, code width, row width (u8 each), and then for entry i,
///          in so many bits, lowest first: code - first code - i * code step, and row - least row - i * row step
/// root     a section: entries (count), the greatest code (number), each block's first code as a run,
///          where each block starts and the last ends as a run, and the Bloom filter's words (count, u64s)
/// ```
///
/// The steps make rising keys in rising rows cost nothing. The filter sets five bits of one word
/// for each code, and is left out where codes are dense.
final class KeyIndex {
    private static final int BLOCK = 128;
    private static final int FILTER_BITS_A_KEY = 12;

    private final SectionReader file;
    private final int entries;
    private final long greatest;
    private final long[] firstCodes;
    private final long[] starts;
    private final long[] filter;

    KeyIndex(SectionReader file, Extent root) {
        this.file = file;
        ByteSource source = root.open(file);
        entries = source.readSize();
        greatest = source.readNumber();
        firstCodes = Integers.parse(source, blocks()).longs(Scratch.HEAP);
        starts = Integers.parse(source, blocks() + 1).longs(Scratch.HEAP);
        filter = new long[source.readSize()];
        for (int i = 0; i < filter.length; i++) {
            filter[i] = source.readLong();
        }
    }

    private int blocks() {
        return Math.ceilDiv(entries, BLOCK);
    }

    /// Each unmarked row whose code is that of a key still missing, as `row << 32 | key`.
    long[] find(KeyBatch keys, Marks marks) {
        LongStream.Builder found = LongStream.builder();
        OpenBlock block = new OpenBlock();
        int from = firstAtLeast(keys.codes, 0, keys.size(), firstCodes[0]);
        for (int i = from, earliest = 0; i < keys.size() && keys.codes[i] <= greatest; i++) {
            long code = keys.codes[i];
            if (!mayHold(code) || keys.part(keys.byCode[i]) != KeyBatch.ABSENT) {
                continue;
            }
            int next = firstAtLeast(firstCodes, earliest, blocks(), code);
            // Equal hashes may begin in the block before.
            earliest =
                    keys.exact() && next < blocks() && firstCodes[next] == code
                            ? next
                            : Math.max(0, next - 1);
            for (int number = earliest; number < blocks() && firstCodes[number] <= code; number++) {
                block.open(number);
                for (int entry = block.firstAtLeast(code);
                        entry < block.size && block.code(entry) == code;
                        entry++) {
                    if (!marks.contains(block.row(entry))) {
                        found.add((long) block.row(entry) << 32 | keys.byCode[i]);
                    }
                }
            }
        }
        return found.build().toArray();
    }

    void verify() {
        IntStream.range(0, blocks()).forEach(new OpenBlock()::open);
    }

    private static int firstAtLeast(long[] sorted, int from, int to, long value) {
        int low = from;
        for (int high = to; low < high; ) {
            int middle = (low + high) >>> 1;
            if (sorted[middle] < value) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private boolean mayHold(long code) {
        long hash = IndexHashes.mix(code);
        return filter.length == 0 || (~filter[word(hash, filter.length)] & bits(hash)) == 0;
    }

    private static int word(long hash, int words) {
        return (int) Math.unsignedMultiplyHigh(hash, words);
    }

    private static long bits(long hash) {
        return 1L << hash
                | 1L << (hash >>> 6)
                | 1L << (hash >>> 12)
                | 1L << (hash >>> 18)
                | 1L << (hash >>> 24);
    }

    /// One block at a time, read in place.
    private final class OpenBlock {
        private final byte[] bytes = new byte[BLOCK * 12 + 64];
        private int number = -1;
        private long codeStep;
        private long leastRow;
        private int rowStep;
        private int codeWidth;
        private int rowWidth;
        private int firstBit;
        int size;

        void open(int wanted) {
            if (wanted != number) {
                number = wanted;
                size = Math.min(BLOCK, entries - wanted * BLOCK);
                ByteSource source =
                        file.read(
                                starts[wanted], (int) (starts[wanted + 1] - starts[wanted]), bytes);
                codeStep = source.readNumber();
                leastRow = source.readNumber();
                rowStep = source.readByte();
                codeWidth = source.readByte();
                rowWidth = source.readByte();
                firstBit = 8 * source.skip(0);
            }
        }

        long code(int entry) {
            return firstCodes[number]
                    + entry * codeStep
                    + field(firstBit + entry * (codeWidth + rowWidth), codeWidth);
        }

        int row(int entry) {
            return (int)
                    (leastRow
                            + (long) entry * rowStep
                            + field(
                                    firstBit + entry * (codeWidth + rowWidth) + codeWidth,
                                    rowWidth));
        }

        int firstAtLeast(long wanted) {
            int below = 0;
            for (int step = BLOCK; step > 0; step >>= 1) {
                below += below + step <= size && code(below + step - 1) < wanted ? step : 0;
            }
            return below;
        }

        private long field(int bit, int width) {
            long value =
                    Words.getLong(bytes, bit >>> 3) >>> (bit & 7)
                            | (bytes[(bit >>> 3) + 8] & 0xFFL) << 1 << (63 - (bit & 7));
            return width == 0 ? 0 : value & -1L >>> -width;
        }
    }

    /// Collects the codes of a part's rows, and writes the index.
    static final class Writer {
        private final TableSchema schema;
        private final VectorBuilder collected = new VectorBuilder(DataType.INT64, 0);

        Writer(TableSchema schema) {
            this.schema = schema;
        }

        void add(Batch rows, int[] order, Scratch scratch) {
            int mark = scratch.mark();
            long[] codes =
                    KeyBatch.codes(
                            schema,
                            KeyBatch.keyColumns(schema, rows, order, order.length, scratch),
                            scratch);
            collected.appendFlat(new LongVector(codes, order.length), 0, order.length);
            scratch.release(mark);
        }

        Extent finish(FileAppender file) {
            Vector byRow = collected.build();
            int count = byRow.size();
            int[] rows =
                    Sorter.sort(
                            List.of(SortOrder.ascending(DataType.INT64)),
                            List.of(byRow),
                            count,
                            Scratch.HEAP);
            long[] codes = byRow.gather(rows, count, Scratch.HEAP).longs(Scratch.HEAP);
            int blocks = Math.ceilDiv(count, BLOCK);
            long[] firstCodes = new long[blocks];
            long[] starts = new long[blocks + 1];
            ByteSink sink = new ByteSink();
            for (int block = 0; block < blocks; block++) {
                firstCodes[block] = codes[block * BLOCK];
                writeBlock(
                        codes, rows, block * BLOCK, Math.min(BLOCK, count - block * BLOCK), sink);
                starts[block] = Extent.append(file, sink).offset();
                sink.clear();
            }
            starts[blocks] = file.size();
            sink.writeCount(count);
            sink.writeNumber(codes[count - 1]);
            IntegerEncoder.write(firstCodes, blocks, sink, Scratch.HEAP);
            IntegerEncoder.write(starts, blocks + 1, sink, Scratch.HEAP);
            boolean dense = Long.compareUnsigned(codes[count - 1] - codes[0], 2L * count) < 0;
            long[] filter = new long[dense ? 0 : 1 + count * FILTER_BITS_A_KEY / Long.SIZE];
            for (int i = 0; !dense && i < count; i++) {
                long hash = IndexHashes.mix(codes[i]);
                filter[word(hash, filter.length)] |= bits(hash);
            }
            sink.writeCount(filter.length);
            for (long word : filter) {
                sink.writeLong(word);
            }
            return Extent.append(file, sink);
        }

        private static void writeBlock(
                long[] codes, int[] rows, int from, int size, ByteSink sink) {
            long codeStep = -1;
            int rowStep = 1;
            int leastRow = rows[from];
            for (int i = from + 1; i < from + size; i++) {
                codeStep =
                        Long.compareUnsigned(codes[i] - codes[i - 1], codeStep) < 0
                                ? codes[i] - codes[i - 1]
                                : codeStep;
                rowStep &= rows[i] > rows[i - 1] ? 1 : 0;
                leastRow = Math.min(leastRow, rows[i]);
            }
            int rowBits = 0;
            for (int i = 0; i < size; i++) {
                rowBits |= rows[from + i] - leastRow - i * rowStep;
            }
            int codeWidth =
                    Long.SIZE
                            - Long.numberOfLeadingZeros(
                                    codes[from + size - 1] - codes[from] - (size - 1) * codeStep);
            int rowWidth = Integer.SIZE - Integer.numberOfLeadingZeros(rowBits);
            sink.writeNumber(codeStep);
            sink.writeNumber(leastRow);
            sink.writeByte(rowStep);
            sink.writeByte(codeWidth);
            sink.writeByte(rowWidth);
            long[] words = new long[size * (codeWidth + rowWidth) / Long.SIZE + 2];
            for (int i = 0, bit = 0; i < size; i++, bit += codeWidth + rowWidth) {
                put(words, bit, codes[from + i] - codes[from] - i * codeStep);
                put(words, bit + codeWidth, (long) rows[from + i] - leastRow - (long) i * rowStep);
            }
            for (int i = 0; i < Bits.words(size * (codeWidth + rowWidth)); i++) {
                sink.writeLong(words[i]);
            }
        }

        private static void put(long[] words, int bit, long value) {
            words[bit >>> 6] |= value << bit;
            words[(bit >>> 6) + 1] |= value >>> 1 >>> (63 - (bit & 63));
        }
    }
}
