package io.coppice.sql.optimise;

import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.WindowCall;

/// Tells the operators under a limit how many rows are wanted: a sort becomes a top-k, and each
/// branch of a union gets a limit of its own.
final class PushLimits {
    private PushLimits() {}

    static Plan apply(Plan plan) {
        if (plan instanceof Plan.Limit limit && limit.offset() + limit.limit() < Long.MAX_VALUE) {
            return new Plan.Limit(
                    first(limit.input(), limit.offset() + limit.limit()),
                    limit.offset(),
                    limit.limit());
        }
        return plan.mapInputs(PushLimits::apply);
    }

    /// A plan that gives at least the first `rows` rows of this one.
    private static Plan first(Plan plan, long rows) {
        return switch (plan) {
            case Plan.Sort sort ->
                    new Plan.Sort(
                            apply(sort.input()),
                            sort.keys(),
                            sort.limit() < 0 ? rows : Math.min(rows, sort.limit()));
            case Plan.Project project -> project.mapInputs(input -> first(input, rows));
            case Plan.Limit limit ->
                    apply(
                            new Plan.Limit(
                                    limit.input(), limit.offset(), Math.min(rows, limit.limit())));
            case Plan.Union union -> union.mapInputs(input -> limited(input, rows));
            case Plan.Window window when onlyNumbers(window) ->
                    window.mapInputs(input -> limited(input, rows));
            default -> apply(plan);
        };
    }

    /// Whether it numbers the rows as they come, so that no later row changes an earlier one's
    /// result.
    private static boolean onlyNumbers(Plan.Window window) {
        return window.partition().isEmpty()
                && window.order().isEmpty()
                && window.calls().stream()
                        .allMatch(call -> call.function() == WindowCall.Ranking.ROW_NUMBER);
    }

    private static Plan limited(Plan plan, long rows) {
        return plan instanceof Plan.Project project
                ? project.mapInputs(input -> limited(input, rows))
                : new Plan.Limit(first(plan, rows), 0, rows);
    }
}
