package io.coppice.storage.encoding;

import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.util.List;

/// How a run of values is stored. Files hold the ordinal, so new ones go at the end.
public enum Encoding {
    CONSTANT("Constant"),
    PACKED("BitPacked"),
    DELTA("Delta"),
    RUNS("RunLength"),
    LISTED("Varint"),
    FLOAT_BITS("FloatBits"),
    ALP("ALP"),
    DICTIONARY("Dictionary"),
    PLAIN("Plain"),
    LZ4("LZ4"),
    SCALED("Scaled"),
    PATCHED("Patched"),
    INDEXED("Indexed"),
    FSST("FSST"),
    MIXED("Mixed"),
    PREFIXED("Prefixed");

    private static final List<Encoding> ALL = List.of(values());

    private final String title;

    Encoding(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }

    @SuppressWarnings("EnumOrdinal") // The ordinal is the stored tag.
    public void write(ByteSink sink) {
        sink.writeByte(ordinal());
    }

    public static Encoding read(ByteSource source) {
        return ALL.get(source.readByte());
    }
}
