package io.coppice.core.type;

import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;

/// Prints single values of one type whose lane has a fixed size. Many threads may share a printer.
public interface ValuePrinter {
    ValuePrinter SIGNED = (_, value, out) -> NumberPrinter.signed(out, value);

    /// Appends one value.
    ///
    /// @param high the high half in the wide lane, and else 0
    /// @param low the low half, a long, or a double's bits
    void print(long high, long low, TextBuffer out);

    /// As the value stands between quotes, with any escapes that it needs there.
    default void printEscaped(long high, long low, TextBuffer out) {
        print(high, low, out);
    }
}
