package io.coppice.engine.aggregate;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.Summary;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.bounds.Verdict;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.scan.ExactZone;
import io.coppice.storage.scan.Facts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Adds a zone to its group from statistics alone, where they tell all that the aggregates need:
/// the keys are constant over it, each condition holds always or never, and each argument is a bare
/// column, is constant too, or has an extreme that the ends of its column reach.
final class ZoneAggregator implements Predicate<ExactZone> {
    private static final Summary NO_VALUES = new Summary(0, null, 0, 0);

    private final @Nullable GroupTable table;
    private final List<BoundsEvaluator> keys;
    private final List<ZoneCall> calls;

    /// @param argument over the table's columns, or absent where only rows are counted
    private record ZoneCall(
            Summary.Need need,
            @Nullable Expression argument,
            @Nullable BoundsEvaluator computed,
            @Nullable Evaluator atEnds,
            @Nullable BoundsEvaluator condition) {
        static ZoneCall of(AggregateCall call, UnaryOperator<Expression> toTable, Facts facts) {
            Summary.Need need = call.function().summaryNeed();
            boolean countsRows =
                    need == Summary.Need.COUNT
                            && call.arguments().stream()
                                    .noneMatch(argument -> argument.type().nullable());
            Expression argument = countsRows ? null : toTable.apply(call.arguments().getFirst());
            return new ZoneCall(
                    need,
                    argument,
                    argument == null || argument instanceof Column
                            ? null
                            : facts.evaluator(argument),
                    argument != null
                                    && (need == Summary.Need.MIN || need == Summary.Need.MAX)
                                    && argument.deterministic()
                                    && argument.columns().size() == 1
                                    && !argument.type().isFloat()
                                    && argument.type().elements().isEmpty()
                            ? new Evaluator(List.of(argument), List.copyOf(argument.columns()))
                            : null,
                    call.condition() == null
                            ? null
                            : facts.evaluator(toTable.apply(call.condition())));
        }

        /// What the zone adds, or `null` if only its rows can tell.
        @Nullable Summary summarise(ExactZone zone) {
            Verdict verdict = condition == null ? Verdict.ALWAYS : condition.verdict(zone);
            if (verdict != Verdict.ALWAYS) {
                return verdict == Verdict.NEVER ? NO_VALUES : null;
            }
            if (argument == null) {
                return new Summary(zone.rows(), null, 0, 0);
            }
            if (argument instanceof Column column) {
                return zone.valueCount(column) == 0 ? NO_VALUES : zone.summary(column, need);
            }
            Vector value = requireNonNull(computed).constant(zone);
            return value == null
                    ? extreme(argument, computed.bounds(zone), zone)
                    : repeated(argument.type(), value, zone.rows());
        }

        /// A function of one column has its bound for an extreme, if the column's least or greatest
        /// value reaches that.
        private @Nullable Summary extreme(Expression function, Bounds bounds, ExactZone zone) {
            if (atEnds == null || bounds.range() instanceof Range.None) {
                return null;
            }
            Column column = function.columns().iterator().next();
            Vector ends = Ranges.ends(bounds.range());
            if (ends == null || zone.valueCount(column) == 0) {
                return null;
            }
            for (Summary.Need end : List.of(Summary.Need.MIN, Summary.Need.MAX)) {
                Summary known = zone.summary(column, end);
                Vector value =
                        known == null ? null : valueAt(atEnds, requireNonNull(known.extreme()));
                if (value != null
                        && !value.isNull(0)
                        && SortOrder.ascending(function.type())
                                        .compare(
                                                value,
                                                0,
                                                ends,
                                                need == Summary.Need.MAX ? ends.size() - 1 : 0)
                                == 0) {
                    return new Summary(1, value.withValidity(null, Scratch.HEAP), 0, 0);
                }
            }
            return null;
        }

        private static @Nullable Vector valueAt(Evaluator function, Vector argument) {
            try {
                return function.evaluate(new Batch(List.of(argument), 1), Scratch.HEAP)
                        .column(0)
                        .flat(Scratch.HEAP);
            } catch (CoppiceException leftToTheRows) {
                return null;
            }
        }

        private @Nullable Summary repeated(DataType type, Vector value, long rows) {
            if (value.isNull(0)) {
                return NO_VALUES;
            }
            if (need != Summary.Need.SUM) {
                return new Summary(rows, value.withValidity(null, Scratch.HEAP), 0, 0);
            }
            if (!(value instanceof LongVector longs)) {
                return null;
            }
            long each = longs.values()[0];
            return new Summary(
                    rows,
                    null,
                    type.ordersUnsigned()
                            ? Math.unsignedMultiplyHigh(each, rows)
                            : Math.multiplyHigh(each, rows),
                    each * rows);
        }
    }

    /// @param table `null` to only tell which zones it could add
    ZoneAggregator(
            Plan.Aggregate plan,
            @Nullable GroupTable table,
            UnaryOperator<Expression> toTable,
            Facts facts) {
        this.table = table;
        keys =
                plan.keys().stream()
                        .map(key -> facts.evaluator(toTable.apply(key.value())))
                        .toList();
        calls = plan.calls().stream().map(call -> ZoneCall.of(call, toTable, facts)).toList();
    }

    /// What must have one value over a zone. Statistics hold no sum of floats.
    static List<Expression> constants(Plan.Aggregate plan) {
        List<Expression> constants = new ArrayList<>(Assignment.values(plan.keys()));
        for (AggregateCall call : plan.calls()) {
            for (Expression input : call.inputs()) {
                Summary.Need need = call.function().summaryNeed();
                boolean summarised =
                        input instanceof Column
                                ? need != Summary.Need.SUM || !input.type().isFloat()
                                : need == Summary.Need.COUNT && !input.type().nullable();
                if (!summarised || input.equals(call.condition())) {
                    constants.add(input);
                }
            }
        }
        return constants;
    }

    static boolean suits(Plan.Aggregate plan) {
        return plan.calls().stream()
                .allMatch(call -> call.function().summaryNeed() != Summary.Need.ROWS_THEMSELVES);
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
        List<Summary> summaries = new ArrayList<>(calls.size());
        for (ZoneCall call : calls) {
            Summary summary = call.summarise(zone);
            if (summary == null) {
                return false;
            }
            summaries.add(summary);
        }
        if (table == null) {
            return true;
        }
        int group = table.groupOf(key, Scratch.HEAP);
        for (int call = 0; call < calls.size(); call++) {
            if (summaries.get(call).count() > 0) {
                table.accumulator(call).addSummary(group, summaries.get(call));
            }
        }
        table.account();
        return true;
    }
}
