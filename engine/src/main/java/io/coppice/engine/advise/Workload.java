package io.coppice.engine.advise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.storage.scan.Facts;
import io.coppice.storage.scan.Goal;
import io.coppice.storage.scan.Morsel;
import io.coppice.storage.scan.ScanPattern;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The accesses by which layouts are compared.
///
/// Equal scans count as one access with several runs. Where there are still too many, they are
/// grouped by the columns that they filter on, and evenly spaced ones stand for each group.
record Workload(List<Access> accesses) {
    private static final int MOST_ACCESSES = 100;

    static Workload of(TableVersion table, List<SeenScan> seen, QueryContext context) {
        Map<ScanPattern.Question, List<SeenScan>> equal = new LinkedHashMap<>();
        for (SeenScan scan : seen) {
            if (scan.pattern().tableId() == table.id()) {
                equal.computeIfAbsent(scan.pattern().question(), _ -> new ArrayList<>()).add(scan);
            }
        }
        Map<Set<Column>, List<Access>> shapes = new LinkedHashMap<>();
        for (List<SeenScan> runs : equal.values()) {
            context.checkAlive();
            Access access = restated(runs.getLast(), runs.size(), table.schema(), context);
            if (access.expressions().findAny().isPresent()) {
                shapes.computeIfAbsent(
                                access.filters().stream()
                                        .flatMap(filter -> filter.columns().stream())
                                        .collect(Collectors.toSet()),
                                _ -> new ArrayList<>())
                        .add(access);
            }
        }
        List<List<Access>> groups =
                shapes.values().stream()
                        .sorted(Comparator.comparingDouble(Workload::runsOf).reversed())
                        .limit(MOST_ACCESSES)
                        .toList();
        double all = groups.stream().mapToDouble(Workload::runsOf).sum();
        boolean fit = groups.stream().mapToInt(List::size).sum() <= MOST_ACCESSES;
        return new Workload(
                groups.stream()
                        .flatMap(group ->
                                thinned(
                                        group,
                                        fit
                                                ? group.size()
                                                : (int)
                                                        Math.ceil(
                                                                MOST_ACCESSES
                                                                        * runsOf(group)
                                                                        / all))
                                        .stream())
                        .map(access -> measured(access, table, context))
                        // A scan without a filter matters only where statistics answer it now, and
                        // another order might not.
                        .filter(access ->
                                !access.filters().isEmpty() || access.rowsNow() < table.rows() / 2)
                        .toList());
    }

    private static double runsOf(List<Access> accesses) {
        return accesses.stream().mapToDouble(Access::runs).sum();
    }

    /// The scan over the table's present columns. What reads a virtual, dropped or retyped column
    /// is left out.
    private static Access restated(
            SeenScan scan, int runs, TableSchema schema, QueryContext context) {
        ScanPattern.Question question = scan.pattern().question();
        List<Column> columns = schema.columns();
        Predicate<Expression> holds =
                expression ->
                        expression.deterministic()
                                && expression.columns().stream()
                                        .allMatch(column ->
                                                columns.contains(column)
                                                        && columns.get(columns.indexOf(column))
                                                                .type()
                                                                .equals(column.type()));
        UnaryOperator<Expression> renamed =
                expression -> expression.substitute(column -> columns.get(columns.indexOf(column)));
        List<Expression> filters = new ArrayList<>(question.filters());
        ScanPattern.Cutoff cutoff = question.cutoff();
        if (cutoff != null && cutoff.key().type().elements().isEmpty()) {
            filters.add(
                    FunctionRegistry.builtIn()
                            .call(
                                    cutoff.descending() ? "greater" : "less",
                                    List.of(cutoff.key(), cutoff.value()),
                                    context.functions()));
        }
        List<Expression> constants = question.constants();
        return new Access(
                scan.query(),
                runs,
                filters.stream()
                        .filter(holds)
                        .filter(filter -> !filter.columns().isEmpty())
                        .map(renamed)
                        .toList(),
                constants != null && constants.stream().allMatch(holds)
                        ? constants.stream().map(renamed).toList()
                        : null,
                question.mostRows(),
                scan.pattern().matchingGranules(),
                0);
    }

    /// At most `count` accesses, picked in proportion to their runs, that have as many runs
    /// together as the group.
    private static List<Access> thinned(List<Access> group, int count) {
        if (count >= group.size()) {
            return group;
        }
        double step = runsOf(group) / count;
        List<Access> picked = new ArrayList<>();
        double passed = step / 2;
        for (Access access : group) {
            passed += access.runs();
            double steps = Math.floor(passed / step);
            if (steps > 0) {
                passed -= steps * step;
                picked.add(
                        new Access(
                                access.query(),
                                steps * step,
                                access.filters(),
                                access.constants(),
                                access.mostRows(),
                                access.matchingGranules(),
                                0));
            }
        }
        return picked;
    }

    /// Asks the table's real statistics and indexes, and reads no column.
    private static Access measured(Access access, TableVersion table, QueryContext context) {
        Goal goal = new Goal.AllRows();
        if (access.constants() != null) {
            List<BoundsEvaluator> constants =
                    access.constants().stream().map(new Facts(table.schema())::evaluator).toList();
            goal =
                    new Goal.Totals(
                            access.constants(),
                            zone ->
                                    constants.stream()
                                            .allMatch(constant -> constant.constant(zone) != null));
        }
        TableScan scan =
                new TableScan(
                        new ScanRequest(table, List.of(), access.filters(), List.of(), true, goal));
        long rows = 0;
        for (Morsel morsel = scan.next();
                morsel != null && rows < access.mostRows();
                morsel = scan.next()) {
            context.checkAlive();
            rows += morsel.rows();
        }
        // The granule of a top-k's last row is read too, though it does not beat the cutoff.
        rows =
                Math.min(
                        access.mostRows(),
                        rows == 0 && access.matchingGranules() > 0
                                ? Math.min(table.rows(), table.schema().granularity())
                                : rows);
        return new Access(
                access.query(),
                access.runs(),
                access.filters(),
                access.constants(),
                ScanPattern.namesUniqueKeys(table, access.filters()) ? rows : access.mostRows(),
                access.matchingGranules(),
                rows);
    }

    double runs() {
        return runsOf(accesses);
    }

    long rowsNow() {
        return total(Access::rowsNow);
    }

    /// The sum of a figure over all runs.
    long total(ToDoubleFunction<Access> figure) {
        return Math.round(
                accesses.stream()
                        .mapToDouble(access -> access.runs() * figure.applyAsDouble(access))
                        .sum());
    }

    Stream<Column> columns() {
        return accesses.stream()
                .flatMap(Access::expressions)
                .flatMap(expression -> expression.columns().stream());
    }
}
