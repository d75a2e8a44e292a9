package io.coppice.postgres.function.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.value.Encoder;
import io.coppice.postgres.value.TextValues;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Writes values of any type as `to_json` does. An encoder is for one thread.
final class JsonEncoders {
    /// The blank between a date and its time.
    private static final Pattern BEFORE_TIME = Pattern.compile(" (?=\\d)");

    private static final Pattern WHOLE_HOURS =
            Pattern.compile("(?<=:\\d\\d(?:\\.\\d{1,6})?[-+]\\d\\d)(?=$| )");

    private JsonEncoders() {}

    static Encoder of(DataType type, ZoneId zone) {
        return of(type, zone, ",");
    }

    /// @param separator stands between the outermost items
    static Encoder of(DataType type, ZoneId zone, String separator) {
        Encoder present =
                type.kind() == Kind.ARRAY
                        ? array(of(type.element(), zone), separator)
                        : type.kind() == Kind.TUPLE
                                ? object(type, zone, separator)
                                : scalar(type, zone);
        return (vector, row, out) -> {
            if (vector.isNull(row)) {
                out.append("null");
            } else {
                present.write(vector, row, out);
            }
        };
    }

    /// A key is a scalar, and always quoted.
    static Encoder ofKey(DataType type, ZoneId zone) {
        Encoder value = of(type, zone);
        TextBuffer text = new TextBuffer();
        return (vector, row, out) -> {
            if (vector.isNull(row)) {
                throw new CoppiceException(
                        ErrorCode.NULL_IS_NOT_ALLOWED, "The key of a JSON object cannot be NULL");
            }
            if (type.isComposite() || type.isJson()) {
                throw Rowwise.invalid(
                        "The key of a JSON object cannot be an array, a record or JSON");
            }
            text.clear();
            value.write(vector, row, text);
            String quote = text.bytes()[0] == '"' ? "" : "\"";
            out.append(quote).append(text.bytes(), 0, text.size()).append(quote);
        };
    }

    private static Encoder array(Encoder elements, String separator) {
        return (vector, row, out) -> {
            ListVector lists = (ListVector) vector;
            out.append('[');
            for (int i = lists.offsets()[row]; i < lists.offsets()[row + 1]; i++) {
                elements.write(
                        lists.elements(),
                        i,
                        i > lists.offsets()[row] ? out.append(separator) : out);
            }
            out.append(']');
        };
    }

    /// The name of a record's field. Those without one are `f1`, `f2` and so on.
    static String fieldName(DataType record, int field) {
        return record.fieldNames().isEmpty() ? "f" + (field + 1) : record.fieldNames().get(field);
    }

    private static Encoder object(DataType type, ZoneId zone, String separator) {
        List<Encoder> fields = type.elements().stream().map(field -> of(field, zone)).toList();
        List<byte[]> names =
                IntStream.range(0, fields.size())
                        .mapToObj(i -> fieldName(type, i).getBytes(UTF_8))
                        .toList();
        return (vector, row, out) -> {
            out.append('{');
            for (int i = 0; i < fields.size(); i++) {
                JsonPrinter.quote(names.get(i), i > 0 ? out.append(separator) : out);
                fields.get(i).write(((TupleVector) vector).fields().get(i), row, out.append(':'));
            }
            out.append('}');
        };
    }

    /// Numbers stay bare unless they are infinite or NaN, and times follow ISO 8601.
    private static Encoder scalar(DataType type, ZoneId zone) {
        Base base = PostgresType.of(type).base();
        Encoder plain = TextValues.of(type, zone);
        TextBuffer text = new TextBuffer();
        return (vector, row, out) -> {
            text.clear();
            plain.write(vector, row, text);
            boolean bare =
                    switch (base) {
                        case JSON, JSONB, INT2, INT4, INT8 -> true;
                        case NUMERIC, FLOAT4, FLOAT8 -> text.bytes()[text.size() - 1] <= '9';
                        default -> false;
                    };
            if (bare) {
                out.append(text.bytes(), 0, text.size());
            } else if (base == Base.BOOL) {
                out.append(text.bytes()[0] == 't' ? "true" : "false");
            } else if (base == Base.TIMESTAMP || base == Base.TIMESTAMPTZ) {
                out.append('"')
                        .append(
                                WHOLE_HOURS
                                        .matcher(
                                                BEFORE_TIME
                                                        .matcher(text.toString())
                                                        .replaceFirst("T"))
                                        .replaceFirst(":00"))
                        .append('"');
            } else {
                JsonPrinter.quote(text.toByteArray(), out);
            }
        };
    }
}
