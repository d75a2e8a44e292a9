package io.coppice.core.function.collection;

import static java.util.Objects.requireNonNull;

import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.Arrays;
import java.util.List;

/// Kernels that take arrays as sets. One hash table numbers all the elements of a batch, and each
/// number then remembers the last row in which it was seen. As in `GROUP BY`, NULL equals NULL and
/// NaN equals NaN.
final class ArraySets {
    private ArraySets() {}

    /// The first of each distinct element other than NULL.
    static long[] firsts(DataType element, ListVector lists, Scratch scratch) {
        Vector elements = Lists.elements(lists, scratch);
        int count = elements.size();
        KeyTable table = new KeyTable(List.of(element));
        int[] numbers = number(table, elements, scratch);
        int[] owners = Lists.owners(lists.offsets(), lists.size(), scratch);
        int[] lastRows = unseen(table, scratch);
        long[] firsts =
                RowKernels.bits(
                                count,
                                scratch,
                                i -> {
                                    int before = lastRows[numbers[i]];
                                    lastRows[numbers[i]] = owners[i];
                                    return ((long) before - owners[i]) >>> 63;
                                })
                        .bits();
        return requireNonNull(Bits.both(firsts, elements.validity(), count, scratch));
    }

    /// For each element of `sought`, whether the same row of `held` has it.
    static long[] among(DataType element, ListVector sought, Vector held, Scratch scratch) {
        ListVector holders =
                held instanceof ConstantVector constant
                        ? (ListVector) constant.value()
                        : held.asList(scratch);
        KeyTable table = new KeyTable(List.of(element));
        int[] heldNumbers = number(table, Lists.elements(holders, scratch), scratch);
        int count = sought.offsets()[sought.size()];
        int[] found = scratch.ints(count);
        table.new Finder().find(List.of(Lists.elements(sought, scratch)), count, found, scratch);
        if (held instanceof ConstantVector) {
            return RowKernels.bits(count, scratch, i -> ~found[i] >>> 31).bits();
        }
        int[] lastRows = unseen(table, scratch);
        long[] bits = scratch.clearBits(count);
        for (int row = 0; row < sought.size(); row++) {
            for (int i = holders.offsets()[row]; i < holders.offsets()[row + 1]; i++) {
                lastRows[heldNumbers[i]] = row;
            }
            for (int i = sought.offsets()[row]; i < sought.offsets()[row + 1]; i++) {
                // An element that no row holds reads the entry after the last.
                int number = found[i] + (found[i] >> 31 & (table.size() - found[i]));
                bits[i >>> 6] |= (~((long) lastRows[number] - row) >>> 63) << i;
            }
        }
        return bits;
    }

    private static int[] number(KeyTable table, Vector elements, Scratch scratch) {
        int[] numbers = scratch.ints(elements.size());
        table.add(List.of(elements), elements.size(), numbers, scratch);
        return numbers;
    }

    private static int[] unseen(KeyTable table, Scratch scratch) {
        int[] lastRows = scratch.ints(table.size() + 1);
        Arrays.fill(lastRows, 0, table.size() + 1, -1);
        return lastRows;
    }
}
