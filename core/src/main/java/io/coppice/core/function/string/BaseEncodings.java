package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.BaseEncoding;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.conversion.StoredBytes;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.UnaryOperator;

/// Bytes and numbers in bases other than ten.
public final class BaseEncodings {
    /// Base 58 takes time in the square of the length.
    private static final int LONGEST_BASE58 = 10_000;

    private static final String BASE58 =
            "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

    private BaseEncodings() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("hex")
                                        .is("The same, of the bytes of another plain value.")
                                        .takes(StoredBytes.FIXED)
                                        .binds(call -> call.call("hex", digitsOf(call))),
                                function("bin")
                                        .is(
                                                "A string's bytes, or an integer without its leading zero bytes, in binary.")
                                        .takes(TEXT.or(StoredBytes.FIXED))
                                        .binds(call ->
                                                call.type(0).kind() != Kind.STRING
                                                        ? call.call(
                                                                "bin",
                                                                call.call("unhex", call.as("hex")))
                                                        : call.byRow()
                                                                .changing((text, from, to, out) -> {
                                                                    for (int at = from;
                                                                            at < to;
                                                                            at++) {
                                                                        for (int bit = 7;
                                                                                bit >= 0;
                                                                                bit--) {
                                                                            out.append(
                                                                                    (byte)
                                                                                            ('0'
                                                                                                    + (text[
                                                                                                                            at]
                                                                                                                    >> bit
                                                                                                            & 1)));
                                                                        }
                                                                    }
                                                                })),
                                function("unbin")
                                        .is("The bytes that binary digits spell.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .failing()
                                                        .changing((text, from, to, out) -> {
                                                            int bits = 0;
                                                            for (int at = from; at < to; at++) {
                                                                if ((text[at] | 1) != '1') {
                                                                    throw new CoppiceException(
                                                                            ErrorCode
                                                                                    .CANNOT_PARSE_TEXT,
                                                                            "Function unbin takes only the digits 0 and 1");
                                                                }
                                                                bits = bits << 1 | (text[at] & 1);
                                                                if ((to - at - 1) % 8 == 0) {
                                                                    out.append((byte) bits);
                                                                }
                                                            }
                                                        })),
                                function("char")
                                        .is("The same, of any numbers.")
                                        .takes(NUMBER, NUMBER.repeated())
                                        .binds(call -> call.coerced(DataType.INT64).as("char"))));
        add(
                functions,
                "base64",
                "TO_BASE64",
                "FROM_BASE64",
                bytes -> Base64.getEncoder().encode(bytes),
                bytes -> {
                    if (bytes.length % 4 != 0) {
                        throw new IllegalArgumentException("no padding");
                    }
                    return Base64.getDecoder().decode(bytes);
                });
        add(
                functions,
                "base64URL",
                "",
                "",
                bytes -> Base64.getUrlEncoder().withoutPadding().encode(bytes),
                bytes -> Base64.getUrlDecoder().decode(bytes));
        add(
                functions,
                "base32",
                "",
                "",
                bytes -> BaseEncoding.base32().encode(bytes).getBytes(UTF_8),
                bytes -> BaseEncoding.base32().ignoreCase().decode(new String(bytes, UTF_8)));
        add(
                functions,
                "base58",
                "",
                "",
                bytes -> base58(bytes, true),
                bytes -> base58(bytes, false));
        return functions;
    }

    /// Bitcoin's coding: the bytes as one number, with a zero digit for each zero byte before it.
    private static byte[] base58(byte[] bytes, boolean encodes) {
        if (bytes.length > LONGEST_BASE58) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_STRING_SIZE,
                    "Base 58 takes at most " + LONGEST_BASE58 + " bytes. Use base 64");
        }
        int from = encodes ? 256 : 58;
        int to = encodes ? 58 : 256;
        // The result's digits, least first.
        byte[] digits = new byte[2 * bytes.length];
        int count = 0;
        int zeros = 0;
        for (byte next : bytes) {
            int carry = encodes ? next & 0xFF : BASE58.indexOf(next);
            if (carry < 0) {
                throw new IllegalArgumentException("no digit");
            }
            zeros += carry == 0 && count == 0 ? 1 : 0;
            for (int i = 0; i < count || carry > 0; i++) {
                carry += from * (digits[i] & 0xFF);
                digits[i] = (byte) (carry % to);
                carry /= to;
                count = Math.max(count, i + 1);
            }
        }
        byte[] result = new byte[count + zeros];
        for (int i = 0; i < result.length; i++) {
            byte digit = digits[result.length - 1 - i];
            result[i] = encodes ? (byte) BASE58.charAt(digit) : digit;
        }
        return result;
    }

    private static Expression digitsOf(CallSite call) {
        return switch (call.type(0).kind()) {
            case UUID -> call.as("UUIDToNum");
            case IPV4, DATE, DATE_TIME -> call.as("toUInt32");
            default -> call.as("reinterpretAsFixedString");
        };
    }

    private static void add(
            List<ScalarFunction> functions,
            String base,
            String encoderAlias,
            String decoderAlias,
            UnaryOperator<byte[]> encoder,
            UnaryOperator<byte[]> decoder) {
        boolean isLimited = base.equals("base58");
        functions.add(
                (encoderAlias.isEmpty()
                                ? function(base + "Encode")
                                : function(base + "Encode", encoderAlias))
                        .is("The bytes in " + base + ".")
                        .takes(TEXT)
                        .binds(call ->
                                call.byRow()
                                        .failing(isLimited)
                                        .text(in ->
                                                (row, out) ->
                                                        out.append(
                                                                encoder.apply(
                                                                        in.text(0).get(row))))));
        for (boolean strict : new boolean[] {true, false}) {
            String name = strict ? base + "Decode" : "tryB" + base.substring(1) + "Decode";
            functions.add(
                    (strict && !decoderAlias.isEmpty()
                                    ? function(name, decoderAlias)
                                    : function(name))
                            .is(
                                    strict
                                            ? "The bytes that " + base + " spells."
                                            : "The same, or an empty string.")
                            .takes(TEXT.named("encoded"))
                            .binds(call ->
                                    call.byRow()
                                            .failing(strict || isLimited)
                                            .text(in ->
                                                    (row, out) -> {
                                                        byte[] text = in.text(0).get(row);
                                                        try {
                                                            out.append(
                                                                    decoder.apply(
                                                                            withoutPadding(text)));
                                                        } catch (IllegalArgumentException invalid) {
                                                            if (strict) {
                                                                throw new CoppiceException(
                                                                        ErrorCode.INCORRECT_DATA,
                                                                        "Function "
                                                                                + name
                                                                                + " was given text that is not "
                                                                                + base
                                                                                + ". Use tryB"
                                                                                + name.substring(1)
                                                                                + " to get an empty string for it",
                                                                        invalid);
                                                            }
                                                        }
                                                    })));
        }
    }

    /// Without the zero bytes that fill a FixedString.
    private static byte[] withoutPadding(byte[] text) {
        int length = text.length;
        while (length > 0 && text[length - 1] == 0) {
            length--;
        }
        return length == text.length ? text : Arrays.copyOf(text, length);
    }
}
