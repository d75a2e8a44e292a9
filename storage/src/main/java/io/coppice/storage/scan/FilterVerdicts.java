package io.coppice.storage.scan;

import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Verdict;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.type.Lane;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Gives one filter's verdict for any zone.
///
/// Filters over one column are also judged together, where a zone lists that column's values. Of a
/// zone that holds 200 and 500, neither `status >= 400` nor `status < 500` can say NEVER alone.
final class FilterVerdicts {
    private static final int MOST_JOINED = 16;

    private final BoundsEvaluator evaluator;
    private final @Nullable DictionaryVerdicts dictionaries;
    private final @Nullable Column column;
    private final boolean indexed;
    private final @Nullable BoundsEvaluator narrowed;
    private final @Nullable FilterVerdicts joint;

    /// @param earlier the scan's filters before this one
    FilterVerdicts(Expression filter, List<Expression> earlier, Facts facts) {
        evaluator = facts.evaluator(filter);
        column = soleColumn(filter);
        Expression listed =
                facts.indexUses().isEmpty() ? filter : NarrowRanges.listed(filter, earlier);
        narrowed = listed.equals(filter) ? null : facts.evaluator(listed);
        indexed = column != null && facts.indexes(column);
        dictionaries =
                column != null && column.type().lane() == Lane.BYTES
                        ? new DictionaryVerdicts(filter, column)
                        : null;
        List<Expression> together = new ArrayList<>();
        for (Expression other :
                earlier.subList(Math.max(0, earlier.size() - MOST_JOINED), earlier.size())) {
            if (column != null && column.equals(soleColumn(other))) {
                together.add(other);
            }
        }
        together.add(filter);
        joint =
                together.size() == 1
                        ? null
                        : new FilterVerdicts(
                                FunctionRegistry.builtIn()
                                        .call(
                                                "and",
                                                together,
                                                FunctionContext.inZone(ZoneOffset.UTC)),
                                List.of(),
                                facts);
    }

    /// The one stored column that a filter reads, if it is safe to run on values that no wanted row
    /// has.
    private static @Nullable Column soleColumn(Expression filter) {
        List<Column> columns = List.copyOf(filter.columns());
        return columns.size() == 1 && columns.getFirst().id() >= 0 && filter.movable()
                ? columns.getFirst()
                : null;
    }

    /// NEVER may rest on the earlier filters too.
    Verdict verdict(TableZone zone) {
        if (narrowed != null && narrowed.verdict(zone) == Verdict.NEVER) {
            return Verdict.NEVER;
        }
        if (column == null || !(zone instanceof GranulesZone granules)) {
            return evaluator.verdict(zone);
        }
        // An index is asked first, since the other way runs the filter on a whole dictionary.
        Verdict bounded = indexed ? evaluator.verdict(zone) : null;
        if (bounded == Verdict.NEVER) {
            return bounded;
        }
        Verdict exact = dictionaries == null ? null : dictionaries.verdict(granules);
        Verdict own = exact != null ? exact : bounded != null ? bounded : evaluator.verdict(zone);
        boolean listed =
                own == Verdict.MAYBE
                        && joint != null
                        && zone.statistics(column.id()).listsEntries(zone.index);
        return listed && requireNonNull(joint).verdict(zone) == Verdict.NEVER ? Verdict.NEVER : own;
    }

    List<String> functionsWithoutRule() {
        return evaluator.functionsWithoutRule();
    }
}
