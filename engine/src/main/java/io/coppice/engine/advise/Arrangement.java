package io.coppice.engine.advise;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Expression;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.statistics.StatisticsBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// A sample in the order of some key, cut into zones that each stand for one granule of the table.
/// In a very large table a zone stands for several.
///
/// A zone has fewer rows than its granule, so it lacks the rare values, and its own statistics
/// would promise too much. Where a column follows the order that costs little: reaching to the next
/// zone's first row closes the gap. Where it is scattered, neighbouring zones are draws from the
/// same values, so as many are pooled as make up a real granule's rows, and they share one set of
/// statistics.
final class Arrangement {
    private static final int MOST_ZONES = 1 << 13;
    private static final int FEWEST_SAMPLED_ROWS = 16;

    /// Storage gives a string column a dictionary up to about this size.
    private static final int MOST_CODED_VALUES = 1 << 15;

    private final Sample sample;
    private final int[] order;
    private final List<Cell> zones = new ArrayList<>();
    private final List<Pool> pools = new ArrayList<>();
    private final Map<Expression, Bounds[]> bounds = new HashMap<>();

    /// One zone: the places `from` to `to` in the order, the end of its partition, and the table's
    /// rows that it stands for.
    private record Cell(int from, int to, int partitionEnd, double tableRows) {}

    /// The zones `first` to `end` of one partition.
    ///
    /// @param full whether they hold a granule's worth of rows, so that they would show any value
    ///   that a granule has
    private record Pool(int first, int end, boolean full) {}

    Arrangement(Sample sample, TableSchema schema) {
        this.sample = sample;
        int[] offsets =
                IntStream.concat(
                                IntStream.of(0),
                                sample.strata().stream().mapToInt(Sample.Stratum::to))
                        .toArray();
        order =
                Sorter.sortWithin(
                        offsets,
                        offsets.length - 1,
                        schema.sortOrders(),
                        schema.sortExpressions().stream().map(sample::evaluate).toList(),
                        Scratch.HEAP);
        double fewest =
                Math.max(
                        (double) sample.size() / MOST_ZONES,
                        sample.isWhole() ? 1 : FEWEST_SAMPLED_ROWS);
        sample.strata().forEach(stratum -> cut(stratum, schema.granularity(), fewest));
    }

    private void cut(Sample.Stratum stratum, int granularity, double fewest) {
        double scale = stratum.tableRows() / (stratum.to() - stratum.from());
        double step = Math.max(fewest, granularity / scale);
        int first = zones.size();
        for (int from = stratum.from(); from < stratum.to(); ) {
            int to =
                    (int)
                            Math.min(
                                    stratum.to(),
                                    stratum.from() + Math.round((zones.size() - first + 1) * step));
            zones.add(new Cell(from, to, stratum.to(), (to - from) * scale));
            from = to;
        }
        int pooled = (int) Math.max(1, Math.round(granularity / step));
        for (int zone = first; zone < zones.size(); zone += pooled) {
            pools.add(
                    new Pool(
                            zone,
                            Math.min(zones.size(), zone + pooled),
                            zone + pooled <= zones.size()));
        }
    }

    int zones() {
        return zones.size();
    }

    double tableRows(int zone) {
        return zones.get(zone).tableRows;
    }

    /// An expression's bounds in each zone. Pooled zones share one object.
    Bounds[] bounds(Expression expression) {
        return bounds.computeIfAbsent(
                expression,
                _ -> {
                    Bounds[] all = new Bounds[zones.size()];
                    if (expression.type().isComparable()
                            && expression.type().elements().isEmpty()) {
                        RankedValues values = sample.ranked(expression);
                        Scratch scratch = new Scratch();
                        pools.forEach(pool -> fill(all, values, pool, scratch));
                    } else {
                        Arrays.fill(all, Bounds.unknown(expression.type()));
                    }
                    return all;
                });
    }

    private void fill(Bounds[] all, RankedValues values, Pool pool, Scratch scratch) {
        int from = zones.get(pool.first).from;
        Cell last = zones.get(pool.end - 1);
        boolean single = pool.end - pool.first == 1;
        if (!single && !values.isScattered(order, from, last.to)) {
            int middle = (pool.first + pool.end) / 2;
            fill(all, values, new Pool(pool.first, middle, false), scratch);
            fill(all, values, new Pool(middle, pool.end, false), scratch);
            return;
        }
        int to = single && !sample.isWhole() ? Math.min(last.partitionEnd, last.to + 1) : last.to;
        StatisticsBuilder statistics = new StatisticsBuilder(values.type());
        statistics.addRows(
                values.values().gather(Arrays.copyOfRange(order, from, to), to - from, scratch),
                scratch);
        scratch.release(0);
        Bounds found = statistics.build().bounds(0);
        boolean coded =
                values.type().lane() == Lane.BYTES
                        && values.distinct() <= Math.min(MOST_CODED_VALUES, sample.size() / 2)
                        && !(found.range() instanceof Range.None);
        Vector listed =
                !pool.full ? null : coded ? values.distinctIn(order, from, to) : found.values();
        Arrays.fill(
                all,
                pool.first,
                pool.end,
                new Bounds(found.mayBeNull(), found.range(), listed, null));
    }
}
