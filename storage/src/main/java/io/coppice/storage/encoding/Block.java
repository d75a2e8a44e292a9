package io.coppice.storage.encoding;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.RangeTest;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.SectionReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// A block as [BlockEncoder] wrote it. It can be tested and decoded any number of times, in part or
/// whole.
public final class Block {
    /// The sections after a block's head, which hold the bytes of its strings, and its inner
    /// streams.
    public interface Tail {
        /// Reads and checks the section at `offset` from the head's end, into the start of
        /// `buffer`.
        void read(int offset, int length, byte[] buffer);
    }

    /// Makes the values of a column that lie in other blocks.
    public interface Assembler {
        Vector decode(StreamSet streams, int @Nullable [] rows, int picked, Scratch scratch);
    }

    private final DataType type;
    private @Nullable Assembler assembler;
    private final int count;
    private final long @Nullable [] validity;
    private final boolean innerApart;
    private final ByteSource values;
    private final @Nullable Tail tail;
    private final @Nullable Supplier<BytesVector> dictionary;

    public Block(
            DataType type,
            int count,
            ByteSource head,
            @Nullable Tail tail,
            @Nullable Supplier<BytesVector> dictionary,
            Scratch scratch) {
        this.type = type;
        this.count = count;
        int flags = head.readByte();
        this.innerApart = (flags & BlockEncoder.INNER_APART) != 0;
        this.validity =
                (flags & BlockEncoder.HAS_NULLS) != 0
                        ? Integers.parse(head, Bits.words(count)).longs(scratch)
                        : null;
        this.values = head;
        this.tail = tail;
        this.dictionary = dictionary;
    }

    /// Stands for the blocks of a shredded column. It can only be decoded.
    public Block(DataType type, int count, Assembler assembler) {
        this(type, count, new ByteSource(new byte[1], 0, 1), null, null, Scratch.HEAP);
        this.assembler = assembler;
    }

    /// Reads what [BlockEncoder#writeWhole] wrote as a flat vector, and leaves `source` after it.
    public static Vector readWhole(DataType type, int count, ByteSource source, Scratch scratch) {
        return new Block(type, count, source, null, null, scratch)
                .decode(source, StreamSet.ALL, null, count, scratch)
                .flat(scratch);
    }

    /// The first `picked` of `rows`, or all rows if there is no list.
    public Vector decode(int @Nullable [] rows, int picked, Scratch scratch) {
        return decode(StreamSet.ALL, rows, picked, scratch);
    }

    /// The same, of which only some streams are read.
    public Vector decode(StreamSet streams, int @Nullable [] rows, int picked, Scratch scratch) {
        return assembler != null
                ? assembler.decode(streams, rows, picked, scratch)
                : decode(values.fork(), streams, rows, picked, scratch);
    }

    /// The rows that pass a test of a column in the long lane, found without decoding where it is
    /// packed.
    public long[] select(RangeTest test, Scratch scratch) {
        return finish(
                Integers.parse(values.fork(), count).select(test, scratch),
                test.negated(),
                scratch);
    }

    /// The rows that pass a test of strings, found without decoding them. It says nothing of the
    /// [#sharedRows], and is `null` if all are such.
    public long @Nullable [] select(TextTest test, Scratch scratch) {
        long[] bits =
                assembler != null ? null : strings(values.fork(), scratch).select(test, scratch);
        return bits == null ? null : finish(bits, test.negated(), scratch);
    }

    /// If only some rows are entries of the part's dictionary, those. Decoded by themselves they
    /// are codes, so that what a filter made of an entry serves again.
    public long @Nullable [] sharedRows(Scratch scratch) {
        return type.lane() == Lane.BYTES
                        && assembler == null
                        && Encoding.read(values.fork()) == Encoding.MIXED
                        && strings(values.fork(), scratch) instanceof CodedStrings coded
                ? coded.sharedRows(scratch)
                : null;
    }

    private Strings strings(ByteSource source, Scratch scratch) {
        return Strings.parse(source, count, tail, dictionary, scratch);
    }

    private long[] finish(long[] inside, boolean negated, Scratch scratch) {
        long[] bits = negated ? Bits.not(inside, count, scratch) : inside;
        if (validity != null) {
            Bits.and(bits, validity, count);
        }
        return bits;
    }

    private Vector decode(
            ByteSource source,
            StreamSet streams,
            int @Nullable [] rows,
            int picked,
            Scratch scratch) {
        Vector vector =
                switch (type.lane()) {
                    case LONG -> Integers.parse(source, count).vector(rows, picked, scratch);
                    case DOUBLE ->
                            FloatCodec.read(
                                    source,
                                    count,
                                    type.kind() == Kind.FLOAT32,
                                    rows,
                                    picked,
                                    scratch);
                    case WIDE ->
                            new WideVector(
                                    Integers.parse(source, count)
                                            .vector(rows, picked, scratch)
                                            .longs(scratch),
                                    Integers.parse(source, count)
                                            .vector(rows, picked, scratch)
                                            .longs(scratch),
                                    picked);
                    case BYTES -> strings(source, scratch).vector(rows, picked, scratch);
                    case LIST -> decodeLists(source, streams.within(0), rows, picked, scratch);
                    case TUPLE -> {
                        List<Vector> fields = new ArrayList<>();
                        for (DataType field : type.elements()) {
                            fields.add(
                                    decodeInner(
                                            field,
                                            count,
                                            source,
                                            streams.within(fields.size()),
                                            rows,
                                            picked,
                                            scratch));
                        }
                        yield new TupleVector(fields, picked, null);
                    }
                };
        return validity == null
                ? vector
                : vector.withValidity(
                        rows == null ? validity : Bits.gather(validity, rows, picked, scratch),
                        scratch);
    }

    private Vector decodeLists(
            ByteSource source,
            @Nullable StreamSet elements,
            int @Nullable [] rows,
            int picked,
            Scratch scratch) {
        int[] stored = Integers.parse(source, count).offsets(scratch);
        int[] offsets = stored;
        int[] innerRows = null;
        if (rows != null) {
            offsets = scratch.ints(picked + 1);
            offsets[0] = 0;
            for (int i = 0; i < picked; i++) {
                offsets[i + 1] = Math.addExact(offsets[i], stored[rows[i] + 1] - stored[rows[i]]);
            }
            innerRows = scratch.ints(offsets[picked]);
            for (int i = 0; i < picked; i++) {
                for (int to = offsets[i], from = stored[rows[i]]; to < offsets[i + 1]; to++) {
                    innerRows[to] = from++;
                }
            }
        }
        return new ListVector(
                decodeInner(
                        type.element(),
                        stored[count],
                        source,
                        elements,
                        innerRows,
                        offsets[picked],
                        scratch),
                offsets,
                picked,
                null);
    }

    /// @param streams absent if none is wanted
    private Vector decodeInner(
            DataType inner,
            int size,
            ByteSource source,
            @Nullable StreamSet streams,
            int @Nullable [] rows,
            int picked,
            Scratch scratch) {
        ByteSource head = source;
        if (innerApart) {
            int offset = source.readSize();
            int length = source.readSize();
            if (streams == null) {
                return Blanks.of(inner, picked, scratch);
            }
            byte[] section = scratch.bytes(length);
            requireNonNull(tail).read(offset, length, section);
            head = new ByteSource(section, 0, length - SectionReader.CHECKSUM_BYTES);
        }
        return new Block(inner, size, head, tail, null, scratch)
                .decode(head, streams == null ? StreamSet.ALL : streams, rows, picked, scratch)
                .flat(scratch);
    }
}
