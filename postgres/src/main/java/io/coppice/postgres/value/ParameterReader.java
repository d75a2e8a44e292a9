package io.coppice.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.wire.SqlStateException;
import io.coppice.sql.syntax.ArrayText;
import io.coppice.sql.syntax.Quoting;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Reads the value of a parameter as a constant. It never becomes SQL.
public final class ParameterReader {
    private static final DataType TEXTS = DataType.array(DataType.STRING.withNullable(true));

    /// Drivers send a date with a zone, or even a time, where they do not know which type is
    /// wanted.
    private static final Pattern DAY =
            Pattern.compile(
                    "(\\d{4}-\\d\\d-\\d\\d)(?:([ T]\\d\\d:\\d\\d[\\d:.]*)? ?(Z|[-+]\\d[\\d:]*)?)");

    private static final Pattern NANOSECONDS = Pattern.compile("\\.\\d{7}");

    private ParameterReader() {}

    /// Reads a parameter's value.
    ///
    /// @param expected the type that its place calls for, if there is one
    public static Literal read(
            PostgresType type,
            byte @Nullable [] bytes,
            boolean binary,
            @Nullable DataType expected,
            ZoneId zone) {
        Base base = type.base();
        if (bytes == null) {
            return Literal.nullOf(
                    type.array() ? DataType.NOTHING : dataType(base, List.of(), expected));
        }
        List<byte @Nullable []> texts = new ArrayList<>();
        if (type.array()) {
            texts.addAll(binary ? BinaryParameters.elements(base, bytes) : elements(bytes, zone));
        } else {
            texts.add(binary ? BinaryParameters.text(base, bytes) : bytes);
        }
        if (!binary) {
            texts.replaceAll(text -> text == null ? null : respelled(base, text));
        }
        if (base == Base.INTERVAL && !type.array()) {
            return Intervals.read(new String(requireNonNull(texts.getFirst()), UTF_8));
        }
        DataType element =
                dataType(base, texts.stream().filter(Objects::nonNull).toList(), expected)
                        .withNullable(texts.contains(null));
        VectorBuilder value =
                new VectorBuilder(type.array() ? DataType.array(element) : element, 1);
        VectorBuilder elements = type.array() ? value.child(0) : value;
        ValueReader reader = ValueReader.of(element, zone);
        for (byte[] text : texts) {
            if (text == null) {
                elements.appendNull();
            } else if (!reader.readText(text, 0, text.length, elements)) {
                throw reader.refusal(text, 0, text.length);
            }
        }
        if (type.array()) {
            value.endRow();
        }
        return new Literal(value.type(), value.build());
    }

    /// A value that stands in while a statement is described. No text would suit every function, so
    /// that is NULL.
    public static Literal sample(PostgresType type) {
        DataType element = dataType(type.base(), List.of(), null);
        if (!type.array() && element.kind() == Kind.STRING) {
            return Literal.nullOf(element);
        }
        if (!type.array() && element.lane() == Lane.LONG) {
            return Literal.of(element, 1);
        }
        DataType whole = type.array() ? DataType.array(element) : element;
        return Literal.ofRow(whole, Vectors.defaults(whole, 1, Scratch.HEAP), 0);
    }

    private static List<byte @Nullable []> elements(byte[] text, ZoneId zone) {
        byte[] array = ArrayText.respell(new String(text, UTF_8)).getBytes(UTF_8);
        VectorBuilder read = new VectorBuilder(TEXTS, 1);
        if (!ValueReader.of(TEXTS, zone).read(array, 0, array.length, read)) {
            throw SqlStateException.unsupported("An array parameter has one dimension");
        }
        BytesVector values = (BytesVector) read.child(0).build();
        List<byte @Nullable []> elements = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            elements.add(values.isNull(i) ? null : values.get(i));
        }
        return elements;
    }

    /// The text in the spelling that Coppice reads.
    private static byte[] respelled(Base base, byte[] bytes) {
        return switch (base) {
            case BYTEA -> bytea(bytes);
            case DATE, TIMESTAMP, TIMESTAMPTZ -> {
                Matcher day = DAY.matcher(new String(bytes, UTF_8));
                yield !day.matches()
                        ? bytes
                        : (day.group(1)
                                        + (base == Base.DATE
                                                ? ""
                                                : Objects.requireNonNullElse(
                                                                day.group(2), " 00:00:00")
                                                        + Objects.requireNonNullElse(
                                                                day.group(3), "")))
                                .getBytes(UTF_8);
            }
            case NUMERIC -> decimal(bytes).toPlainString().getBytes(UTF_8);
            default -> bytes;
        };
    }

    private static byte[] bytea(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        if (text.indexOf('\\') < 0) {
            return bytes;
        }
        if (!text.matches("\\\\x\\p{XDigit}*+") || text.length() % 2 != 0) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_PARSE_TEXT,
                    "Write bytea as \\x and pairs of hexadecimal digits");
        }
        return HexFormat.of().parseHex(text, 2, text.length());
    }

    private static BigDecimal decimal(byte[] bytes) {
        String text = new String(bytes, 0, Math.min(bytes.length, 1000), UTF_8);
        try {
            BigDecimal number = new BigDecimal(text.strip());
            number =
                    number.precision() > DataType.MAX_PRECISION
                                    || number.scale() > DataType.MAX_PRECISION
                            ? number.stripTrailingZeros()
                            : number;
            if (bytes.length <= 1000
                    && number.scale() <= DataType.MAX_PRECISION
                    && (long) number.precision() - Math.min(0, number.scale())
                            <= DataType.MAX_PRECISION) {
                return number;
            }
        } catch (NumberFormatException _) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_PARSE_TEXT,
                    "Cannot read " + Quoting.string(text) + " as a finite numeric");
        }
        throw new CoppiceException(
                ErrorCode.DECIMAL_OVERFLOW,
                "A numeric may have at most " + DataType.MAX_PRECISION + " digits");
    }

    /// The type that holds all these texts exactly.
    private static DataType dataType(Base base, List<byte[]> texts, @Nullable DataType expected) {
        return switch (base) {
            case BOOL -> DataType.BOOL;
            case INT2 -> DataType.INT16;
            case INT4 -> DataType.INT32;
            case INT8, OID -> DataType.INT64;
            case FLOAT4 -> DataType.FLOAT32;
            case FLOAT8 -> DataType.FLOAT64;
            case NUMERIC ->
                    numeric(texts.stream().map(ParameterReader::decimal).toList(), expected);
            case DATE -> DataType.STANDARD_DATE;
            case TIMESTAMP, TIMESTAMPTZ ->
                    texts.stream()
                                    .anyMatch(text ->
                                            NANOSECONDS.matcher(new String(text, UTF_8)).find())
                            ? DataType.dateTime64(9, null)
                            : DataType.timestamp(6, null);
            case INTERVAL -> DataType.interval(IntervalUnit.SECOND);
            case UUID -> DataType.UUID;
            case JSON -> DataType.JSON;
            case JSONB -> DataType.JSONB;
            case BYTEA, CHAR, NAME, TEXT, BPCHAR, VARCHAR, CITEXT, ENUM, RECORD -> DataType.STRING;
        };
    }

    private static DataType numeric(List<BigDecimal> numbers, @Nullable DataType expected) {
        int scale = Math.max(0, numbers.stream().mapToInt(BigDecimal::scale).max().orElse(0));
        int whole =
                Math.max(
                        0,
                        numbers.stream()
                                .mapToInt(number -> number.precision() - number.scale())
                                .max()
                                .orElse(0));
        if (expected != null
                && expected.isInteger()
                && scale == 0
                && numbers.stream()
                        .allMatch(number ->
                                number.signum() >= 0
                                        && number.toBigInteger().bitLength() <= Long.SIZE)) {
            return DataType.UINT64;
        }
        return DataType.decimal(
                whole + scale <= DataType.MAX_LONG_PRECISION
                        ? DataType.MAX_LONG_PRECISION
                        : DataType.MAX_PRECISION,
                scale);
    }
}
