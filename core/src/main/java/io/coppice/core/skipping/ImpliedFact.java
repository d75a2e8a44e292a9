package io.coppice.core.skipping;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.bounds.Zone;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A fact about a function of one column, put to use on the column itself: if a part's `id % 16` is
/// 3, no row of it has `id = 5`. It is asked as a probe, by one thread.
final class ImpliedFact implements Probe {
    /// Predicates ask about their constants, which are the same few vectors for every zone.
    private static final int MOST_REMEMBERED = 16;

    private final int index;
    private final DataType type;
    private final Evaluator evaluator;
    private final IdentityHashMap<Vector, @Nullable Vector> images = new IdentityHashMap<>();
    private Bounds known = Bounds.of(Range.ANY, true);

    ImpliedFact(int index, Expression fact, Column column) {
        this.index = index;
        this.type = fact.type();
        this.evaluator = new Evaluator(List.of(fact), List.of(column));
    }

    /// This probe, aimed at a zone, or none if the zone does not know the fact.
    @Nullable Probe in(Zone zone) {
        Bounds bounds = zone.fact(index);
        if (bounds == null) {
            return null;
        }
        known = bounds;
        return this;
    }

    @Override
    public boolean mayEqual(Vector values, int row) {
        if (!images.containsKey(values)) {
            if (images.size() == MOST_REMEMBERED) {
                images.clear();
            }
            images.put(values, image(values));
        }
        Vector image = images.get(values);
        return image == null || Ranges.allows(type, known, image, row);
    }

    private @Nullable Vector image(Vector values) {
        try {
            return evaluator
                    .evaluate(new Batch(List.of(values), values.size()), Scratch.HEAP)
                    .column(0)
                    .flat(Scratch.HEAP);
        } catch (CoppiceException unknown) {
            return null;
        }
    }
}
