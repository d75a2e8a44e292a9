package io.coppice.formats.parquet;

import io.coppice.core.text.Words;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;

/// Decodes the values of a page into a vector of their physical type: longs, doubles or bytes.
final class PageValues {
    private PageValues() {}

    static Vector read(Encoding encoding, Leaf leaf, ByteCursor in, int count) {
        Type type = leaf.physical();
        boolean integers = type == Type.INT32 || type == Type.INT64;
        boolean strings = type == Type.BYTE_ARRAY || type == Type.FIXED_LEN_BYTE_ARRAY;
        return switch (encoding) {
            case PLAIN -> plain(leaf, in, count, Scratch.HEAP);
            case BYTE_STREAM_SPLIT ->
                    plain(leaf, interleaved(in, count, leaf.width()), count, Scratch.HEAP);
            case Encoding _ when encoding == Encoding.RLE && type == Type.BOOLEAN ->
                    new LongVector(
                            Arrays.stream(HybridRuns.read(in.split(in.word(4)), 1, count, 1))
                                    .asLongStream()
                                    .toArray(),
                            count);
            case Encoding _ when encoding == Encoding.DELTA_BINARY_PACKED && integers ->
                    new LongVector(deltas(in, count, type == Type.INT32), count);
            case Encoding _ when encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY && strings ->
                    strings(new long[count], deltas(in, count, true), in);
            case Encoding _ when encoding == Encoding.DELTA_BYTE_ARRAY && strings ->
                    strings(deltas(in, count, true), deltas(in, count, true), in);
            default ->
                    throw new Malformed(
                            "the encoding " + encoding + " of " + type + " is not supported");
        };
    }

    static Vector plain(Leaf leaf, ByteCursor in, int count, Scratch scratch) {
        if (leaf.physical() == Type.BYTE_ARRAY) {
            return prefixedStrings(in, count, scratch);
        }
        byte[] bytes = in.bytes;
        int width = leaf.width();
        int start =
                in.take(leaf.physical() == Type.BOOLEAN ? (count + 7) / 8 : (long) count * width);
        return switch (leaf.physical()) {
            case BOOLEAN, INT32, INT64 -> {
                long[] values = scratch.longs(count);
                if (width == 8) {
                    for (int i = 0; i < count; i++) {
                        values[i] = Words.getLong(bytes, start + 8 * i);
                    }
                } else if (width == 4) {
                    for (int i = 0; i < count; i++) {
                        values[i] = Words.getInt(bytes, start + 4 * i);
                    }
                } else {
                    for (int i = 0; i < count; i++) {
                        values[i] = (bytes[start + (i >>> 3)] >> (i & 7)) & 1;
                    }
                }
                yield new LongVector(values, count);
            }
            case FLOAT, DOUBLE -> {
                double[] values = scratch.doubles(count);
                for (int i = 0; i < count; i++) {
                    values[i] =
                            width == 8
                                    ? Double.longBitsToDouble(Words.getLong(bytes, start + 8 * i))
                                    : Float.intBitsToFloat(Words.getInt(bytes, start + 4 * i));
                }
                yield new DoubleVector(values, count);
            }
            default -> {
                int[] offsets = new int[count + 1];
                Arrays.setAll(offsets, i -> i * width);
                yield new BytesVector(
                        Arrays.copyOfRange(bytes, start, start + count * width), offsets, count);
            }
        };
    }

    private static Vector prefixedStrings(ByteCursor in, int count, Scratch scratch) {
        int first = in.take(0);
        int[] offsets = scratch.ints(count + 1);
        offsets[0] = 0;
        for (int i = 0; i < count; i++) {
            int length = Words.getInt(in.bytes, in.take(4));
            in.take(length);
            offsets[i + 1] = offsets[i] + length;
        }
        byte[] bytes = scratch.bytes(offsets[count]);
        for (int i = 0; i < count; i++) {
            Words.copy(
                    in.bytes,
                    first + offsets[i] + 4 * (i + 1),
                    bytes,
                    offsets[i],
                    offsets[i + 1] - offsets[i]);
        }
        return new BytesVector(bytes, offsets, count);
    }

    /// Undoes the split into one stream for each byte of a value.
    private static ByteCursor interleaved(ByteCursor in, int count, int width) {
        int start = in.take((long) count * width);
        byte[] bytes = new byte[count * width];
        for (int stream = 0; stream < width; stream++) {
            for (int i = 0; i < count; i++) {
                bytes[i * width + stream] = in.bytes[start + stream * count + i];
            }
        }
        return new ByteCursor(bytes, 0, bytes.length);
    }

    /// A first value, then blocks of differences. A block has its least difference, and groups that
    /// are each packed to a width of their own.
    private static long[] deltas(ByteCursor in, int count, boolean narrow) {
        long[] values = new long[count];
        if (count == 0) {
            return values;
        }
        long blockSize = in.varint();
        long groups = in.varint();
        Malformed.unless(
                blockSize > 0
                        && blockSize <= 1 << 24
                        && groups > 0
                        && groups <= blockSize
                        && blockSize % (8 * groups) == 0
                        && in.varint() == count,
                "the header of a delta encoding is invalid");
        int groupSize = (int) (blockSize / groups);
        values[0] = in.zigzag();
        for (int done = 1; done < count; ) {
            long least = in.zigzag();
            int widths = in.take(groups);
            for (int group = 0; group < groups && done < count; group++) {
                int width = in.bytes[widths + group] & 0xFF;
                Malformed.unless(width <= 64, "values are packed wider than 64 bits");
                int start = in.take((long) groupSize * width / 8);
                for (int i = 0; i < groupSize && done < count; i++, done++) {
                    values[done] = values[done - 1] + least + in.packed(start, i, width);
                }
            }
        }
        for (int i = 0; narrow && i < count; i++) {
            values[i] = (int) values[i];
        }
        return values;
    }

    /// Each string is a prefix of the one before, and then bytes of its own.
    private static Vector strings(long[] prefixes, long[] suffixes, ByteCursor in) {
        int count = suffixes.length;
        int[] offsets = new int[count + 1];
        for (int i = 0; i < count; i++) {
            Malformed.unless(
                    suffixes[i] >= 0
                            && prefixes[i] >= 0
                            && prefixes[i] <= (i == 0 ? 0 : offsets[i] - offsets[i - 1]),
                    "a string's length is invalid");
            offsets[i + 1] = Pages.checkedSize(offsets[i] + prefixes[i] + suffixes[i]);
        }
        byte[] bytes = new byte[offsets[count]];
        for (int i = 0; i < count; i++) {
            System.arraycopy(
                    bytes, offsets[Math.max(0, i - 1)], bytes, offsets[i], (int) prefixes[i]);
            System.arraycopy(
                    in.bytes,
                    in.take(suffixes[i]),
                    bytes,
                    offsets[i] + (int) prefixes[i],
                    (int) suffixes[i]);
        }
        return new BytesVector(bytes, offsets, count);
    }
}
