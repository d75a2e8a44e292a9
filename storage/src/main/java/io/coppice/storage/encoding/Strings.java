package io.coppice.storage.encoding;

import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.ByteSource;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The strings of a block, parsed but not decoded.
sealed interface Strings permits Text, CodedStrings {
    /// Parses `count` strings, and leaves `source` after them.
    static Strings parse(
            ByteSource source,
            int count,
            Block.@Nullable Tail tail,
            @Nullable Supplier<BytesVector> dictionary,
            Scratch scratch) {
        Encoding encoding = Encoding.read(source);
        return encoding == Encoding.DICTIONARY || encoding == Encoding.MIXED
                ? new CodedStrings(encoding, source, count, tail, dictionary, scratch)
                : Text.parse(encoding, source, count, tail, scratch);
    }

    /// The first `picked` of `rows`, or all if there is no list. Bytes are decoded at first use.
    Vector vector(int @Nullable [] rows, int picked, Scratch scratch);

    /// The rows that pass a test before any negation, or `null` if decoding them is as quick.
    long @Nullable [] select(TextTest test, Scratch scratch);
}
