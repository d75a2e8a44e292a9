package io.coppice.formats.block;

import io.coppice.core.hash.Hashes;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Gathers a `LowCardinality` column of one block: each distinct value once, and a code for each
/// row. Rows that come as codes already are looked up once for each entry of their dictionary.
final class KeyEncoder {
    private final DataType type;

    /// The keys as they are written. Key `i` lies between `ends[i]` and `ends[i + 1]`.
    private final TextBuffer keys = new TextBuffer();

    private int[] ends = new int[64];
    private int keyCount;

    /// Open addressing: a key's code plus one, or 0.
    private int[] slots = new int[128];

    private int[] codes = new int[64];
    private int rows;

    /// For each entry of the dictionary that was last seen, its code plus one, or 0.
    private int[] known = new int[0];

    private @Nullable Vector dictionary;

    KeyEncoder(DataType type) {
        this.type = type;
        clear();
    }

    /// Starts with the keys that clients expect: one that stands for NULL, and the default.
    void clear() {
        keys.clear();
        keyCount = 0;
        rows = 0;
        dictionary = null;
        Arrays.fill(slots, 0);
        byte[] zero = new byte[Math.abs(BlockLayout.width(type))];
        if (type.nullable()) {
            ends[++keyCount] = keys.append(zero).size();
        }
        keys.append(zero);
        int _ = codeOfLast();
    }

    @SuppressWarnings("ReferenceEquality") // A shared dictionary is known by its identity.
    void append(Vector values, int count, Scratch scratch) {
        if (rows + count > codes.length) {
            codes = Arrays.copyOf(codes, 2 * (rows + count));
        }
        if (values instanceof DictionaryVector coded
                && coded.dictionary().size() <= BlockWriter.FULL_ROWS) {
            Vector entries = coded.dictionary();
            if (dictionary != entries) {
                known = new int[entries.size()];
            }
            dictionary = coded.shared() ? entries : null;
            for (int row = 0; row < count; row++) {
                int entry = coded.codes()[row];
                if (coded.isNull(row)) {
                    codes[rows + row] = 0;
                    continue;
                }
                if (known[entry] == 0) {
                    known[entry] = code(entries, entry) + 1;
                }
                codes[rows + row] = known[entry] - 1;
            }
        } else {
            Vector flat = values.flat(scratch).withValidity(null, scratch);
            for (int row = 0; row < count; row++) {
                codes[rows + row] = values.isNull(row) ? 0 : code(flat, row);
            }
        }
        rows += count;
    }

    private int code(Vector values, int row) {
        ValueEncoding.write(type, values, row, row + 1, keys);
        return codeOfLast();
    }

    /// The code of the value that has just been written after the keys. It stays if it is new.
    private int codeOfLast() {
        int start = ends[keyCount];
        int slot = slotOf(start, keys.size());
        if (slots[slot] != 0) {
            keys.resize(start);
            return slots[slot] - 1;
        }
        if (keyCount + 2 > ends.length) {
            ends = Arrays.copyOf(ends, 2 * ends.length);
        }
        ends[++keyCount] = keys.size();
        slots[slot] = keyCount;
        if (2 * keyCount > slots.length) {
            slots = new int[2 * slots.length];
            for (int code = type.nullable() ? 1 : 0; code < keyCount; code++) {
                slots[slotOf(ends[code], ends[code + 1])] = code + 1;
            }
        }
        return keyCount - 1;
    }

    private int slotOf(int from, int to) {
        byte[] bytes = keys.bytes();
        int slot = (int) Hashes.of(bytes, from, to - from) & (slots.length - 1);
        while (slots[slot] != 0
                && !Arrays.equals(
                        bytes, ends[slots[slot] - 1], ends[slots[slot]], bytes, from, to)) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    long byteSize() {
        return keys.size() + (long) Integer.BYTES * rows;
    }

    void writeTo(TextBuffer out) {
        if (rows == 0) {
            return;
        }
        int shift = keyCount <= 0xFF ? 0 : keyCount <= 0xFFFF ? 1 : 2;
        BinaryText.word(out, BlockLayout.OWN_KEYS | BlockLayout.NEW_KEYS | shift, Long.BYTES);
        BinaryText.word(out, keyCount, Long.BYTES);
        out.append(keys.bytes(), 0, keys.size());
        BinaryText.word(out, rows, Long.BYTES);
        int length = TextBuffer.checkedLength((long) rows << shift);
        byte[] bytes = out.reserve(length + Integer.BYTES);
        int start = out.size();
        for (int row = 0; row < rows; row++) {
            Words.putInt(bytes, start + (row << shift), codes[row]);
        }
        out.resize(start + length);
    }
}
