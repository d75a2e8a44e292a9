package io.coppice.formats.block;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.DocumentFields;
import io.coppice.core.value.DynamicValues;
import io.coppice.core.value.ValueWriter;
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
import io.coppice.formats.RowBinaryTypes;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;

/// Writes single values as [RowBinaryTypes] tells, for one thread.
public final class RowValueWriter {
    static final int NULL_VARIANT = 0xFF;

    private final TextBuffer text;
    private final ZoneId zone;
    private final boolean jsonAsString;
    private final DynamicValues values;
    private final Map<DocumentType, DocumentFields> splitters = new HashMap<>();

    public RowValueWriter(TextBuffer text, ZoneId zone, boolean jsonAsString) {
        this.text = text;
        this.zone = zone;
        this.jsonAsString = jsonAsString;
        values = new DynamicValues(zone);
    }

    public void write(DataType type, Vector vector, int row) {
        if (type.isDynamic()) {
            writeDynamic(
                    type,
                    values.typed(vector.slice(row, 1, Scratch.HEAP).asBytes(Scratch.HEAP), 0));
            return;
        }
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
            case BytesVector documents when type.base() instanceof DocumentType document ->
                    writeDocument(document, documents, row);
            case BytesVector strings -> {
                if (type.kind() != Kind.FIXED_STRING) {
                    BinaryText.count(text, strings.length(row));
                }
                text.append(strings.bytes(), strings.offsets()[row], strings.offsets()[row + 1]);
            }
            case ListVector list -> {
                BinaryText.count(text, list.length(row));
                for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
                    write(type.element(), list.elements(), i);
                }
            }
            case TupleVector tuple -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    write(type.elements().get(i), tuple.fields().get(i), row);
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

    void writeDynamic(DataType type, DynamicValues.Typed value) {
        boolean isNull = value.type().kind() == Kind.NOTHING;
        if (type.kind() == Kind.DYNAMIC) {
            BinaryTypes.write(isNull ? DataType.NOTHING : value.type(), text);
        } else {
            text.append(
                    (byte)
                            (isNull
                                    ? NULL_VARIANT
                                    : ((DynamicType) type.base()).placeOf(value.type())));
        }
        if (!isNull) {
            write(value.type(), value.value(), 0);
        }
    }

    private void writeDocument(DocumentType type, BytesVector documents, int row) {
        if (jsonAsString) {
            TextBuffer printed = new TextBuffer();
            ValueWriter.of(DataType.of(type), zone).write(documents, row, printed);
            BinaryText.count(text, printed.size());
            text.append(printed.bytes(), 0, printed.size());
            return;
        }
        Map<String, DynamicValues.Typed> fields =
                splitters
                        .computeIfAbsent(type, _ -> new DocumentFields(type, zone))
                        .split(documents, row);
        BinaryText.count(text, fields.size());
        fields.forEach((path, value) -> {
            BinaryText.string(text, path);
            if (type.typed().containsKey(path)) {
                write(value.type(), value.value(), 0);
            } else {
                writeDynamic(DataType.DYNAMIC, value);
            }
        });
    }
}
