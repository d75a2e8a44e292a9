package io.coppice.postgres.type;

import io.coppice.core.text.Addresses;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import java.nio.ByteBuffer;
import java.util.Arrays;

/// An address of 4 or 16 bytes, and how many of its bits name its network.
///
/// It is stored as 4 or 6 for its version, the address with the host's bits cleared, the count of
/// bits, and the whole address. Those bytes order as PostgreSQL orders addresses, and all that a
/// network contains lies in one run of that order.
@SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared through equals.
public record Network(byte[] address, int bits) {
    static final Network ZERO = new Network(new byte[4], 32);

    /// No bytes at all, as may lie under a NULL, are read as `0.0.0.0`.
    public static Network decoded(byte[] bytes, int from, int to) {
        int size = (to - from - 2) / 2;
        return size <= 0
                ? ZERO
                : new Network(
                        Arrays.copyOfRange(bytes, to - size, to), bytes[from + 1 + size] & 0xFF);
    }

    /// Whether one stored value lies within another of the same length.
    ///
    /// @param longer by how many bits its mask must be longer
    public static boolean isWithin(
            byte[] inner, int innerAt, byte[] outer, int outerAt, int length, int longer) {
        int bits = outer[outerAt + length / 2] & 0xFF;
        int differing = 0;
        for (int i = 0; 8 * i < bits; i++) {
            differing |=
                    (inner[innerAt + 1 + i] ^ outer[outerAt + 1 + i])
                            & (0xFF00 >> Math.min(8, bits - 8 * i))
                            & 0xFF;
        }
        return differing == 0 && (inner[innerAt + length / 2] & 0xFF) >= bits + longer;
    }

    public byte[] encoded() {
        return ByteBuffer.allocate(2 + 2 * address.length)
                .put((byte) version())
                .put(first())
                .put((byte) bits)
                .put(address)
                .array();
    }

    public int version() {
        return address.length == 4 ? 4 : 6;
    }

    /// The bits of an address.
    public int width() {
        return 8 * address.length;
    }

    /// The bits of the network, set.
    public byte[] mask() {
        byte[] mask = new byte[address.length];
        for (int i = 0; i < mask.length; i++) {
            mask[i] = (byte) (0xFF00 >> Math.clamp(bits - 8L * i, 0, 8));
        }
        return mask;
    }

    /// The network's first address.
    public byte[] first() {
        byte[] first = mask();
        for (int i = 0; i < first.length; i++) {
            first[i] &= address[i];
        }
        return first;
    }

    public byte[] last() {
        byte[] last = mask();
        for (int i = 0; i < last.length; i++) {
            last[i] = (byte) (address[i] | ~last[i]);
        }
        return last;
    }

    /// Prints the address, and its bits if they are wanted or are not all.
    public void print(boolean withBits, TextBuffer out) {
        ByteBuffer words = ByteBuffer.wrap(address);
        if (version() == 4) {
            Addresses.printIpv4(out, Integer.toUnsignedLong(words.getInt(0)));
        } else if (words.getLong(0) == 0 && words.getInt(8) == 0 && words.getShort(12) != 0) {
            Addresses.printIpv4(out.append("::"), Integer.toUnsignedLong(words.getInt(12)));
        } else {
            Addresses.printIpv6(out, words.getLong(0), words.getLong(8));
        }
        if (withBits || bits != width()) {
            NumberPrinter.signed(out.append('/'), bits);
        }
    }
}
