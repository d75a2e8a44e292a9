package io.coppice.core.type;

import io.coppice.core.text.Addresses;
import java.time.ZoneId;

/// IPv4 or IPv6.
public record AddressType(Kind kind) implements BaseType {
    @Override
    public Lane lane() {
        return kind == Kind.IPV6 ? Lane.WIDE : Lane.LONG;
    }

    @Override
    public boolean ordersUnsigned() {
        return kind == Kind.IPV6;
    }

    @Override
    public long maxValue() {
        return kind == Kind.IPV4 ? 0xFFFF_FFFFL : 0;
    }

    @Override
    public int width() {
        return Integer.BYTES;
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        Addresses addresses = new Addresses();
        return kind == Kind.IPV4
                ? (text, from, to, out) ->
                        addresses.ipv4(text, from, to) && ValueParser.taken(addresses.low(), out)
                : (text, from, to, out) ->
                        addresses.ipv6(text, from, to)
                                && ValueParser.taken(addresses.high(), addresses.low(), out);
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return kind == Kind.IPV4
                ? (_, address, out) -> Addresses.printIpv4(out, address)
                : (high, low, out) -> Addresses.printIpv6(out, high, low);
    }
}
