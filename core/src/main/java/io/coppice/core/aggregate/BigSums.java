package io.coppice.core.aggregate;

import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;

/// Sums and means of big numbers. A sum is exact, and only its end must fit its type.
///
/// A state is the unscaled sum in two's complement, with the highest byte first, and the count.
final class BigSums implements Accumulator {
    private static final int BYTES_OF_A_SUM = 96;

    private final DataType argument;
    private final DataType result;
    private final Counts counts = new Counts();
    private BigInteger[] sums = {};

    private BigSums(DataType argument, DataType result) {
        this.argument = argument;
        this.result = result;
    }

    static Recipe sum(DataType type) {
        return recipe(type, type.isAnyDecimal() ? BigNumbers.decimal(type.scale()) : type.bare());
    }

    static Recipe average(DataType type) {
        return recipe(type, DataType.FLOAT64);
    }

    private static Recipe recipe(DataType argument, DataType result) {
        return new Recipe(
                result, Summary.Need.ROWS_THEMSELVES, true, () -> new BigSums(argument, result));
    }

    @Override
    public void grow(int groups) {
        counts.grow(groups);
        int known = sums.length;
        if (groups > known) {
            sums = Arrays.copyOf(sums, States.capacity(known, groups));
            Arrays.fill(sums, known, sums.length, BigInteger.ZERO);
        }
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        counts.add(groups, arguments, rows, scratch);
        Vector values = arguments[0].flat(scratch);
        for (int row = 0; row < rows; row++) {
            addTo(groups[row], BigNumbers.unscaled(argument, values, row));
        }
    }

    private void addTo(int group, BigInteger value) {
        sums[group] = sums[group].add(value);
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        BigSums others = (BigSums) other;
        counts.merge(others.counts, targets, count);
        for (int i = 0; i < count; i++) {
            addTo(targets[i], others.sums[i]);
        }
    }

    @Override
    public List<DataType> stateTypes() {
        return List.of(DataType.STRING, DataType.UINT64);
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        return List.of(
                RowKernels.text(
                        count,
                        (long) argument.base().width() * count,
                        scratch,
                        (i, out) -> out.append(sums[from + i].toByteArray())),
                counts.finish(from, count, scratch));
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        counts.addStates(groups, states.subList(1, 2), rows, scratch);
        BytesVector held = (BytesVector) states.getFirst().flat(scratch);
        for (int row = 0; row < rows; row++) {
            if (held.length(row) > 0) {
                addTo(groups[row], new BigInteger(held.get(row)));
            }
        }
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        return result.isFloat()
                ? RowKernels.doubles(
                        count,
                        scratch,
                        i ->
                                new BigDecimal(sums[from + i], argument.scale()).doubleValue()
                                        / (double) counts.of(from + i))
                : BigNumbers.checked(result, count, scratch, i -> sums[from + i]);
    }

    @Override
    public long byteSize() {
        return counts.byteSize() + (long) BYTES_OF_A_SUM * sums.length;
    }
}
