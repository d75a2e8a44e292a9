package io.coppice.storage.index;

import io.coppice.core.function.string.LetterCase;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.List;

/// What the schemes for text share. A string gives its own keys, and those of its lower case.
abstract class TextKeys implements KeyScheme {
    static final int LETTER = 1;
    static final int DIGIT = 2;

    /// By byte: [#LETTER], which all bytes beyond ASCII are, [#DIGIT], or 0 for a separator.
    private static final byte[] CLASSES = new byte[256];

    static {
        for (int value = 0; value < CLASSES.length; value++) {
            CLASSES[value] =
                    (byte)
                            (!IndexHashes.inToken((byte) value)
                                    ? 0
                                    : value >= '0' && value <= '9' ? DIGIT : LETTER);
        }
    }

    interface TokenVisitor {
        /// Is given a token, and the classes of its bytes together.
        void visit(int start, int end, int classes);
    }

    static int classOf(byte value) {
        return CLASSES[value & 0xFF];
    }

    /// For constants. The loops over rows are written out, which spares them a call for each token.
    static void forEachToken(byte[] text, TokenVisitor visitor) {
        for (int start = 0, end = 0; start < text.length; start = ++end) {
            int classes = 0;
            while (end < text.length && classOf(text[end]) != 0) {
                classes |= classOf(text[end++]);
            }
            if (classes != 0) {
                visitor.visit(start, end, classes);
            }
        }
    }

    /// Adds the keys of one string.
    abstract void collect(byte[] text, int from, int to, KeySet[] tables);

    @Override
    public final void collect(Vector values, KeySet[] tables, Scratch scratch) {
        BytesVector before = values.asBytes(scratch);
        byte[] text = before.bytes();
        int[] offsets = before.offsets();
        for (int row = 0; row < before.size(); row++) {
            collect(text, offsets[row], offsets[row + 1], tables);
        }
        for (BytesVector lowered : LetterCase.lowerCases(before, scratch)) {
            collectChanged(before, lowered, tables);
            before = lowered;
        }
    }

    private void collectChanged(BytesVector before, BytesVector after, KeySet[] tables) {
        byte[] old = before.bytes();
        int[] oldOffsets = before.offsets();
        byte[] text = after.bytes();
        int[] offsets = after.offsets();
        int rows = after.size();
        if (Arrays.equals(oldOffsets, 0, rows + 1, offsets, 0, rows + 1)
                && Arrays.equals(old, 0, offsets[rows], text, 0, offsets[rows])) {
            return;
        }
        for (int row = 0; row < rows; row++) {
            if (!Arrays.equals(
                    old,
                    oldOffsets[row],
                    oldOffsets[row + 1],
                    text,
                    offsets[row],
                    offsets[row + 1])) {
                collect(text, offsets[row], offsets[row + 1], tables);
            }
        }
    }

    @Override
    public final List<Clause> ofValue(Vector values, int row) {
        return values instanceof BytesVector strings
                ? ofText(strings.get(row), true, true)
                : List.of();
    }
}
