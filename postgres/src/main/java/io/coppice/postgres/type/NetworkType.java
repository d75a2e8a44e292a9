package io.coppice.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.Addresses;
import io.coppice.core.type.BytesPrinter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.type.ValueSink;
import io.coppice.postgres.type.PostgresType.Base;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// `inet` or `cidr`. Both lie in memory as a [Network].
public record NetworkType(Base postgres) implements OwnType {
    public static final DataType INET = DataType.of(new NetworkType(Base.INET));
    public static final DataType CIDR = DataType.of(new NetworkType(Base.CIDR));

    private static final Pattern TEXT =
            Pattern.compile(
                    "(?:(\\d{1,9}(?:\\.\\d{1,9}){0,3})|([\\p{XDigit}.]*:[\\p{XDigit}:.]*))(?:/(\\d{1,3}))?");

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public String spelling() {
        return postgres.single().name();
    }

    @Override
    public byte[] zeroBytes() {
        return Network.ZERO.encoded();
    }

    @Override
    public BytesPrinter bytesPrinter(ZoneId sessionZone) {
        return (bytes, from, to, out) ->
                Network.decoded(bytes, from, to).print(postgres == Base.CIDR, out);
    }

    @Override
    public TextReader reader(FunctionContext context) {
        return (text, from, to, out) -> {
            Matcher parts = TEXT.matcher(new String(text, from, to - from, UTF_8));
            Network value =
                    !parts.matches()
                            ? null
                            : parts.group(1) != null ? version4(parts) : version6(parts);
            if (value == null || value.bits() > value.width()) {
                throw TextReader.invalid(spelling(), text, from, to);
            }
            append(value, out);
        };
    }

    /// Appends a value, or refuses one that is no `cidr`.
    public void append(Network value, ValueSink out) {
        if (postgres == Base.CIDR && !Arrays.equals(value.address(), value.first())) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_PARSE_TEXT,
                    "Invalid cidr value: it has bits set to the right of its mask. Use inet");
        }
        byte[] bytes = value.encoded();
        out.appendBytes(bytes, 0, bytes.length);
    }

    /// Octets may be left out where the mask does not cover them. A `cidr` without a mask has that
    /// of its class, or of its octets if those are more.
    private @Nullable Network version4(Matcher parts) {
        int[] octets =
                Stream.of(parts.group(1).split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
        byte[] address = new byte[4];
        for (int i = 0; i < octets.length; i++) {
            if (octets[i] > 255) {
                return null;
            }
            address[i] = (byte) octets[i];
        }
        int first = octets[0];
        int ofClass =
                first >= 240 ? 32 : first >= 224 ? 8 : first >= 192 ? 24 : first >= 128 ? 16 : 8;
        int bits =
                parts.group(3) != null
                        ? Integer.parseInt(parts.group(3))
                        : postgres == Base.INET
                                ? 32
                                : first == 224 && octets.length == 1
                                        ? 4
                                        : Math.max(ofClass, 8 * octets.length);
        return postgres == Base.INET && bits / 8 > octets.length
                ? null
                : new Network(address, bits);
    }

    private static @Nullable Network version6(Matcher parts) {
        byte[] text = parts.group(2).getBytes(UTF_8);
        Addresses read = new Addresses();
        return !read.ipv6(text, 0, text.length)
                ? null
                : new Network(
                        ByteBuffer.allocate(16).putLong(read.high()).putLong(read.low()).array(),
                        parts.group(3) == null ? 128 : Integer.parseInt(parts.group(3)));
    }
}
