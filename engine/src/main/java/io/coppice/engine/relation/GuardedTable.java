package io.coppice.engine.relation;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.ReadLimits;
import io.coppice.engine.schedule.Sink;
import io.coppice.sql.bind.Enclosure;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Table;
import io.coppice.storage.scan.Goal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A table or a view of which the user may see only a part. To the user's query it is a table
/// without statistics, so nothing that plans or explains the query can tell what else is inside.
///
/// Each scan plans the inside anew. It takes along those of the query's conditions that can neither
/// fail nor do anything but give a value, so they skip data as usual. The others run on what comes
/// out.
final class GuardedTable implements Source {
    /// What the user may know.
    ///
    /// @param checkColumn throws for a column that may not be read
    /// @param estimatedRows tells nothing of hidden rows
    /// @param masking makes an error from inside fit for the user
    record Guard(
            String name,
            Consumer<Table.TableColumn> checkColumn,
            long estimatedRows,
            UnaryOperator<CoppiceException> masking) {}

    private final Enclosure inside;
    private final List<TableColumn> columns;
    private final Guard guard;
    private final @Nullable Supplier<Enclosure> merged;

    /// @param merged makes the inside for FINAL, if that suits the table
    GuardedTable(Enclosure inside, Guard guard, @Nullable Supplier<Enclosure> merged) {
        this.inside = inside;
        this.columns = inside.columns();
        this.guard = guard;
        this.merged = merged;
    }

    @Override
    public String name() {
        return guard.name;
    }

    @Override
    public List<TableColumn> columns() {
        return columns;
    }

    @Override
    public long estimatedRows() {
        return guard.estimatedRows;
    }

    @Override
    public List<Integer> uniqueKey() {
        return inside.uniqueKey();
    }

    @Override
    public boolean isStored() {
        return false;
    }

    @Override
    public @Nullable Table asFinal() {
        return merged == null ? null : new GuardedTable(merged.get(), guard, null);
    }

    @Override
    public List<String> details() {
        return List.of("Guarded: the user may not see how it is read");
    }

    @Override
    public void checkRead(Collection<Integer> read) {
        read.stream().sorted().map(columns::get).forEach(guard.checkColumn);
    }

    @Override
    public void scan(Plan.Scan scan, ScanHints hints, QueryContext context, Supplier<Sink> sinks) {
        checkRead(scan.sources().values());
        Map<Column, Column> inner = new HashMap<>();
        scan.sources().forEach((column, index) -> inner.put(column, inside.column(index)));
        List<Expression> pushed = new ArrayList<>();
        List<Expression> kept = new ArrayList<>();
        for (Expression conjunct : scan.conjuncts()) {
            if (conjunct.movable()) {
                pushed.add(conjunct.substitute(column -> requireNonNull(inner.get(column))));
            } else {
                kept.add(conjunct);
            }
        }
        List<Column> layout =
                Stream.concat(
                                scan.output().stream(),
                                kept.stream().flatMap(each -> each.columns().stream()))
                        .distinct()
                        .toList();
        List<Column> given =
                layout.stream().map(column -> requireNonNull(inner.get(column))).toList();
        List<Column> distinct = given.stream().distinct().toList();
        // How many rows hints spare depends on the hidden ones, and a limit would tell that.
        ReadLimits limits = context.options().reads();
        boolean counts = limits.rows() != 0 || limits.bytes() != 0;
        ScanHints passed = counts ? ScanHints.ALL : harmless(hints.through(only(inner, layout)));
        Set<CoppiceException> usersOwn = ConcurrentHashMap.newKeySet();
        Supplier<Sink> outside =
                () -> {
                    Sink next =
                            Sinks.project(
                                    given,
                                    distinct,
                                    Sinks.filter(
                                            kept,
                                            layout,
                                            Sinks.project(scan.output(), layout, sinks.get())));
                    return (batch, worker) -> {
                        if (counts) {
                            context.countRevealed(
                                    batch.rows(), (long) batch.rows() * Long.BYTES * layout.size());
                        }
                        try {
                            next.accept(batch, worker);
                        } catch (CoppiceException failure) {
                            usersOwn.add(failure);
                            throw failure;
                        }
                    };
                };
        try {
            Plan _ =
                    context.concealing(() -> {
                        Plan plan = inside.plan(distinct, pushed);
                        new Executor(context).runWhole(plan, passed, outside);
                        return plan;
                    });
        } catch (CoppiceException failure) {
            throw usersOwn.contains(failure) ? failure : guard.masking.apply(failure);
        }
    }

    private static Map<Column, Column> only(Map<Column, Column> all, List<Column> wanted) {
        Map<Column, Column> some = new HashMap<>(all);
        some.keySet().retainAll(wanted);
        return some;
    }

    private static ScanHints harmless(ScanHints hints) {
        boolean keepsGoal =
                !(hints.goal() instanceof Goal.FirstRows first)
                        || first.keys().stream().allMatch(Expression::movable);
        return new ScanHints(
                hints.hints().stream().filter(Expression::movable).toList(),
                keepsGoal ? hints.goal() : ScanHints.ALL.goal(),
                null);
    }
}
