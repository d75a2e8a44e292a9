package io.coppice.core.type;

import io.coppice.core.text.TextBuffer;

/// Prints single values of a type whose bytes are not its text. Many threads may share a printer.
public interface BytesPrinter {
    void print(byte[] bytes, int from, int to, TextBuffer out);
}
