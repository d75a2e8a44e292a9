package io.coppice.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Cuts the pages of one leaf into batches of whole rows, wherever the pages end.
final class LeafReader implements AutoCloseable {
    private static final int MAX_ENTRIES = 1 << 27;
    final Leaf leaf;

    /// The levels of the batch's entries. An entry is a value, a NULL or an empty list. A kind of
    /// level whose greatest is 0 is not filled in.
    int[] repetitions = {};

    int[] definitions = {};
    int entries;

    private final Pages pages;
    private final @Nullable PageIndex index;
    private Pages.Page page = Pages.Page.NONE;
    private int batchRows;
    private int entry;
    private int value;
    // The batch's values that are not NULL: codes while all its pages have them, and else flat.
    private int[] codes = {};
    private int coded;
    private @Nullable Vector dictionary;
    private @Nullable VectorBuilder flat;

    // In place of `flat`, while the batch has the values of one plain page alone.
    private @Nullable Vector only;

    LeafReader(Leaf leaf, Pages pages, @Nullable PageIndex index) {
        this.index = index;
        this.leaf = leaf;
        this.pages = pages;
    }

    boolean isExhausted() {
        return entry == page.count() && !pages.hasNext();
    }

    /// Goes from the row at hand to a later one, past whole pages where the index tells how.
    void skip(long from, long to, Scratch scratch) throws IOException {
        long row = from;
        if (index != null && to > from && pages.seek(index, index.pageOf(to), scratch)) {
            row = index.firstRow(index.pageOf(to));
            page = Pages.Page.NONE;
            entry = 0;
        }
        for (; row < to; row += Batch.ROWS) {
            int mark = scratch.mark();
            advance((int) Math.min(Batch.ROWS, to - row), scratch);
            scratch.release(mark);
        }
    }

    /// Takes in the next `rows` rows.
    void advance(int rows, Scratch scratch) throws IOException {
        batchRows = rows;
        entries = 0;
        coded = 0;
        flat = null;
        only = null;
        int begun = 0;
        // A row of a list may go on in the next page.
        while ((begun < rows || leaf.repetition() > 0) && !isExhausted()) {
            if (entry == page.count()) {
                page = pages.next(scratch);
                entry = 0;
                value = 0;
            }
            int stop = entry;
            if (leaf.repetition() == 0) {
                stop = Math.min(page.count(), entry + rows - begun);
                begun += stop - entry;
            } else {
                for (int[] levels = page.repetitions();
                        stop < levels.length && (levels[stop] > 0 || begun < rows);
                        stop++) {
                    begun += levels[stop] == 0 ? 1 : 0;
                }
            }
            take(stop - entry, scratch);
            if (stop < page.count()) {
                break;
            }
        }
        Malformed.unless(
                begun == rows && (leaf.repetition() == 0 || repetitions[0] == 0),
                "the column does not have the rows that the footer states");
    }

    private void take(int count, Scratch scratch) {
        Malformed.unless(
                entries + count <= MAX_ENTRIES,
                "a batch of rows has more than the limit of 2^27 elements");
        int present = count;
        if (leaf.repetition() > 0) {
            repetitions = appended(repetitions, entries, page.repetitions(), entry, count);
        }
        if (leaf.definition() > 0) {
            definitions = withRoom(definitions, entries, count);
            HybridRuns levels = page.definitions();
            if (levels == null) {
                Arrays.fill(definitions, entries, entries + count, leaf.definition());
            } else {
                levels.read(definitions, entries, count);
                present -= below(definitions, entries, entries + count, leaf.definition());
            }
        }
        HybridRuns pageCodes = page.codes();
        ByteCursor plain = page.plain();
        if (pageCodes != null) {
            if (only != null) {
                VectorBuilder _ = flattened(scratch);
            }
            dictionary = page.values();
            codes = withRoom(codes, coded, present);
            pageCodes.read(codes, coded, present);
            coded += present;
        } else if (present > 0 && plain != null) {
            Vector values = leaf.convert(PageValues.plain(leaf, plain, present, scratch));
            if (entries == 0) {
                only = values;
            } else {
                flattened(scratch).appendFlat(values, 0, present);
            }
        } else if (present > 0) {
            flattened(scratch).appendFlat(page.values(), value, present);
        }
        entries += count;
        entry += count;
        value += present;
    }

    private static int below(int[] levels, int from, int to, int greatest) {
        int count = 0;
        for (int i = from; i < to; i++) {
            count += (levels[i] - greatest) >>> 31;
        }
        return count;
    }

    private static int[] withRoom(int[] target, int size, int count) {
        return size + count <= target.length
                ? target
                : Arrays.copyOf(target, Math.max(2 * size, size + count));
    }

    private static int[] appended(int[] target, int size, int[] source, int from, int count) {
        int[] grown = withRoom(target, size, count);
        System.arraycopy(source, from, grown, size, count);
        return grown;
    }

    private VectorBuilder flattened(Scratch scratch) {
        if (flat == null) {
            flat = new VectorBuilder(leaf.type().bare(), batchRows, scratch);
        }
        if (only != null) {
            flat.appendFlat(only, 0, only.size());
            only = null;
        }
        if (coded > 0) {
            flat.appendFlat(requireNonNull(dictionary).gather(codes, coded, scratch), 0, coded);
            coded = 0;
        }
        return flat;
    }

    /// The batch's values, with a NULL for each entry that is defined up to `slot` but no further.
    Vector values(int slot, Scratch scratch) {
        if (only != null && only.size() == entries) {
            return only;
        }
        boolean allCoded = flat == null && coded > 0;
        int present = allCoded ? coded : flattened(scratch).size();
        int[] picked = scratch.ints(entries);
        long[] valid = scratch.clearBits(entries);
        int size = present;
        if (present < entries && slot == 0 && (allCoded || leaf.type().lane() != Lane.BYTES)) {
            size = entries;
            spread(allCoded, present, picked, valid);
        } else if (present < entries) {
            size = 0;
            for (int i = 0, next = 0; i < entries; i++) {
                if (definitions[i] == leaf.definition()) {
                    Bits.set(valid, size);
                    picked[size++] = allCoded ? codes[next++] : next++;
                } else if (definitions[i] >= slot) {
                    picked[size++] = allCoded ? 0 : present;
                }
            }
        }
        if (allCoded) {
            Vector vector =
                    new DictionaryVector(
                            requireNonNull(dictionary),
                            true,
                            size == present ? codes : picked,
                            size,
                            size == present ? null : valid);
            return leaf.type().lane() == Lane.BYTES ? vector : vector.flat(scratch);
        }
        VectorBuilder values = flattened(scratch);
        if (size == present) {
            return values.build();
        }
        values.appendDefault();
        return values.build().gather(picked, size, scratch).withValidity(valid, scratch);
    }

    /// Where each entry is a value or a NULL, this needs no branch. A NULL picks the next value.
    private void spread(boolean allCoded, int present, int[] picked, long[] valid) {
        int greatest = leaf.definition();
        for (int base = 0, next = 0; base < entries; base += Long.SIZE) {
            long word = 0;
            for (int i = base, end = Math.min(entries, base + Long.SIZE); i < end; i++) {
                int has = ~(definitions[i] - greatest) >>> 31;
                word |= (long) has << i;
                picked[i] = next;
                next += has;
            }
            valid[base >>> 6] = word;
        }
        for (int i = 0; allCoded && i < entries; i++) {
            picked[i] = codes[Math.min(picked[i], present - 1)];
        }
    }

    @Override
    public void close() {
        pages.close();
    }
}
