package io.coppice.engine.rollup;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The plans that give the groups of a [Shape]: of all its rows, of some keys, or of what has
/// changed. Each is optimised once, and run for many commits.
///
/// The change of a join is a sum with a term for each table that has changed:
///
/// ```
/// Δ(A ⋈ B ⋈ C) = ΔA ⋈ B' ⋈ C'  +  A ⋈ ΔB ⋈ C'  +  A ⋈ B ⋈ ΔC
/// ```
///
/// where `A` is the table before the commit, and `A'` after it. A row of a term has the sign of its
/// row of the delta. The delta is the join's build side, so its keys skip the other tables' data.
final class RowPlans {
    private static final int NO_DELTA = -1;

    /// What the optimiser is told of a delta's size.
    private static final long DELTA_ROWS = 100;

    /// @param sizes of the inputs when it was planned
    private record Prepared(Plan rows, List<Slot> slots, List<Long> sizes) {}

    private final Shape shape;
    private final Column sign;
    private final Map<Integer, Prepared> prepared = new HashMap<>();

    RowPlans(Shape shape) {
        this.shape = shape;
        sign = shape.make().column(DataType.INT64);
    }

    /// Hands over all groups, a batch at a time.
    void all(Snapshot now, QueryContext context, Consumer<Batch> consumer) {
        run(
                NO_DELTA,
                now,
                now,
                null,
                rows -> new Executor(context).stream(groups(rows, shape.keys()), consumer));
    }

    /// Hands over the groups with some keys, and perhaps others.
    ///
    /// @param wanted flat, and begins with the keys
    void some(Batch wanted, Snapshot now, QueryContext context, Consumer<Batch> consumer) {
        List<Expression> left = new ArrayList<>();
        List<Column> right = new ArrayList<>();
        List<Vector> values = new ArrayList<>();
        for (int i = 0; i < shape.keys().size(); i++) {
            Expression key = shape.keys().get(i).value();
            // A join pairs neither NULL nor NaN with itself.
            if (wanted.column(i).nullCount() == 0
                    && !key.type().isFloat()
                    && !key.type().isComposite()) {
                left.add(key);
                right.add(new Column(-1 - i, "", key.type()));
                values.add(wanted.column(i));
            }
        }
        Slot keys = new Slot(right, wanted.rows());
        keys.fill(new Batch(values, wanted.rows()));
        run(
                NO_DELTA,
                now,
                now,
                null,
                rows -> {
                    Plan matching =
                            left.isEmpty()
                                    ? rows
                                    : new Plan.Join(
                                            Plan.Join.Kind.SEMI,
                                            rows,
                                            Plans.scanOf(keys, right),
                                            left,
                                            List.copyOf(right),
                                            null,
                                            Assignment.identities(rows.output()));
                    new Executor(context).stream(groups(matching, shape.keys()), consumer);
                });
    }

    /// Hands over the groups of one term. The added and the removed rows of a key are two groups,
    /// and each has its sign before its keys.
    ///
    /// @param delta the input's [used][Shape#used] columns, and the signs
    void changed(
            int input,
            Batch delta,
            Snapshot before,
            Snapshot now,
            QueryContext context,
            Consumer<Batch> consumer) {
        run(
                input,
                before,
                now,
                delta,
                rows ->
                        new Executor(context)
                                .stream(
                                        groups(
                                                rows,
                                                Plans.concat(
                                                        List.of(Assignment.identity(sign)),
                                                        shape.keys())),
                                        consumer));
    }

    private Plan groups(Plan rows, List<Assignment> keys) {
        return new Plan.Aggregate(
                rows, keys, shape.measures().all().stream().map(Measures.Measure::call).toList());
    }

    private void run(
            int changed,
            Snapshot before,
            Snapshot now,
            @Nullable Batch delta,
            Consumer<Plan> runner) {
        List<TableVersion> tables =
                IntStream.range(0, shape.inputs().size())
                        .mapToObj(i ->
                                requireNonNull(
                                        (i < changed ? before : now)
                                                .table(shape.inputs().get(i).table().id())))
                        .toList();
        List<Long> sizes =
                tables.stream().map(table -> Math.max(DELTA_ROWS, table.liveRows())).toList();
        Prepared plan = prepared.get(changed);
        if (plan == null || hasOutgrown(plan.sizes, sizes)) {
            plan = prepare(changed, sizes);
            prepared.put(changed, plan);
        }
        try {
            for (int i = 0; i < tables.size(); i++) {
                if (i == changed) {
                    plan.slots.get(i).fill(requireNonNull(delta));
                } else {
                    plan.slots.get(i).fill(tables.get(i));
                }
            }
            runner.accept(plan.rows);
        } finally {
            plan.slots.forEach(Slot::clear);
        }
    }

    /// Whether the order of the joins may no longer suit the tables.
    private static boolean hasOutgrown(List<Long> planned, List<Long> now) {
        return IntStream.range(0, now.size())
                .anyMatch(i -> now.get(i) > 4 * planned.get(i) || planned.get(i) > 4 * now.get(i));
    }

    private Prepared prepare(int changed, List<Long> sizes) {
        List<Slot> slots = new ArrayList<>();
        Plan rows =
                Plans.replaceScans(
                        shape.rows(),
                        _ -> {
                            int place = slots.size();
                            Shape.Input input = shape.inputs().get(place);
                            List<Column> used = shape.used(input);
                            Slot slot =
                                    place == changed
                                            ? new Slot(
                                                    Plans.concat(used, List.of(sign)), DELTA_ROWS)
                                            : new Slot(used, sizes.get(place) + 1);
                            slots.add(slot);
                            return scan(input, slot, place == changed);
                        });
        Set<Column> needed = Rewrites.columns(groups(rows, shape.keys()).expressions());
        if (changed != NO_DELTA) {
            rows = signed(rows);
            needed.add(sign);
        }
        Plan kept =
                new Plan.Project(
                        rows,
                        Assignment.identities(
                                rows.output().stream().filter(needed::contains).toList()));
        return new Prepared(
                Optimiser.optimise(kept, shape.make().context(), shape.isStandard(), () -> {}),
                slots,
                sizes);
    }

    /// The columns that the slot lacks are constants, which nothing reads.
    private Plan scan(Shape.Input input, Slot slot, boolean signed) {
        List<Column> used = shape.used(input);
        List<Column> read =
                new ArrayList<>(
                        used.stream().map(column -> shape.make().column(column.type())).toList());
        List<Assignment> all = new ArrayList<>();
        input.stored()
                .forEach((column, stored) ->
                        all.add(
                                new Assignment(
                                        column,
                                        used.contains(stored)
                                                ? read.get(used.indexOf(stored))
                                                : Expressions.unread(column.type()))));
        if (signed) {
            read.add(sign);
        }
        return new Plan.Project(Plans.scanOf(slot, read), all);
    }

    /// The plan with the delta's sign passed up through its operators.
    private Plan signed(Plan original) {
        Plan plan = original.mapInputs(this::signed);
        if (plan.inputs().stream().noneMatch(input -> input.output().contains(sign))) {
            return plan;
        }
        List<Assignment> passed = List.of(Assignment.identity(sign));
        return switch (plan) {
            case Plan.Project project ->
                    new Plan.Project(project.input(), Plans.concat(project.assignments(), passed));
            case Plan.Join join ->
                    new Plan.Join(
                            join.kind(),
                            join.left(),
                            join.right(),
                            join.leftKeys(),
                            join.rightKeys(),
                            join.residual(),
                            Plans.concat(join.outputs(), passed));
            default -> plan;
        };
    }
}
