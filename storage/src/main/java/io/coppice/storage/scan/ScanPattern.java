package io.coppice.storage.scan;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// What a finished scan asked of its table, in a form that holds on to no data and can be asked
/// again, of another layout too.
///
/// @param question the part that equal scans share
/// @param matchingGranules the granules that were read and had a matching row
public record ScanPattern(long tableId, Question question, long matchingGranules) {
    /// A filter that is larger, such as a join's many keys, is left out.
    private static final int MOST_FILTER_BYTES = 16 << 10;

    private static final int BYTES_OF_NODE = 96;

    /// What decides which granules a scan reads.
    ///
    /// @param filters the conjuncts and the hints
    /// @param cutoff where a top-k ended
    /// @param constants if present, a granule that matches wholly is not read where each of these
    ///   has one value
    /// @param mostRows what a scan read until its limit was met, and else [Long#MAX_VALUE]
    public record Question(
            List<Expression> filters,
            @Nullable Cutoff cutoff,
            @Nullable List<Expression> constants,
            long mostRows) {}

    /// A top-k's first key, and its value in the last row wanted. Only granules that can beat it
    /// need be read.
    public record Cutoff(Expression key, boolean descending, Literal value) {}

    public static ScanPattern of(ScanReport report) {
        ScanRequest request = report.request();
        List<Expression> constants =
                request.goal() instanceof Goal.Totals totals
                        ? totals.constants()
                        : request.output().isEmpty() ? List.of() : null;
        boolean stoppedEarly =
                request.goal() instanceof Goal.FewRows && report.unvisitedGranules() > 0;
        return new ScanPattern(
                request.table().id(),
                new Question(
                        request.filters().stream().filter(ScanPattern::isSmall).toList(),
                        cutoff(request.goal()),
                        constants != null && constants.stream().allMatch(ScanPattern::isSmall)
                                ? constants
                                : null,
                        stoppedEarly ? report.readRows() : Long.MAX_VALUE),
                report.readGranules() - report.vainGranules());
    }

    private static @Nullable Cutoff cutoff(Goal goal) {
        Goal.FirstRows first = goal.first();
        if (first == null) {
            return null;
        }
        Goal.Threshold last = first.threshold().get();
        Expression key = first.keys().getFirst();
        return last == null || last.keys().getFirst().isNull(0) || !isSmall(key)
                ? null
                : new Cutoff(
                        key,
                        first.orders().getFirst().descending(),
                        Literal.ofRow(key.type(), last.keys().getFirst(), 0));
    }

    /// Whether the filters name unique keys, which the key index finds in any layout.
    public static boolean namesUniqueKeys(TableVersion table, List<Expression> filters) {
        return PinnedKeys.of(ScanRequest.of(table, List.of(), filters)) != null;
    }

    /// About how much memory this keeps.
    public long byteSize() {
        long size = BYTES_OF_NODE;
        for (Expression filter : question.filters) {
            size += size(filter, 0);
        }
        if (question.constants != null) {
            for (Expression constant : question.constants) {
                size += size(constant, 0);
            }
        }
        return question.cutoff == null
                ? size
                : size + size(question.cutoff.key, 0) + size(question.cutoff.value, 0);
    }

    public static boolean isSmall(Expression expression) {
        return size(expression, 0) <= MOST_FILTER_BYTES;
    }

    /// Adds an expression's size to `before`. It gives up beyond the limit, since shared branches
    /// can make a walk very long.
    static long size(Expression expression, long before) {
        long size = before + BYTES_OF_NODE;
        if (expression instanceof Literal literal) {
            // A kernel may keep a second copy, as IN does in its set.
            return size + 2 * literal.value().byteSize();
        }
        if (expression instanceof Call call) {
            for (int i = 0; i < call.arguments().size() && size <= MOST_FILTER_BYTES; i++) {
                size = size(call.arguments().get(i), size);
            }
        }
        return size;
    }
}
