package io.coppice.core.text;

/// Timestamps without separators: `20240131`, `20240131T101500`, `20240131101500`, and Unix
/// milliseconds.
///
/// Only text that is known to be text may be read so, since the number 20240131 counts seconds.
public final class CompactTimes {
    private CompactTimes() {}

    /// Whether the text is digits that stand for something other than Unix seconds.
    public static boolean isCompact(byte[] text, int from, int to) {
        int length = to - from;
        boolean compact = length == 8 || length == 13 || length == 14;
        for (int at = from; compact && at < to; at++) {
            compact = text[at] >= '0' && text[at] <= '9';
        }
        return compact;
    }

    /// Rewrites the forms that are all digits into those that [TimeParser] reads, and says whether
    /// the text has a known form.
    public static boolean spellOut(byte[] bytes, int start, int end, TextBuffer out) {
        int from = start;
        int to = end;
        while (from < to && bytes[from] == ' ') {
            from++;
        }
        while (from < to && bytes[to - 1] == ' ') {
            to--;
        }
        int digits = 0;
        while (from + digits < to && bytes[from + digits] >= '0' && bytes[from + digits] <= '9') {
            digits++;
        }
        boolean alone = from + digits == to;
        String layout =
                switch (digits) {
                    case 8 ->
                            alone
                                    ? "####-##-##"
                                    : to - from >= 15
                                                    && bytes[from + 8] == 'T'
                                                    && bytes[from + 11] != ':'
                                            ? "####-##-#####:##:"
                                            : "####-##-##";
                    case 13 -> "##########.###";
                    case 14 -> "####-##-## ##:##:##";
                    default -> "";
                };
        for (int i = 0; i < layout.length(); i++) {
            out.append(layout.charAt(i) == '#' ? bytes[from++] : (byte) layout.charAt(i));
        }
        out.append(bytes, from, to);
        return !layout.isEmpty()
                || digits == 9
                || digits == 10
                || (digits == 4 && !alone && bytes[from + 4] != '.');
    }
}
