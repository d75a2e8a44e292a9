package io.coppice.core.vector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Strings, end to end in one buffer: row `i` is `bytes[offsets()[i] .. offsets()[i + 1])`, and
/// `offsets()[0]` is 0.
///
/// A scan defers the bytes, so a query that needs only lengths or NULLs never reads them.
public final class BytesVector extends Vector {
    /// The most bytes that one vector holds.
    public static final int MAX_BYTES = TextBuffer.MAX_BYTES;

    private int @Nullable [] offsets;
    private @Nullable ShreddedDocuments shredded;
    private byte @Nullable [] bytes;
    private final @Nullable Supplier<byte[]> loader;
    private @Nullable Mixture mixture;

    public BytesVector(byte[] bytes, int[] offsets, int size) {
        this(bytes, offsets, size, null);
    }

    public BytesVector(byte[] bytes, int[] offsets, int size, long @Nullable [] validity) {
        this(bytes, null, offsets, size, validity);
    }

    private BytesVector(
            byte @Nullable [] bytes,
            @Nullable Supplier<byte[]> loader,
            int @Nullable [] offsets,
            int size,
            long @Nullable [] validity) {
        super(size, validity);
        this.bytes = bytes;
        this.loader = loader;
        this.offsets = offsets;
    }

    /// A vector whose bytes are fetched at first use, by the thread that made it.
    public static BytesVector deferred(
            Supplier<byte[]> loader, int[] offsets, int size, long @Nullable [] validity) {
        return new BytesVector(null, loader, offsets, size, validity);
    }

    static BytesVector mixed(Mixture mixture, Supplier<byte[]> loader, int[] offsets, int size) {
        BytesVector strings = deferred(loader, offsets, size, null);
        strings.mixture = mixture;
        return strings;
    }

    /// Documents that are put together at first use, by the thread that made them.
    public static BytesVector shredded(
            ShreddedDocuments documents, int size, long @Nullable [] validity) {
        BytesVector vector = new BytesVector(null, null, null, size, validity);
        vector.shredded = documents;
        return vector;
    }

    @Nullable ShreddedDocuments shredded() {
        return shredded;
    }

    @Nullable Mixture mixture() {
        return mixture;
    }

    public static BytesVector of(byte[] value) {
        return new BytesVector(value, new int[] {0, value.length}, 1);
    }

    /// Refuses a buffer that no array can hold.
    public static int checkedLength(long bytes) {
        return TextBuffer.checkedLength(bytes);
    }

    public int[] offsets() {
        return offsets != null ? offsets : assemble();
    }

    private int[] assemble() {
        BytesVector whole = requireNonNull(shredded).whole();
        shredded = null;
        bytes = whole.bytes();
        offsets = whole.offsets();
        return offsets;
    }

    public byte[] bytes() {
        if (bytes == null && shredded != null) {
            assemble();
        } else if (bytes == null) {
            bytes = requireNonNull(loader).get();
        }
        return requireNonNull(bytes);
    }

    public int length(int row) {
        return offsets()[row + 1] - offsets()[row];
    }

    public byte[] get(int row) {
        return Arrays.copyOfRange(bytes(), offsets()[row], offsets()[row + 1]);
    }

    public String string(int row) {
        return new String(bytes(), offsets()[row], length(row), UTF_8);
    }

    @Override
    public BytesVector withValidity(long @Nullable [] wanted, Scratch scratch) {
        if (shredded != null) {
            return shredded(shredded, size, wanted);
        }
        return wanted == null && validity == null
                ? this
                : new BytesVector(bytes, this::bytes, offsets(), size, wanted);
    }

    @Override
    public BytesVector gather(int[] rows, int count, Scratch scratch) {
        if (shredded != null) {
            return shredded(
                    shredded.gather(rows, count, scratch),
                    count,
                    Bits.gather(validity, rows, count, scratch));
        }
        if (mixture != null && bytes == null) {
            return mixture.gather(rows, count, scratch);
        }
        int[] picked = Vectors.gatherOffsets(offsets(), rows, count, scratch);
        long[] valid = Bits.gather(validity, rows, count, scratch);
        if (bytes != null) {
            return new BytesVector(pickBytes(rows, picked, count, scratch), picked, count, valid);
        }
        int[] kept = scratch.ints(count);
        System.arraycopy(rows, 0, kept, 0, count);
        // The buffer is taken now: one taken at first use could be released before this vector is.
        byte[] target = scratch.bytes(picked[count]);
        return deferred(() -> fill(target, kept, picked, count), picked, count, valid);
    }

    private byte[] pickBytes(int[] rows, int[] picked, int count, Scratch scratch) {
        return fill(scratch.bytes(picked[count]), rows, picked, count);
    }

    private byte[] fill(byte[] target, int[] rows, int[] picked, int count) {
        byte[] source = bytes();
        int[] starts = offsets();
        for (int i = 0; i < count; i++) {
            Words.copy(source, starts[rows[i]], target, picked[i], picked[i + 1] - picked[i]);
        }
        return target;
    }

    @Override
    public BytesVector copy() {
        return new BytesVector(
                Arrays.copyOf(bytes(), offsets()[size]),
                Arrays.copyOf(offsets(), size + 1),
                size,
                copyValidity());
    }

    @Override
    public long byteSize() {
        return 4L * size + offsets()[size];
    }
}
