package io.coppice.formats.arrow;

import com.google.flatbuffers.FlatBufferBuilder;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
import io.coppice.formats.block.BinaryText;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.ForeignTypes;
import io.coppice.formats.block.ValueEncoding;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.RecordBatch;

/// Lays the vectors of one batch out as Arrow's buffers, each at a multiple of eight bytes.
final class BodyWriter {
    /// A node's rows and NULLs, or a buffer's place and length.
    private record Pair(long first, long second) {}

    private final TextBuffer body;
    private final List<Pair> nodes = new ArrayList<>();
    private final List<Pair> buffers = new ArrayList<>();

    BodyWriter(TextBuffer body) {
        this.body = body;
    }

    void add(DataType type, Vector given, int rows) {
        if (type.kind() == Kind.NOTHING) {
            nodes.add(new Pair(rows, rows));
            return;
        }
        Vector values = given.flat(Scratch.HEAP);
        long[] validity = values.validity();
        nodes.add(new Pair(rows, validity == null ? 0 : rows - Bits.count(validity, rows)));
        buffer(() -> words(validity == null ? new long[0] : validity, validity == null ? 0 : rows));
        switch (values) {
            case ListVector list -> {
                buffer(() -> offsets(list.offsets(), rows));
                add(type.element(), list.elements(), list.offsets()[rows]);
            }
            case TupleVector tuple -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    add(type.elements().get(i), tuple.fields().get(i), rows);
                }
            }
            case BytesVector strings when BlockLayout.width(type) < 0 -> {
                buffer(() -> offsets(strings.offsets(), rows));
                buffer(() -> body.append(strings.bytes(), 0, strings.offsets()[rows]));
            }
            default -> buffer(() -> values(type, values, rows));
        }
    }

    private void values(DataType type, Vector values, int rows) {
        switch (type.kind()) {
            case BOOL -> words(Vectors.trueRows(values, Scratch.HEAP), rows);
            case DATE -> ValueEncoding.write(DataType.DATE32, values, 0, rows, body);
            case UUID -> ValueEncoding.write(DataType.IPV6, values, 0, rows, body);
            case DECIMAL ->
                    ValueEncoding.write(
                            DataType.decimal(DataType.MAX_PRECISION, 0),
                            values instanceof LongVector narrow
                                    ? WideVector.ofLongs(narrow.values(), rows, Scratch.HEAP)
                                            .withValidity(values.validity(), Scratch.HEAP)
                                    : values,
                            0,
                            rows,
                            body);
            case DATE_TIME64 -> {
                long[] times = values.longs(Scratch.HEAP);
                int scale = ForeignTypes.scale(type);
                for (int row = 0; row < rows; row++) {
                    BinaryText.word(
                            body,
                            values.isNull(row) ? 0 : ForeignTypes.ticks(scale, type, times[row]),
                            Long.BYTES);
                }
            }
            default -> ValueEncoding.write(type, values, 0, rows, body);
        }
    }

    private void words(long[] bits, int rows) {
        for (int word = 0; word < Bits.words(rows); word++) {
            BinaryText.word(body, bits[word], Long.BYTES);
        }
    }

    private void offsets(int[] offsets, int rows) {
        for (int row = 0; row <= rows; row++) {
            BinaryText.word(body, offsets[row], Integer.BYTES);
        }
    }

    private void buffer(Runnable writing) {
        int start = body.size();
        writing.run();
        buffers.add(new Pair(start, body.size() - start));
        BinaryText.word(body, 0, -body.size() & 7);
    }

    /// Writes the batch's metadata, and gives its place in `out`.
    int describe(int rows, FlatBufferBuilder out) {
        RecordBatch.startNodesVector(out, nodes.size());
        nodes.reversed().forEach(node -> FieldNode.createFieldNode(out, node.first, node.second));
        int nodePlace = out.endVector();
        RecordBatch.startBuffersVector(out, buffers.size());
        buffers.reversed().forEach(buffer -> Buffer.createBuffer(out, buffer.first, buffer.second));
        return RecordBatch.createRecordBatch(out, rows, nodePlace, out.endVector(), 0, 0);
    }
}
