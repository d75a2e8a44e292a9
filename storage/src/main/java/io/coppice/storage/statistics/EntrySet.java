package io.coppice.storage.statistics;

import io.coppice.core.vector.BytesVector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/// The codes that a zone holds: of dictionary entries, or of integers by their distance from the
/// zone's least.
///
/// As bytes they are none if unknown, else a form (u8) and either a bitmap (form 0) or rising
/// `u16`s (form 1), whichever is shorter.
final class EntrySet {
    private static final byte BITMAP = 0;
    private static final byte LIST = 1;

    // A granule of a large dictionary would spend more on this than on some of its codes.
    private static final int MOST_BYTES = 4096;

    private EntrySet() {}

    /// Gives no bytes for a set that is too large.
    static byte[] encode(BitSet codes) {
        byte[] bitmap = codes.toByteArray();
        boolean listed = 2 * codes.cardinality() < bitmap.length;
        if (listed
                ? codes.length() > 1 << 16 || 2 * codes.cardinality() > MOST_BYTES
                : bitmap.length > MOST_BYTES) {
            return new byte[0];
        }
        ByteBuffer encoded =
                ByteBuffer.allocate(1 + (listed ? 2 * codes.cardinality() : bitmap.length))
                        .order(ByteOrder.LITTLE_ENDIAN);
        encoded.put(listed ? LIST : BITMAP);
        if (listed) {
            codes.stream().forEach(code -> encoded.putChar((char) code));
        } else {
            encoded.put(bitmap);
        }
        return encoded.array();
    }

    static @Nullable BitSet decode(BytesVector sets, int zone) {
        if (sets.length(zone) == 0) {
            return null;
        }
        int start = sets.offsets()[zone];
        ByteBuffer encoded =
                ByteBuffer.wrap(sets.bytes(), start + 1, sets.length(zone) - 1)
                        .order(ByteOrder.LITTLE_ENDIAN);
        if (sets.bytes()[start] == BITMAP) {
            return BitSet.valueOf(encoded);
        }
        BitSet codes = new BitSet();
        while (encoded.hasRemaining()) {
            codes.set(encoded.getChar());
        }
        return codes;
    }
}
