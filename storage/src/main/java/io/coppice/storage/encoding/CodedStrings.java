package io.coppice.storage.encoding;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.RangeTest;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Members;
import io.coppice.core.vector.Mixture;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.ByteSource;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Strings as codes. The first `shared` codes are entries of the part's dictionary, and the rest
/// are the block's own strings.
///
/// ```
/// DICTIONARY  the codes as a run, all of them shared
/// MIXED       shared and own strings (counts), the codes as a run, the own strings as text
/// ```
final class CodedStrings implements Strings {
    private final int count;
    private final int shared;
    private final int ownCount;
    private final Integers codes;
    private final @Nullable Text own;
    private final @Nullable Supplier<BytesVector> dictionary;

    CodedStrings(
            Encoding encoding,
            ByteSource source,
            int count,
            Block.@Nullable Tail tail,
            @Nullable Supplier<BytesVector> dictionary,
            Scratch scratch) {
        boolean mixed = encoding == Encoding.MIXED;
        this.count = count;
        this.dictionary = dictionary;
        shared = mixed ? source.readSize() : Integer.MAX_VALUE;
        ownCount = mixed ? Objects.checkIndex(source.readSize(), count + 1) : 0;
        codes = Integers.parse(source, count);
        own = mixed ? Text.parse(Encoding.read(source), source, ownCount, tail, scratch) : null;
    }

    private BytesVector entries() {
        return requireNonNull(dictionary).get();
    }

    /// The rows that are entries of the part's dictionary, if others are not.
    long @Nullable [] sharedRows(Scratch scratch) {
        return own == null || shared == 0
                ? null
                : codes.select(new RangeTest(0, 0, shared - 1L, false), scratch);
    }

    @Override
    public Vector vector(int @Nullable [] rows, int picked, Scratch scratch) {
        if (own == null && codes instanceof Integers.Constant only) {
            return new ConstantVector(entries().slice((int) only.value(), 1, scratch), picked);
        }
        int[] wanted = codes.ints(rows, picked, scratch);
        if (own == null) {
            return new DictionaryVector(entries(), true, wanted, picked, null);
        }
        if (shared == 0) {
            return picked < ownCount
                    ? own.vector(wanted, picked, scratch)
                    : new DictionaryVector(
                            own.vector(null, ownCount, scratch), false, wanted, picked, null);
        }
        int[] ownRows = scratch.ints(picked);
        int found = 0;
        for (int i = 0; i < picked; i++) {
            ownRows[found] = wanted[i] - shared;
            found += ~(wanted[i] - shared) >>> 31;
        }
        if (found == 0) {
            return new DictionaryVector(entries(), true, wanted, picked, null);
        }
        BytesVector others = own.vector(ownRows, found, scratch);
        return found == picked ? others : interleaved(wanted, picked, others, scratch);
    }

    /// @param others the own strings among the wanted ones, in order
    private BytesVector interleaved(int[] wanted, int picked, BytesVector others, Scratch scratch) {
        long[] codedRows = scratch.clearBits(picked);
        int[] entries = scratch.ints(picked);
        int found = 0;
        for (int i = 0; i < picked; i++) {
            int isShared = (wanted[i] - shared) >>> 31;
            codedRows[i >>> 6] |= (long) isShared << i;
            entries[found] = wanted[i];
            found += isShared;
        }
        return new Mixture(
                        codedRows,
                        new DictionaryVector(entries(), true, entries, found, null),
                        others)
                .toVector(scratch);
    }

    /// Tests the block's own strings. Those of the part's dictionary count as failing.
    @Override
    public long @Nullable [] select(TextTest test, Scratch scratch) {
        if (own == null) {
            return null;
        }
        long[] passing = own.select(test, scratch);
        return Bits.count(passing, ownCount) == 0
                ? scratch.clearBits(count)
                : codes.select(
                        new RangeTest(
                                0,
                                shared,
                                shared + ownCount - 1L,
                                false,
                                new Members(shared, passing, ownCount)),
                        scratch);
    }
}
