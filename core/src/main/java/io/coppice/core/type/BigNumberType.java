package io.coppice.core.type;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// An integer of 128 or 256 bits, or a decimal of 39 to 76 digits.
///
/// A value lies in the bytes lane, and is stored so: the 16 or 32 bytes of its unscaled two's
/// complement, the highest first, with the top bit flipped if the type is signed. Those bytes order
/// as the values do, so sorts, keys, joins and statistics need not know the type.
///
/// It is no [number][DataType#isNumber] to the kernels of the other lanes. A function takes it only
/// by saying so.
///
/// @param precision a decimal's digits, and 0 for an integer
public record BigNumberType(Kind kind, int precision, int scale) implements BaseType {
    public static final int MAX_PRECISION = 76;

    /// The digits of the greatest UInt256.
    public static final int MAX_DIGITS = 78;

    private static final int LONGEST_TEXT = 2000;
    private static final Pattern WHOLE = Pattern.compile("[-+]?\\d+");
    private static final Pattern FRACTION =
            Pattern.compile("[-+]?(\\d+(\\.\\d*)?|\\.\\d+)([eE][-+]?\\d{1,3})?");
    private static final BigInteger[] LIMITS =
            IntStream.rangeClosed(0, MAX_PRECISION)
                    .mapToObj(BigInteger.TEN::pow)
                    .toArray(BigInteger[]::new);

    /// An integer of 8 to 256 bits.
    public static DataType integer(int bits, boolean signed) {
        if (bits <= Long.SIZE) {
            return DataType.integer(bits, signed);
        }
        return DataType.of(new BigNumberType(Kind.valueOf((signed ? "INT" : "UINT") + bits), 0, 0));
    }

    /// A decimal of 1 to 76 digits.
    public static DataType decimal(int precision, int scale) {
        if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
            throw new CoppiceException(
                    ErrorCode.ARGUMENT_OUT_OF_BOUND,
                    "Decimal("
                            + precision
                            + ", "
                            + scale
                            + ") is not a type: the precision is 1 to 76, and the scale 0 to the precision");
        }
        return precision <= DataType.MAX_PRECISION
                ? DataType.decimal(precision, scale)
                : DataType.of(new BigNumberType(Kind.DECIMAL256, precision, scale));
    }

    static BaseType restore(Kind kind, TypeDescriptor stored) {
        return new BigNumberType(kind, stored.size(), stored.scale());
    }

    /// The number that a text spells, perhaps with a point and an exponent.
    public static @Nullable BigDecimal spelledBy(String text) {
        return text.length() <= LONGEST_TEXT && FRACTION.matcher(text).matches()
                ? new BigDecimal(text)
                : null;
    }

    public boolean isSigned() {
        return kind != Kind.UINT128 && kind != Kind.UINT256;
    }

    public boolean holds(BigInteger unscaled) {
        if (precision > 0) {
            return unscaled.abs().compareTo(LIMITS[precision]) < 0;
        }
        return isSigned()
                ? unscaled.bitLength() < Byte.SIZE * width()
                : unscaled.signum() >= 0 && unscaled.bitLength() <= Byte.SIZE * width();
    }

    /// The bytes of an unscaled value. Bits that the type has no room for are dropped.
    public byte[] encode(BigInteger unscaled) {
        byte[] shortest = unscaled.toByteArray();
        byte[] bytes = new byte[width()];
        int kept = Math.min(shortest.length, bytes.length);
        Arrays.fill(bytes, (byte) (unscaled.signum() >> 1));
        System.arraycopy(shortest, shortest.length - kept, bytes, bytes.length - kept, kept);
        bytes[0] ^= signFlip();
        return bytes;
    }

    /// The unscaled value. What lies under a NULL may have another length, and counts as zero.
    public BigInteger decode(byte[] bytes, int from, int to) {
        if (to - from != width()) {
            return BigInteger.ZERO;
        }
        byte[] plain = Arrays.copyOfRange(bytes, from, to);
        plain[0] ^= signFlip();
        return isSigned() ? new BigInteger(plain) : new BigInteger(1, plain);
    }

    /// Turns a value, in place, into the little-endian form of ClickHouse's binary formats.
    public void toLittleEndian(byte[] bytes, int at) {
        bytes[at] ^= signFlip();
        reverse(bytes, at);
    }

    /// The opposite of [#toLittleEndian]. It answers whether the type holds the value.
    public boolean fromLittleEndian(byte[] bytes, int at) {
        reverse(bytes, at);
        bytes[at] ^= signFlip();
        return precision == 0 || holds(decode(bytes, at, at + width()));
    }

    private void reverse(byte[] bytes, int at) {
        for (int low = at, high = at + width() - 1; low < high; low++, high--) {
            byte moved = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = moved;
        }
    }

    private byte signFlip() {
        return isSigned() ? Byte.MIN_VALUE : 0;
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public int width() {
        return kind == Kind.INT128 || kind == Kind.UINT128 ? 16 : 32;
    }

    @Override
    public String parameters() {
        return precision == 0 ? "" : "(" + precision + ", " + scale + ")";
    }

    @Override
    public TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withSize(precision, scale);
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        RoundingMode mode = rounds ? RoundingMode.HALF_UP : RoundingMode.DOWN;
        return (bytes, from, to, out) -> {
            String text = new String(bytes, from, to - from, ISO_8859_1);
            BigDecimal number =
                    precision > 0 || WHOLE.matcher(text).matches() ? spelledBy(text) : null;
            BigInteger unscaled =
                    number == null ? null : number.setScale(scale, mode).unscaledValue();
            if (unscaled == null || !holds(unscaled)) {
                return false;
            }
            out.appendBytes(encode(unscaled), 0, width());
            return true;
        };
    }

    @Override
    public BytesPrinter bytesPrinter(ZoneId sessionZone) {
        return (bytes, from, to, out) -> {
            BigDecimal number = new BigDecimal(decode(bytes, from, to), scale);
            out.append((scale == 0 ? number : number.stripTrailingZeros()).toPlainString());
        };
    }

    @Override
    public boolean isQuoted() {
        return false;
    }

    @Override
    public byte[] zeroBytes() {
        return encode(BigInteger.ZERO);
    }
}
