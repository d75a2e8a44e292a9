package io.coppice.storage.index;

import io.coppice.core.bounds.Probe;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.encoding.Block;
import io.coppice.storage.encoding.BlockEncoder;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.schema.SkipIndex;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// What a declared index keeps for one granule, beside its minimum and maximum.
///
/// ```
/// SET                     whether the values are listed (u8); if so, how many (count), and a block of them
/// BLOOM, TOKENS, NGRAMS   a BloomFilter over the values (an array's elements), their tokens, or their n-grams
/// ```
public final class GranuleIndex implements Probe {
    private final SkipIndex index;
    private final @Nullable BloomFilter filter;
    private final @Nullable Vector values;

    private GranuleIndex(SkipIndex index, @Nullable BloomFilter filter, @Nullable Vector values) {
        this.index = index;
        this.filter = filter;
        this.values = values;
    }

    /// Builds and writes what the index keeps for one granule.
    ///
    /// @param rows the index's expression over the granule, flat
    public static void write(SkipIndex index, Vector rows, ByteSink sink, Scratch scratch) {
        if (index.method() == SkipIndex.Method.SET) {
            writeSet(index, rows, sink, scratch);
            return;
        }
        Vector items = rows instanceof ListVector list ? list.elements() : rows;
        VectorBuilder hashes = new VectorBuilder(DataType.INT64, items.size(), scratch);
        for (int i = 0; i < items.size(); i++) {
            if (!items.isNull(i)) {
                addHashes(index, items, i, hashes);
            }
        }
        BloomFilter.of(hashes.build(), index.falsePositiveRate(), scratch).write(sink);
    }

    private static void writeSet(SkipIndex index, Vector rows, ByteSink sink, Scratch scratch) {
        DataType type = index.expression().type().bare();
        Vector present = Vectors.withoutNulls(rows, scratch);
        KeyTable distinct = new KeyTable(List.of(type));
        distinct.add(List.of(present), present.size(), scratch.ints(present.size()), scratch);
        boolean listed = index.size() == 0 || distinct.size() <= index.size();
        sink.writeBoolean(listed);
        if (listed) {
            sink.writeCount(distinct.size());
            BlockEncoder.writeWhole(
                    type, distinct.keys(0, distinct.size(), scratch).getFirst(), sink, scratch);
        }
    }

    public static GranuleIndex read(SkipIndex index, ByteSource source) {
        if (index.method() != SkipIndex.Method.SET) {
            return new GranuleIndex(index, BloomFilter.read(source), null);
        }
        Vector values =
                source.readBoolean()
                        ? Block.readWhole(
                                index.expression().type().bare(),
                                source.readSize(),
                                source,
                                Scratch.HEAP)
                        : null;
        return new GranuleIndex(index, null, values);
    }

    /// The Bloom filter of a granule that holds nothing. It denies all that an index of its kind
    /// can.
    public static GranuleIndex empty(SkipIndex index) {
        return new GranuleIndex(
                index,
                BloomFilter.of(LongVector.of(new long[0]), index.falsePositiveRate(), Scratch.HEAP),
                null);
    }

    /// A set index's values, if there were few enough to list.
    public @Nullable Vector values() {
        return values;
    }

    @Override
    public boolean mayEqual(Vector candidates, int row) {
        if (filter == null
                || candidates.isNull(row)
                || candidates instanceof ListVector
                || candidates instanceof TupleVector) {
            return true;
        }
        if (index.method() == SkipIndex.Method.BLOOM) {
            return filter.mayHold(IndexHashes.ofValue(candidates, row));
        }
        return !(candidates instanceof BytesVector strings)
                || mayContain(strings.get(row), true, true);
    }

    @Override
    public boolean mayContain(byte[] text, boolean startsToken, boolean endsToken) {
        if (filter == null || index.method() == SkipIndex.Method.BLOOM) {
            return true;
        }
        VectorBuilder hashes = new VectorBuilder(DataType.INT64, 8);
        addPieces(index, text, 0, text.length, startsToken, endsToken, hashes);
        long[] pieces = hashes.build().longs(Scratch.HEAP);
        for (int i = 0; i < hashes.size(); i++) {
            if (!filter.mayHold(pieces[i])) {
                return false;
            }
        }
        return true;
    }

    private static void addHashes(SkipIndex index, Vector items, int row, VectorBuilder hashes) {
        if (index.method() == SkipIndex.Method.BLOOM) {
            hashes.appendLong(IndexHashes.ofValue(items, row));
        } else {
            BytesVector strings = (BytesVector) items;
            addPieces(
                    index,
                    strings.bytes(),
                    strings.offsets()[row],
                    strings.offsets()[row + 1],
                    true,
                    true,
                    hashes);
        }
    }

    private static void addPieces(
            SkipIndex index,
            byte[] text,
            int from,
            int to,
            boolean startsToken,
            boolean endsToken,
            VectorBuilder hashes) {
        if (index.method() == SkipIndex.Method.TOKENS) {
            IndexHashes.addTokens(text, from, to, startsToken, endsToken, hashes);
        } else {
            IndexHashes.addNgrams(text, from, to, index.size(), hashes);
        }
    }
}
