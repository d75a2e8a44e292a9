package io.coppice.postgres.copy;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.value.ValueInput;
import java.util.Arrays;
import java.util.BitSet;

/// The bytes of some rows' fields, without quotes and escapes.
final class Fields {
    private final TextBuffer bytes = new TextBuffer();
    private final BitSet nulls = new BitSet();
    private int[] offsets = new int[256];
    private int count;

    /// Where the next field is written, before [#end].
    TextBuffer bytes() {
        return bytes;
    }

    void end(boolean isNull) {
        if (count + 2 > offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * offsets.length);
        }
        nulls.set(count, isNull);
        offsets[++count] = bytes.size();
    }

    int count() {
        return count;
    }

    boolean isNull(int field) {
        return nulls.get(field);
    }

    void decode(int field, ValueInput input, VectorBuilder out) {
        if (nulls.get(field)) {
            out.appendNull();
        } else {
            input.read(bytes.bytes(), offsets[field], offsets[field + 1], out);
        }
    }
}
