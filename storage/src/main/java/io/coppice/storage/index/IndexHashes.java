package io.coppice.storage.index;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.coppice.core.hash.RowBytes;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;
import java.util.List;

/// The hashes that go into stored Bloom filters and key indexes. They are part of the file format.
public final class IndexHashes {
    private static final Hasher64 TEXT = Hashing.xxh3_64();

    private IndexHashes() {}

    /// Values that compare equal hash alike, as the two zeros must.
    static long ofValue(Vector values, int row) {
        return switch (values) {
            case LongVector longs -> BloomFilter.mix(longs.values()[row]);
            case DoubleVector doubles ->
                    BloomFilter.mix(Double.doubleToLongBits(doubles.values()[row] + 0.0));
            case WideVector wide ->
                    BloomFilter.mix(BloomFilter.mix(wide.high()[row]) + wide.low()[row]);
            case BytesVector strings ->
                    TEXT.hashBytesToLong(
                            strings.bytes(), strings.offsets()[row], strings.length(row));
            default -> 0;
        };
    }

    static long ofText(byte[] text, int from, int to) {
        return TEXT.hashBytesToLong(text, from, to - from);
    }

    /// One hash for each row of some flat columns.
    public static long[] ofRows(List<Vector> columns, int rows, Scratch scratch) {
        long[] hashes = scratch.longs(rows);
        Arrays.fill(hashes, 0, rows, 0);
        for (Vector column : columns) {
            Vector values =
                    column instanceof ListVector || column instanceof TupleVector
                            ? RowBytes.encode(column, scratch)
                            : column;
            for (int i = 0; i < rows; i++) {
                hashes[i] = mix(hashes[i] + (values.isNull(i) ? 1 : ofValue(values, i)));
            }
        }
        return hashes;
    }

    public static long mix(long value) {
        return BloomFilter.mix(value);
    }

    /// Adds the hash of each token: a longest run of ASCII letters, digits and bytes beyond ASCII.
    /// A token that touches an end of the text counts only if the flag for that end is set.
    static void addTokens(
            byte[] text,
            int from,
            int to,
            boolean startsToken,
            boolean endsToken,
            VectorBuilder hashes) {
        for (int start = from, end = from; start < to; start = ++end) {
            while (end < to && inToken(text[end])) {
                end++;
            }
            if (end > start && (start > from || startsToken) && (end < to || endsToken)) {
                hashes.appendLong(TEXT.hashBytesToLong(text, start, end - start));
            }
        }
    }

    /// Adds the hash of every `length` bytes in a row.
    static void addNgrams(byte[] text, int from, int to, int length, VectorBuilder hashes) {
        for (int start = from; start <= to - length; start++) {
            hashes.appendLong(TEXT.hashBytesToLong(text, start, length));
        }
    }

    static boolean inToken(byte value) {
        return value < 0
                || (value >= '0' && value <= '9')
                || ((value | 0x20) >= 'a' && (value | 0x20) <= 'z');
    }
}
