package io.coppice.engine.rollup;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.Likeness;
import io.coppice.engine.source.RestrictedTable;
import io.coppice.engine.source.StoredSource;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// A query, cut in three at its GROUP BY.
///
/// ```
/// SELECT k, sum(x) / count() FROM a JOIN b ON ... WHERE ... GROUP BY k HAVING ... ORDER BY ...
///
/// rows     a JOIN b ON ... WHERE ...            its changes follow from those of a and b
/// groups   k, count(), sum(x), count(x)         stored, one row for each
/// finish   the division, HAVING and ORDER BY    runs when the view is read
/// ```
///
/// A query without aggregates has a group for each distinct row of its result, with the number of
/// its copies.
final class Shape {
    /// One reading of a captured table.
    ///
    /// @param stored the table's column for each of the scan's
    /// @param key the scan's columns that are the table's primary key
    record Input(TableVersion table, Map<Column, Column> stored, List<Column> key) {}

    private final Expressions make;
    private final boolean standard;
    private final Plan whole;
    private final List<Input> inputs = new ArrayList<>();
    private final List<Assignment> keys = new ArrayList<>();
    private final Measures measures;
    private final List<Assignment> results = new ArrayList<>();
    private final Plan cut;
    private final Plan rows;
    private final Fingerprint fingerprint;
    private final String text;

    /// Throws [NotIncremental] unless the plan has this form.
    ///
    /// @param plan as it was bound
    /// @param standard whether -0 and 0 are one group
    Shape(Plan plan, boolean standard, FunctionContext functions) {
        this.standard = standard;
        make = new Expressions(functions);
        measures = new Measures(make);
        whole = plan;
        if (Plans.anyExpression(plan, value -> !value.deterministic())) {
            throw new NotIncremental("it calls a function whose result changes, such as random()");
        }
        Plan below = plan;
        while (below instanceof Plan.Project
                || below instanceof Plan.Filter
                || below instanceof Plan.Sort
                || below instanceof Plan.Limit) {
            below = below.inputs().getFirst();
        }
        if (below instanceof Plan.Aggregate groups) {
            cut = groups;
            rows = checked(groups.input());
            groups.keys().forEach(this::addKey);
            Set<Column> needed = needed(plan, Set.copyOf(plan.output()));
            for (AggregateCall call : groups.calls()) {
                results.add(
                        new Assignment(
                                call.target(),
                                !needed.contains(call.target())
                                        ? Expressions.unread(call.target().type())
                                        : isDetermined(call, groups)
                                                ? make.cast(
                                                        exactKey(call.arguments().getFirst()),
                                                        call.target().type())
                                                : measures.result(call)));
            }
        } else {
            Plan.Sort sort = outerSort(plan);
            cut = sort == null ? plan : sort.input();
            rows = checked(cut);
            Set<Column> needed = needed(plan, Set.copyOf(plan.output()));
            for (Column column : cut.output()) {
                results.add(
                        new Assignment(
                                column,
                                needed.contains(column)
                                        ? exactKey(column)
                                        : Expressions.unread(column.type())));
            }
        }
        if (inputs.isEmpty()) {
            throw new NotIncremental("it reads no captured table");
        }
        fingerprint = new Fingerprint(inputs);
        text = fingerprint.of(rows, keys, measures.all(), isGlobal());
    }

    private void addKey(Assignment key) {
        Expression value = key.value();
        boolean spelled =
                value.type().hasKey(Likeness.EQUALITY) || (standard && value.type().isFloat());
        keys.add(make.assign(spelled ? make.call(Likeness.EQUALITY.function(), value) : value));
        results.add(
                new Assignment(
                        key.target(),
                        spelled ? measures.spelling(value) : keys.getLast().target()));
    }

    private static Plan.@Nullable Sort outerSort(Plan plan) {
        return plan instanceof Plan.Project project
                ? outerSort(project.input())
                : plan instanceof Plan.Sort sort ? sort : null;
    }

    /// What the operators from one down to the cut read of it.
    @SuppressWarnings("ReferenceEquality") // The cut is one place in the plan.
    private Set<Column> needed(Plan plan, Set<Column> wanted) {
        if (plan == cut) {
            return wanted;
        }
        return needed(
                plan.inputs().getFirst(),
                Rewrites.columns(
                        plan instanceof Plan.Project project
                                ? project.assignments().stream()
                                        .filter(one -> wanted.contains(one.target()))
                                        .map(Assignment::value)
                                        .toList()
                                : Plans.concat(List.copyOf(wanted), plan.expressions())));
    }

    private Column exactKey(Expression value) {
        keys.add(make.assign(value));
        return keys.getLast().target();
    }

    /// Whether a call picks a column of a table whose primary key is among the keys, as `name` in
    /// `SELECT id, name ... GROUP BY id`. It then splits no group as one more key.
    private boolean isDetermined(AggregateCall call, Plan.Aggregate groups) {
        if (!call.function().name().equals("any") || call.condition() != null) {
            return false;
        }
        Map<Column, Expression> definitions = new HashMap<>();
        Plans.forEachOperator(
                rows,
                operator -> {
                    List<Assignment> own =
                            operator instanceof Plan.Project project
                                    ? project.assignments()
                                    : operator instanceof Plan.Join join
                                            ? join.outputs()
                                            : List.of();
                    own.stream()
                            .filter(one -> !one.target().equals(one.value()))
                            .forEach(one -> definitions.put(one.target(), one.value()));
                });
        List<Expression> grouped =
                groups.keys().stream().map(key -> inlined(key.value(), definitions)).toList();
        Set<Column> read = inlined(call.arguments().getFirst(), definitions).columns();
        return inputs.stream()
                .anyMatch(input ->
                        !input.key.isEmpty()
                                && grouped.containsAll(input.key)
                                && input.stored.keySet().containsAll(read));
    }

    private static Expression inlined(Expression value, Map<Column, Expression> definitions) {
        return value.substitute(column ->
                definitions.containsKey(column)
                        ? inlined(definitions.get(column), definitions)
                        : column);
    }

    /// The same rows by filters, projections and inner joins over [#inputs()].
    private Plan checked(Plan plan) {
        return switch (plan) {
            case Plan.Scan scan -> input(scan);
            case Plan.Filter _, Plan.Project _, Plan.OneRow _ -> plan.mapInputs(this::checked);
            case Plan.Sort sort -> checked(sort.input());
            case Plan.Join join when join.kind() == Plan.Join.Kind.INNER ->
                    plan.mapInputs(this::checked);
            case Plan.Join join ->
                    throw new NotIncremental(
                            join.kind().givesAllPairs()
                                    ? "it has an outer join"
                                    : "it has a subquery, or a join that is not an inner one");
            case Plan.Window _ -> throw new NotIncremental("it has a window function");
            case Plan.Aggregate _ ->
                    throw new NotIncremental("it joins or groups rows that are grouped already");
            case Plan.Union _ ->
                    throw new NotIncremental("it has UNION, INTERSECT, EXCEPT or VALUES");
            case Plan.Expand _ -> throw new NotIncremental("it has ROLLUP, CUBE or GROUPING SETS");
            case Plan.Unnest _ -> throw new NotIncremental("it makes rows of an array");
            case Plan.Limit _, Plan.LimitBy _ -> throw new NotIncremental("it limits its rows");
            case Plan.Fill _ -> throw new NotIncremental("it has WITH FILL");
        };
    }

    private Plan input(Plan.Scan given) {
        Plan.Scan scan =
                given.table() instanceof RestrictedTable table ? table.underlying(given) : given;
        if (!(scan.table() instanceof StoredSource source)) {
            throw new NotIncremental(
                    "it reads "
                            + given.table().name()
                            + ", which is no captured table, or is read through a row policy, a column grant or a definer");
        }
        // A partition's condition has columns whose ids are not unique in the plan.
        Map<Column, Column> own = new HashMap<>();
        Map<Column, Column> stored = new LinkedHashMap<>();
        scan.sources().entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .forEach(entry -> {
                    Column column =
                            entry.getKey().id() < 0
                                    ? make.column(entry.getKey().type())
                                    : entry.getKey();
                    own.put(entry.getKey(), column);
                    stored.put(column, source.storedColumns().get(entry.getValue()));
                });
        Plan.Scan plain = Plans.scanOf(source, List.copyOf(stored.keySet()));
        List<Integer> key = given.table().uniqueKey();
        inputs.add(
                new Input(
                        source.table(),
                        stored,
                        given.sources().values().containsAll(key)
                                ? given.sources().keySet().stream()
                                        .filter(column -> key.contains(given.sources().get(column)))
                                        .toList()
                                : List.of()));
        return Plan.Filter.over(
                plain,
                scan.conjuncts().stream()
                        .map(value -> value.substitute(column -> own.getOrDefault(column, column)))
                        .toList());
    }

    Expressions make() {
        return make;
    }

    boolean isStandard() {
        return standard;
    }

    Plan rows() {
        return rows;
    }

    /// In the order of their scans, from left to right.
    List<Input> inputs() {
        return inputs;
    }

    /// The stored columns of an input that the groups depend on.
    List<Column> used(Input input) {
        return fingerprint.used(input);
    }

    /// They are equal just where their bytes are.
    List<Assignment> keys() {
        return keys;
    }

    Measures measures() {
        return measures;
    }

    /// The columns of a group: its keys, and then its measures.
    List<Column> columns() {
        return Plans.concat(
                Assignment.targets(keys),
                measures.all().stream().map(Measures.Measure::column).toList());
    }

    boolean isGrouped() {
        return cut instanceof Plan.Aggregate;
    }

    /// Whether it has one group, even without rows.
    boolean isGlobal() {
        return isGrouped() && keys.isEmpty();
    }

    /// Equal for two shapes whose stored groups mean the same.
    String fingerprint() {
        return text;
    }

    /// The whole query, over some stored groups with [#columns()].
    ///
    /// @param hasCopies whether any of them may have more rows than one
    Plan finish(Plan groups, boolean hasCopies) {
        Plan copies = groups;
        if (!isGrouped() && hasCopies) {
            Expression numbers = make.call("range", measures.rows());
            copies =
                    new Plan.Unnest(
                            groups,
                            Assignment.targets(keys),
                            List.of(new Assignment(make.column(numbers.type().element()), numbers)),
                            false,
                            false);
        }
        return above(whole, new Plan.Project(copies, results));
    }

    @SuppressWarnings("ReferenceEquality") // The cut is one place in the plan.
    private Plan above(Plan plan, Plan replacement) {
        return plan == cut ? replacement : plan.mapInputs(input -> above(input, replacement));
    }
}
