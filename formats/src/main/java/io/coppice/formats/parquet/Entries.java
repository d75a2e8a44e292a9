package io.coppice.formats.parquet;

import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;

/// A nested column on its way down to a leaf. Each entry has its levels, and its row in the vector
/// at hand, or [#ENDED] once a NULL or an empty list has ended it.
final class Entries {
    private static final int ENDED = -1;
    final int count;
    final int[] repetitions;
    final int[] definitions;
    final int greatestRepetition;
    final int greatestDefinition;
    private final int[] rows;

    private Entries(
            int[] repetitions,
            int[] definitions,
            int[] rows,
            int greatestRepetition,
            int greatestDefinition) {
        this.count = rows.length;
        this.repetitions = repetitions;
        this.definitions = definitions;
        this.rows = rows;
        this.greatestRepetition = greatestRepetition;
        this.greatestDefinition = greatestDefinition;
    }

    static Entries ofRows(int count) {
        return new Entries(
                new int[count], new int[count], Vectors.sequence(0, count, Scratch.HEAP), 0, 0);
    }

    /// Passes a level that may be NULL.
    Entries optional(Vector vector) {
        int[] defined = definitions.clone();
        int[] left = rows.clone();
        for (int i = 0; i < count; i++) {
            if (rows[i] == ENDED || vector.isNull(rows[i])) {
                left[i] = ENDED;
            } else {
                defined[i]++;
            }
        }
        return new Entries(repetitions, defined, left, greatestRepetition, greatestDefinition + 1);
    }

    /// Passes from lists to their elements.
    Entries elements(ListVector lists) {
        int total = 0;
        for (int row : rows) {
            total += row == ENDED ? 1 : Math.max(1, lists.length(row));
        }
        Entries inner =
                new Entries(
                        new int[total],
                        new int[total],
                        new int[total],
                        greatestRepetition + 1,
                        greatestDefinition + 1);
        for (int i = 0, at = 0; i < count; i++) {
            int length = rows[i] == ENDED ? 0 : lists.length(rows[i]);
            for (int element = 0; element < Math.max(1, length); element++, at++) {
                inner.repetitions[at] = element == 0 ? repetitions[i] : inner.greatestRepetition;
                inner.definitions[at] = length == 0 ? definitions[i] : inner.greatestDefinition;
                inner.rows[at] = length == 0 ? ENDED : lists.offsets()[rows[i]] + element;
            }
        }
        return inner;
    }

    /// The values of the entries that have one.
    Vector values(Vector leaf) {
        int[] present = Arrays.stream(rows).filter(row -> row != ENDED).toArray();
        return leaf.gather(present, present.length, Scratch.HEAP).withValidity(null, Scratch.HEAP);
    }
}
