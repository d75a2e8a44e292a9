package io.coppice.storage.encoding;

import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSource;
import org.jspecify.annotations.Nullable;

/// Strings that are stored one by one, and not as codes.
sealed interface Text extends Strings permits StoredText, PrefixedText {
    static Text parse(
            Encoding encoding,
            ByteSource source,
            int count,
            Block.@Nullable Tail tail,
            Scratch scratch) {
        return encoding == Encoding.PREFIXED
                ? new PrefixedText(source, count, tail, scratch)
                : new StoredText(encoding, source, count, tail, scratch);
    }

    @Override
    BytesVector vector(int @Nullable [] rows, int picked, Scratch scratch);

    @Override
    long[] select(TextTest test, Scratch scratch);
}
