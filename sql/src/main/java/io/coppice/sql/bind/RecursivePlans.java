package io.coppice.sql.bind;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.Field;
import io.coppice.core.type.Likeness;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Recursion;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/// The plans of a recursive query, before they are optimised. If they read the columns of an
/// enclosing query, this stands as a table until a [DomainPusher] has made those columns part of
/// the query's own rows. The scan's conjuncts then only list them.
///
/// @param step scans the [Recursion#previous] of `table`
record RecursivePlans(Recursion table, Plan first, Plan step, boolean distinct) implements Table {
    /// The round before, in a query whose rows end with the columns of a domain.
    record Previous(Table rows) implements Table {
        @Override
        public String name() {
            return rows.name();
        }

        @Override
        public List<TableColumn> columns() {
            return rows.columns();
        }

        @Override
        public long estimatedRows() {
            return rows.estimatedRows();
        }
    }

    @Override
    public String name() {
        return table.name();
    }

    @Override
    public List<TableColumn> columns() {
        return table.columns();
    }

    @Override
    public long estimatedRows() {
        return table.estimatedRows();
    }

    private List<Expression> outerColumns() {
        Set<Column> free = Plans.freeColumns(first);
        free.addAll(Plans.freeColumns(step));
        return List.copyOf(free);
    }

    /// A scan of the query's rows.
    Plan scan(List<Column> output, Binding binding, Position position) {
        List<Expression> outer = outerColumns();
        if (!outer.isEmpty()) {
            return listing(outer, this, Plans.scanOf(table, output));
        }
        table.define(
                binding.optimised(first),
                binding.optimised(step),
                distinct ? keys(binding, position) : null);
        return Plans.scanOf(table, output);
    }

    private static Plan listing(List<? extends Expression> outer, Table table, Plan.Scan scan) {
        return new Plan.Scan(table, scan.output(), scan.sources(), List.copyOf(outer));
    }

    private List<Expression> keys(Binding binding, Position position) {
        List<Expression> keys = new ArrayList<>();
        for (TableColumn field : columns()) {
            ErrorPositions.comparable(field.type(), "UNION", position);
            Column column = new Column(keys.size(), "", field.type());
            keys.add(
                    field.type().hasKey(Likeness.EQUALITY)
                            ? binding.call(Likeness.EQUALITY.function(), position, column)
                            : column);
        }
        return keys;
    }

    /// The same query, run at once for all values of some outer columns, which each row carries
    /// along.
    ///
    /// @param scan has what the outer columns have become since the query was bound
    RecursivePlans carrying(
            List<Column> outer, Plan.Scan scan, UnaryOperator<Plan> withDomain, Binding binding) {
        Map<Expression, Expression> current = new HashMap<>();
        outerColumns().forEach(column -> current.put(column, scan.conjuncts().get(current.size())));
        UnaryOperator<Plan> restated =
                plan -> Plans.rewrite(plan, expression -> Rewrites.replace(expression, current));
        Plan start = withDomain.apply(restated.apply(first));
        Recursion wider =
                binding.environment()
                        .recursion(
                                name(),
                                start.output().stream()
                                        .map(column -> new Field(column.name(), column.type()))
                                        .toList(),
                                rowsOf(start));
        Plan next =
                Plans.replaceScans(
                        restated.apply(step),
                        read ->
                                read.table().equals(table.previous())
                                        ? listing(outer, new Previous(wider.previous()), read)
                                        : read);
        return new RecursivePlans(wider, start, withDomain.apply(next), distinct);
    }

    /// About how many rows a first round has.
    static long rowsOf(Plan first) {
        return (long) Math.min(Optimiser.likelyRows(first), Integer.MAX_VALUE);
    }
}
