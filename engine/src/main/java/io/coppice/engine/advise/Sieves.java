package io.coppice.engine.advise;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Verdict;
import io.coppice.core.bounds.Zone;
import io.coppice.core.expression.Expression;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.index.GranuleIndex;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// Forecasts what Bloom filters leave of a scan.
///
/// A sample holds few of the rare values that such a filter is for, so no filter is built. A scan
/// reads the granules that hold its value, and a known share of the others. How many hold it was
/// seen when the query ran, if that was its only filter. Otherwise the value is taken to be
/// scattered, and as frequent as in the sample.
final class Sieves {
    private final Sample sample;
    private final int granularity;
    private final double granules;
    private final Map<Expression, Double> shares = new ConcurrentHashMap<>();

    Sieves(Sample sample, TableVersion table) {
        this.sample = sample;
        granularity = table.schema().granularity();
        granules = (double) table.granulesBefore(table.parts().size());
    }

    /// What is left of the `rows` that statistics leave.
    double rowsRead(Access access, double rows, List<SkipIndex> indexes) {
        double matching = (double) access.matchingGranules() * granularity;
        double left = rows;
        for (SkipIndex index : indexes) {
            for (Expression filter : access.filters()) {
                int probes = probes(index, filter);
                if (probes > 0) {
                    double holding =
                            Math.min(
                                    left,
                                    access.filters().size() == 1
                                            ? matching
                                            : Math.max(matching, left * share(filter)));
                    left =
                            holding
                                    + (left - holding)
                                            * (1 - Math.pow(1 - index.falsePositiveRate(), probes));
                }
            }
        }
        return left;
    }

    /// The share of granules that hold a row which passes the filter.
    private double share(Expression filter) {
        return shares.computeIfAbsent(
                filter,
                _ -> {
                    int passing =
                            Bits.count(
                                    Vectors.trueRows(sample.evaluate(filter), Scratch.HEAP),
                                    sample.size());
                    return 1 - Math.exp(-passing * sample.scale() / granules);
                });
    }

    /// How many questions a filter puts to an index to rule a granule out, or 0 if it cannot. No
    /// syntax is matched: the filter is judged over a zone whose index denies everything.
    static int probes(SkipIndex index, Expression filter) {
        if (index.method() == SkipIndex.Method.MIN_MAX
                || index.method() == SkipIndex.Method.SET
                || !filter.movable()
                || !filter.columns().containsAll(index.expression().columns())) {
            return 0;
        }
        Denial denial = new Denial(index);
        return new BoundsEvaluator(filter, List.of(index.expression())).verdict(denial)
                        == Verdict.NEVER
                ? denial.questions
                : 0;
    }

    /// A real index in front of a granule with no value at all.
    private static final class Denial implements Zone, Probe {
        private final Probe empty;
        private int questions;

        Denial(SkipIndex index) {
            empty = GranuleIndex.empty(index);
        }

        @Override
        public Bounds column(int id) {
            return Bounds.of(Range.ANY, true);
        }

        @Override
        public Bounds fact(int index) {
            return new Bounds(true, Range.ANY, null, this);
        }

        @Override
        public boolean mayEqual(Vector values, int row) {
            questions++;
            return empty.mayEqual(values, row);
        }

        @Override
        public boolean mayContain(byte[] text, boolean startsToken, boolean endsToken) {
            questions++;
            return empty.mayContain(text, startsToken, endsToken);
        }
    }
}
