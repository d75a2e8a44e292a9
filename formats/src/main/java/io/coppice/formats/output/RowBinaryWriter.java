package io.coppice.formats.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.core.text.Words;
import io.coppice.formats.RowBinaryTypes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The RowBinary formats, laid out as [RowBinaryTypes] tells.
///
/// A header of types that would have a nullable array, map or tuple waits for the first rows, and
/// then names the [narrowed][RowBinaryTypes#narrowed] types.
final class RowBinaryWriter extends RowWriter {
    private static final int MOST_HELD_ROWS = 1 << 16;
    private static final long MOST_HELD_BYTES = 16 << 20;

    private final Scratch scratch = new Scratch();
    private final List<DataType> types = new ArrayList<>();
    private @Nullable BatchBuilder held;
    private long heldBytes;
    private int column;

    /// @param headerRows 1 for the names, 2 for the types too
    RowBinaryWriter(Output output, int headerRows) {
        super(output);
        output.fields.forEach(field -> types.add(field.type()));
        if (headerRows > 0) {
            writeCount(output.fields.size());
            output.fields.forEach(field -> writeString(field.name()));
        }
        if (headerRows > 1
                && types.stream()
                        .anyMatch(type ->
                                type.holds(part -> part.isComposite() && part.nullable()))) {
            held = new BatchBuilder(List.copyOf(types), 0);
        } else if (headerRows > 1) {
            writeTypes();
        }
    }

    private void writeTypes() {
        types.forEach(type -> writeString(RowBinaryTypes.declared(type).toString()));
    }

    @Override
    public void write(Batch batch) {
        if (held == null) {
            super.write(batch);
            return;
        }
        Batch flat = batch.flat(scratch);
        held.appendFlat(flat, 0, flat.rows());
        heldBytes += flat.byteSize();
        scratch.release(0);
        if (held.rows() >= MOST_HELD_ROWS || heldBytes >= MOST_HELD_BYTES) {
            writeHeld(held.build());
        }
    }

    @Override
    public void finish(Duration elapsed, long rowsRead, long bytesRead) {
        if (held != null) {
            writeHeld(held.build());
        }
        super.finish(elapsed, rowsRead, bytesRead);
    }

    private void writeHeld(Batch first) {
        held = null;
        for (int i = 0; i < types.size(); i++) {
            types.set(i, RowBinaryTypes.narrowed(types.get(i), first.column(i)));
        }
        writeTypes();
        super.write(first);
    }

    @Override
    void writeRow(Batch batch, int row) {
        for (column = 0; column < types.size(); column++) {
            writeNullable(types.get(column), batch.column(column), row);
        }
    }

    private CoppiceException lateNull() {
        return new CoppiceException(
                ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                "Row "
                        + (rows + 1)
                        + " has the first NULL array, map or tuple in the column "
                        + output.fields.get(column).name()
                        + ", which the header has announced as "
                        + types.get(column)
                        + ". Replace it with ifNull, or take the format Native, RowBinary or Parquet");
    }

    private void writeNullable(DataType type, Vector vector, int row) {
        if (type.nullable()) {
            text.append((byte) (vector.isNull(row) ? 1 : 0));
            if (vector.isNull(row)) {
                return;
            }
        } else if (vector.isNull(row) && type.isComposite()) {
            throw lateNull();
        }
        writeValue(type, vector, row);
    }

    void writeValue(DataType type, Vector vector, int row) {
        switch (vector) {
            case LongVector longs -> writeWord(longs.values()[row], RowBinaryTypes.width(type));
            case BitVector truths ->
                    writeWord(Bits.get(truths.bits(), row) ? 1 : 0, RowBinaryTypes.width(type));
            case DoubleVector floats when type.kind() == Kind.FLOAT32 ->
                    writeWord(Float.floatToRawIntBits((float) floats.values()[row]), 4);
            case DoubleVector floats ->
                    writeWord(Double.doubleToRawLongBits(floats.values()[row]), 8);
            case WideVector wide -> writeWide(type, wide.high()[row], wide.low()[row]);
            case BytesVector strings -> {
                if (type.kind() != Kind.FIXED_STRING) {
                    writeCount(strings.length(row));
                }
                text.append(strings.bytes(), strings.offsets()[row], strings.offsets()[row + 1]);
            }
            case ListVector list -> {
                writeCount(list.length(row));
                for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
                    writeNullable(type.element(), list.elements(), i);
                }
            }
            case TupleVector tuple -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    writeNullable(type.elements().get(i), tuple.fields().get(i), row);
                }
            }
            case ConstantVector constant -> writeValue(type, constant.value(), 0);
            case DictionaryVector coded -> writeValue(type, coded.dictionary(), coded.codes()[row]);
        }
    }

    private void writeWide(DataType type, long high, long low) {
        boolean bigEndian = type.kind() == Kind.IPV6;
        writeWord(bigEndian ? Long.reverseBytes(high) : type.isDecimal() ? low : high, 8);
        writeWord(bigEndian ? Long.reverseBytes(low) : type.isDecimal() ? high : low, 8);
    }

    void writeWord(long value, int width) {
        Words.putLong(text.reserve(8), text.size(), value);
        text.resize(text.size() + width);
    }

    void writeCount(int count) {
        int rest = count;
        for (; rest >= 0x80; rest >>>= 7) {
            text.append((byte) (rest | 0x80));
        }
        text.append((byte) rest);
    }

    void writeString(String value) {
        byte[] bytes = value.getBytes(UTF_8);
        writeCount(bytes.length);
        text.append(bytes);
    }
}
