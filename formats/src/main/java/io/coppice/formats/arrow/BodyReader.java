package io.coppice.formats.arrow;

import com.github.luben.zstd.ZstdInputStream;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Vector;
import io.coppice.formats.block.BadBlock;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.BlockMemory;
import io.coppice.formats.block.RawColumn;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;

/// Takes a batch's nodes and buffers in the order of its fields, and checks that they fit together.
final class BodyReader {
    private static final String MISFIT = "its buffers do not fit its rows";

    private final RecordBatch batch;
    private final byte[] body;
    private final Map<Long, Vector> dictionaries;
    private final BlockMemory held;
    private int nodes;
    private int buffers;
    private int views;

    BodyReader(RecordBatch batch, byte[] body, Map<Long, Vector> dictionaries, BlockMemory held) {
        this.batch = batch;
        this.body = body;
        this.dictionaries = dictionaries;
        this.held = held;
    }

    /// The next column, which must have some rows at least.
    ///
    /// @param covered whether a NULL around it may explain NULLs that its type does not allow
    RawColumn column(ArrowField field, int least, boolean covered) {
        BadBlock.unless(nodes < batch.nodesLength(), MISFIT);
        FieldNode node = batch.nodes(nodes++);
        int rows = held.use(node.length());
        BadBlock.unless(rows >= least, MISFIT);
        if (field.layout() == ArrowField.Layout.NULLS && field.dictionary() == null) {
            return new ArrowColumns.Nulls();
        }
        boolean hasNulls = node.nullCount() != 0;
        byte[] present = buffer(hasNulls ? Math.ceilDiv(rows, Byte.SIZE) : 0);
        if (hasNulls && !covered && !field.type().nullable()) {
            throw new BadBlock("the field " + field.name() + " has NULLs, and says that it cannot");
        }
        RawColumn values = values(field, rows, covered || hasNulls);
        return hasNulls
                ? new ArrowColumns.WithNulls(present, field.type().nullable(), values)
                : values;
    }

    private RawColumn values(ArrowField field, int rows, boolean covered) {
        ArrowField.Dictionary coded = field.dictionary();
        if (coded != null) {
            Vector entries = dictionaries.get(coded.id());
            if (entries == null) {
                throw new BadBlock("the field " + field.name() + " comes before its dictionary");
            }
            return new ArrowColumns.Coded(
                    field.type(),
                    entries,
                    new RawColumn.Fixed(
                            coded.codes(), buffer((long) rows * BlockLayout.width(coded.codes()))));
        }
        return switch (field.layout()) {
            case NULLS -> new ArrowColumns.Nulls();
            case BITS -> new ArrowColumns.Truths(buffer(Math.ceilDiv(rows, Byte.SIZE)));
            case PLAIN -> new RawColumn.Fixed(field.type(), buffer((long) rows * field.width()));
            case UUIDS -> new RawColumn.Fixed(DataType.IPV6, buffer((long) rows * field.width()));
            case HALF_FLOATS, DECIMALS, LONG_DAYS, SHORT_TIMES ->
                    new ArrowColumns.Recoded(field, buffer((long) rows * field.width()));
            case STRINGS -> {
                int[] offsets = offsets(rows, field.width());
                yield new RawColumn.Strings(buffer(offsets[rows]), offsets);
            }
            case STRING_VIEWS -> views(rows);
            case LISTS, FIXED_LISTS -> {
                int[] offsets =
                        field.layout() == ArrowField.Layout.LISTS
                                ? offsets(rows, field.width())
                                : IntStream.rangeClosed(0, rows)
                                        .map(row -> BlockMemory.within((long) row * field.width()))
                                        .toArray();
                yield new RawColumn.Lists(
                        offsets, column(field.children().getFirst(), offsets[rows], covered));
            }
            case STRUCTS ->
                    new RawColumn.Tuples(
                            field.children().stream()
                                    .map(child -> column(child, rows, covered))
                                    .toList());
        };
    }

    private int[] offsets(int rows, int width) {
        byte[] bytes = buffer(rows == 0 ? 0 : (rows + 1L) * width);
        int[] offsets = new int[rows + 1];
        for (int row = 0; rows > 0 && row <= rows; row++) {
            offsets[row] =
                    BlockMemory.within(
                            width == Long.BYTES
                                    ? Words.getLong(bytes, row * width)
                                    : Words.getInt(bytes, row * width));
            BadBlock.unless(
                    row == 0 || offsets[row] >= offsets[row - 1], "a value ends before it starts");
        }
        return offsets;
    }

    /// A view is a length and then up to 12 bytes, or else their start, a buffer and a place in it.
    private RawColumn views(int rows) {
        byte[] heads = buffer(16L * rows);
        BadBlock.unless(views < batch.variadicBufferCountsLength(), MISFIT);
        List<byte[]> sources = new ArrayList<>();
        for (long left = batch.variadicBufferCounts(views++); left > 0; left--) {
            sources.add(buffer(0));
        }
        TextBuffer text = new TextBuffer();
        int[] offsets = new int[rows + 1];
        for (int row = 0, at = 0; row < rows; row++, at += 16) {
            int length = held.use(Words.getInt(heads, at));
            byte[] source = heads;
            int start = at + 4;
            if (length > 12) {
                int index = Words.getInt(heads, at + 8);
                BadBlock.unless(index >= 0 && index < sources.size(), MISFIT);
                source = sources.get(index);
                start = Words.getInt(heads, at + 12);
                BadBlock.unless(start >= 0 && start <= source.length - Long.BYTES - length, MISFIT);
            }
            offsets[row + 1] = text.append(source, start, start + length).size();
        }
        return new RawColumn.Strings(text.bytes(), offsets);
    }

    /// The next buffer, with eight bytes to spare. A compressed one starts with its plain length,
    /// or with -1 if it was left plain.
    private byte[] buffer(long least) {
        BadBlock.unless(buffers < batch.buffersLength(), MISFIT);
        Buffer place = batch.buffers(buffers++);
        int start = BlockMemory.within(place.offset());
        int length = BlockMemory.within(place.length());
        BadBlock.unless(start <= body.length - Long.BYTES - length, MISFIT);
        BodyCompression compression = batch.compression();
        byte[] bytes;
        if (compression != null && length > 0) {
            BadBlock.unless(length >= Long.BYTES, MISFIT);
            long plain = Words.getLong(body, start);
            bytes =
                    plain == -1
                            ? Arrays.copyOfRange(
                                    body, start + Long.BYTES, start + held.use(length) + Long.BYTES)
                            : unpacked(
                                    compression.codec(),
                                    new ByteArrayInputStream(
                                            body, start + Long.BYTES, length - Long.BYTES),
                                    held.use(plain));
        } else {
            bytes = Arrays.copyOfRange(body, start, start + held.use(length) + Long.BYTES);
        }
        BadBlock.unless(bytes.length - Long.BYTES >= least, MISFIT);
        return bytes;
    }

    private static byte[] unpacked(byte codec, InputStream packed, int length) {
        try (InputStream plain =
                codec == CompressionType.ZSTD
                        ? new ZstdInputStream(packed)
                        : new FramedLZ4CompressorInputStream(packed)) {
            return new BinaryStream(plain).padded(length);
        } catch (IOException _) {
            throw new BadBlock("a compressed buffer is damaged");
        }
    }
}
