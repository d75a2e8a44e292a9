package io.coppice.core.function.collection;

import static java.util.Objects.requireNonNull;

import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BitVector;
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
        int[] found = find(table, sought, scratch);
        if (held instanceof ConstantVector) {
            return RowKernels.bits(count, scratch, i -> ~found[i] >>> 31).bits();
        }
        int absent = table.size();
        int[] lastRows = unseen(table, scratch);
        long[] bits = scratch.clearBits(count);
        for (int row = 0; row < sought.size(); row++) {
            for (int i = holders.offsets()[row]; i < holders.offsets()[row + 1]; i++) {
                lastRows[heldNumbers[i]] = row;
            }
            for (int i = sought.offsets()[row]; i < sought.offsets()[row + 1]; i++) {
                // An element that no row holds reads the entry after the last.
                int number = found[i] + (found[i] >> 31 & (absent - found[i]));
                bits[i >>> 6] |= (~((long) lastRows[number] - row) >>> 63) << i;
            }
        }
        return bits;
    }

    /// Whether each array has all the elements of one other.
    static BitVector holdAll(
            DataType element, ListVector lists, ListVector sought, Scratch scratch) {
        KeyTable table = new KeyTable(List.of(element));
        int[] _ = number(table, Lists.elements(sought, scratch), scratch);
        int[] offsets = lists.offsets();
        int[] found = find(table, lists, scratch);
        int[] lastRows = unseen(table, scratch);
        int wanted = table.size();
        return RowKernels.truths(
                lists.size(),
                scratch,
                row -> {
                    int met = 0;
                    for (int i = offsets[row]; i < offsets[row + 1]; i++) {
                        if (found[i] >= 0 && lastRows[found[i]] != row) {
                            lastRows[found[i]] = row;
                            met++;
                        }
                    }
                    return met == wanted;
                });
    }

    /// Each element's number, which is negative if the table lacks it.
    private static int[] find(KeyTable table, ListVector lists, Scratch scratch) {
        Vector elements = Lists.elements(lists, scratch);
        int[] found = scratch.ints(elements.size());
        table.new Finder().find(List.of(elements), elements.size(), found, scratch);
        return found;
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
