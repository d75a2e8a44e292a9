package io.coppice.formats.parquet;

import io.coppice.core.text.Words;

/// A place in a run of bytes, which no read may leave.
final class ByteCursor {
    final byte[] bytes;
    private final int end;
    private int position;

    ByteCursor(byte[] bytes, int from, int to) {
        this.bytes = bytes;
        this.position = from;
        this.end = to;
    }

    ByteCursor fork() {
        return new ByteCursor(bytes, position, end);
    }

    int remaining() {
        return end - position;
    }

    /// Passes over some bytes, and tells where they start.
    int take(long length) {
        Malformed.unless(length >= 0 && length <= remaining(), "a page ends before its values do");
        position += (int) length;
        return position - (int) length;
    }

    /// The next `length` bytes, as a cursor of their own.
    ByteCursor split(long length) {
        int from = take(length);
        return new ByteCursor(bytes, from, position);
    }

    /// Up to eight bytes, little-endian and unsigned.
    long word(int width) {
        return Words.getPartial(bytes, take(width), width);
    }

    long varint() {
        long value = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            long next = word(1);
            value |= (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new Malformed("a number is longer than 64 bits");
    }

    long zigzag() {
        long value = varint();
        return (value >>> 1) ^ -(value & 1);
    }

    /// Value number `index` of those that are packed from `start`, lowest bit first.
    long packed(int start, int index, int width) {
        if (width == 0) {
            return 0;
        }
        long bit = (long) index * width;
        int at = start + (int) (bit >>> 3);
        int shift = (int) bit & 7;
        long value = Words.getPartial(bytes, at, Math.min(8, bytes.length - at)) >>> shift;
        if (shift + width > 64) {
            value |= (long) bytes[at + 8] << (64 - shift);
        }
        return value & (-1L >>> (64 - width));
    }
}
