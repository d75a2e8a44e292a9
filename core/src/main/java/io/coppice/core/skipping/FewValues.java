package io.coppice.core.skipping;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.bounds.Truths;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Implementation;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import org.jspecify.annotations.Nullable;

/// The rule that every deterministic function has: where its arguments have few possible values,
/// its kernel is run on every combination of them.
final class FewValues {
    /// The most combinations to try. Listed values come from a dictionary, and are worth this many.
    private static final int MOST_ROWS = 1024;

    /// The widest range to spell out for a function without a rule, and for one with.
    private static final int WIDE_RANGE = 256;

    private static final int NARROW_RANGE = 16;

    private final Call call;
    private final boolean strict;
    private final int widestRange;

    @SuppressWarnings("ReferenceEquality") // The absent rule is known by its identity.
    FewValues(Call call) {
        this.call = call;
        this.strict = call.implementation().form() == Implementation.Form.STRICT;
        // A predicate's own rule leaves nothing to gain from spelling a range out.
        this.widestRange =
                call.implementation().bounds() == BoundsRule.UNKNOWN
                        ? WIDE_RANGE
                        : call.type().truth() ? 1 : NARROW_RANGE;
    }

    /// The exact results, unless there are too many. It fails where the kernel does.
    @Nullable Bounds apply(Bounds[] arguments) {
        for (Bounds argument : arguments) {
            if (!isFew(argument)) {
                return null;
            }
        }
        Vector[] choices = new Vector[arguments.length];
        int rows = 1;
        for (int i = 0; i < choices.length; i++) {
            Vector values = choices(call.arguments().get(i).type(), arguments[i]);
            if (values == null || values.size() == 0 || (long) rows * values.size() > MOST_ROWS) {
                return null;
            }
            choices[i] = values;
            rows *= values.size();
        }
        int stride = 1;
        for (int i = 0; i < choices.length; i++) {
            int count = choices[i].size();
            choices[i] = spread(choices[i], stride, rows);
            stride *= count;
        }
        Vector results = call.implementation().kernel().apply(choices, rows, Scratch.HEAP);
        if (call.type().truth()) {
            int holding = Bits.count(Vectors.trueRows(results, Scratch.HEAP), rows);
            return Truths.of(
                    holding > 0, holding + results.nullCount() < rows, results.nullCount() > 0);
        }
        return Ranges.exactly(call.type(), results.flat(Scratch.HEAP));
    }

    private boolean isFew(Bounds argument) {
        return argument.values() != null
                || (argument.range() instanceof Range.Longs longs
                        ? Long.compareUnsigned(longs.max() - longs.min(), widestRange) < 0
                        : argument.range() instanceof Range.None
                                || Ranges.isSingle(argument.range()));
    }

    private @Nullable Vector choices(DataType type, Bounds argument) {
        boolean none = argument.range() instanceof Range.None;
        Vector values =
                none ? new VectorBuilder(type, 0).build() : Ranges.enumerate(argument, MOST_ROWS);
        if (values == null || strict || !argument.mayBeNull()) {
            return values;
        }
        VectorBuilder withNull = new VectorBuilder(type, values.size() + 1);
        withNull.append(values, Scratch.HEAP);
        withNull.appendNull();
        return withNull.build();
    }

    private static Vector spread(Vector values, int stride, int rows) {
        if (values.size() == 1) {
            return Vectors.repeat(values, rows, Scratch.HEAP);
        }
        if (values.size() == rows) {
            return values;
        }
        int[] picked = new int[rows];
        for (int row = 0; row < rows; row++) {
            picked[row] = row / stride % values.size();
        }
        return values.gather(picked, rows, Scratch.HEAP);
    }
}
