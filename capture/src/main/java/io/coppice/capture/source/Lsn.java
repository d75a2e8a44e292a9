package io.coppice.capture.source;

import java.util.Locale;

/// Positions in the write-ahead log, as PostgreSQL prints them: `16/B374D848`.
public final class Lsn {
    private Lsn() {}

    public static long parse(String text) {
        int slash = text.indexOf('/');
        return Long.parseLong(text, 0, Math.max(0, slash), 16) << 32
                | Long.parseLong(text, slash + 1, text.length(), 16);
    }

    public static String text(long position) {
        return String.format(Locale.ROOT, "%X/%X", position >>> 32, position & 0xFFFF_FFFFL);
    }
}
