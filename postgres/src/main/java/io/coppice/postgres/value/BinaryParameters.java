package io.coppice.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.wire.FrontendMessage;
import io.coppice.postgres.wire.SqlStateException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// Turns parameters in PostgreSQL's binary format into the text that means the same.
final class BinaryParameters {
    /// No Decimal has more digits than these hold, on either side of its point.
    private static final int MOST_GROUPS = 100;

    private BinaryParameters() {}

    static byte[] text(Base base, byte[] bytes) {
        FrontendMessage value = new FrontendMessage('\0', bytes);
        if (base == Base.JSONB) {
            if (value.int8() != 1) {
                throw SqlStateException.violation("Binary jsonb starts with its version, 1");
            }
            return Arrays.copyOfRange(bytes, 1, bytes.length);
        }
        Object read =
                switch (base) {
                    case BOOL -> value.int8() != 0;
                    case INT2 -> (short) value.uint16();
                    case INT4 -> value.int32();
                    case OID -> Integer.toUnsignedLong(value.int32());
                    case INT8 -> value.int64();
                    case FLOAT4 -> Float.intBitsToFloat(value.int32());
                    case FLOAT8 -> Double.longBitsToDouble(value.int64());
                    case NUMERIC -> numeric(value);
                    case DATE ->
                            LocalDate.ofEpochDay((long) value.int32() + BinaryValues.EPOCH_DAY);
                    case TIMESTAMP -> timestamp(value.int64());
                    case TIMESTAMPTZ -> timestamp(value.int64()) + "Z";
                    case INTERVAL -> Intervals.text(value.int64(), value.int32(), value.int32());
                    case UUID -> new UUID(value.int64(), value.int64());
                    case BYTEA, CHAR, NAME, TEXT, BPCHAR, VARCHAR, JSON, JSONB, CITEXT, ENUM ->
                            null;
                    case RECORD ->
                            throw SqlStateException.unsupported("A parameter cannot be a record");
                };
        if (read == null) {
            return bytes;
        }
        value.end();
        return read.toString().getBytes(UTF_8);
    }

    private static String timestamp(long micros) {
        return LocalDate.ofEpochDay(BinaryValues.EPOCH_DAY)
                .atStartOfDay()
                .plus(micros, ChronoUnit.MICROS)
                .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
    }

    private static String numeric(FrontendMessage value) {
        int groups = value.uint16();
        int power = (short) value.uint16();
        int sign = value.uint16();
        int scale = value.uint16();
        if ((sign != 0 && sign != BinaryValues.NEGATIVE)
                || groups > MOST_GROUPS
                || Math.abs(power) > MOST_GROUPS
                || scale > 4 * MOST_GROUPS) {
            throw new CoppiceException(
                    ErrorCode.DECIMAL_OVERFLOW,
                    "A numeric must be finite, and have at most "
                            + DataType.MAX_PRECISION
                            + " digits");
        }
        BigDecimal sum = BigDecimal.ZERO;
        for (int i = 0; i < groups; i++) {
            sum = sum.add(BigDecimal.valueOf(value.uint16(), 4 * (i - power)));
        }
        return (sign == 0 ? sum : sum.negate()).setScale(scale, RoundingMode.DOWN).toPlainString();
    }

    /// The texts of an array's elements.
    static List<byte @Nullable []> elements(Base base, byte[] bytes) {
        FrontendMessage value = new FrontendMessage('\0', bytes);
        int dimensions = value.int32();
        int _ = value.int32();
        int oid = value.int32();
        if (dimensions != 0 && dimensions != 1) {
            throw SqlStateException.unsupported("An array parameter has one dimension");
        }
        if (oid != base.oid()) {
            throw new CoppiceException(
                    ErrorCode.TYPE_MISMATCH,
                    "The array's elements have the type with the OID "
                            + oid
                            + ", not "
                            + base.oid());
        }
        List<byte @Nullable []> elements = new ArrayList<>();
        if (dimensions == 1) {
            int length = value.int32();
            if (value.int32() != 1 && length > 0) {
                throw SqlStateException.unsupported("An array's first index is 1");
            }
            for (int i = 0; i < length; i++) {
                byte[] element = value.value();
                elements.add(element == null ? null : text(base, element));
            }
        }
        value.end();
        return elements;
    }
}
