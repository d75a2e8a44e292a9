package io.coppice.sql.optimise;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Computes small values of large ones before an operator holds its rows, so that the large ones
/// need not be held: `SELECT length(tags) FROM t ORDER BY x` sorts lengths, and not arrays. Full
/// sorts, windows and the built sides of joins hold rows.
final class NarrowHeldRows {
    /// A sort that wants no more rows than this keeps only those.
    private static final long TOP_ROWS = Batch.ROWS;

    /// More values than this are no smaller than what they come from.
    private static final int MOST_VALUES = 8;

    /// In nanoseconds. Such a call costs less than holding its argument, even if its row is
    /// dropped.
    private static final int CHEAP = 20;

    private final NewColumns columns;
    private final Estimator estimator = new Estimator();

    NarrowHeldRows(NewColumns columns) {
        this.columns = columns;
    }

    Plan apply(Plan original) {
        Plan plan = original.mapInputs(this::apply);
        return plan instanceof Plan.Project || plan instanceof Plan.Aggregate
                ? new Descent(plan.inputs().getFirst()).through(plan, List.of(), false)
                : plan;
    }

    /// The way down from one operator whose expressions are all that is wanted of its input.
    private final class Descent {
        private final Plan top;
        private final Map<Expression, Column> computed = new HashMap<>();

        Descent(Plan top) {
            this.top = top;
        }

        /// @param uses the expressions of the operators above
        /// @param held whether one of those holds the rows
        Plan through(Plan plan, List<Expression> uses, boolean held) {
            List<Expression> all = Plans.concat(uses, plan.expressions());
            return restated(plan.mapInputs(input -> down(input, all, held)));
        }

        private Plan restated(Plan plan) {
            return computed.isEmpty()
                    ? plan
                    : Plans.withExpressions(plan, value -> Rewrites.replace(value, computed));
        }

        private Plan down(Plan plan, List<Expression> uses, boolean held) {
            Optimiser.checkAlive();
            return switch (plan) {
                case Plan.Filter _, Plan.Limit _ -> through(plan, uses, held);
                case Plan.Window _ -> through(plan, uses, true);
                case Plan.Sort sort when sort.limit() < 0 || sort.limit() > TOP_ROWS ->
                        through(plan, uses, true);
                case Plan.Join join when ReorderJoins.isMovable(join) -> join(join, uses, held);
                default -> held ? narrowed(plan, uses) : plan;
            };
        }

        private Plan join(Plan.Join join, List<Expression> uses, boolean held) {
            List<Expression> all = Plans.concat(uses, join.expressions());
            int before = computed.size();
            Plan left = down(join.left(), all, held);
            Plan right = down(join.right(), all, true);
            return computed.size() == before
                    ? join
                    : restated(
                            new Plan.Join(
                                    join.kind(),
                                    left,
                                    right,
                                    join.leftKeys(),
                                    join.rightKeys(),
                                    join.residual(),
                                    Assignment.identities(
                                            Plans.concat(left.output(), right.output()))));
        }

        private Plan narrowed(Plan plan, List<Expression> uses) {
            Set<Column> available = new HashSet<>(plan.output());
            if (available.stream().allMatch(column -> bulk(column) == 0)) {
                return plan;
            }
            Set<Expression> values = new LinkedHashSet<>();
            Set<Column> heldAnyway = new HashSet<>();
            Deque<Expression> open = new ArrayDeque<>(uses);
            Set<Expression> seen = new HashSet<>();
            while (!open.isEmpty()) {
                switch (open.pop()) {
                    case Call call when narrows(call, available) && isWorthComputing(call, plan) ->
                            values.add(call);
                    case Call call when seen.add(call) -> open.addAll(call.arguments());
                    case Column column when bulk(column) > 0 -> heldAnyway.add(column);
                    default -> {}
                }
            }
            values.removeIf(value -> !Collections.disjoint(heldAnyway, value.columns()));
            if (values.isEmpty() || values.size() > MOST_VALUES) {
                return plan;
            }
            List<Assignment> assignments = values.stream().map(columns::assign).toList();
            assignments.forEach(
                    assignment -> computed.put(assignment.value(), assignment.target()));
            return Plans.extend(plan, assignments);
        }

        /// Whether it is cheap, or would be computed for most of these rows anyway.
        private boolean isWorthComputing(Call call, Plan plan) {
            return Costs.nanoseconds(List.of(call)) <= CHEAP
                    || 2 * estimator.of(top).likelyRows() >= estimator.of(plan).likelyRows();
        }
    }

    private static boolean narrows(Call call, Set<Column> available) {
        Set<Column> read = call.columns();
        return call.movable()
                && available.containsAll(read)
                && read.stream().anyMatch(column -> bulk(column) > bulk(call));
    }

    /// Ranks values by the room that they are likely to take.
    private static int bulk(Expression value) {
        return switch (value.type().lane()) {
            case LIST, TUPLE -> 2;
            case BYTES -> 1;
            default -> 0;
        };
    }
}
