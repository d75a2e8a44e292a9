package io.coppice.capture.mirror;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.coppice.capture.change.Images;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.VectorBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Computes the key under which a row is stored. This is a stored format. One thread uses it.
final class RowKeys {
    static final Hasher64 HIGH = Hashing.xxh3_64(0x636F_7070_6963_6501L);
    static final Hasher64 LOW = Hashing.komihash5_0(0x636F_7070_6963_6502L);

    /// The cells of one leaf's key, and their columns' numbers.
    @SuppressWarnings("ArrayRecordComponent")
    record Recipe(long leaf, int[] places, int[] numbers) {}

    private final ColumnLayout.Keying keying;
    private final Map<Long, Recipe> recipes = new HashMap<>();
    private final NumberParser integers = new NumberParser();
    private final TextBuffer hashed = new TextBuffer();
    private long high;
    private long low;

    RowKeys(SourceTable table, ColumnLayout layout) {
        keying = layout.keying();
        List<Integer> all = layout.live().stream().map(ColumnLayout.Held::number).toList();
        for (SourceTable.Leaf leaf : table.leaves()) {
            List<Integer> key = leaf.identity() == SourceTable.Identity.KEY ? leaf.key() : all;
            recipes.put(
                    leaf.oid(),
                    new Recipe(
                            leaf.oid(),
                            key.stream().mapToInt(all::indexOf).toArray(),
                            key.stream().mapToInt(number -> number).toArray()));
        }
    }

    Recipe recipe(SourceTable.Leaf leaf) {
        return requireNonNull(recipes.get(leaf.oid()));
    }

    long high() {
        return high;
    }

    long low() {
        return low;
    }

    void compute(Images images, int image, Recipe recipe) {
        byte[] text = images.text().bytes();
        if (keying == ColumnLayout.Keying.INTEGER) {
            int cell = image + recipe.places[0];
            if (!images.hasText(cell)
                    || !integers.signed(
                            text,
                            images.start(cell),
                            images.end(cell),
                            Long.MIN_VALUE,
                            Long.MAX_VALUE)) {
                throw new CoppiceException(
                        ErrorCode.INCORRECT_DATA, "A change has no value for the table's key");
            }
            low = integers.value();
        } else if (keying == ColumnLayout.Keying.HASH) {
            hashed.clear();
            appendWord(recipe.leaf);
            // NULLs leave no trace, so that adding a column changes no key.
            for (int i = 0; i < recipe.places.length; i++) {
                int cell = image + recipe.places[i];
                if (images.hasText(cell)) {
                    appendWord(
                            (long) recipe.numbers[i] << 32
                                    | (images.end(cell) - images.start(cell)));
                    hashed.append(text, images.start(cell), images.end(cell));
                }
            }
            high = HIGH.hashBytesToLong(hashed.bytes(), 0, hashed.size());
            low = LOW.hashBytesToLong(hashed.bytes(), 0, hashed.size());
        }
    }

    private void appendWord(long word) {
        Words.putLong(hashed.reserve(Long.BYTES), hashed.size(), word);
        hashed.resize(hashed.size() + Long.BYTES);
    }

    static void append(long high, long low, VectorBuilder out) {
        if (out.type().lane() == Lane.WIDE) {
            out.appendWide(high, low);
        } else {
            out.appendLong(low);
        }
    }
}
