package io.coppice.engine.operator;

import io.coppice.core.aggregate.Summary;
import io.coppice.core.bounds.Verdict;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.scan.ExactZone;
import io.coppice.storage.scan.Facts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Adds a zone to its group from statistics alone, where they tell all that the aggregates need:
/// the keys are constant over it, each condition holds always or never, and each argument is a bare
/// column.
final class ZoneAggregator implements Predicate<ExactZone> {
    private final GroupTable table;
    private final List<BoundsEvaluator> keys;
    private final List<ZoneCall> calls;

    private record ZoneCall(
            Summary.Need need, @Nullable Column argument, @Nullable BoundsEvaluator condition) {}

    ZoneAggregator(
            Plan.Aggregate plan, GroupTable table, UnaryOperator<Expression> toTable, Facts facts) {
        this.table = table;
        keys =
                plan.keys().stream()
                        .map(key -> facts.evaluator(toTable.apply(key.value())))
                        .toList();
        calls =
                plan.calls().stream()
                        .map(call ->
                                new ZoneCall(
                                        call.function().summaryNeed(),
                                        countsRows(call)
                                                ? null
                                                : (Column)
                                                        toTable.apply(call.arguments().getFirst()),
                                        call.condition() == null
                                                ? null
                                                : facts.evaluator(toTable.apply(call.condition()))))
                        .toList();
    }

    static boolean suits(Plan.Aggregate plan) {
        return plan.input() instanceof Plan.Scan
                && plan.calls().stream()
                        .allMatch(call ->
                                countsRows(call)
                                        || (call.function().summaryNeed()
                                                        != Summary.Need.ROWS_THEMSELVES
                                                && call.arguments().getFirst() instanceof Column));
    }

    private static boolean countsRows(AggregateCall call) {
        return call.function().summaryNeed() == Summary.Need.COUNT
                && call.arguments().stream().noneMatch(argument -> argument.type().nullable());
    }

    @Override
    public boolean test(ExactZone zone) {
        List<Vector> key = new ArrayList<>(keys.size());
        for (BoundsEvaluator evaluator : keys) {
            Vector value = evaluator.constant(zone);
            if (value == null) {
                return false;
            }
            key.add(value);
        }
        Map<Integer, Summary> summaries = new HashMap<>();
        for (int i = 0; i < calls.size(); i++) {
            ZoneCall call = calls.get(i);
            Verdict verdict =
                    call.condition == null ? Verdict.ALWAYS : call.condition.verdict(zone);
            if (verdict == Verdict.NEVER
                    || (call.argument != null && zone.valueCount(call.argument) == 0)) {
                continue;
            }
            Summary summary =
                    call.argument == null
                            ? new Summary(zone.rows(), null, 0, 0)
                            : zone.summary(call.argument, call.need);
            if (verdict == Verdict.MAYBE || summary == null) {
                return false;
            }
            summaries.put(i, summary);
        }
        int group = table.groupOf(key, Scratch.HEAP);
        summaries.forEach((call, summary) -> table.accumulator(call).addSummary(group, summary));
        table.account();
        return true;
    }
}
