package io.coppice.engine.rollup;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.key.FoundRows;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.KeyBatch;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import io.coppice.storage.write.TableWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Stages the stored groups of one [Shape]: all anew, or those that a commit changes.
///
/// The changed rows are grouped, the stored groups with the same keys are looked up and marked, and
/// both are merged. A group whose measures do not follow from that is computed from its rows.
final class GroupUpdates {
    /// Outweighs any number of [rivals][Measures.Rule#RIVALS].
    private static final long RIVAL_REMOVED = -(1L << 48);

    private final Shape shape;
    private final RowPlans plans;
    private final int keys;
    private final List<Measures.Measure> measures;
    private final List<DataType> types;
    private final Slot partials;
    private final Plan merge;
    private final List<Column> signedLayout;

    /// A term's columns with its numerics negated, if it has any.
    private final @Nullable List<Expression> negation;

    /// For each sum of numerics, whether it is NaN or infinite.
    private final List<Expression> notFinite = new ArrayList<>();

    GroupUpdates(Shape shape) {
        this.shape = shape;
        plans = new RowPlans(shape);
        keys = shape.keys().size();
        measures = shape.measures().all();
        types = shape.columns().stream().map(Column::type).toList();
        partials = new Slot(shape.columns(), 1);
        merge =
                new Plan.Aggregate(
                        Plans.scanOf(partials, shape.columns()),
                        shape.keys().stream()
                                .map(key -> shape.make().assign(key.target()))
                                .toList(),
                        measures.stream()
                                .filter(measure -> measure.rule() != Measures.Rule.RECOMPUTED)
                                .map(this::merging)
                                .toList());
        Expressions make = shape.make();
        Column sign = make.column(DataType.INT64);
        signedLayout = Plans.concat(List.of(sign), shape.columns());
        List<Expression> negated = new ArrayList<>(signedLayout);
        for (Measures.Measure measure : measures) {
            if (measure.rule() == Measures.Rule.ADDED_IF_FINITE) {
                Column sum = measure.column();
                negated.set(
                        signedLayout.indexOf(sum),
                        make.call("if", make.isPositive(sign), sum, make.routine("-", sum)));
                notFinite.add(
                        make.call(
                                "and",
                                make.call("isNotNull", sum),
                                make.call("isNull", make.routine("scale", sum))));
            }
        }
        negation = notFinite.isEmpty() ? null : negated;
    }

    Shape shape() {
        return shape;
    }

    private AggregateCall merging(Measures.Measure measure) {
        Column own = measure.column();
        List<Expression> arguments =
                switch (measure.rule()) {
                    case ADDED, ADDED_IF_FINITE, EXTREME, RECOMPUTED -> List.of(own);
                    case TIES, RIVALS -> List.of(requireNonNull(measure.extreme()).column(), own);
                    case CHOSEN -> List.of(own, requireNonNull(measure.extreme()).column());
                };
        BoundAggregate function =
                measure.call().function() instanceof Extremes extremes
                        ? extremes
                        : Expressions.aggregate(
                                measure.rule() == Measures.Rule.ADDED
                                        ? "sum"
                                        : measure.call().function().name(),
                                arguments.toArray(Expression[]::new));
        return new AggregateCall(shape.make().column(function.type()), function, arguments, null);
    }

    /// Replaces all groups with those of the tables as the transaction has them.
    void rebuild(long view, Transaction transaction, QueryContext context) {
        TableDefinition table =
                StoredGroups.emptied(
                        transaction, view, firstId -> StoredGroups.schema(shape, firstId));
        try (TableWriter writer = writer(table, transaction, context)) {
            plans.all(
                    transaction.snapshot(),
                    context,
                    groups -> writer.append(StoredGroups.keyed(groups.flat(Scratch.HEAP), keys)));
            writer.finish();
        }
    }

    /// Takes the groups from the transaction's base to what it has staged.
    ///
    /// @return false if the changes were not kept, and nothing is staged
    boolean follow(long view, PendingCommit commit, QueryContext context) {
        NetDeltas deltas = commit.deltas();
        // Other deltas cancel as they are grouped, at no cost.
        boolean cancels =
                shape.inputs().size() > 1
                        || !shape.isGrouped()
                        || shape.measures().has(Measures.Rule.RECOMPUTED)
                        || shape.measures().has(Measures.Rule.RIVALS);
        BatchBuilder groups = new BatchBuilder(types, 0);
        Reservation memory = new Reservation(context.memory(), "The changed groups of a view");
        for (int i = 0; i < shape.inputs().size(); i++) {
            Shape.Input input = shape.inputs().get(i);
            if (deltas.touches(input.table().id())) {
                Batch delta = deltas.of(input.table().id(), shape.used(input), cancels);
                if (delta == null) {
                    return false;
                }
                if (delta.rows() > 0) {
                    plans.changed(
                            i,
                            delta,
                            commit.transaction().base(),
                            commit.now(),
                            context,
                            changed -> {
                                groups.append(signed(changed), Scratch.HEAP);
                                memory.update(groups.byteSize());
                            });
                }
            }
        }
        if (groups.rows() > 0) {
            update(requireNonNull(commit.now().table(view)), groups, commit, context);
        }
        return true;
    }

    /// Some groups of a term without their signs, and with those of removed rows negated.
    private Batch signed(Batch given) {
        Batch term =
                negation == null
                        ? given
                        : new Evaluator(negation, signedLayout).evaluate(given, Scratch.HEAP);
        int rows = term.rows();
        long[] signs = term.column(0).longs(Scratch.HEAP);
        List<Vector> columns = new ArrayList<>(term.columns().subList(1, term.columns().size()));
        for (int i = 0; i < measures.size(); i++) {
            Measures.Rule rule = measures.get(i).rule();
            if (rule == Measures.Rule.ADDED
                    || rule == Measures.Rule.TIES
                    || rule == Measures.Rule.RIVALS) {
                columns.set(
                        keys + i,
                        signed(
                                columns.get(keys + i).flat(Scratch.HEAP),
                                measures.get(i),
                                signs,
                                rows));
            }
        }
        return new Batch(columns, rows);
    }

    private static Vector signed(Vector values, Measures.Measure measure, long[] signs, int rows) {
        if (values instanceof WideVector wide) {
            long[] high = Arrays.copyOf(wide.high(), rows);
            long[] low = Arrays.copyOf(wide.low(), rows);
            for (int row = 0; row < rows; row++) {
                if (signs[row] < 0) {
                    high[row] = ~high[row] + (low[row] == 0 ? 1 : 0);
                    low[row] = -low[row];
                }
            }
            return new WideVector(high, low, rows).withValidity(values.validity(), Scratch.HEAP);
        }
        long[] result = Arrays.copyOf(values.longs(Scratch.HEAP), rows);
        // An unsigned sum wraps around, and so does its negation.
        boolean wraps = !measure.column().type().isSignedInteger();
        boolean rivals = measure.rule() == Measures.Rule.RIVALS;
        for (int row = 0; row < rows; row++) {
            if (signs[row] < 0 && !values.isNull(row)) {
                result[row] =
                        rivals
                                ? RIVAL_REMOVED
                                : wraps ? -result[row] : Math.negateExact(result[row]);
            }
        }
        return new LongVector(result, rows).withValidity(values.validity(), Scratch.HEAP);
    }

    /// @param groups those of the changed rows
    private void update(
            TableVersion view, BatchBuilder groups, PendingCommit commit, QueryContext context) {
        Transaction transaction = commit.transaction();
        takeStored(view, groups, transaction);
        Batch merged;
        try {
            partials.fill(groups.build());
            merged = new Executor(context).collect(merge);
        } finally {
            partials.clear();
        }
        int rows = merged.rows();
        long[] counts = merged.column(keys).longs(Scratch.HEAP);
        boolean[] unknown = unknown(merged);
        int[] settled =
                IntStream.range(0, rows)
                        .filter(row -> !unknown[row] && (counts[row] != 0 || shape.isGlobal()))
                        .toArray();
        int[] open =
                IntStream.range(0, rows)
                        .filter(row -> unknown[row] && (counts[row] != 0 || shape.isGlobal()))
                        .toArray();
        try (TableWriter writer = writer(view.definition(), transaction, context)) {
            if (settled.length > 0) {
                writer.append(StoredGroups.keyed(picked(merged, settled), keys));
            }
            if (open.length > 0) {
                recompute(picked(merged, open), commit.now(), context, writer);
            }
            writer.finish();
        }
    }

    /// Marks the stored groups that have the keys of some others, and adds them to those.
    private void takeStored(TableVersion view, BatchBuilder groups, Transaction transaction) {
        Scratch scratch = new Scratch();
        Batch changed = groups.build();
        KeyBatch wanted =
                new KeyBatch(
                        view.schema(),
                        new Batch(List.of(StoredGroups.keyBytes(changed, keys)), changed.rows()),
                        scratch);
        FoundRows found = new FoundRows(view, wanted, scratch);
        int[] first = wanted.firstEqual();
        int[] places = IntStream.of(found.found()).filter(key -> first[key] == key).toArray();
        found.mark(transaction, places);
        groups.append(
                new Batch(
                        view.schema().columns().subList(0, types.size()).stream()
                                .map(column -> found.read(column, places))
                                .toList(),
                        places.length),
                Scratch.HEAP);
    }

    /// For each merged group, whether it has a measure that only its rows can tell.
    private boolean[] unknown(Batch merged) {
        boolean[] unknown = new boolean[merged.rows()];
        if (shape.measures().has(Measures.Rule.RECOMPUTED)) {
            Arrays.fill(unknown, true);
            return unknown;
        }
        for (Vector flags :
                new Evaluator(notFinite, shape.columns())
                        .evaluate(merged, Scratch.HEAP)
                        .columns()) {
            long[] values = flags.longs(Scratch.HEAP);
            for (int row = 0; row < unknown.length; row++) {
                unknown[row] |= values[row] != 0;
            }
        }
        for (int i = 0; i < measures.size(); i++) {
            Measures.Measure measure = measures.get(i);
            if (measure.rule() == Measures.Rule.TIES || measure.rule() == Measures.Rule.RIVALS) {
                Vector extremes = merged.column(keys + measures.indexOf(measure.extreme()));
                long[] ties = merged.column(keys + i).longs(Scratch.HEAP);
                for (int row = 0; row < unknown.length; row++) {
                    unknown[row] |= ties[row] <= 0 && !extremes.isNull(row);
                }
            }
        }
        return unknown;
    }

    private void recompute(Batch wanted, Snapshot now, QueryContext context, TableWriter writer) {
        KeyTable open = new KeyTable(List.of(DataType.STRING));
        open.add(
                List.of(StoredGroups.keyBytes(wanted, keys)),
                wanted.rows(),
                new int[wanted.rows()],
                Scratch.HEAP);
        KeyTable.Finder finder = open.new Finder();
        plans.some(
                wanted,
                now,
                context,
                groups -> {
                    Batch stored = StoredGroups.keyed(groups.flat(Scratch.HEAP), keys);
                    int[] numbers = new int[stored.rows()];
                    finder.find(
                            List.of(stored.columns().getLast()),
                            stored.rows(),
                            numbers,
                            Scratch.HEAP);
                    writer.append(
                            picked(
                                    stored,
                                    IntStream.range(0, numbers.length)
                                            .filter(row -> numbers[row] >= 0)
                                            .toArray()));
                });
    }

    private static Batch picked(Batch batch, int[] rows) {
        return rows.length == batch.rows()
                ? batch
                : batch.gather(rows, rows.length, Scratch.HEAP).flat(Scratch.HEAP);
    }

    static TableWriter writer(
            TableDefinition table, Transaction transaction, QueryContext context) {
        return new TableWriter(
                new Work(transaction, context, context.memory(), context::checkAlive), table);
    }
}
