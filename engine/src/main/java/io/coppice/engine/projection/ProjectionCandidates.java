package io.coppice.engine.projection;

import io.coppice.core.aggregate.Phase;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.engine.catalog.DeclaredProjections;
import io.coppice.engine.source.StoredSource;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.projection.Projection;
import io.coppice.storage.scan.ScanPattern;
import io.coppice.storage.scan.ScanReport;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Finds the projection that would have spared an aggregation most of the rows that it read.
///
/// It has the query's keys and aggregates. A filter adds a key, unless statistics settled it for
/// most granules, as they do a range of the sort key. For `level = 'error'` that key is `level`, so
/// that other constants gain too. For `body LIKE '%oom%'` it is the filter itself.
final class ProjectionCandidates {
    private static final int LEAST_GRANULES = 8;
    private static final int FEW_VALUES = 4096;

    /// Statistics settle a filter if they leave it open for at most one in so many granules.
    private static final int SETTLED_SHARE = 4;

    /// Their result depends on the order of the rows no more than it does among a query's threads.
    private static final Pattern ORDER_FREE =
            Pattern.compile(
                    "(count|_?sum|_wideSum|sumWithOverflow|_?avg|min|max|arg(Min|Max)|groupBit(And|Or|Xor)|(var|stddev)(Pop|Samp)|uniq(Exact|Combined)?|quantiles?Exact)(If|Distinct|OrNull|Array)*");

    private ProjectionCandidates() {}

    static @Nullable Projection of(Plan.Aggregate aggregate, Plan.Scan scan, ScanReport report) {
        // Where most granules are read in vain, an index serves better, and for any constant.
        if (report.readGranules() < LEAST_GRANULES
                || 2 * report.vainGranules() > report.readGranules()) {
            return null;
        }
        UnaryOperator<Expression> toTable = ((StoredSource) scan.table()).toTable(scan);
        Set<Expression> keys = new LinkedHashSet<>();
        aggregate.keys().forEach(key -> keys.add(toTable.apply(key.value())));
        for (int i = 0; i < scan.conjuncts().size(); i++) {
            Expression filter = scan.conjuncts().get(i);
            if (report.filters().get(i).undecidedGranules() * SETTLED_SHARE > report.readGranules()
                    && !isOver(toTable.apply(filter), keys)) {
                keys.add(toTable.apply(keyFor(filter, scan)));
            }
        }
        keys.removeIf(Literal.class::isInstance);
        for (AggregateCall call : aggregate.calls()) {
            if ((call.function() instanceof Phase phase && !phase.isFirst())
                    || !ORDER_FREE.matcher(call.function().signature().function()).matches()) {
                return null;
            }
        }
        // The order of a select list makes no other projection.
        List<Projection.Measure> measures =
                aggregate.calls().stream()
                        .map(call -> DeclaredProjections.measure(call.map(toTable)))
                        .distinct()
                        .sorted(Comparator.comparing(measure -> measure.function().head()))
                        .toList();
        if (!Stream.concat(
                        keys.stream(),
                        measures.stream().flatMap(measure -> measure.inputs().stream()))
                .allMatch(ScanPattern::isSmall)) {
            return null;
        }
        Projection wanted =
                new Projection(
                        Projection.Form.GROUPED_IF_SMALL, List.copyOf(keys), keys.size(), measures);
        return wanted.isStorable() ? wanted : null;
    }

    private static boolean isOver(Expression value, Set<Expression> keys) {
        return value instanceof Literal
                || keys.contains(value)
                || (value instanceof Call call
                        && call.arguments().stream().allMatch(argument -> isOver(argument, keys)));
    }

    /// What a filter compares with constants, if that likely has few values, or else the filter.
    private static Expression keyFor(Expression filter, Plan.Scan scan) {
        List<Expression> operands =
                filter instanceof Call call
                        ? call.arguments().stream()
                                .filter(argument -> !(argument instanceof Literal))
                                .toList()
                        : List.of();
        if (operands.size() != 1
                || operands.getFirst().type().isComposite()
                || operands.getFirst().type().isFloat()) {
            return filter;
        }
        Expression operand = operands.getFirst();
        double distinct = Optimiser.profile(operand, scan).distinct();
        // Little is known of a map's value or a document's path. Those that people test for
        // equality and that most granules have are few.
        boolean guessed =
                operand instanceof Call
                        && Set.of("equals", "notEquals", "in", "notIn")
                                .contains(((Call) filter).name());
        return distinct <= FEW_VALUES || guessed ? operand : filter;
    }
}
