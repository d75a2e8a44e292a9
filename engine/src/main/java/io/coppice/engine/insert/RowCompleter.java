package io.coppice.engine.insert;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Blend;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Turns the listed columns of an insert into whole rows, by filling in defaults. One thread uses
/// it.
final class RowCompleter {
    private final List<Column> all;
    private final int stored;
    private final Map<Column, Integer> places = new HashMap<>();
    private final Map<Column, Expression> defaults;
    private final Map<Column, Evaluator> evaluators = new HashMap<>();

    /// @param defaults over the table's columns, without cycles
    /// @param stored how many of all columns, from the first, a whole row has
    RowCompleter(
            List<Column> all, int stored, List<Column> listed, Map<Column, Expression> defaults) {
        this.all = all;
        this.stored = stored;
        for (int i = 0; i < listed.size(); i++) {
            places.putIfAbsent(listed.get(i), i);
        }
        this.defaults = defaults;
        defaults.forEach(
                (column, value) -> evaluators.put(column, new Evaluator(List.of(value), all)));
    }

    /// @param omitted for each listed column, the rows that gave no value and hold the type's
    ///   default
    Batch complete(Batch given, List<BitSet> omitted, Scratch scratch) {
        Map<Column, Vector> done = new HashMap<>();
        return new Batch(
                all.stream()
                        .limit(stored)
                        .map(column -> value(column, given, omitted, done, scratch))
                        .toList(),
                given.rows());
    }

    private Vector value(
            Column column,
            Batch given,
            List<BitSet> omitted,
            Map<Column, Vector> done,
            Scratch scratch) {
        Vector known = done.get(column);
        if (known != null) {
            return known;
        }
        int rows = given.rows();
        int place = places.getOrDefault(column, -1);
        Vector value =
                place < 0 ? Vectors.defaults(column.type(), rows, scratch) : given.column(place);
        if (defaults.containsKey(column) && (place < 0 || !omitted.get(place).isEmpty())) {
            // A default runs only for the rows that need it, since it may fail for the others.
            int[] needing =
                    place < 0
                            ? Vectors.sequence(0, rows, scratch)
                            : omitted.get(place).stream().toArray();
            int count = place < 0 ? rows : needing.length;
            Vector computed =
                    requireNonNull(evaluators.get(column))
                            .evaluate(
                                    index ->
                                            value(all.get(index), given, omitted, done, scratch)
                                                    .gather(needing, count, scratch),
                                    count,
                                    scratch)
                            .column(0);
            value =
                    count == rows
                            ? computed
                            : blend(
                                    column.type(),
                                    value,
                                    Vectors.scatter(computed, needing, rows, scratch),
                                    omitted.get(place),
                                    scratch);
        }
        done.put(column, value);
        return value;
    }

    private static Vector blend(
            DataType type, Vector given, Vector computed, BitSet omitted, Scratch scratch) {
        long[] bits = Arrays.copyOf(omitted.toLongArray(), Bits.words(given.size()));
        Blend blend = new Blend(type, given.size(), scratch);
        blend.add(given, Bits.not(bits, given.size(), scratch));
        blend.add(computed, bits);
        return blend.build();
    }
}
