package io.coppice.storage.shred;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coppice.core.text.ValueForm;
import io.coppice.core.text.Words;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.encoding.IntegerEncoder;
import io.coppice.storage.encoding.Integers;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The record of which paths have a value in one granule's remainder, and in which forms.
///
/// It is a sorted set of numbers: 29 bits of a path's hash, and then a form's ordinal. So a key
/// that occurs once costs about three bytes, and a granule is hardly ever read for a path that it
/// lacks. The hash is part of the format.
@SuppressWarnings("EnumOrdinal") // The ordinal is the stored tag.
public final class RarePaths {
    /// The hash of the path without keys.
    static final long ROOT = 0;

    private static final int FORM_BITS = 3;
    private static final int MOST_ENTRIES = 1 << 16;

    // An open hash table, with 0 in its empty slots. No entry is 0.
    private int[] slots = new int[64];
    private int size;
    private boolean isUnknown;

    /// The hash of a path with one more key.
    static long hash(long parent, byte[] key, int from, int to) {
        long hash = (parent ^ (to - from + 1)) * 0x9E37_79B9_7F4A_7C15L;
        for (int at = from; at < to; at += Long.BYTES) {
            hash =
                    (Long.rotateLeft(hash, 29)
                                    ^ Words.getPartial(key, at, Math.min(Long.BYTES, to - at)))
                            * 0xBF58_476D_1CE4_E5B9L;
        }
        return (hash ^ hash >>> 32) * 0x94D0_49BB_1331_11EBL;
    }

    public static long hash(List<String> keys) {
        long hash = ROOT;
        for (String key : keys) {
            hash = hash(hash, key.getBytes(ISO_8859_1), 0, key.length());
        }
        return hash;
    }

    private static int firstEntry(long hash) {
        return Math.max(1, (int) (hash >>> (Integer.SIZE + FORM_BITS))) << FORM_BITS;
    }

    void add(long hash, ValueForm form) {
        if (!isUnknown && insert(firstEntry(hash) | form.ordinal()) && ++size * 2 > slots.length) {
            isUnknown = size > MOST_ENTRIES;
            int[] old = slots;
            slots = new int[isUnknown ? 0 : 2 * old.length];
            for (int i = 0; i < old.length && !isUnknown; i++) {
                boolean _ = old[i] != 0 && insert(old[i]);
            }
        }
    }

    private boolean insert(int entry) {
        int slot = (entry >>> FORM_BITS) & (slots.length - 1);
        while (slots[slot] != 0 && slots[slot] != entry) {
            slot = (slot + 1) & (slots.length - 1);
        }
        boolean isNew = slots[slot] == 0;
        slots[slot] = entry;
        return isNew;
    }

    /// Gives the record up: any path may occur.
    public void forget() {
        isUnknown = true;
    }

    /// Writes one more than the number of entries (count), and those as a run. A count of 0 says
    /// that nothing is known.
    public void write(ByteSink sink) {
        long[] entries =
                isUnknown
                        ? new long[0]
                        : Arrays.stream(slots)
                                .filter(entry -> entry != 0)
                                .sorted()
                                .asLongStream()
                                .toArray();
        sink.writeCount(isUnknown ? 0 : entries.length + 1);
        if (entries.length > 0) {
            IntegerEncoder.write(entries, entries.length, sink, Scratch.HEAP);
        }
    }

    /// The entries that were written, or `null` if nothing is known.
    public static int @Nullable [] read(ByteSource source) {
        int count = source.readSize() - 1;
        return count < 0
                ? null
                : count == 0
                        ? new int[0]
                        : Arrays.stream(Integers.parse(source, count).longs(Scratch.HEAP), 0, count)
                                .mapToInt(entry -> (int) entry)
                                .toArray();
    }

    /// The forms that a path may have, as a [bit] for each.
    public static int forms(int @Nullable [] entries, long hash) {
        if (entries == null) {
            return -1;
        }
        int first = firstEntry(hash);
        int found = Arrays.binarySearch(entries, first);
        int forms = 0;
        for (int i = found < 0 ? -found - 1 : found;
                i < entries.length && entries[i] >> FORM_BITS == first >> FORM_BITS;
                i++) {
            forms |= 1 << (entries[i] - first);
        }
        return forms;
    }

    public static int bit(ValueForm form) {
        return 1 << form.ordinal();
    }
}
