package io.coppice.core.type;

/// Reads the text of single values of one type, for one thread.
public interface ValueParser {
    /// For the types whose values have no text of their own.
    ValueParser REFUSING = (_, _, _, _) -> false;

    /// Takes any bytes as they are.
    ValueParser VERBATIM =
            (text, from, to, out) -> {
                out.appendBytes(text, from, to - from);
                return true;
            };

    /// Appends the whole range as one value. If it is none, appends nothing and answers false.
    boolean parse(byte[] text, int from, int to, ValueSink out);

    /// Appends a value of the long lane, and answers true.
    static boolean taken(long value, ValueSink out) {
        out.appendLong(value);
        return true;
    }

    /// Appends a value of the wide lane, and answers true.
    static boolean taken(long high, long low, ValueSink out) {
        out.appendWide(high, low);
        return true;
    }

    /// Appends a value of the long lane if it lies in a range, and answers whether it does.
    static boolean takenWithin(long value, long min, long max, ValueSink out) {
        return value >= min && value <= max && taken(value, out);
    }
}
