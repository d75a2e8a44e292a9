package io.coppice.core.vector;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Arrays, end to end in one flat vector: row `i` is `elements[offsets[i] .. offsets[i + 1])`, and
/// `offsets[0]` is 0.
public final class ListVector extends Vector {
    private @Nullable Vector elements;
    private int @Nullable [] offsets;
    private @Nullable ShreddedMaps shredded;

    public ListVector(Vector elements, int[] offsets, int size, long @Nullable [] validity) {
        super(size, validity);
        this.elements = elements;
        this.offsets = offsets;
    }

    private ListVector(ShreddedMaps maps, int size, long @Nullable [] validity) {
        super(size, validity);
        shredded = maps;
    }

    /// Maps that are put together at first use.
    public static ListVector shredded(ShreddedMaps maps, int size, long @Nullable [] validity) {
        return new ListVector(maps, size, validity);
    }

    @Nullable ShreddedMaps shredded() {
        return shredded;
    }

    private ListVector assemble() {
        ListVector whole = requireNonNull(shredded).whole();
        shredded = null;
        elements = whole.elements();
        offsets = whole.offsets();
        return whole;
    }

    public Vector elements() {
        return elements != null ? elements : assemble().elements();
    }

    public int[] offsets() {
        return offsets != null ? offsets : assemble().offsets();
    }

    public int length(int row) {
        return offsets()[row + 1] - offsets()[row];
    }

    @Override
    public ListVector withValidity(long @Nullable [] wanted, Scratch scratch) {
        return shredded != null
                ? shredded(shredded, size, wanted)
                : new ListVector(elements(), offsets(), size, wanted);
    }

    @Override
    public ListVector gather(int[] rows, int count, Scratch scratch) {
        if (shredded != null) {
            return shredded(
                    shredded.gather(rows, count, scratch),
                    count,
                    Bits.gather(validity, rows, count, scratch));
        }
        int[] starts = offsets();
        int[] picked = Vectors.gatherOffsets(starts, rows, count, scratch);
        int[] inner = scratch.ints(picked[count]);
        for (int i = 0; i < count; i++) {
            for (int to = picked[i], from = starts[rows[i]]; to < picked[i + 1]; to++) {
                inner[to] = from++;
            }
        }
        return new ListVector(
                elements().gather(inner, picked[count], scratch),
                picked,
                count,
                Bits.gather(validity, rows, count, scratch));
    }

    @Override
    public ListVector copy() {
        return new ListVector(
                elements().copy(), Arrays.copyOf(offsets(), size + 1), size, copyValidity());
    }

    @Override
    public long byteSize() {
        return 4L * size + elements().byteSize();
    }
}
