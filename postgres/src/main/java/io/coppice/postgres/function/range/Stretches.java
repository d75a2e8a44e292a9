package io.coppice.postgres.function.range;

import io.coppice.postgres.type.RangeBytes;
import io.coppice.postgres.type.RangeBytes.Cut;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/// The algebra of sets of values, each a rising list of cuts with two for each stretch.
final class Stretches {
    private Stretches() {}

    static List<Cut> union(List<Cut> a, List<Cut> b) {
        return RangeBytes.union(Stream.concat(a.stream(), b.stream()).toList());
    }

    /// Of two cuts at one place, it keeps the first set's.
    static List<Cut> intersection(List<Cut> a, List<Cut> b) {
        List<Cut> shared = new ArrayList<>();
        for (int i = 0, j = 0; i < a.size() && j < b.size(); ) {
            Cut lower = a.get(i).compareTo(b.get(j)) >= 0 ? a.get(i) : b.get(j);
            boolean endsFirst = a.get(i + 1).compareTo(b.get(j + 1)) <= 0;
            Cut upper = endsFirst ? a.get(i + 1) : b.get(j + 1);
            if (lower.compareTo(upper) < 0) {
                shared.addAll(List.of(lower, upper));
            }
            i += endsFirst ? 2 : 0;
            j += endsFirst ? 0 : 2;
        }
        return shared;
    }

    static List<Cut> difference(List<Cut> a, List<Cut> b) {
        return intersection(
                a,
                Stream.of(List.of(Cut.LOWEST), b, List.of(Cut.HIGHEST))
                        .flatMap(List::stream)
                        .toList());
    }

    /// The one stretch from the first cut to the last.
    static List<Cut> hull(List<Cut> cuts) {
        return cuts.isEmpty() ? cuts : List.of(cuts.getFirst(), cuts.getLast());
    }

    static boolean contains(List<Cut> a, List<Cut> b) {
        return difference(b, a).isEmpty();
    }

    static boolean overlap(List<Cut> a, List<Cut> b) {
        return !intersection(a, b).isEmpty();
    }
}
