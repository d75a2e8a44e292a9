package io.coppice.postgres.value;

import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.NumberParser;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.ValueParser;
import io.coppice.core.type.ValueSink;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.type.NumberText;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.OwnType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.TextReader;
import io.coppice.postgres.type.TimeTypes;
import java.util.UUID;

/// Reads values of any type from PostgreSQL's text, for one thread.
public interface ValueInput {
    /// Appends the whole range as one value, or else throws PostgreSQL's error.
    void read(byte[] text, int from, int to, VectorBuilder out);

    /// A length or a precision of the type is applied as in an assignment.
    static ValueInput of(DataType type, FunctionContext context) {
        return type.kind() == Kind.ARRAY
                ? new ArrayInput(type, context)
                : single(type.bare(), context)::read;
    }

    private static TextReader single(DataType type, FunctionContext context) {
        if (type.base() instanceof OwnType own) {
            return own.reader(context);
        }
        return switch (type.kind()) {
            case BOOL -> NumberText::truth;
            case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32 ->
                    type.truth() ? NumberText::truth : NumberText.integers(type);
            case FLOAT32, FLOAT64 -> NumberText.floats(type);
            case DECIMAL -> NumericType.reader(type);
            case STRING -> (text, from, to, out) -> out.appendBytes(text, from, to - from);
            case DATE, DATE32, DATE_TIME, DATE_TIME64 -> TimeTypes.reader(type, context);
            case JSONB -> new JsonInput();
            case UUID -> ValueInput::uuid;
            default -> {
                ValueParser parser = type.base().parser(context.sessionZone(), true);
                yield (text, from, to, out) -> {
                    if (!parser.parse(text, from, to, out)) {
                        throw TextReader.invalid(PostgresType.of(type).sqlName(), text, from, to);
                    }
                };
            }
        };
    }

    /// 32 hexadecimal digits, perhaps in braces, and with a hyphen after any group of four.
    private static void uuid(byte[] text, int from, int to, ValueSink out) {
        boolean braced = to - from > 2 && text[from] == '{' && text[to - 1] == '}';
        int at = braced ? from + 1 : from;
        int end = braced ? to - 1 : to;
        long high = 0;
        long low = 0;
        for (int group = 0; group < 8; group++) {
            at += group > 0 && at < end && text[at] == '-' ? 1 : 0;
            long digits = at + 4 > end ? -1 : NumberParser.hex(text, at, 4);
            if (digits < 0 || (group == 7 && at + 4 < end)) {
                throw TextReader.invalid("uuid", text, from, to);
            }
            high = high << 16 | low >>> 48;
            low = low << 16 | digits;
            at += 4;
        }
        out.appendWide(high, low);
    }

    /// The constant that a text spells. An array has as many dimensions as the text.
    static Literal constant(byte[] text, DataType wanted, FunctionContext context) {
        DataType type =
                wanted.kind() == Kind.ARRAY ? ArrayInput.shaped(wanted, text) : wanted.bare();
        VectorBuilder value = new VectorBuilder(type, 1);
        of(type, context).read(text, 0, text.length, value);
        return new Literal(type, value.build());
    }
}
