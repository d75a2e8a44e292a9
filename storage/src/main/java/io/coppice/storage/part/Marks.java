package io.coppice.storage.part;

import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/// The rows of a part that a scan leaves out. It never changes.
public final class Marks {
    public static final Marks NONE = new Marks(new RoaringBitmap(), false);

    private final RoaringBitmap listed;
    // A scan by key keeps a few rows of many, and lists those instead.
    private final boolean listsKept;
    private final long cardinality;

    private Marks(RoaringBitmap listed, boolean listsKept) {
        this.listed = listed;
        this.listsKept = listsKept;
        this.cardinality = listed.getLongCardinality();
    }

    /// These marks and some more.
    Marks with(RoaringBitmap rows) {
        return new Marks(
                listsKept ? RoaringBitmap.andNot(listed, rows) : RoaringBitmap.or(listed, rows),
                listsKept);
    }

    /// These marks, and marks on all but `rows`.
    Marks keepingOnly(RoaringBitmap rows) {
        return new Marks(
                listsKept ? RoaringBitmap.and(rows, listed) : RoaringBitmap.andNot(rows, listed),
                true);
    }

    /// The marked ones among so many rows. The caller must not change the bitmap.
    public RoaringBitmap bitmap(long rows) {
        return listsKept ? RoaringBitmap.flip(listed, 0L, rows) : listed;
    }

    public boolean contains(int row) {
        return (cardinality > 0 && listed.contains(row)) != listsKept;
    }

    /// How many of a whole part's rows are marked.
    public long count(long rows) {
        return listsKept ? rows - cardinality : cardinality;
    }

    public long count(long from, long to) {
        long inside = cardinality == 0 ? 0 : listed.rangeCardinality(from, to);
        return listsKept ? to - from - inside : inside;
    }

    /// The unmarked ones among `rows` rows from `first`, as a bitmap.
    public long[] live(long first, int rows, Scratch scratch) {
        long[] bits = scratch.clearBits(rows);
        PeekableIntIterator each = listed.getIntIterator();
        each.advanceIfNeeded((int) first);
        while (each.hasNext()) {
            int row = each.next() - (int) first;
            if (row >= rows) {
                break;
            }
            Bits.set(bits, row);
        }
        return listsKept ? bits : Bits.not(bits, rows, scratch);
    }

    /// Writes row numbers in RoaringBitmap's portable format, after their length.
    public static void write(RoaringBitmap rows, ByteSink sink) {
        ByteBuffer bytes = ByteBuffer.allocate(rows.serializedSizeInBytes());
        rows.serialize(bytes);
        sink.writeBytes(bytes.array());
    }

    public static RoaringBitmap read(ByteSource source) {
        RoaringBitmap rows = new RoaringBitmap();
        try {
            rows.deserialize(ByteBuffer.wrap(source.readBytes()));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return rows;
    }
}
