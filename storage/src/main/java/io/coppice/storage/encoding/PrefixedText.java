package io.coppice.storage.encoding;

import io.coppice.core.text.Words;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSource;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Strings that mostly start as the one before does, such as sorted keys, or times as text.
///
/// ```
/// PREFIXED  how many first bytes each shares with the one before, as a run; the rest of each as text
/// ```
final class PrefixedText implements Text {
    private static final int PAIRS_TRIED = 32;

    // Such strings cannot be decoded alone, so they must be this many times shorter without
    // prefixes.
    private static final int LEAST_RATIO = 4;

    private final int count;
    private final int[] shared;
    private final BytesVector rests;
    private final boolean isDeferred;

    PrefixedText(ByteSource head, int count, Block.@Nullable Tail tail, Scratch scratch) {
        this.count = count;
        shared = Integers.parse(head, count).ints(scratch);
        rests =
                new StoredText(Encoding.read(head), head, count, tail, scratch)
                        .vector(null, count, scratch);
        isDeferred = tail != null;
    }

    /// Whether some neighbours show that it pays.
    static boolean suits(BytesVector strings) {
        long total = 0;
        long rest = 0;
        int step = strings.size() / PAIRS_TRIED | 1;
        for (int row = 1; row < strings.size(); row += step) {
            total += strings.length(row);
            rest +=
                    strings.length(row)
                            - sharedWithPrevious(strings.bytes(), strings.offsets(), row);
        }
        return step > 1 && total > 0 && rest * LEAST_RATIO <= total;
    }

    private static int sharedWithPrevious(byte[] bytes, int[] offsets, int row) {
        int differs =
                Arrays.mismatch(
                        bytes,
                        offsets[row - 1],
                        offsets[row],
                        bytes,
                        offsets[row],
                        offsets[row + 1]);
        return differs < 0 ? offsets[row + 1] - offsets[row] : differs;
    }

    /// Fills in what each string shares with the one before, and returns the rest of each.
    static BytesVector split(BytesVector strings, long[] shared, Scratch scratch) {
        int count = strings.size();
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        byte[] rests = scratch.bytes(offsets[count]);
        int[] starts = scratch.ints(count + 1);
        starts[0] = 0;
        for (int row = 0; row < count; row++) {
            int prefix = row == 0 ? 0 : sharedWithPrevious(bytes, offsets, row);
            int length = offsets[row + 1] - offsets[row] - prefix;
            Words.copy(bytes, offsets[row] + prefix, rests, starts[row], length);
            shared[row] = prefix;
            starts[row + 1] = starts[row] + length;
        }
        return new BytesVector(rests, starts, count);
    }

    @Override
    public BytesVector vector(int @Nullable [] rows, int picked, Scratch scratch) {
        int[] starts = rests.offsets();
        int[] offsets = scratch.ints(count + 1);
        offsets[0] = 0;
        long size = 0;
        for (int row = 0, previous = 0; row < count; row++) {
            previous =
                    Objects.checkIndex(shared[row], previous + 1) + starts[row + 1] - starts[row];
            size += previous;
            offsets[row + 1] = (int) size;
        }
        byte[] text = scratch.bytes(BytesVector.checkedLength(size));
        BytesVector all =
                isDeferred
                        ? BytesVector.deferred(() -> join(offsets, text), offsets, count, null)
                        : new BytesVector(join(offsets, text), offsets, count);
        return rows == null ? all : all.gather(rows, picked, scratch);
    }

    private byte[] join(int[] offsets, byte[] text) {
        byte[] bytes = rests.bytes();
        int[] starts = rests.offsets();
        for (int row = 0, previous = 0; row < count; previous = offsets[row++]) {
            Words.copy(text, previous, text, offsets[row], shared[row]);
            Words.copy(
                    bytes,
                    starts[row],
                    text,
                    offsets[row] + shared[row],
                    starts[row + 1] - starts[row]);
        }
        return text;
    }

    @Override
    public long[] select(TextTest test, Scratch scratch) {
        return test.select(vector(null, count, scratch), scratch);
    }
}
