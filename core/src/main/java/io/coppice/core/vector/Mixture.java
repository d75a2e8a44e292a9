package io.coppice.core.vector;

import io.coppice.core.type.DataType;
import org.jspecify.annotations.Nullable;

/// Strings of which the frequent ones are codes of a shared dictionary, and the others are spelled
/// out. As a vector it is flat, but whoever knows of it can work on the two kinds apart, and seldom
/// needs the frequent strings' bytes.
///
/// @param codedRows which rows are of the first kind
/// @param coded those rows, in order and without NULLs
/// @param own the others, likewise
@SuppressWarnings("ArrayRecordComponent") // Borrowed for one batch, and never compared.
public record Mixture(long[] codedRows, DictionaryVector coded, BytesVector own) {
    /// The mixture that a vector was made of, if any.
    public static @Nullable Mixture of(Vector vector) {
        return vector instanceof BytesVector strings ? strings.mixture() : null;
    }

    private int size() {
        return coded.size() + own.size();
    }

    /// Each row's place among the coded rows followed by the others.
    public int[] places(Scratch scratch) {
        int[] places = scratch.ints(size());
        for (int row = 0, before = 0; row < size(); row++) {
            int bit = (int) (codedRows[row >>> 6] >>> row) & 1;
            int ifOwn = coded.size() + row - before;
            places[row] = ifOwn + ((before - ifOwn) & -bit);
            before += bit;
        }
        return places;
    }

    /// All rows, whose bytes are put together at first use.
    public BytesVector toVector(Scratch scratch) {
        BytesVector entries = (BytesVector) coded.dictionary();
        int[] places = places(scratch);
        int[] starts = scratch.ints(size());
        int[] lengths = scratch.ints(size());
        for (int i = 0; i < coded.size(); i++) {
            starts[i] = entries.offsets()[coded.codes()[i]];
            lengths[i] = entries.offsets()[coded.codes()[i] + 1] - starts[i];
        }
        for (int i = 0; i < own.size(); i++) {
            starts[coded.size() + i] = own.offsets()[i];
            lengths[coded.size() + i] = own.length(i);
        }
        int[] offsets = scratch.ints(size() + 1);
        long total = 0;
        offsets[0] = 0;
        for (int row = 0; row < size(); row++) {
            total += lengths[places[row]];
            offsets[row + 1] = (int) total;
        }
        byte[] text = scratch.bytes(BytesVector.checkedLength(total));
        return BytesVector.mixed(this, () -> fill(text, offsets, places, starts), offsets, size());
    }

    private byte[] fill(byte[] text, int[] offsets, int[] places, int[] starts) {
        // Which of the two a row comes from cannot be predicted, so nothing branches on it.
        byte[][] sources = {own.bytes(), ((BytesVector) coded.dictionary()).bytes()};
        for (int row = 0; row < size(); row++) {
            System.arraycopy(
                    sources[(places[row] - coded.size()) >>> 31],
                    starts[places[row]],
                    text,
                    offsets[row],
                    offsets[row + 1] - offsets[row]);
        }
        return text;
    }

    /// Some rows, without a look at the bytes of the others.
    BytesVector gather(int[] rows, int count, Scratch scratch) {
        int[] places = places(scratch);
        long[] pickedCoded = scratch.clearBits(count);
        int[] ofCoded = scratch.ints(count);
        int[] ofOwn = scratch.ints(count);
        int found = 0;
        for (int i = 0; i < count; i++) {
            int place = places[rows[i]];
            int bit = (place - coded.size()) >>> 31;
            pickedCoded[i >>> 6] |= (long) bit << i;
            ofCoded[found] = place;
            ofOwn[i - found] = place - coded.size();
            found += bit;
        }
        DictionaryVector someCoded = coded.gather(ofCoded, found, scratch);
        BytesVector someOwn = own.gather(ofOwn, count - found, scratch);
        return found == 0
                ? someOwn
                : found == count
                        ? someCoded.asBytes(scratch)
                        : new Mixture(pickedCoded, someCoded, someOwn).toVector(scratch);
    }

    /// Puts the results for the two kinds of row together.
    public Vector merged(DataType type, Vector ofCoded, Vector ofOwn, Scratch scratch) {
        if (ofCoded instanceof DictionaryVector results
                && results.shared()
                && results.validity() == null
                && ofOwn instanceof BytesVector strings
                && strings.validity() == null) {
            return new Mixture(codedRows, results, strings).toVector(scratch);
        }
        VectorBuilder both = new VectorBuilder(type, size(), scratch);
        both.append(ofCoded, scratch);
        both.append(ofOwn, scratch);
        return both.build().gather(places(scratch), size(), scratch);
    }
}
