package io.coppice.formats.output;

import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.formats.RowBinaryTypes;
import io.coppice.formats.block.BinaryText;
import java.util.List;

/// The RowBinary formats, laid out as [RowBinaryTypes] tells.
final class RowBinaryWriter extends RowWriter {
    private final List<DataType> types;

    /// @param headerRows 1 for the names, 2 for the types too
    RowBinaryWriter(Output output, int headerRows) {
        this(output, headerRows, output.fields.stream().map(Field::type).toList());
    }

    /// @param types the columns', or [narrower][RowBinaryTypes#narrowed] ones that fit all rows
    RowBinaryWriter(Output output, int headerRows, List<DataType> types) {
        super(output);
        this.types = types;
        if (headerRows > 0) {
            BinaryText.count(text, output.fields.size());
            output.fields.forEach(field -> BinaryText.string(text, field.name()));
        }
        if (headerRows > 1) {
            types.forEach(
                    type -> BinaryText.string(text, RowBinaryTypes.declared(type).toString()));
        }
    }

    @Override
    void writeRow(Batch batch, int row) {
        for (int column = 0; column < types.size(); column++) {
            writeNullable(types.get(column), batch.column(column), row);
        }
    }

    private void writeNullable(DataType type, Vector vector, int row) {
        if (type.nullable()) {
            text.append((byte) (vector.isNull(row) ? 1 : 0));
            if (vector.isNull(row)) {
                return;
            }
        }
        writeValue(type, vector, row);
    }

    private void writeValue(DataType type, Vector vector, int row) {
        switch (vector) {
            case LongVector longs ->
                    BinaryText.word(text, longs.values()[row], RowBinaryTypes.width(type));
            case BitVector truths ->
                    BinaryText.word(
                            text, Bits.get(truths.bits(), row) ? 1 : 0, RowBinaryTypes.width(type));
            case DoubleVector floats when type.kind() == Kind.FLOAT32 ->
                    BinaryText.word(text, Float.floatToRawIntBits((float) floats.values()[row]), 4);
            case DoubleVector floats ->
                    BinaryText.word(text, Double.doubleToRawLongBits(floats.values()[row]), 8);
            case WideVector wide -> writeWide(type, wide.high()[row], wide.low()[row]);
            case BytesVector numbers when type.base() instanceof BigNumberType big -> {
                text.append(numbers.bytes(), numbers.offsets()[row], numbers.offsets()[row + 1]);
                big.toLittleEndian(text.bytes(), text.size() - big.width());
            }
            case BytesVector strings -> {
                if (type.kind() != Kind.FIXED_STRING) {
                    BinaryText.count(text, strings.length(row));
                }
                text.append(strings.bytes(), strings.offsets()[row], strings.offsets()[row + 1]);
            }
            case ListVector list -> {
                BinaryText.count(text, list.length(row));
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
        BinaryText.word(
                text, bigEndian ? Long.reverseBytes(high) : type.isDecimal() ? low : high, 8);
        BinaryText.word(
                text, bigEndian ? Long.reverseBytes(low) : type.isDecimal() ? high : low, 8);
    }
}
