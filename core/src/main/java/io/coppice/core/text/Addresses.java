package io.coppice.core.text;

import java.util.HexFormat;

/// IPv4 and IPv6 addresses as text. Parsing leaves its result here, so one instance serves one
/// thread.
public final class Addresses {
    /// The low word of `::ffff:0.0.0.0`, under which IPv6 holds the IPv4 addresses.
    public static final long MAPPED = 0xFFFFL << 32;

    private static final int GROUPS = 8;
    private final int[] groups = new int[GROUPS];
    private long high;
    private long low;

    public long high() {
        return high;
    }

    public long low() {
        return low;
    }

    /// Four decimal numbers. One with a leading zero is refused, since some programs read it as
    /// octal.
    public boolean ipv4(byte[] text, int from, int to) {
        low = 0;
        int at = from;
        for (int part = 0; part < 4; part++) {
            if (part > 0 && (at == to || text[at++] != '.')) {
                return false;
            }
            // The digits are counted and summed in one word, since a branch on their number is a
            // guess.
            int word =
                    (int) Words.getPartial(text, at, Math.min(Integer.BYTES, to - at))
                            ^ 0x3030_3030;
            int count =
                    Integer.numberOfTrailingZeros(
                                    (((word + 0x7676_7676) | word) & 0x8080_8080) | 0x8000_0000)
                            >>> 3;
            int digits = word << (Byte.SIZE * (3 - count));
            int value = (digits & 0xFF) * 100 + (digits >> 8 & 0xFF) * 10 + (digits >> 16 & 0xFF);
            if (count == 0 || value > 255 || ((word & 0xFF) == 0 && count > 1)) {
                return false;
            }
            at += count;
            low = low << 8 | value;
        }
        return at == to;
    }

    /// Any form of RFC 4291, or an IPv4 address, which is mapped.
    public boolean ipv6(byte[] text, int from, int to) {
        if (ipv4(text, from, to)) {
            high = 0;
            low |= MAPPED;
            return true;
        }
        boolean opensWithGap = to - from >= 2 && text[from] == ':' && text[from + 1] == ':';
        int gap = opensWithGap ? 0 : -1;
        int count = 0;
        for (int at = opensWithGap ? from + 2 : from; at < to; ) {
            if (count <= GROUPS - 2 && ipv4(text, at, to)) {
                groups[count++] = (int) (low >>> 16);
                groups[count++] = (int) low & 0xFFFF;
                break;
            }
            int start = at;
            int value = 0;
            while (at < to && at - start < 4 && HexFormat.isHexDigit(text[at])) {
                value = value << 4 | HexFormat.fromHexDigit(text[at++]);
            }
            if (at == start || count == GROUPS || (at < to && (text[at++] != ':' || at == to))) {
                return false;
            }
            groups[count++] = value;
            if (at < to && text[at] == ':' && gap < 0) {
                gap = count;
                at++;
            }
        }
        high = 0;
        low = 0;
        for (int i = 0; i < count; i++) {
            int place = gap >= 0 && i >= gap ? i + GROUPS - count : i;
            long bits = (long) groups[i] << (48 - 16 * (place & 3));
            high |= place < 4 ? bits : 0;
            low |= place < 4 ? 0 : bits;
        }
        return (gap < 0) == (count == GROUPS);
    }

    public static void printIpv4(TextBuffer out, long address) {
        for (int shift = 24; shift >= 0; shift -= 8) {
            NumberPrinter.signed(shift == 24 ? out : out.append('.'), (address >>> shift) & 0xFF);
        }
    }

    /// As RFC 5952 asks: in lower case, with the first longest run of zero groups left out.
    public static void printIpv6(TextBuffer out, long high, long low) {
        if (high == 0 && low >>> 32 == 0xFFFF) {
            printIpv4(out.append("::ffff:"), low);
            return;
        }
        int gap = -1;
        int longest = 1;
        for (int i = 0, run = 0; i < GROUPS; i++) {
            run = group(high, low, i) == 0 ? run + 1 : 0;
            if (run > longest) {
                longest = run;
                gap = i - run + 1;
            }
        }
        for (int i = 0; i < GROUPS; i++) {
            if (i == gap) {
                out.append("::");
            } else if (gap < 0 || i < gap || i >= gap + longest) {
                if (i > 0 && (gap < 0 || i != gap + longest)) {
                    out.append(':');
                }
                int value = group(high, low, i);
                for (int shift = (31 - Integer.numberOfLeadingZeros(value | 1)) & ~3;
                        shift >= 0;
                        shift -= 4) {
                    out.append(Character.forDigit((value >>> shift) & 15, 16));
                }
            }
        }
    }

    private static int group(long high, long low, int index) {
        return (int) ((index < 4 ? high : low) >>> (48 - 16 * (index & 3))) & 0xFFFF;
    }
}
