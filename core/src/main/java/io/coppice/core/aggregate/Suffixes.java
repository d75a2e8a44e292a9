package io.coppice.core.aggregate;

import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.List;

/// The accumulators behind the suffixes `If`, `Array`, `State` and `Merge`.
final class Suffixes {
    private Suffixes() {}

    /// Takes the rows whose last argument is true.
    static Accumulator conditional(Accumulator function) {
        return new Forwarding(function) {
            @Override
            public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                int last = arguments.length - 1;
                States.addWhere(
                        inner,
                        Vectors.trueRows(arguments[last], scratch),
                        groups,
                        List.of(arguments).subList(0, last),
                        rows,
                        scratch);
            }
        };
    }

    /// Takes the elements of arrays.
    static Accumulator overElements(Accumulator function) {
        return new Forwarding(function) {
            @Override
            public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                if (arguments.length == 1) {
                    States.addElements(inner, groups, arguments[0].asList(scratch), false, scratch);
                } else {
                    Elements elements = Elements.of(groups, List.of(arguments), scratch);
                    States.addValues(
                            inner, elements.groups(), elements.values(), elements.count(), scratch);
                }
            }
        };
    }

    /// Gives states instead of results.
    static Accumulator givingStates(Accumulator function) {
        return new Forwarding(function) {
            @Override
            public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                inner.add(groups, arguments, rows, scratch);
            }

            @Override
            public void addToGroup(int group, Vector[] arguments, int rows, Scratch scratch) {
                inner.addToGroup(group, arguments, rows, scratch);
            }

            @Override
            public Vector finish(int from, int count, Scratch scratch) {
                return StateCodec.encode(
                        stateTypes(), states(from, count, scratch), count, scratch);
            }
        };
    }

    /// Takes states instead of values.
    static Accumulator takingStates(Accumulator function) {
        return new Forwarding(function) {
            @Override
            public void add(int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                StateCodec.addTo(inner, groups, arguments[0], rows, scratch);
            }
        };
    }
}
