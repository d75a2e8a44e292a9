package io.coppice.formats.text;

import io.coppice.core.text.Words;

/// Finds where the last whole record in a buffer ends, looking only at what can hide a record's
/// end.
public final class RecordEnds {
    private static final int END_BYTES = 4096;

    private final TextDialect dialect;
    private final boolean firstOnly;
    private long records;

    public RecordEnds(TextDialect dialect) {
        this(dialect, false);
    }

    /// @param firstOnly whether to stop after one record
    public RecordEnds(TextDialect dialect, boolean firstOnly) {
        this.dialect = dialect;
        this.firstOnly = firstOnly;
    }

    /// The rows of Values that the last call passed.
    public long records() {
        return records;
    }

    /// The end of the last whole record, or `from` if there is none. A record starts at `from`.
    public int last(byte[] bytes, int from, int to) {
        return switch (dialect.syntax()) {
            case CSV -> firstOnly ? lastCsv(bytes, from, to) : lastCsvFromEnd(bytes, from, to);
            case TSV, TSKV -> lastLine(bytes, from, to, true);
            case JSON -> lastJson(bytes, from, to, '{', '}');
            case JSON_COMPACT -> lastJson(bytes, from, to, '[', ']');
            case VALUES -> lastValues(bytes, from, to);
            default -> lastLine(bytes, from, to, false);
        };
    }

    /// One thread cuts all chunks, so it looks at as little as it can.
    ///
    /// A quote between ordinary text and the end of a cell either closes a quoted cell, or is part
    /// of a bare one. So whatever came before, what follows is outside quotes.
    private int lastCsvFromEnd(byte[] bytes, int from, int to) {
        for (int at = ByteSearch.find(bytes, Math.max(from + 1, to - END_BYTES), to, '"');
                at < to - 1;
                at = ByteSearch.find(bytes, at + 1, to, '"')) {
            byte before = bytes[at - 1];
            if ((before < 0 || before > '"')
                    && before != '\\'
                    && before != dialect.delimiter()
                    && (bytes[at + 1] == dialect.delimiter()
                            || bytes[at + 1] == '\n'
                            || bytes[at + 1] == '\r')) {
                int last = lastCsv(bytes, at + 1, to);
                return last > at + 1 ? last : lastCsv(bytes, from, to);
            }
        }
        return ByteSearch.find(bytes, from, to, '"') >= to
                ? lastLine(bytes, from, to, false)
                : lastCsv(bytes, from, to);
    }

    private int lastCsv(byte[] bytes, int from, int to) {
        int last = from;
        int closedAt = -2;
        boolean quoted = false;
        for (int base = from; base < to; base += 8) {
            long word = Words.getPartial(bytes, base, Math.min(8, to - base));
            for (long found =
                            ByteSearch.matches(word, '"')
                                    | ByteSearch.matches(word, dialect.newline());
                    found != 0;
                    found &= found - 1) {
                int at = base + (Long.numberOfTrailingZeros(found) >>> 3);
                if (bytes[at] != '"') {
                    last = quoted ? last : at + 1;
                    if (firstOnly && !quoted) {
                        return last;
                    }
                } else if (quoted) {
                    quoted = dialect.settings().backslashEscapes() && isEscaped(bytes, from, at);
                    closedAt = at;
                } else {
                    // A doubled quote closes and reopens. One in the middle of a bare field is just
                    // text.
                    quoted = at == closedAt + 1 || startsField(bytes, last, at);
                }
            }
        }
        return last;
    }

    private static boolean isEscaped(byte[] bytes, int from, int at) {
        int escapes = at;
        while (escapes > from && bytes[escapes - 1] == '\\') {
            escapes--;
        }
        return (at - escapes) % 2 == 1;
    }

    private boolean startsField(byte[] bytes, int recordStart, int at) {
        int before = at - 1;
        while (before >= recordStart
                && bytes[before] != dialect.delimiter()
                && (bytes[before] == ' ' || bytes[before] == '\t')) {
            before--;
        }
        return before < recordStart || bytes[before] == dialect.delimiter();
    }

    private int lastLine(byte[] bytes, int from, int to, boolean escaped) {
        for (int at = firstOnly ? from : to - 1; at >= from && at < to; at += firstOnly ? 1 : -1) {
            if (bytes[at] == dialect.newline()) {
                if (!escaped || !isEscaped(bytes, from, at)) {
                    return at + 1;
                }
            }
        }
        return from;
    }

    /// Also blanks out the brackets and commas between objects, so that an array of objects reads
    /// as lines.
    private int lastJson(byte[] bytes, int from, int to, char open, char close) {
        int last = from;
        int depth = 0;
        for (int at = from; at < to; at++) {
            byte next = bytes[at];
            if (next == '"') {
                at = closingQuote(bytes, at, to);
            } else if (next == open) {
                depth++;
            } else if (next == close && --depth <= 0) {
                if (firstOnly) {
                    return at + 1;
                }
                depth = 0;
                last = at + 1;
            } else if (depth == 0 && (next == ',' || next == '[' || next == ']' || next == ';')) {
                bytes[at] = ' ';
            }
        }
        return last;
    }

    private int lastValues(byte[] bytes, int from, int to) {
        int last = from;
        records = 0;
        for (int at = ValuesText.skipBlanks(bytes, from, to);
                at < to;
                at = ValuesText.skipBlanks(bytes, at + 1, to)) {
            if (bytes[at] == '(') {
                at = ValuesText.endOfGroup(bytes, at + 1, to, false);
                last = at < to ? at + 1 : last;
                records += at < to ? 1 : 0;
            }
        }
        return last;
    }

    /// Where the quote at `open` closes, with backslash escapes; `to` or more if it does not.
    public static int closingQuote(byte[] bytes, int open, int to) {
        int at = ByteSearch.find(bytes, open + 1, to, bytes[open], '\\', '\\');
        while (at < to && bytes[at] == '\\') {
            at = ByteSearch.find(bytes, at + 2, to, bytes[open], '\\', '\\');
        }
        return at;
    }
}
