package io.coppice.core.aggregate;

import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/// What accumulators share: arrays that grow by doubling, and ways to add some of a batch.
final class States {
    // With this many rows for each group, the groups are few.
    private static final int FEW_GROUPS_ROWS = 128;

    private States() {}

    static int capacity(int current, int groups) {
        return Math.clamp(2L * current, groups, BytesVector.MAX_BYTES);
    }

    static long[] grown(long[] states, int groups) {
        return groups <= states.length
                ? states
                : Arrays.copyOf(states, capacity(states.length, groups));
    }

    static double[] grown(double[] states, int groups) {
        return groups <= states.length
                ? states
                : Arrays.copyOf(states, capacity(states.length, groups));
    }

    static LongVector slice(long[] states, int from, int count, Scratch scratch) {
        long[] values = scratch.longs(count);
        System.arraycopy(states, from, values, 0, count);
        return new LongVector(values, count);
    }

    static void addInto(long[] states, long[] others, int[] targets, int count) {
        for (int i = 0; i < count; i++) {
            states[targets[i]] += others[i];
        }
    }

    static boolean areFew(int groups, int rows) {
        return groups <= rows / FEW_GROUPS_ROWS;
    }

    /// Adds each row's value to its group's state. Where the groups are few, neighbouring rows
    /// often share one, and each addition would wait for the last. So four rows at a time go to
    /// four copies of the states.
    static void addRows(long[] states, long[] values, int[] groups, int rows, Scratch scratch) {
        int size = states.length;
        if (!areFew(size, rows)) {
            addInto(states, values, groups, rows);
            return;
        }
        long[] copies = scratch.longs(4 * size);
        Arrays.fill(copies, 0, 4 * size, 0);
        int row = 0;
        for (; row < rows - 3; row += 4) {
            copies[4 * groups[row]] += values[row];
            copies[4 * groups[row + 1] + 1] += values[row + 1];
            copies[4 * groups[row + 2] + 2] += values[row + 2];
            copies[4 * groups[row + 3] + 3] += values[row + 3];
        }
        for (; row < rows; row++) {
            states[groups[row]] += values[row];
        }
        for (int copy = 0; copy < 4 * size; copy++) {
            states[copy >>> 2] += copies[copy];
        }
    }

    static <T> List<T> joined(List<? extends T> first, List<? extends T> second) {
        return Stream.<T>concat(first.stream(), second.stream()).toList();
    }

    /// Adds the rows whose bit is set.
    static void addWhere(
            Accumulator target,
            long[] bits,
            int[] groups,
            List<Vector> arguments,
            int rows,
            Scratch scratch) {
        int[] picked = scratch.ints(rows);
        int count = Bits.positions(bits, rows, picked);
        if (count == 0) {
            return;
        }
        Vector[] kept =
                arguments.stream()
                        .map(argument ->
                                argument.gather(picked, count, scratch).withValidity(null, scratch))
                        .toArray(Vector[]::new);
        int[] owners = scratch.ints(count);
        for (int i = 0; i < count; i++) {
            owners[i] = groups[picked[i]];
        }
        target.add(owners, kept, count, scratch);
    }

    /// Adds the rows that have no NULL.
    static void addValues(
            Accumulator target, int[] groups, List<Vector> arguments, int rows, Scratch scratch) {
        long[] valid = null;
        for (Vector argument : arguments) {
            valid = Bits.both(valid, argument.flat(scratch).validity(), rows, scratch);
        }
        if (valid != null) {
            addWhere(target, valid, groups, arguments, rows, scratch);
        } else if (rows > 0) {
            target.add(groups, arguments.toArray(Vector[]::new), rows, scratch);
        }
    }

    /// Adds the elements of array `i`, but for NULLs, to group `groups[i]`.
    ///
    /// @param spread whether an element is a tuple of all the arguments
    static void addElements(
            Accumulator target, int[] groups, ListVector lists, boolean spread, Scratch scratch) {
        int count = lists.offsets()[lists.size()];
        int[] owners = Vectors.owners(lists.offsets(), lists.size(), scratch);
        for (int i = 0; i < count; i++) {
            owners[i] = groups[owners[i]];
        }
        Vector elements = lists.elements().slice(0, count, scratch);
        long[] validity = elements.validity();
        if (validity == null && !spread && count > 0) {
            target.add(owners, new Vector[] {elements}, count, scratch);
            return;
        }
        addWhere(
                target,
                validity == null ? Bits.allSet(count, scratch) : validity,
                owners,
                spread ? elements.asTuple(scratch).fields() : List.of(elements),
                count,
                scratch);
    }
}
