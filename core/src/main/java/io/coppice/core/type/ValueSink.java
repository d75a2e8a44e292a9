package io.coppice.core.type;

/// Takes values, each in its type's [Lane].
public interface ValueSink {
    void appendLong(long value);

    void appendDouble(double value);

    void appendWide(long high, long low);

    void appendBytes(byte[] source, int from, int length);
}
