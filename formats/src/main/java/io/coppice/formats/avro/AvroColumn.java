package io.coppice.formats.avro;

import com.fasterxml.jackson.core.JsonGenerator;
import io.coppice.core.text.Int128;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.formats.block.ForeignTypes;
import java.io.IOException;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.avro.io.Encoder;

/// How a type is written: its schema, and its values. No value is changed to fit, so a UInt32 is a
/// `long`, and a UInt64 a decimal. What Avro has no type for is written as its text.
final class AvroColumn {
    private static final int UINT64_DIGITS = 20;

    private enum Form {
        NULL,
        BOOLEAN,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        DECIMAL,
        DATE,
        TIMESTAMP,
        STRING,
        BYTES,
        FIXED,
        TEXT,
        ARRAY,
        MAP,
        RECORD
    }

    private final DataType type;
    private final Form form;
    private final List<AvroColumn> children;
    private final ValueWriter printer;
    private final TextBuffer text = new TextBuffer();

    AvroColumn(DataType type, ZoneId zone) {
        this.type = type;
        form = form(type);
        children =
                (form == Form.MAP ? type.element() : type)
                        .elements().stream().map(inner -> new AvroColumn(inner, zone)).toList();
        printer = ValueWriter.of(type, zone);
    }

    private static Form form(DataType type) {
        return switch (type.kind()) {
            case NOTHING -> Form.NULL;
            case BOOL -> Form.BOOLEAN;
            case INT8, INT16, INT32, UINT8, UINT16 -> Form.INT;
            case INT64, UINT32, INTERVAL -> Form.LONG;
            case FLOAT32 -> Form.FLOAT;
            case FLOAT64 -> Form.DOUBLE;
            case DECIMAL, UINT64 -> Form.DECIMAL;
            case DATE, DATE32 -> Form.DATE;
            case DATE_TIME, DATE_TIME64 -> Form.TIMESTAMP;
            case STRING, JSON, JSONB -> Form.STRING;
            case AGGREGATE_FUNCTION -> Form.BYTES;
            case FIXED_STRING -> Form.FIXED;
            case ARRAY -> Form.ARRAY;
            case MAP -> type.element().element().kind() == Kind.STRING ? Form.MAP : Form.ARRAY;
            case TUPLE -> Form.RECORD;
            default -> Form.TEXT;
        };
    }

    private boolean isUnion() {
        return type.nullable() && form != Form.NULL;
    }

    private int timeScale() {
        return Math.max(3, ForeignTypes.scale(type));
    }

    static void describeRecord(
            String name, List<String> names, List<AvroColumn> fields, JsonGenerator json)
            throws IOException {
        json.writeStartObject();
        json.writeStringField("type", "record");
        json.writeStringField("name", name);
        json.writeArrayFieldStart("fields");
        for (int i = 0; i < fields.size(); i++) {
            json.writeStartObject();
            json.writeStringField("name", names.get(i));
            json.writeFieldName("type");
            fields.get(i).describe(name + "_" + (i + 1), json);
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    /// Each record and each `fixed` needs a name of its own.
    private void describe(String name, JsonGenerator json) throws IOException {
        if (isUnion()) {
            json.writeStartArray();
            json.writeString("null");
        }
        if (form == Form.RECORD) {
            describeRecord(
                    name,
                    IntStream.range(0, children.size())
                            .mapToObj(i -> ForeignTypes.fieldName(type, i))
                            .toList(),
                    children,
                    json);
        } else {
            json.writeStartObject();
            describeMembers(name, json);
            json.writeEndObject();
        }
        if (isUnion()) {
            json.writeEndArray();
        }
    }

    private void describeMembers(String name, JsonGenerator json) throws IOException {
        json.writeStringField(
                "type",
                switch (form) {
                    case DECIMAL -> "bytes";
                    case DATE -> "int";
                    case TIMESTAMP -> "long";
                    case TEXT -> "string";
                    default -> form.name().toLowerCase(Locale.ROOT);
                });
        switch (form) {
            case DECIMAL -> {
                json.writeStringField("logicalType", "decimal");
                json.writeNumberField(
                        "precision", type.isDecimal() ? type.precision() : UINT64_DIGITS);
                json.writeNumberField("scale", type.scale());
            }
            case DATE -> json.writeStringField("logicalType", "date");
            case TIMESTAMP ->
                    json.writeStringField(
                            "logicalType",
                            (type.isLocalTimestamp() ? "local-timestamp-" : "timestamp-")
                                    + List.of("millis", "micros", "nanos")
                                            .get(timeScale() / 3 - 1));
            case FIXED -> {
                json.writeStringField("name", name);
                json.writeNumberField("size", type.fixedLength());
            }
            case ARRAY, MAP -> {
                json.writeFieldName(form == Form.MAP ? "values" : "items");
                children.getLast().describe(name, json);
            }
            default -> {
                if (type.kind() == Kind.UUID) {
                    json.writeStringField("logicalType", "uuid");
                }
            }
        }
    }

    void write(Vector values, int row, Encoder out) throws IOException {
        if (isUnion()) {
            out.writeIndex(values.isNull(row) ? 0 : 1);
        }
        if (type.nullable() && values.isNull(row)) {
            return;
        }
        switch (form) {
            case NULL -> {}
            case BOOLEAN -> out.writeBoolean(word(values, row) != 0);
            case INT, LONG, DATE -> out.writeLong(word(values, row));
            case TIMESTAMP ->
                    out.writeLong(ForeignTypes.ticks(timeScale(), type, word(values, row)));
            case FLOAT -> out.writeFloat((float) ((DoubleVector) values).values()[row]);
            case DOUBLE -> out.writeDouble(((DoubleVector) values).values()[row]);
            case DECIMAL -> out.writeBytes(unscaled(values, row).toByteArray());
            case STRING, BYTES, FIXED -> {
                BytesVector strings = (BytesVector) values;
                if (form != Form.FIXED) {
                    out.writeLong(strings.length(row));
                }
                out.writeFixed(strings.bytes(), strings.offsets()[row], strings.length(row));
            }
            case TEXT -> {
                text.clear();
                printer.write(values, row, text);
                out.writeBytes(text.bytes(), 0, text.size());
            }
            case ARRAY, MAP -> {
                ListVector list = (ListVector) values;
                if (list.length(row) > 0) {
                    out.writeLong(list.length(row));
                }
                for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
                    if (form == Form.MAP) {
                        writeFields(list.elements(), i, out);
                    } else {
                        children.getFirst().write(list.elements(), i, out);
                    }
                }
                out.writeLong(0);
            }
            case RECORD -> writeFields(values, row, out);
        }
    }

    private void writeFields(Vector tuples, int row, Encoder out) throws IOException {
        for (int i = 0; i < children.size(); i++) {
            children.get(i).write(((TupleVector) tuples).fields().get(i), row, out);
        }
    }

    private static long word(Vector values, int row) {
        return ((LongVector) values).values()[row];
    }

    private BigInteger unscaled(Vector values, int row) {
        return values instanceof WideVector wide
                ? Int128.toBig(wide.high()[row], wide.low()[row])
                : type.isDecimal()
                        ? BigInteger.valueOf(word(values, row))
                        : Int128.unsigned(word(values, row));
    }
}
