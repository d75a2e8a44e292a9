package io.coppice.postgres.function.aggregate;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericBytes;
import io.coppice.postgres.type.NumericType;
import java.util.ArrayList;
import java.util.List;

/// Exact sums of numerics, each at the greatest scale of its values.
final class NumericSums implements Accumulator {
    private static final int BYTES_OF_GROUP = 48;

    private final DataType type;
    private final Numeric value = new Numeric();
    private final List<Numeric> sums = new ArrayList<>();

    NumericSums(DataType type) {
        this.type = type;
    }

    @Override
    public void grow(int groups) {
        while (sums.size() < groups) {
            sums.add(new Numeric());
        }
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        if (arguments[0] instanceof DictionaryVector coded) {
            Vector entries = coded.dictionary();
            int[] codes = coded.codes();
            for (int row = 0; row < rows; row++) {
                sums.get(groups[row]).add(value.load(type, entries, codes[row]));
            }
        } else {
            addStates(groups, List.of(arguments), rows, scratch);
        }
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        for (int group = 0; group < count; group++) {
            sums.get(targets[group]).add(((NumericSums) other).sums.get(group));
        }
    }

    @Override
    public List<DataType> stateTypes() {
        return List.of(NumericType.ANY);
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        return List.of(finish(from, count, scratch));
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        Vector values = states.getFirst().flat(scratch);
        for (int row = 0; row < rows; row++) {
            sums.get(groups[row]).add(value.load(type, values, row));
        }
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        return RowKernels.text(
                count,
                8L * count,
                scratch,
                (group, out) -> NumericBytes.encode(sums.get(from + group), out));
    }

    @Override
    public long byteSize() {
        return (long) BYTES_OF_GROUP * sums.size();
    }
}
