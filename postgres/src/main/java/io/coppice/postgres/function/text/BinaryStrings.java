package io.coppice.postgres.function.text;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.rowwise;
import static io.coppice.postgres.routine.Rowwise.writing;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.ByteaText;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/// Digests, encodings, and single bytes and bits.
final class BinaryStrings {
    private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, new byte[] {'\n'});
    private static final Pattern PADDED = Pattern.compile("[A-Za-z0-9+/]*={0,2}");

    private BinaryStrings() {}

    static List<Routine> all() {
        List<Routine> routines =
                new ArrayList<>(
                        List.of(
                                digest("md5(text) text", "MD5"),
                                digest("md5(bytea) text", "MD5"),
                                rowwise(
                                        "crc32(bytea) int8",
                                        "The CRC-32.",
                                        (row, out) -> out.appendLong(checksum(row, new CRC32()))),
                                rowwise(
                                        "crc32c(bytea) int8",
                                        "The CRC-32C.",
                                        (row, out) -> out.appendLong(checksum(row, new CRC32C()))),
                                writing(
                                        "encode(bytea, text) text",
                                        "As `hex`, `base64` or `escape`.",
                                        BinaryStrings::encode),
                                writing(
                                        "decode(text, text) bytea",
                                        "From `hex`, `base64` or `escape`.",
                                        BinaryStrings::decode),
                                writing(
                                        "convert_from(bytea, name) text",
                                        "The text that bytes stand for in an encoding.",
                                        (row, out) -> {
                                            convert(row, charset(row.text(1)), UTF_8, out);
                                        }),
                                writing(
                                        "convert_to(text, name) bytea",
                                        "The bytes of a text in an encoding.",
                                        (row, out) ->
                                                convert(row, UTF_8, charset(row.text(1)), out)),
                                writing(
                                        "convert(bytea, name, name) bytea",
                                        "From one encoding to another.",
                                        (row, out) ->
                                                convert(
                                                        row,
                                                        charset(row.text(1)),
                                                        charset(row.text(2)),
                                                        out)),
                                rowwise(
                                        "get_byte(bytea, int4) int4",
                                        "A byte, counted from 0.",
                                        (row, out) ->
                                                out.appendLong(
                                                        row.bytes(0)[row.start(0) + place(row, 1)]
                                                                & 0xFF)),
                                rowwise(
                                        "get_bit(bytea, int8) int4",
                                        "A bit, counted from the first byte's lowest.",
                                        (row, out) ->
                                                out.appendLong(
                                                        row.bytes(0)[row.start(0) + place(row, 8)]
                                                                        >> (row.integer(1) & 7)
                                                                & 1)),
                                writing(
                                        "set_byte(bytea, int4, int4) bytea",
                                        "With one byte changed.",
                                        (row, out) ->
                                                out.append(row.bytes(0), row.start(0), row.end(0))
                                                                .bytes()[place(row, 1)] =
                                                        (byte) row.integer(2)),
                                writing(
                                        "set_bit(bytea, int8, int4) bytea",
                                        "With one bit changed.",
                                        (row, out) -> {
                                            byte[] bytes =
                                                    out.append(
                                                                    row.bytes(0),
                                                                    row.start(0),
                                                                    row.end(0))
                                                            .bytes();
                                            int at = place(row, 8);
                                            int mask = 1 << (row.integer(1) & 7);
                                            if (row.integer(2) >>> 1 != 0) {
                                                throw Rowwise.invalid("A bit is 0 or 1");
                                            }
                                            bytes[at] =
                                                    (byte)
                                                            (row.truth(2)
                                                                    ? bytes[at] | mask
                                                                    : bytes[at] & ~mask);
                                        }),
                                rowwise(
                                        "bit_count(bytea) int8",
                                        "The number of bits that are set.",
                                        (row, out) ->
                                                out.appendLong(
                                                        new BigInteger(1, Rowwise.bytes(row, 0))
                                                                .bitCount()))));
        for (int bits : new int[] {224, 256, 384, 512}) {
            routines.add(digest("sha" + bits + "(bytea) bytea", "SHA-" + bits));
        }
        for (int size : new int[] {2, 4, 8}) {
            String type = "int" + size;
            long mask = -1L >>> (64 - 8 * size);
            if (size > 2) {
                Map.of("to_bin", 2, "to_oct", 8, "to_hex", 16).entrySet().stream()
                        .sorted(Map.Entry.comparingByValue())
                        .forEach(base ->
                                routines.add(
                                        writing(
                                                base.getKey() + "(" + type + ") text",
                                                "The digits of the two's complement in base "
                                                        + base.getValue()
                                                        + ".",
                                                (row, out) ->
                                                        out.append(
                                                                Long.toUnsignedString(
                                                                        row.integer(0) & mask,
                                                                        base.getValue())))));
            }
            routines.add(
                    Routine.cast(type, "bytea", CastContext.EXPLICIT)
                            .binds(
                                    FEW_VALUES,
                                    call ->
                                            Rowwise.bind(
                                                    call,
                                                    Routine.target(call),
                                                    () ->
                                                            (row, out) ->
                                                                    out.appendBytes(
                                                                            ByteBuffer.allocate(8)
                                                                                    .putLong(
                                                                                            row
                                                                                                    .integer(
                                                                                                            0))
                                                                                    .array(),
                                                                            8 - size,
                                                                            size))));
            routines.add(
                    Rowwise.declared(
                            Routine.cast("bytea", type, CastContext.EXPLICIT),
                            false,
                            () ->
                                    (row, out) -> {
                                        if (row.end(0) - row.start(0) > size) {
                                            throw new CoppiceException(
                                                    ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                                                    "More than "
                                                            + size
                                                            + " bytes are out of range for type "
                                                            + type);
                                        }
                                        out.appendLong(
                                                new BigInteger(1, Rowwise.bytes(row, 0)).longValue()
                                                        << (64 - 8 * size)
                                                        >> (64 - 8 * size));
                                    }));
        }
        return routines;
    }

    private static Routine digest(String signature, String algorithm) {
        boolean hex = signature.endsWith("text");
        return routine(signature)
                .is("The " + algorithm + " digest" + (hex ? ", in hexadecimal." : "."))
                .binds(
                        FEW_VALUES,
                        call ->
                                call.returns(DataType.STRING)
                                        .costs(150)
                                        .computes((arguments, rows, scratch) -> {
                                            Texts texts = Texts.of(arguments[0], scratch);
                                            MessageDigest digest = digester(algorithm);
                                            return RowKernels.text(
                                                    rows,
                                                    32L * rows,
                                                    scratch,
                                                    (row, out) -> {
                                                        digest.update(
                                                                texts.bytes(),
                                                                texts.start(row),
                                                                texts.length(row));
                                                        byte[] sum = digest.digest();
                                                        if (hex) {
                                                            hex(sum, 0, sum.length, out);
                                                        } else {
                                                            out.append(sum);
                                                        }
                                                    });
                                        })
                                        .unbounded());
    }

    private static MessageDigest digester(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException missing) {
            throw new IllegalStateException(missing);
        }
    }

    private static void hex(byte[] bytes, int from, int to, TextBuffer out) {
        for (int at = from; at < to; at++) {
            out.append(HexFormat.of().toHighHexDigit(bytes[at]))
                    .append(HexFormat.of().toLowHexDigit(bytes[at]));
        }
    }

    private static long checksum(Row row, Checksum sum) {
        sum.update(row.bytes(0), row.start(0), row.end(0) - row.start(0));
        return sum.getValue();
    }

    /// The byte that holds the part which the second argument counts to.
    private static int place(Row row, int partsOfByte) {
        long count = (long) partsOfByte * (row.end(0) - row.start(0));
        if (row.integer(1) < 0 || row.integer(1) >= count) {
            throw new CoppiceException(
                    ErrorCode.INVALID_SUBSCRIPT,
                    "The index "
                            + row.integer(1)
                            + " is out of the valid range, 0.."
                            + (count - 1));
        }
        return (int) (row.integer(1) / partsOfByte);
    }

    private static CoppiceException unknownFormat(Row row) {
        return Rowwise.invalid(
                "The encodings are hex, base64 and escape, not \"" + row.text(1) + "\"");
    }

    private static void encode(Row row, TextBuffer out) {
        switch (row.text(1).toLowerCase(Locale.ROOT)) {
            case "hex" -> hex(row.bytes(0), row.start(0), row.end(0), out);
            case "base64" -> {
                byte[] bytes = Rowwise.bytes(row, 0);
                // A full line ends in a line break even if it is the last.
                out.append(BASE64.encode(bytes))
                        .append(bytes.length > 0 && bytes.length % 57 == 0 ? "\n" : "");
            }
            case "escape" -> {
                for (byte next : Rowwise.bytes(row, 0)) {
                    out.append(
                            next <= 0
                                    ? "\\%03o".formatted(next & 0xFF)
                                    : next == '\\' ? "\\\\" : Character.toString(next));
                }
            }
            default -> throw unknownFormat(row);
        }
    }

    private static void decode(Row row, TextBuffer out) {
        switch (row.text(1).toLowerCase(Locale.ROOT)) {
            case "hex" -> ByteaText.readHex(row.bytes(0), row.start(0), row.end(0), out);
            case "escape" -> ByteaText.readEscaped(row.bytes(0), row.start(0), row.end(0), out);
            case "base64" -> {
                String digits = row.text(0).replaceAll("[ \t\n\r]", "");
                if (digits.length() % 4 != 0 || !PADDED.matcher(digits).matches()) {
                    throw Rowwise.invalid(
                            "The text is not base64: it has another symbol, lacks its padding or is cut short");
                }
                out.append(Base64.getDecoder().decode(digits));
            }
            default -> throw unknownFormat(row);
        }
    }

    private static Charset charset(String name) {
        String clean = name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "");
        if (clean.matches("LATIN([1-9]|10)")) {
            int part =
                    new int[] {1, 2, 3, 4, 9, 10, 13, 14, 15, 16}
                            [Integer.parseInt(clean.substring(5)) - 1];
            clean = "ISO8859" + part;
        }
        String known =
                switch (clean) {
                    case "UTF8", "UNICODE", "SQLASCII" -> "UTF-8";
                    case "KOI8R", "KOI8U" -> "KOI8-" + clean.charAt(4);
                    case "WIN866" -> "IBM866";
                    default ->
                            clean.matches("ISO8859\\d\\d?")
                                    ? "ISO-8859-" + clean.substring(7)
                                    : clean.matches("WIN(DOWS)?125[0-8]")
                                            ? "windows-" + clean.substring(clean.length() - 4)
                                            : null;
                };
        if (known == null || !Charset.isSupported(known)) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The encoding \""
                            + name
                            + "\" is not supported. Use UTF8, or one of a single byte such as LATIN1 or WIN1252");
        }
        return Charset.forName(known);
    }

    private static void convert(Row row, Charset from, Charset to, TextBuffer out) {
        try {
            CharBuffer text = from.newDecoder().decode(ByteBuffer.wrap(Rowwise.bytes(row, 0)));
            if (text.chars().anyMatch(character -> character == 0)) {
                throw Rowwise.invalid("A text cannot hold the byte 0x00");
            }
            ByteBuffer bytes = to.newEncoder().encode(text);
            out.append(bytes.array(), bytes.arrayOffset(), bytes.arrayOffset() + bytes.limit());
        } catch (CharacterCodingException cause) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The bytes are not valid in "
                            + from
                            + ", or have a character that "
                            + to
                            + " lacks",
                    cause);
        }
    }
}
