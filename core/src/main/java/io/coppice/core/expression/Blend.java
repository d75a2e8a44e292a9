package io.coppice.core.expression;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Puts one vector together from several of the same size, each giving the rows of its bitmap. Rows
/// that none gives hold anything.
public final class Blend {
    private final DataType type;
    private final int rows;
    private final Scratch scratch;
    private final List<Vector> sources = new ArrayList<>();
    private final List<long[]> shares = new ArrayList<>();
    private long @Nullable [] validity;

    public Blend(DataType type, int rows, Scratch scratch) {
        this.type = type;
        this.rows = rows;
        this.scratch = scratch;
    }

    /// A source that is NULL in all of its share may be of any lane.
    public void add(Vector source, long[] share) {
        if (source.validity() != null) {
            long[] nulls = Bits.copy(share, rows, scratch);
            Bits.andNot(nulls, source.validity(), rows);
            if (validity == null) {
                validity = Bits.allSet(rows, scratch);
            }
            Bits.andNot(validity, nulls, rows);
            if (Bits.count(nulls, rows) == Bits.count(share, rows)) {
                return;
            }
        }
        sources.add(source);
        shares.add(share);
    }

    public Vector build() {
        Vector blended =
                switch (sources.size()) {
                    case 0 -> Vectors.defaults(type, rows, scratch);
                    case 1 -> sources.getFirst();
                    default ->
                            switch (type.lane()) {
                                case LONG -> longs();
                                case DOUBLE -> doubles();
                                default -> coded();
                            };
                };
        return blended.withValidity(validity, scratch);
    }

    private Vector longs() {
        long[] result = scratch.longs(rows);
        System.arraycopy(sources.getLast().longs(scratch), 0, result, 0, rows);
        for (int s = 0; s < sources.size() - 1; s++) {
            long[] values = sources.get(s).longs(scratch);
            long[] share = shares.get(s);
            for (int i = 0; i < rows; i++) {
                result[i] ^= (result[i] ^ values[i]) & -(share[i >>> 6] >>> i & 1);
            }
        }
        return new LongVector(result, rows);
    }

    private Vector doubles() {
        double[] result = scratch.doubles(rows);
        System.arraycopy(sources.getLast().doubles(scratch), 0, result, 0, rows);
        int[] picked = scratch.ints(rows);
        for (int s = 0; s < sources.size() - 1; s++) {
            double[] values = sources.get(s).doubles(scratch);
            for (int i = 0, count = Bits.positions(shares.get(s), rows, picked); i < count; i++) {
                result[picked[i]] = values[picked[i]];
            }
        }
        return new DoubleVector(result, rows);
    }

    /// Lays the sources end to end as a dictionary, in which a constant is one entry, and a small
    /// dictionary stays small.
    private Vector coded() {
        VectorBuilder entries = new VectorBuilder(type, rows, scratch);
        int[] codes = Vectors.zeros(rows, scratch);
        int[] picked = scratch.ints(rows);
        for (int s = 0; s < sources.size(); s++) {
            int count = Bits.positions(shares.get(s), rows, picked);
            int first = entries.size();
            if (sources.get(s) instanceof DictionaryVector coded
                    && coded.dictionary().size() <= count) {
                entries.append(coded.dictionary(), scratch);
                for (int i = 0; i < count; i++) {
                    codes[picked[i]] = first + coded.codes()[picked[i]];
                }
                continue;
            }
            boolean constant = sources.get(s) instanceof ConstantVector;
            entries.append(sources.get(s).gather(picked, constant ? 1 : count, scratch), scratch);
            for (int i = 0, step = constant ? 0 : 1; i < count; i++) {
                codes[picked[i]] = first + i * step;
            }
        }
        return new DictionaryVector(
                entries.build().withValidity(null, scratch), false, codes, rows, null);
    }
}
