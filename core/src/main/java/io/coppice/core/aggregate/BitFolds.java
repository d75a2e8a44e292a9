package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;

/// `groupBitAnd`, `groupBitOr` and `groupBitXor`. AND is kept as the OR of the complements, so that
/// every fold starts from zero.
final class BitFolds implements Accumulator {
    enum Fold {
        AND,
        OR,
        XOR
    }

    private final Fold fold;
    private final long flip;
    private long[] words = {};

    private BitFolds(DataType type, Fold fold) {
        this.fold = fold;
        flip = fold != Fold.AND ? 0 : type.isSignedInteger() ? -1 : type.maxValue();
    }

    static Recipe of(AggregateCallSite call, Fold fold) {
        DataType type = call.integer();
        return new Recipe(type, Summary.Need.ROWS_THEMSELVES, true, () -> new BitFolds(type, fold));
    }

    @Override
    public void grow(int groups) {
        words = States.grown(words, groups);
    }

    @Override
    public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
        fold(groups, arguments[0].longs(scratch), flip, rows);
    }

    private void fold(int[] groups, long[] values, long flipped, int rows) {
        if (fold == Fold.XOR) {
            for (int i = 0; i < rows; i++) {
                words[groups[i]] ^= values[i];
            }
        } else {
            for (int i = 0; i < rows; i++) {
                words[groups[i]] |= values[i] ^ flipped;
            }
        }
    }

    @Override
    public void merge(Accumulator other, int[] targets, int count) {
        fold(targets, ((BitFolds) other).words, 0, count);
    }

    @Override
    public List<DataType> stateTypes() {
        return List.of(DataType.INT64);
    }

    @Override
    public List<Vector> states(int from, int count, Scratch scratch) {
        return List.of(States.slice(words, from, count, scratch));
    }

    @Override
    public void addStates(int[] groups, List<Vector> states, int rows, Scratch scratch) {
        fold(groups, states.getFirst().longs(scratch), 0, rows);
    }

    @Override
    public Vector finish(int from, int count, Scratch scratch) {
        LongVector results = States.slice(words, from, count, scratch);
        for (int i = 0; i < count; i++) {
            results.values()[i] ^= flip;
        }
        return results;
    }

    @Override
    public long byteSize() {
        return 8L * words.length;
    }
}
