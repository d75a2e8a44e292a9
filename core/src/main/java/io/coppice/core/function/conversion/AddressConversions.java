package io.coppice.core.function.conversion;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.text.Addresses;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.time.ZoneOffset;

/// Conversions between IP addresses and what is not text. An IPv4 address converts as a UInt32
/// does, and lies in IPv6 under `::ffff:0:0/96`.
final class AddressConversions {
    private AddressConversions() {}

    static Conversion of(DataType from, DataType to, Conversion.Mode mode, CallSite call) {
        if (from.kind() == Kind.IPV4 && to.kind() == Kind.IPV6) {
            Kernel kernel = AddressConversions::mapped;
            return new Conversion(kernel, Rules.monotonic(kernel, to), false, 2);
        }
        if (from.kind() == Kind.IPV6 && to.kind() == Kind.IPV4) {
            return new Conversion(AddressConversions::unmapped, BoundsRule.UNKNOWN, true, 2);
        }
        if (from.kind() == Kind.IPV4 && to.isNumber()) {
            return Conversion.of(DataType.UINT32, to, mode, null, call);
        }
        if (from.isInteger() && to.kind() == Kind.IPV4) {
            return Conversion.of(from, DataType.UINT32, mode, null, call);
        }
        throw Conversion.impossible(from, to);
    }

    private static Vector mapped(Vector[] arguments, int rows, Scratch scratch) {
        long[] addresses = arguments[0].longs(scratch);
        long[] high = scratch.longs(rows);
        long[] low = scratch.longs(rows);
        for (int i = 0; i < rows; i++) {
            high[i] = 0;
            low[i] = Addresses.MAPPED | addresses[i];
        }
        return new WideVector(high, low, rows);
    }

    private static Vector unmapped(Vector[] arguments, int rows, Scratch scratch) {
        WideVector addresses = arguments[0].asWide(scratch);
        long[] low = scratch.longs(rows);
        for (int i = 0; i < rows; i++) {
            low[i] = addresses.low()[i] ^ Addresses.MAPPED;
            if (addresses.high()[i] != 0 || low[i] >>> 32 != 0) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_CONVERT_TYPE,
                        "The address "
                                + ValueWriter.of(DataType.IPV6, ZoneOffset.UTC).show(addresses, i)
                                + " is not the IPv6 form of an IPv4 address");
            }
        }
        return new LongVector(low, rows);
    }
}
