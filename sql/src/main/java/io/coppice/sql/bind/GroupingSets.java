package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.ColumnNames;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.TableSyntax;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// GROUP BY with ROLLUP, CUBE or GROUPING SETS. Each row is copied for each set, with NULL for the
/// keys that the set lacks, and the copies are grouped once.
final class GroupingSets {
    private static final int MOST_SETS = 4096;

    /// @param target its value in the result, which is nullable
    private record Key(ExpressionSyntax syntax, Expression value, Column target) {}

    private final Binding binding;
    private final ExpressionBinder binder;
    private final QuerySyntax.Select select;
    private final Position position;
    private final Map<Expression, Key> keys = new LinkedHashMap<>();
    private final Map<Expression, Column> targets = new HashMap<>();
    private final List<Set<Column>> sets;
    private final Column setNumber;

    private GroupingSets(QuerySyntax.Select select, Binding binding, ExpressionBinder binder) {
        this.binding = binding;
        this.binder = binder;
        this.select = select;
        this.position = select.groupBy().getFirst().position();
        this.setNumber = binding.column("grouping set", DataType.UINT16);
        List<Set<Column>> product = List.of(Set.of());
        for (ExpressionSyntax element : select.groupBy()) {
            product = product(product, sets(element));
        }
        this.sets = product;
    }

    /// Binds the keys, after which `binder` gives their nullable columns for them. Null for a plain
    /// GROUP BY.
    static @Nullable GroupingSets of(
            QuerySyntax.Select select, Binding binding, ExpressionBinder binder) {
        if (select.groupBy().stream().allMatch(element -> form(element).isEmpty())) {
            return null;
        }
        GroupingSets grouping = new GroupingSets(select, binding, binder);
        binder.groupBy(grouping);
        // A key such as a + 1 binds otherwise once a is a key too, so it is known in that form as
        // well.
        for (Key key :
                grouping.keys.values().stream()
                        .sorted(Comparator.comparingLong(key -> binding.size(key.value)))
                        .toList()) {
            grouping.targets.putIfAbsent(binder.bind(key.syntax), key.target);
        }
        return grouping;
    }

    /// Whether a key of GROUP BY is ROLLUP, CUBE or GROUPING SETS.
    static boolean isSet(ExpressionSyntax element) {
        return !form(element).isEmpty();
    }

    private static String form(ExpressionSyntax element) {
        String name =
                element instanceof ExpressionSyntax.Call call
                        ? call.name().toUpperCase(Locale.ROOT)
                        : "";
        return List.of("ROLLUP", "CUBE", QuerySyntax.GROUPING_SETS).contains(name) ? name : "";
    }

    private List<Set<Column>> sets(ExpressionSyntax element) {
        List<Set<Column>> found = new ArrayList<>();
        switch (form(element)) {
            case "ROLLUP" -> {
                found.add(Set.of());
                element.children()
                        .forEach(part -> found.addFirst(union(found.getFirst(), set(part))));
            }
            case "CUBE" -> {
                List<Set<Column>> subsets = List.of(Set.of());
                for (ExpressionSyntax part : element.children()) {
                    subsets = product(subsets, List.of(set(part), Set.of()));
                }
                found.addAll(subsets);
            }
            case QuerySyntax.GROUPING_SETS ->
                    element.children().forEach(part -> found.addAll(sets(part)));
            default -> found.add(set(element));
        }
        return found;
    }

    private List<Set<Column>> product(List<Set<Column>> firsts, List<Set<Column>> seconds) {
        if ((long) firsts.size() * seconds.size() > MOST_SETS) {
            throw position.error(
                    ErrorCode.BAD_ARGUMENTS,
                    "GROUP BY may have at most "
                            + MOST_SETS
                            + " grouping sets, as a CUBE of 12 keys has.");
        }
        binding.count(firsts.size() * seconds.size(), position);
        return firsts.stream()
                .flatMap(first -> seconds.stream().map(second -> union(first, second)))
                .toList();
    }

    private static Set<Column> union(Set<Column> first, Set<Column> second) {
        return Stream.concat(first.stream(), second.stream()).collect(Collectors.toSet());
    }

    private Set<Column> set(ExpressionSyntax element) {
        return TableSyntax.keyParts(element).stream().map(this::key).collect(Collectors.toSet());
    }

    private Column key(ExpressionSyntax written) {
        ExpressionSyntax syntax =
                written instanceof ExpressionSyntax.IntegerLiteral number
                        ? select.items()
                                .get(
                                        SelectBinder.itemIndex(
                                                number, select.items().size(), "GROUP BY"))
                        : aliased(written);
        Expression value = binder.scalar(syntax, "GROUP BY");
        DataType type = value.type();
        ErrorPositions.comparable(type, "GROUP BY", syntax.position());
        Key known = keys.get(value);
        if (binding.dialect().isStandard()
                && known != null
                && known.syntax instanceof ExpressionSyntax.Aliased first
                && syntax instanceof ExpressionSyntax.Aliased second
                && !first.alias().equals(second.alias())) {
            throw syntax.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "The keys "
                                    + first.alias()
                                    + " and "
                                    + second.alias()
                                    + " are one value. Make them two columns, in a subquery.");
        }
        Column target =
                keys.computeIfAbsent(
                                value,
                                _ ->
                                        new Key(
                                                syntax,
                                                value,
                                                binding.column(
                                                        ColumnNames.of(syntax),
                                                        givesNulls()
                                                                ? type.withNullable(
                                                                        TypeResolver.canBeNull(
                                                                                type))
                                                                : type)))
                        .target;
        targets.put(value, target);
        return target;
    }

    private boolean givesNulls() {
        return binder.settings().groupByUseNulls() || binding.dialect().isStandard();
    }

    /// To the standard, a name that is no column is the item with that alias.
    private ExpressionSyntax aliased(ExpressionSyntax key) {
        return binding.dialect().isStandard()
                        && key instanceof ExpressionSyntax.Name name
                        && name.parts().size() == 1
                        && !binder.names().isOwnColumn(name)
                ? select.items().stream()
                        .filter(item -> binding.dialect().columnName(item).equals(name.last()))
                        .findFirst()
                        .orElse(key)
                : key;
    }

    /// The key's column if the expression is a key, and else the expression. A constant is a key
    /// only by its alias, and only where a set that lacks it gives NULL.
    Expression above(Expression value, boolean named) {
        Column target =
                value instanceof Literal && !(named && givesNulls()) ? null : targets.get(value);
        return target == null ? value : target;
    }

    /// `grouping(keys)`: a bit for each, the last one lowest, that is 1 in the rows whose set lacks
    /// it.
    Expression absent(List<Expression> asked, Position at) {
        if (asked.isEmpty() || asked.size() >= Long.SIZE || !targets.values().containsAll(asked)) {
            throw at.error(ErrorCode.BAD_ARGUMENTS, "grouping takes 1 to 63 keys of the GROUP BY.");
        }
        long[] masks = new long[sets.size()];
        for (int set = 0; set < masks.length; set++) {
            for (Expression key : asked) {
                masks[set] = masks[set] << 1 | (sets.get(set).contains((Column) key) ? 0 : 1);
            }
        }
        Literal table =
                new Literal(
                        DataType.array(DataType.UINT64),
                        new ListVector(LongVector.of(masks), new int[] {0, masks.length}, 1, null));
        return binding.call("arrayElement", at, table, setNumber);
    }

    void aggregate(Stages stages, List<AggregateCall> written) {
        Map<Expression, Column> inputs = new LinkedHashMap<>();
        UnaryOperator<Expression> computedOnce =
                value ->
                        inputs.computeIfAbsent(
                                stages.current(value, position),
                                key -> binding.column(PlanPrinter.text(key), key.type()));
        List<AggregateCall> calls = written.stream().map(call -> call.map(computedOnce)).toList();
        List<Column> arguments = List.copyOf(inputs.values());
        Map<Column, Expression> present = new LinkedHashMap<>();
        keys.values()
                .forEach(key ->
                        present.put(
                                key.target,
                                binding.cast(
                                        computedOnce.apply(key.value),
                                        key.target.type(),
                                        position)));

        // The empty set has its row even without any input, so it gets one that no aggregate
        // counts.
        Column counted = binding.column("counted", DataType.TRUTH);
        List<Column> groupKeys = Plans.concat(List.copyOf(present.keySet()), List.of(setNumber));
        List<Column> output = Plans.concat(Plans.concat(groupKeys, List.of(counted)), arguments);
        List<List<Expression>> copies = new ArrayList<>();
        List<List<Expression>> fillers = new ArrayList<>();
        for (Set<Column> set : sets) {
            List<Expression> copy = new ArrayList<>();
            present.forEach((target, value) ->
                    copy.add(set.contains(target) ? value : Literals.defaultOf(target.type())));
            copy.add(Literal.of(setNumber.type(), copies.size() + 1));
            copies.add(Plans.concat(Plans.concat(copy, List.of(Literal.of(true))), arguments));
            if (set.isEmpty()) {
                fillers.add(
                        Plans.concat(
                                copy,
                                output.stream()
                                        .skip(copy.size())
                                        .map(column -> Literals.defaultOf(column.type()))
                                        .toList()));
            }
        }
        Plan rows =
                new Plan.Project(
                        stages.plan(),
                        inputs.entrySet().stream()
                                .map(input -> new Assignment(input.getValue(), input.getKey()))
                                .toList());
        rows =
                new Plan.Union(
                        List.of(
                                new Plan.Expand(rows, copies, output),
                                new Plan.Expand(new Plan.OneRow(), fillers, output)),
                        output);
        stages.add(
                new Plan.Aggregate(
                        rows,
                        Assignment.identities(groupKeys),
                        calls.stream()
                                .map(call ->
                                        new AggregateCall(
                                                call.target(),
                                                call.function(),
                                                call.arguments(),
                                                Conjuncts.and(
                                                        Plans.concat(
                                                                List.of(counted),
                                                                Conjuncts.of(call.condition())),
                                                        binding.context())))
                                .toList()),
                Map.of());
    }
}
