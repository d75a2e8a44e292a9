package io.coppice.sql.bind;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Frame;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.plan.WindowCall;
import io.coppice.sql.syntax.ColumnNames;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Binds one SELECT, as FROM, WHERE, GROUP BY, HAVING, windows, QUALIFY, the select list, DISTINCT,
/// ORDER BY, LIMIT BY and LIMIT on top of one another.
final class SelectBinder {
    /// An expression over the rows of FROM and the results of aggregates.
    private record Item(String name, Expression value, Position position) {}

    private record Ordering(
            Item item, boolean descending, boolean nullsFirst, QuerySyntax.@Nullable Fill fill) {}

    private static final QuerySyntax.From ONE_ROW =
            new QuerySyntax.From(
                    new QuerySyntax.Source(
                            new Relation.Named(new TableName("system", "one", Position.START)),
                            null,
                            List.of(),
                            false),
                    List.of());

    private final QuerySyntax.Select select;
    private final Binding binding;
    private final Scope scope;
    private final ExpressionBinder binder;
    private final List<Item> items = new ArrayList<>();

    /// By their places, the items whose type is yet open.
    private final Map<Integer, Operand> open = new HashMap<>();

    private final Stages stages;
    private final Windows windows;
    private final Surroundings surroundings;

    private final boolean standard;

    private SelectBinder(
            QuerySyntax.Select select,
            Binding binding,
            ScopedPlan rows,
            ExpressionBinder binder,
            Surroundings surroundings) {
        this.select = select;
        this.binding = binding;
        this.scope = rows.scope();
        this.binder = binder;
        this.surroundings = surroundings;
        this.standard = binding.dialect().isStandard();
        this.stages = binder.stagesOver(rows.plan());
        this.windows = binder.openSelect();
    }

    static Query bind(QuerySyntax.Select select, Binding binding, Surroundings surroundings) {
        boolean standard = binding.dialect().isStandard();
        Map<String, ExpressionSyntax> aliases =
                !standard
                        ? Aliases.of(select)
                        : binding.hasStrictNames() && select.qualify() == null
                                ? Map.of()
                                : Aliases.ofItems(select);
        ScopedPlan rows =
                new FromBinder(
                                binding,
                                surroundings,
                                aliases,
                                standard ? WholeRows.candidates(select) : Set.of())
                        .mentioning(standard ? Set.of() : VirtualColumns.mentionedIn(select))
                        .filtered(select.where() != null || select.prewhere() != null)
                        .bind(
                                select.from() == null && !standard && readsOneRow(select)
                                        ? ONE_ROW
                                        : select.from());
        ExpressionBinder binder =
                new ExpressionBinder(binding, surroundings, rows.scope(), aliases);
        Query query = new SelectBinder(select, binding, rows, binder, surroundings).bind();
        return select.totals() == QuerySyntax.Totals.BLANK ? Totals.blank(query) : query;
    }

    /// Whether a SELECT without FROM reads the column of the table that ClickHouse takes for it.
    private static boolean readsOneRow(QuerySyntax.Select select) {
        return Stream.of(
                        select.items(),
                        select.groupBy(),
                        Stream.ofNullable(select.where()).toList())
                .flatMap(List::stream)
                .anyMatch(SelectBinder::readsOneRow);
    }

    private static boolean readsOneRow(ExpressionSyntax syntax) {
        return (syntax instanceof ExpressionSyntax.Name name && name.last().equals("dummy"))
                || (syntax instanceof ExpressionSyntax.Star star && star.qualifier().isEmpty())
                || syntax.children().stream().anyMatch(SelectBinder::readsOneRow);
    }

    /// Binds a select list over some rows, and puts it after some of their columns. The names are
    /// those of the list alone.
    static Query after(
            List<Column> kept,
            QuerySyntax.Select list,
            ScopedPlan rows,
            Binding binding,
            Surroundings surroundings) {
        ExpressionBinder binder =
                new ExpressionBinder(binding, surroundings, rows.scope(), Map.of());
        SelectBinder select = new SelectBinder(list, binding, rows, binder, surroundings);
        list.items().forEach(select::addItems);
        List<Assignment> values = new ArrayList<>(Assignment.identities(kept));
        for (Item item : select.items) {
            if (binder.readsAggregate(item.value()) || select.givesRows(item.value())) {
                throw item.position()
                        .error(
                                ErrorCode.ILLEGAL_AGGREGATION,
                                "RETURNING takes only values of each row by itself.");
            }
            values.add(
                    binding.assign(
                            item.name(), select.stages.current(item.value(), item.position())));
        }
        return new Query(
                new Plan.Project(select.stages.plan(), values),
                select.items.stream().map(Item::name).toList());
    }

    private Query bind() {
        windows.declare(select.windows(), select.position());
        filter(select.prewhere(), "PREWHERE");
        filter(select.where(), "WHERE");
        GroupingSets sets = GroupingSets.of(select, binding, binder);
        if (binder.settings().has(Quirk.NULL_FOR_EMPTY)) {
            binder.aggregates().giveNullWhenEmpty();
        }
        if (standard
                ? sets != null
                        || select.groupBy().stream()
                                .allMatch(key -> TableSyntax.keyParts(key).isEmpty())
                : !surroundings.enclosingColumns().isEmpty()
                        && select.groupBy().isEmpty()
                        && Subqueries.isCorrelated(stages.plan())) {
            binder.aggregates().giveNullWhenEmpty();
        }
        select.items().forEach(this::addItems);
        if (items.isEmpty() && !standard) {
            throw select.position()
                    .error(
                            ErrorCode.INCORRECT_QUERY,
                            "* stands for no column here. Name what to select.");
        }
        List<Expression> keys = sets == null ? groupKeys() : List.of();
        Item having = condition(select.having(), "HAVING");
        if (having != null && binder.readsWindow(having.value())) {
            throw having.position()
                    .error(
                            ErrorCode.ILLEGAL_AGGREGATION,
                            "A window function cannot be used in HAVING. Use QUALIFY.");
        }
        Item qualify = condition(select.qualify(), "QUALIFY");
        List<Ordering> orderings = orderings();
        List<Item> limitKeys =
                select.limitBy() == null
                        ? List.of()
                        : select.limitBy().keys().stream()
                                .flatMap(key -> keys(key, "LIMIT BY").stream())
                                .toList();
        if (select.totals() == QuerySyntax.Totals.ONLY) {
            Totals.aggregate(
                    stages,
                    keys,
                    aggregateCalls(),
                    having == null || binder.settings().has(Quirk.TOTALS_BEFORE_HAVING)
                            ? null
                            : having.value(),
                    binding,
                    select.position());
            having = null;
        } else if (sets != null) {
            sets.aggregate(stages, aggregateCalls());
            stages.add(guard(RowLimit.GROUPS, stages.plan()), Map.of());
        } else if (!keys.isEmpty()
                || select.groupBy().stream().anyMatch(key -> !isAll(key))
                || (standard && having != null)
                || !binder.aggregates().calls().isEmpty()) {
            aggregate(
                    keys.isEmpty() && binder.settings().has(Quirk.NO_EMPTY_GROUP)
                            ? List.of(
                                    binding.call(
                                            "materialize",
                                            select.position(),
                                            Literal.of(DataType.UINT8, 0)))
                            : keys);
        }
        if (having != null) {
            stages.filter(having.value(), having.position());
        }
        windows.compute(stages, select.position());
        if (qualify != null) {
            stages.filter(qualify.value(), qualify.position());
        }
        return new Query(
                projectAndSort(orderings, limitKeys), items.stream().map(Item::name).toList());
    }

    private void filter(@Nullable ExpressionSyntax condition, String clause) {
        if (condition != null) {
            binder.allowJoinsIn(condition);
            Expression bound = binder.condition(condition, clause);
            stages.add(
                    DomainPusher.narrowed(stages.plan(), Conjuncts.of(bound), binding), Map.of());
            stages.filter(bound, condition.position());
        }
    }

    private @Nullable Item condition(@Nullable ExpressionSyntax syntax, String clause) {
        return syntax == null
                ? null
                : new Item(
                        "",
                        binder.asCondition(binder.bind(syntax), clause, syntax.position()),
                        syntax.position());
    }

    private void addItems(ExpressionSyntax syntax) {
        Position position = syntax.position();
        if (standard ? syntax instanceof ExpressionSyntax.Star : Matchers.isMatcher(syntax)) {
            items.addAll(matches(syntax));
            return;
        }
        if (standard) {
            addStandardItems(syntax);
            return;
        }
        Expression value = binder.bind(syntax);
        Scope.Entry entry =
                syntax instanceof ExpressionSyntax.Name name ? binder.names().column(name) : null;
        items.add(
                new Item(
                        entry != null
                                ? scope.resultName(entry)
                                : binding.dialect().columnName(syntax),
                        value,
                        position));
    }

    private List<Item> matches(ExpressionSyntax matcher) {
        return new Matchers(binding, binder)
                .expand(matcher).stream()
                        .map(match ->
                                new Item(
                                        match.title(),
                                        binder.selected(match.value()),
                                        matcher.position()))
                        .toList();
    }

    private void addStandardItems(ExpressionSyntax syntax) {
        Position position = syntax.position();
        ExpressionSyntax plain =
                syntax instanceof ExpressionSyntax.Aliased aliased ? aliased.value() : syntax;
        ExpressionSyntax record = WholeRows.expanded(plain);
        if (record != null) {
            WholeRows.fields(binder.bind(record), binding, position)
                    .forEach(field ->
                            items.add(new Item(field.target().name(), field.value(), position)));
        } else if (plain instanceof ExpressionSyntax.Star) {
            addItems(plain);
        } else if (!(plain instanceof ExpressionSyntax.Call call
                && call.name().equals(QuerySyntax.NO_COLUMNS))) {
            Expression value = binder.bind(syntax);
            if (value instanceof Literal text
                    && (plain instanceof ExpressionSyntax.StringLiteral
                            || plain instanceof ExpressionSyntax.NullLiteral)) {
                open.put(items.size(), new Operand.Untyped(text));
                value = text.isNull() ? Literal.nullOf(DataType.STRING) : text;
            } else if (plain instanceof ExpressionSyntax.Parameter parameter
                    && binding.operand(parameter) instanceof Operand.Open untyped) {
                open.put(items.size(), untyped);
            }
            // Only binding tells the name behind a subquery's *.
            boolean borrowed =
                    syntax instanceof ExpressionSyntax.Subquery
                            && binder.lastSubqueryNames().size() == 1;
            items.add(
                    new Item(
                            borrowed
                                    ? binder.lastSubqueryNames().getFirst()
                                    : binding.dialect().columnName(syntax),
                            value,
                            position));
        }
    }

    /// To the standard, the item of the select list that a bare name means.
    private @Nullable Item itemNamed(ExpressionSyntax syntax) {
        if (!standard
                || !(syntax instanceof ExpressionSyntax.Name name)
                || name.parts().size() > 1) {
            return null;
        }
        List<Item> found = items.stream().filter(item -> item.name().equals(name.last())).toList();
        if (found.isEmpty() && !binder.names().knows(name)) {
            found =
                    items.stream()
                            .filter(item -> item.name().equalsIgnoreCase(name.last()))
                            .toList();
        }
        if (found.stream().map(Item::value).distinct().count() > 1) {
            throw name.position()
                    .error(
                            ErrorCode.AMBIGUOUS_IDENTIFIER,
                            "The name "
                                    + name.last()
                                    + " is ambiguous: several columns of the result have it.");
        }
        return found.isEmpty() ? null : found.getFirst();
    }

    private List<Expression> groupKeys() {
        Set<Expression> keys = new LinkedHashSet<>();
        if (select.groupBy().size() == 1 && isAll(select.groupBy().getFirst())) {
            items.forEach(item -> addUnaggregatedParts(item.value(), keys));
            return List.copyOf(keys);
        }
        for (ExpressionSyntax syntax : select.groupBy()) {
            Item item =
                    syntax instanceof ExpressionSyntax.Name name
                                    && !binder.names().isOwnColumn(name)
                            ? itemNamed(name)
                            : itemAt(syntax, "GROUP BY");
            if (!standard && Matchers.isMatcher(syntax)) {
                matches(syntax).forEach(match -> keys.add(match.value()));
            } else if (item == null) {
                TableSyntax.keyParts(syntax)
                        .forEach(part -> keys.add(binder.scalar(part, "GROUP BY")));
            } else if (binder.readsAggregate(item.value())) {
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
        if (!binder.readsAggregate(value)) {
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
        boolean fills = select.orderBy().stream().anyMatch(sort -> sort.fill() != null);
        for (QuerySyntax.SortItem sort : select.orderBy()) {
            keys(sort.value(), "ORDER BY").stream()
                    .filter(key -> fills || !(key.value() instanceof Literal))
                    .forEach(key ->
                            orderings.add(
                                    new Ordering(
                                            key,
                                            sort.descending(),
                                            sort.nullsFirst(),
                                            sort.fill())));
        }
        return orderings;
    }

    /// What one entry of ORDER BY or LIMIT BY stands for.
    private List<Item> keys(ExpressionSyntax syntax, String clause) {
        Item named = itemNamed(syntax);
        Item numbered = named != null ? named : itemAt(syntax, clause);
        List<Item> keys =
                numbered != null
                        ? List.of(numbered)
                        : isAll(syntax)
                                ? items
                                : !standard && Matchers.isMatcher(syntax)
                                        ? matches(syntax)
                                        : TableSyntax.keyParts(syntax).stream()
                                                .map(part ->
                                                        new Item(
                                                                ColumnNames.of(part),
                                                                binder.bind(part),
                                                                part.position()))
                                                .toList();
        keys.forEach(key -> ErrorPositions.comparable(key.value().type(), clause, key.position()));
        return keys;
    }

    private boolean isAll(ExpressionSyntax syntax) {
        return syntax instanceof ExpressionSyntax.Name name
                && name.parts().size() == 1
                && name.last().equalsIgnoreCase("all")
                && !binder.names().knows(name);
    }

    /// The item of the select list that a number stands for.
    private @Nullable Item itemAt(ExpressionSyntax syntax, String clause) {
        return syntax instanceof ExpressionSyntax.IntegerLiteral number
                        && (standard || !binder.settings().has(Quirk.CONSTANT_KEYS))
                ? items.get(itemIndex(number, items.size(), clause))
                : null;
    }

    /// A negative number counts from the end.
    static int itemIndex(ExpressionSyntax.IntegerLiteral number, int count, String clause) {
        BigInteger value = number.value();
        if (value.signum() == 0 || value.abs().compareTo(BigInteger.valueOf(count)) > 0) {
            throw number.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            clause
                                    + " "
                                    + value
                                    + " is out of range: the select list has "
                                    + count
                                    + " columns.");
        }
        return value.signum() > 0 ? value.intValue() - 1 : count + value.intValue();
    }

    private void aggregate(List<Expression> keys) {
        stages.unfold(keys, select.position());
        Map<Expression, Column> targets = new LinkedHashMap<>();
        List<Assignment> assignments = new ArrayList<>();
        for (Expression key : keys) {
            ErrorPositions.comparable(key.type(), "GROUP BY", select.position());
            Assignment assignment =
                    binding.assign(nameOf(key), stages.current(key, select.position()));
            assignments.add(assignment);
            targets.put(assignment.value(), assignment.target());
        }
        List<AggregateCall> calls =
                aggregateCalls().stream()
                        .map(call -> call.map(input -> stages.current(input, select.position())))
                        .toList();
        List<AggregateCall> dependent = new ArrayList<>();
        List<Assignment> unwrapped = new ArrayList<>();
        for (Column column : standard ? scope.determinedBy(keys) : List.<Column>of()) {
            // An aggregate of arrays is never NULL, but a field of its tuple can be.
            boolean wraps = column.type().isComposite();
            Expression value = wraps ? binding.call("tuple", select.position(), column) : column;
            BoundAggregate any =
                    AggregateRegistry.bind("any", List.of(), List.of(value.type()), false);
            Column result = binding.column(column.name(), any.type());
            dependent.add(new AggregateCall(result, any, List.of(value), null));
            if (wraps) {
                unwrapped.addAll(WholeRows.fields(result, binding, select.position()));
            }
            targets.put(column, wraps ? unwrapped.getLast().target() : result);
        }
        Plan groups =
                guard(
                        RowLimit.GROUPS,
                        new Plan.Aggregate(
                                stages.plan(), assignments, Plans.concat(calls, dependent)));
        stages.add(unwrapped.isEmpty() ? groups : Plans.extend(groups, unwrapped), targets);
    }

    private List<AggregateCall> aggregateCalls() {
        return binder.aggregates().calls().stream()
                .map(call -> binding.guarded(call, select.position()))
                .toList();
    }

    private String nameOf(Expression key) {
        return items.stream()
                .filter(item -> item.value().equals(key))
                .map(Item::name)
                .findFirst()
                .orElseGet(() -> PlanPrinter.text(key));
    }

    private Plan projectAndSort(List<Ordering> orderings, List<Item> limitKeys) {
        List<Expression> sorted =
                Stream.concat(orderings.stream().map(Ordering::item), limitKeys.stream())
                        .map(Item::value)
                        .toList();
        List<Expression> values = Plans.concat(items.stream().map(Item::value).toList(), sorted);
        if (select.limitBy() != null
                && values.stream().anyMatch(this::givesRows)
                && sorted.stream().noneMatch(this::givesRows)) {
            throw select.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "With DISTINCT ON, a function that gives rows belongs in FROM, or in a query around this one.");
        }
        stages.unfold(values, select.position());
        List<Assignment> assignments = new ArrayList<>();
        Map<Expression, Column> selected = new HashMap<>();
        for (Item item : items) {
            Assignment assignment =
                    binding.assign(item.name(), stages.current(item.value(), item.position()));
            assignments.add(assignment);
            selected.putIfAbsent(assignment.value(), assignment.target());
            binding.exact().pass(item.value(), assignment.target());
        }
        List<Column> result = Assignment.targets(assignments);
        open.forEach((place, value) -> binding.leaveOpen(result.get(place), value));
        List<String> names = new ArrayList<>(items.stream().map(Item::name).toList());
        for (ExpressionSyntax.Name name : FillBinder.interpolatedFrom(select)) {
            if (!names.contains(name.last()) && binder.names().isOwnColumn(name)) {
                names.add(name.last());
                assignments.add(
                        binding.assign(
                                name.last(),
                                stages.current(
                                        binder.scalar(name, "INTERPOLATE"), name.position())));
            }
        }
        boolean fills = orderings.stream().anyMatch(key -> key.fill() != null);
        Function<Item, Expression> overResult =
                item -> {
                    Expression value = stages.current(item.value(), item.position());
                    Column own = fills ? selectedAs(item, result) : null;
                    Expression key = own != null ? own : Rewrites.replace(value, selected);
                    if (result.containsAll(key.columns()) && (key instanceof Column || !fills)) {
                        return key;
                    }
                    if (select.distinct() && standard) {
                        throw item.position()
                                .error(
                                        ErrorCode.NOT_AN_AGGREGATE,
                                        "With DISTINCT, ORDER BY and LIMIT BY can use only what is selected. Add "
                                                + item.name()
                                                + " to the select list, or use GROUP BY.");
                    }
                    assignments.add(binding.assign(item.name(), value));
                    return assignments.getLast().target();
                };
        List<SortKey> order =
                orderings.stream()
                        .map(key ->
                                binding.ordered(
                                        new SortKey(
                                                overResult.apply(key.item()),
                                                key.descending(),
                                                key.nullsFirst())))
                        .toList();
        List<Expression> groups = limitKeys.stream().map(overResult).toList();
        Plan plan = new Plan.Project(stages.plan(), assignments);
        boolean hasHiddenKeys = assignments.size() > result.size();
        plan =
                select.distinct() && !hasHiddenKeys
                        ? guard(RowLimit.DISTINCT, QueryBinder.distinct(plan))
                        : plan;
        plan = order.isEmpty() ? plan : new Plan.Sort(guard(RowLimit.SORTED, plan), order, -1);
        if (select.distinct() && hasHiddenKeys) {
            // Of equal rows, the one that sorts first stays.
            result.forEach(column -> column.type().checkComparable("DISTINCT"));
            plan = guard(RowLimit.DISTINCT, new Plan.LimitBy(plan, List.copyOf(result), 0, 1));
        }
        plan =
                FillBinder.bindAll(
                        plan,
                        order,
                        orderings.stream().map(key -> Optional.ofNullable(key.fill())).toList(),
                        names,
                        binding,
                        binder,
                        surroundings);
        if (select.limitBy() != null) {
            Plan.Limit each = limit(plan, select.limitBy().count(), select.limitBy().offset());
            plan = new Plan.LimitBy(plan, groups, each.offset(), each.limit());
        }
        return select.withTies()
                ? Plan.Project.keeping(withTies(plan, order), result)
                : limit(Plan.Project.keeping(plan, result));
    }

    private Plan guard(RowLimit limit, Plan rows) {
        return limit.guard(rows, binder.settings(), binding, select.position());
    }

    private boolean givesRows(Expression value) {
        return value.columns().stream().anyMatch(column -> binder.deferred().level(column) > 0);
    }

    /// The rows within the limit, and those that tie with the last: all whose rank is within it.
    private Plan withTies(Plan sorted, List<SortKey> order) {
        if (select.orderBy().isEmpty()) {
            throw select.position().error(ErrorCode.SYNTAX_ERROR, "WITH TIES needs an ORDER BY.");
        }
        Plan.Limit limit = limit(sorted, select.limit(), select.offset());
        if (limit.limit() == 0) {
            return limit;
        }
        Column rank = binding.column("rank", DataType.UINT64);
        Plan ranked =
                new Plan.Window(
                        sorted instanceof Plan.Sort sort ? sort.input() : sorted,
                        List.of(),
                        order,
                        List.of(
                                new WindowCall(
                                        rank,
                                        WindowCall.Ranking.RANK,
                                        List.of(),
                                        null,
                                        Frame.WHOLE_PARTITION)));
        Plan kept =
                new Plan.Filter(
                        ranked,
                        List.of(
                                binding.call(
                                        "lessOrEquals",
                                        select.position(),
                                        rank,
                                        Literal.of(
                                                DataType.UINT64, limit.offset() + limit.limit()))));
        return new Plan.Limit(
                order.isEmpty() ? kept : new Plan.Sort(kept, order, -1),
                limit.offset(),
                Long.MAX_VALUE - limit.offset());
    }

    /// The column of the result that a key names, though another may have an equal value.
    private @Nullable Column selectedAs(Item key, List<Column> result) {
        return IntStream.range(0, items.size())
                .boxed()
                .filter(place -> items.get(place).value().equals(key.value()))
                .min(
                        Comparator.comparing(
                                place -> !items.get(place).name().equalsIgnoreCase(key.name())))
                .map(result::get)
                .orElse(null);
    }

    private Plan limit(Plan plan) {
        return select.limit() == null && select.offset() == null
                ? plan
                : limit(plan, select.limit(), select.offset());
    }

    private Plan.Limit limit(
            Plan plan, @Nullable ExpressionSyntax count, @Nullable ExpressionSyntax skipped) {
        long offset = binder.count(skipped, "OFFSET", 0);
        long limit = binder.count(count, "LIMIT", Long.MAX_VALUE);
        return new Plan.Limit(plan, offset, Math.min(limit, Long.MAX_VALUE - offset));
    }
}
