package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.syntax.ColumnNames;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableDefinition;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Binds one SELECT, as FROM, WHERE, GROUP BY, HAVING, the select list, DISTINCT, ORDER BY and
/// LIMIT on top of one another.
final class SelectBinder {
    /// An expression over the rows of FROM and the results of aggregates.
    private record Item(String name, Expression value, Position position) {}

    private record Ordering(Item item, boolean descending, boolean nullsFirst) {}

    private final QuerySyntax.Select select;
    private final Binding binding;
    private final Scope scope;
    private final ExpressionBinder binder;
    private final List<Item> items = new ArrayList<>();

    /// For each operator so far that computes expressions, the columns that stand for them above
    /// it.
    private final List<Map<Expression, Column>> stages = new ArrayList<>();

    private Plan plan;
    private boolean grouped;

    private SelectBinder(
            QuerySyntax.Select select, Binding binding, Rows rows, ExpressionBinder binder) {
        this.select = select;
        this.binding = binding;
        this.scope = rows.scope();
        this.plan = rows.plan();
        this.binder = binder;
    }

    static Query bind(QuerySyntax.Select select, Binding binding, Surroundings surroundings) {
        Map<String, ExpressionSyntax> aliases = Aliases.of(select);
        Rows rows = new FromBinder(binding, surroundings, aliases).bind(select.from());
        ExpressionBinder binder =
                new ExpressionBinder(binding, surroundings, rows.scope(), aliases);
        return new SelectBinder(select, binding, rows, binder).bind();
    }

    private Query bind() {
        select.items().forEach(this::addItems);
        if (items.isEmpty()) {
            throw select.position()
                    .error(ErrorCode.INCORRECT_QUERY, "* stands for no column here. Name what to select.");
        }
        if (select.prewhere() != null) {
            filter(binder.condition(select.prewhere(), "PREWHERE"));
        }
        if (select.where() != null) {
            filter(current(binder.condition(select.where(), "WHERE")));
        }
        List<Expression> keys = groupKeys();
        ExpressionSyntax having = select.having();
        Item condition =
                having == null
                        ? null
                        : new Item(
                                "",
                                binder.asCondition(
                                        binder.bind(having), "HAVING", having.position()),
                                having.position());
        List<Ordering> orderings = orderings();
        if (!keys.isEmpty() || !binder.aggregates().calls().isEmpty()) {
            aggregate(keys);
        }
        if (condition != null) {
            filter(checked(condition));
        }
        projectAndSort(orderings);
        limit();
        return new Query(plan, items.stream().map(Item::name).toList());
    }

    private void addItems(ExpressionSyntax syntax) {
        Position position = syntax.position();
        if (syntax instanceof ExpressionSyntax.Star star) {
            List<Scope.Entry> entries = scope.expand(star);
            binding.count(entries.size(), position);
            entries.forEach(entry ->
                    items.add(new Item(scope.resultName(entry), entry.column(), position)));
            return;
        }
        Expression value = binder.bind(syntax);
        Scope.Entry entry =
                syntax instanceof ExpressionSyntax.Name name ? binder.names().column(name) : null;
        items.add(
                new Item(
                        entry != null ? scope.resultName(entry) : ColumnNames.of(syntax),
                        value,
                        position));
    }

    /// A call such as `rand()` is computed once below the filter, so that all its uses agree.
    private void filter(Expression condition) {
        Map<Expression, Column> pinned = new LinkedHashMap<>();
        pinVolatileCalls(condition, pinned);
        if (!pinned.isEmpty()) {
            List<Assignment> assignments = new ArrayList<>();
            plan.output().forEach(column -> assignments.add(Assignment.identity(column)));
            pinned.forEach((call, column) -> assignments.add(new Assignment(column, call)));
            plan = new Plan.Project(plan, assignments);
            stages.add(pinned);
        }
        plan = Plan.Filter.over(plan, Conjuncts.of(Rewrites.replace(condition, pinned)));
    }

    private void pinVolatileCalls(Expression expression, Map<Expression, Column> pinned) {
        if (expression instanceof Call call && !call.deterministic()) {
            if (!call.implementation().deterministic() && !call.mayThrow()) {
                pinned.computeIfAbsent(call, _ -> binding.column(call.name() + "()", call.type()));
                return;
            }
            for (Expression argument : call.arguments()) {
                pinVolatileCalls(argument, pinned);
            }
        }
    }

    private List<Expression> groupKeys() {
        Set<Expression> keys = new LinkedHashSet<>();
        if (select.groupBy().size() == 1 && isAll(select.groupBy().getFirst())) {
            items.forEach(item -> addUnaggregatedParts(item.value(), keys));
            return List.copyOf(keys);
        }
        for (ExpressionSyntax syntax : select.groupBy()) {
            Item item = itemAt(syntax, "GROUP BY");
            if (item == null) {
                TableDefinition.keyParts(syntax)
                        .forEach(part -> keys.add(binder.scalar(part, "GROUP BY")));
            } else if (binder.aggregates().areReadBy(item.value())) {
                throw syntax.position()
                        .error(
                                ErrorCode.ILLEGAL_AGGREGATION,
                                "Cannot group by "
                                        + item.name()
                                        + ", which holds an aggregate function.");
            } else {
                keys.add(item.value());
            }
        }
        return List.copyOf(keys);
    }

    private void addUnaggregatedParts(Expression value, Set<Expression> keys) {
        if (!binder.aggregates().areReadBy(value)) {
            if (!value.columns().isEmpty()) {
                keys.add(value);
            }
        } else if (value instanceof Call call) {
            for (Expression argument : call.arguments()) {
                addUnaggregatedParts(argument, keys);
            }
        }
    }

    private List<Ordering> orderings() {
        List<Ordering> orderings = new ArrayList<>();
        for (QuerySyntax.SortItem sort : select.orderBy()) {
            Item numbered = itemAt(sort.value(), "ORDER BY");
            List<Item> keys = new ArrayList<>();
            if (numbered != null) {
                keys.add(numbered);
            } else if (isAll(sort.value())) {
                keys.addAll(items);
            } else {
                for (ExpressionSyntax part : TableDefinition.keyParts(sort.value())) {
                    Expression value = binder.bind(part);
                    keys.add(new Item(ColumnNames.of(part), value, part.position()));
                }
            }
            keys.stream()
                    .filter(key -> !(key.value() instanceof Literal))
                    .forEach(key ->
                            orderings.add(new Ordering(key, sort.descending(), sort.nullsFirst())));
        }
        return orderings;
    }

    private boolean isAll(ExpressionSyntax syntax) {
        return syntax instanceof ExpressionSyntax.Name name
                && name.parts().size() == 1
                && name.last().equalsIgnoreCase("all")
                && !binder.names().knows(name);
    }

    /// The item of the select list that a number stands for. A negative one counts from the end.
    private @Nullable Item itemAt(ExpressionSyntax syntax, String clause) {
        if (!(syntax instanceof ExpressionSyntax.IntegerLiteral number)) {
            return null;
        }
        BigInteger value = number.value();
        if (value.signum() == 0 || value.abs().compareTo(BigInteger.valueOf(items.size())) > 0) {
            throw syntax.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            clause
                                    + " "
                                    + value
                                    + " is out of range: the select list has "
                                    + items.size()
                                    + " columns.");
        }
        return items.get(
                value.signum() > 0 ? value.intValue() - 1 : items.size() + value.intValue());
    }

    private void aggregate(List<Expression> keys) {
        Map<Expression, Column> targets = new LinkedHashMap<>();
        List<Assignment> assignments = new ArrayList<>();
        for (Expression key : keys) { Failures.comparable(key.type(), "GROUP BY", select.position());
            Assignment assignment = binding.assign(nameOf(key), current(key));
            assignments.add(assignment);
            targets.put(assignment.value(), assignment.target());
        }
        List<AggregateCall> calls =
                binder.aggregates().calls().stream().map(call -> call.map(this::current)).toList();
        plan = new Plan.Aggregate(plan, assignments, calls);
        stages.add(targets);
        grouped = true;
    }

    private String nameOf(Expression key) {
        return items.stream()
                .filter(item -> item.value().equals(key))
                .map(Item::name)
                .findFirst()
                .orElseGet(() -> PlanPrinter.text(key));
    }

    private void projectAndSort(List<Ordering> orderings) {
        List<Assignment> assignments = new ArrayList<>();
        Map<Expression, Column> selected = new HashMap<>();
        for (Item item : items) {
            Assignment assignment = binding.assign(item.name(), checked(item));
            assignments.add(assignment);
            selected.putIfAbsent(assignment.value(), assignment.target());
        }
        List<Column> result = Assignment.targets(assignments);
        List<SortKey> keys = new ArrayList<>();
        for (Ordering ordering : orderings) {
            Item item = ordering.item();
            Expression value = checked(item);
            Failures.comparable(value.type(), "ORDER BY", item.position()); Expression key = Rewrites.replace(value, selected);
            if (!result.containsAll(key.columns())) {
                if (select.distinct()) {
                    throw item.position()
                            .error(
                                    ErrorCode.NOT_AN_AGGREGATE,
                                    "With DISTINCT, ORDER BY can use only what is selected. Add "
                                            + item.name()
                                            + " to the select list, or use GROUP BY.");
                }
                assignments.add(binding.assign(item.name(), value));
                key = assignments.getLast().target();
            }
            keys.add(new SortKey(key, ordering.descending(), ordering.nullsFirst()));
        }
        plan = new Plan.Project(plan, assignments);
        if (select.distinct()) {
            plan = QueryBinder.distinct(plan);
        }
        if (!keys.isEmpty()) {
            plan = Plan.Project.keeping(new Plan.Sort(plan, keys, -1), result);
        }
    }

    private void limit() {
        if (select.limit() != null || select.offset() != null) {
            long offset = select.offset() == null ? 0 : rowCount(select.offset(), "OFFSET");
            long limit =
                    select.limit() == null ? Long.MAX_VALUE : rowCount(select.limit(), "LIMIT");
            plan = new Plan.Limit(plan, offset, Math.min(limit, Long.MAX_VALUE - offset));
        }
    }

    private long rowCount(ExpressionSyntax syntax, String clause) {
        Literal count = binder.constant(syntax, clause);
        if (!count.isNull()
                && count.type().isInteger()
                && (count.longValue() >= 0 || !count.type().isSignedInteger())) {
            return count.longValue() < 0 ? Long.MAX_VALUE : count.longValue();
        }
        if (!count.isNull()
                && count.type().isFloat()
                && count.doubleValue() >= 0
                && count.doubleValue() % 1 == 0) {
            return (long) count.doubleValue();
        }
        throw syntax.position()
                .error(
                        ErrorCode.BAD_ARGUMENTS,
                        clause
                                + " needs a whole number that is not negative, not "
                                + SqlText.of(syntax)
                                + ".");
    }

    /// The expression over the output of the plan so far.
    private Expression current(Expression expression) {
        Expression result = expression;
        for (Map<Expression, Column> stage : stages) {
            result = Rewrites.replace(result, stage);
        }
        return result;
    }

    private Expression checked(Item item) {
        Expression value = current(item.value());
        if (grouped) {
            Set<Column> loose = new LinkedHashSet<>(value.columns());
            plan.output().forEach(loose::remove);
            if (!loose.isEmpty()) {
                String name = loose.iterator().next().name();
                throw item.position()
                        .error(
                                ErrorCode.NOT_AN_AGGREGATE,
                                "Column "
                                        + name
                                        + " is neither in GROUP BY nor inside an aggregate function. Group by it, or write any("
                                        + name
                                        + ").");
            }
        }
        return value;
    }
}
