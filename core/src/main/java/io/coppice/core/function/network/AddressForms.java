package io.coppice.core.function.network;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.conversion.StoredBytes;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.declaration.VaryingConstants;
import io.coppice.core.function.kernel.Inputs;
import io.coppice.core.text.Addresses;
import io.coppice.core.text.NumberParser;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/// Addresses as numbers, bytes and text, and the ranges of networks.
public final class AddressForms {
    private static final DataType BYTES = StoredBytes.fixedString(16);
    private static final Parameter IPV4 =
            Parameter.of("IPv4", type -> type.kind() == Kind.IPV4 || type.kind() == Kind.UINT32);
    private static final Parameter IPV6 =
            Parameter.of(
                    "IPv6 or FixedString(16)",
                    type -> type.kind() == Kind.IPV6 || type.fixedLength() == 16);

    private AddressForms() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("isIPAddressInRange")
                                        .is("The same, for a network that varies.")
                                        .takes(
                                                TEXT.or(
                                                        Parameter.of(
                                                                "address", DataType::isAddress)),
                                                TEXT.named("network"))
                                        .binds(call ->
                                                VaryingConstants.bind(call, DataType.TRUTH, 1)),
                                function("IPv4NumToStringClassC")
                                        .is("The address as text, with `xxx` for its last number.")
                                        .takes(INTEGER.or(IPV4))
                                        .binds(call ->
                                                call.call(
                                                        "replaceRegexpOne",
                                                        call.as("IPv4NumToString"),
                                                        Literal.of("[0-9]+$"),
                                                        Literal.of("xxx"))),
                                function("IPv6NumToString", "INET6_NTOA")
                                        .is("The address that 16 bytes stand for, as text.")
                                        .takes(IPV6)
                                        .binds(call -> call.call("toString", ipv6(call))),
                                function("IPv6StringToNum", "INET6_ATON")
                                        .is("The 16 bytes of an address.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.call(
                                                        "reinterpretAsFixedString",
                                                        call.as("toIPv6"))),
                                function("IPv4ToIPv6")
                                        .is("The `::ffff:` form of an address.")
                                        .takes(IPV4)
                                        .binds(call -> {
                                            Expression mapped =
                                                    call.call("toIPv6", call.as("toIPv4"));
                                            return call.type(0).isAddress()
                                                    ? mapped
                                                    : call.call("reinterpretAsFixedString", mapped);
                                        }),
                                function("IPv4CIDRToRange")
                                        .is(
                                                "The first and last address of the network with a prefix of so many bits.")
                                        .takes(IPV4, INTEGER.named("bits"))
                                        .binds(call ->
                                                call.byRow()
                                                        .built(
                                                                DataType.tuple(
                                                                        List.of(
                                                                                DataType.IPV4,
                                                                                DataType.IPV4)),
                                                                in ->
                                                                        (row, out) -> {
                                                                            long hosts =
                                                                                    0xFFFF_FFFFL
                                                                                            >>> Math
                                                                                                    .clamp(
                                                                                                            in
                                                                                                                    .small(
                                                                                                                            1,
                                                                                                                            row),
                                                                                                            0,
                                                                                                            32);
                                                                            out.child(0)
                                                                                    .appendLong(
                                                                                            in
                                                                                                            .integer(
                                                                                                                    0,
                                                                                                                    row)
                                                                                                    & ~hosts);
                                                                            out.child(1)
                                                                                    .appendLong(
                                                                                            in
                                                                                                            .integer(
                                                                                                                    0,
                                                                                                                    row)
                                                                                                    | hosts);
                                                                            out.endRow();
                                                                        })),
                                function("IPv6CIDRToRange")
                                        .is("The same for IPv6.")
                                        .takes(IPV6, INTEGER.named("bits"))
                                        .binds(call ->
                                                withIpv6(call)
                                                        .byRow()
                                                        .built(
                                                                DataType.tuple(
                                                                        List.of(
                                                                                DataType.IPV6,
                                                                                DataType.IPV6)),
                                                                in ->
                                                                        (row, out) -> {
                                                                            int bits =
                                                                                    in.small(
                                                                                            1, row);
                                                                            out.child(0)
                                                                                    .appendWide(
                                                                                            in.wide(
                                                                                                                    0)
                                                                                                            .high()[
                                                                                                            row]
                                                                                                    & prefix(
                                                                                                            bits),
                                                                                            in.wide(
                                                                                                                    0)
                                                                                                            .low()[
                                                                                                            row]
                                                                                                    & prefix(
                                                                                                            bits
                                                                                                                    - 64));
                                                                            out.child(1)
                                                                                    .appendWide(
                                                                                            in.wide(
                                                                                                                    0)
                                                                                                            .high()[
                                                                                                            row]
                                                                                                    | ~prefix(
                                                                                                            bits),
                                                                                            in.wide(
                                                                                                                    0)
                                                                                                            .low()[
                                                                                                            row]
                                                                                                    | ~prefix(
                                                                                                            bits
                                                                                                                    - 64));
                                                                            out.endRow();
                                                                        })),
                                function("cutIPv6")
                                        .is(
                                                "The address as text, with so many last bytes zeroed: one count for IPv6, and one for IPv4.")
                                        .takes(
                                                IPV6,
                                                INTEGER.named("IPv6 bytes"),
                                                INTEGER.named("IPv4 bytes"))
                                        .binds(call ->
                                                withIpv6(call)
                                                        .byRow()
                                                        .text(in ->
                                                                (row, out) -> {
                                                                    long high =
                                                                            in.wide(0).high()[row];
                                                                    long low =
                                                                            in.wide(0).low()[row];
                                                                    int bits =
                                                                            128
                                                                                    - 8
                                                                                            * Math
                                                                                                    .clamp(
                                                                                                            in
                                                                                                                    .small(
                                                                                                                            high
                                                                                                                                                    == 0
                                                                                                                                            && low
                                                                                                                                                            >>> 32
                                                                                                                                                    == 0xFFFF
                                                                                                                                    ? 2
                                                                                                                                    : 1,
                                                                                                                            row),
                                                                                                            0,
                                                                                                            16);
                                                                    Addresses.printIpv6(
                                                                            out,
                                                                            high & prefix(bits),
                                                                            low
                                                                                    & prefix(
                                                                                            bits
                                                                                                    - 64));
                                                                })),
                                function("MACNumToString")
                                        .is("A number as a MAC address.")
                                        .takes(INTEGER)
                                        .binds(call ->
                                                call.byRow()
                                                        .text(in ->
                                                                (row, out) -> {
                                                                    for (int shift = 40;
                                                                            shift >= 0;
                                                                            shift -= 8) {
                                                                        out.append(
                                                                                        HexFormat
                                                                                                .of()
                                                                                                .withUpperCase()
                                                                                                .toHexDigits(
                                                                                                        (byte)
                                                                                                                (in
                                                                                                                                .integer(
                                                                                                                                        0,
                                                                                                                                        row)
                                                                                                                        >> shift)))
                                                                                .append(
                                                                                        shift > 0
                                                                                                ? ":"
                                                                                                : "");
                                                                    }
                                                                })),
                                function("MACStringToNum")
                                        .is("The number of a MAC address, or 0.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .integers(
                                                                DataType.UINT64,
                                                                in ->
                                                                        row ->
                                                                                in.text(0)
                                                                                                        .length(
                                                                                                                row)
                                                                                                == 17
                                                                                        ? mac(
                                                                                                in,
                                                                                                row,
                                                                                                6)
                                                                                        : 0)),
                                function("MACStringToOUI")
                                        .is(
                                                "The number of a MAC address's first three bytes, or 0.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .integers(
                                                                DataType.UINT64,
                                                                in ->
                                                                        row ->
                                                                                in.text(0)
                                                                                                                .length(
                                                                                                                        row)
                                                                                                        >= 8
                                                                                                && in.text(
                                                                                                                        0)
                                                                                                                .length(
                                                                                                                        row)
                                                                                                        <= 17
                                                                                        ? mac(
                                                                                                in,
                                                                                                row,
                                                                                                3)
                                                                                        : 0))));
        for (String suffix : List.of("OrNull", "OrDefault")) {
            String parser = suffix.equals("OrNull") ? suffix : "OrZero";
            String otherwise = suffix.equals("OrNull") ? ", or NULL." : ", or zero.";
            functions.add(
                    function("IPv4StringToNum" + suffix)
                            .is("The number that an address stands for" + otherwise)
                            .takes(TEXT)
                            .binds(call -> call.call("toUInt32", call.as("toIPv4" + parser))));
            functions.add(
                    function("IPv6StringToNum" + suffix)
                            .is("The 16 bytes of an address" + otherwise)
                            .takes(TEXT)
                            .binds(call ->
                                    call.call(
                                            "reinterpretAsFixedString",
                                            call.as("toIPv6" + parser))));
        }
        return functions;
    }

    private static Expression ipv6(CallSite call) {
        return call.type(0).equals(BYTES)
                ? call.call("_reinterpret", call.argument(0), CallSite.witness(DataType.IPV6))
                : call.argument(0);
    }

    private static CallSite withIpv6(CallSite call) {
        call.arguments().set(0, ipv6(call));
        return call;
    }

    /// A word with so many of its first bits set.
    private static long prefix(int bits) {
        return bits <= 0 ? 0 : -1L << (64 - Math.min(bits, 64));
    }

    private static long mac(Inputs in, int row, int bytes) {
        long number = 0;
        for (int i = 0; i < bytes; i++) {
            long next = NumberParser.hex(in.bytes(0), in.start(0, row) + 3 * i, 2);
            if (next < 0) {
                return 0;
            }
            number = number << 8 | next;
        }
        return number;
    }
}
