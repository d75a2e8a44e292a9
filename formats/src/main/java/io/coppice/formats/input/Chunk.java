package io.coppice.formats.input;

import java.util.Arrays;

/// Some whole records of an input. Parsing may change the bytes.
public final class Chunk {
    final byte[] bytes;
    final int end;
    final long firstRecord;
    int start;
    long firstLine;

    /// @param firstRecord counted from 1, for the syntaxes whose records are not lines
    Chunk(byte[] bytes, int start, int end, long firstLine, long firstRecord) {
        this.bytes = bytes;
        this.start = start;
        this.end = end;
        this.firstLine = firstLine;
        this.firstRecord = firstRecord;
    }

    public int size() {
        return end - start;
    }

    Chunk copy() {
        return new Chunk(Arrays.copyOfRange(bytes, start, end), 0, size(), firstLine, firstRecord);
    }
}
