package io.coppice.core.vector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Arrays, end to end in one flat vector: row `i` is `elements[offsets[i] .. offsets[i + 1])`, and
/// `offsets[0]` is 0.
public final class ListVector extends Vector {
    private final Vector elements;
    private final int[] offsets;

    public ListVector(Vector elements, int[] offsets, int size, long @Nullable [] validity) {
        super(size, validity);
        this.elements = elements;
        this.offsets = offsets;
    }

    public Vector elements() {
        return elements;
    }

    public int[] offsets() {
        return offsets;
    }

    public int length(int row) {
        return offsets[row + 1] - offsets[row];
    }

    @Override
    public ListVector withValidity(long @Nullable [] wanted, Scratch scratch) {
        return new ListVector(elements, offsets, size, wanted);
    }

    @Override
    public ListVector gather(int[] rows, int count, Scratch scratch) {
        int[] picked = Vectors.gatherOffsets(offsets, rows, count, scratch);
        int[] inner = scratch.ints(picked[count]);
        for (int i = 0; i < count; i++) {
            for (int to = picked[i], from = offsets[rows[i]]; to < picked[i + 1]; to++) {
                inner[to] = from++;
            }
        }
        return new ListVector(
                elements.gather(inner, picked[count], scratch),
                picked,
                count,
                Bits.gather(validity, rows, count, scratch));
    }

    @Override
    public ListVector copy() {
        return new ListVector(
                elements.copy(), Arrays.copyOf(offsets, size + 1), size, copyValidity());
    }

    @Override
    public long byteSize() {
        return 4L * size + elements.byteSize();
    }
}
