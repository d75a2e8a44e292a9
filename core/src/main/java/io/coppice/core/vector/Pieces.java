package io.coppice.core.vector;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;

/// Puts a vector together from the values of several sets of its rows.
public final class Pieces {
    private final DataType type;
    private final int rows;
    private final Scratch scratch;
    private final VectorBuilder entries;
    private final int[] codes;

    /// @param otherwise a flat vector whose first row is the value of the rows that no piece has
    public Pieces(DataType type, int rows, Vector otherwise, Scratch scratch) {
        this.type = type;
        this.rows = rows;
        this.scratch = scratch;
        entries = new VectorBuilder(type, rows + 1, scratch);
        entries.appendRow(otherwise, 0);
        codes = Vectors.zeros(rows, scratch);
    }

    /// Gives the row `places[i]` the value `values[i]`.
    public void add(int[] places, Vector values) {
        int first = entries.size();
        if (values instanceof DictionaryVector coded
                && coded.validity() == null
                && coded.dictionary().size() <= coded.size()) {
            entries.append(coded.dictionary(), scratch);
            for (int i = 0; i < coded.size(); i++) {
                codes[places[i]] = first + coded.codes()[i];
            }
        } else if (values instanceof ConstantVector constant) {
            entries.appendRow(constant.value(), 0);
            for (int i = 0; i < values.size(); i++) {
                codes[places[i]] = first;
            }
        } else {
            entries.append(values, scratch);
            for (int i = 0; i < values.size(); i++) {
                codes[places[i]] = first + i;
            }
        }
    }

    /// Strings stay codes.
    public Vector build() {
        return type.lane() == Lane.BYTES
                ? DictionaryVector.of(entries.build(), false, codes, rows, null, scratch)
                : entries.build().gather(codes, rows, scratch);
    }
}
