package io.coppice.storage.statistics;

import io.coppice.core.hash.BytesTable;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.VectorBuilder;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/// The distinct strings of a zone, while they are few and short, as tags and the keys of maps are.
///
/// As bytes they are none if unknown, else each string after its length (u8).
final class ListedStrings {
    private static final int MOST_BYTES = 1024;
    private static final int LONGEST = 255;

    private final BytesTable distinct = new BytesTable();
    private int bytes;

    /// Adds strings without NULLs.
    void addAll(BytesVector strings) {
        for (int i = 0; i < strings.size() && bytes <= MOST_BYTES; i++) {
            int length = strings.length(i);
            int known = distinct.size();
            if (length > LONGEST) {
                bytes = Integer.MAX_VALUE;
            } else if (distinct.add(strings.bytes(), strings.offsets()[i], length) == known) {
                bytes += 1 + length;
            }
        }
    }

    /// The distinct strings, unless they were too many.
    @Nullable BytesVector all() {
        return bytes > MOST_BYTES ? null : distinct.entries();
    }

    byte[] encode() {
        if (bytes > MOST_BYTES) {
            return new byte[0];
        }
        ByteBuffer encoded = ByteBuffer.allocate(bytes);
        BytesVector strings = distinct.entries();
        for (int i = 0; i < strings.size(); i++) {
            encoded.put((byte) strings.length(i))
                    .put(strings.bytes(), strings.offsets()[i], strings.length(i));
        }
        return encoded.array();
    }

    static BytesVector decode(BytesVector lists, int zone) {
        VectorBuilder strings = new VectorBuilder(DataType.STRING, 16);
        byte[] encoded = lists.get(zone);
        for (int at = 0; at < encoded.length; at += 1 + (encoded[at] & 0xFF)) {
            strings.appendBytes(encoded, at + 1, encoded[at] & 0xFF);
        }
        return (BytesVector) strings.build();
    }
}
