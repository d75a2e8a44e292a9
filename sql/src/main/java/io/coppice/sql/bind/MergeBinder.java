package io.coppice.sql.bind;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.MergeCase;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Binds a [Statement.Merge] as the query that gives one row for each change. Its columns are the
/// part and the number of the old row, the code of the [MergeCase.Verb], the new row unless the
/// statement only deletes, and what it returns.
final class MergeBinder {
    /// The function that tells RETURNING what was done to a row.
    static final String ACTION = "merge_action";

    private final Statement.Merge merge;
    private final ChangedTable table;
    private final Binding binding;
    private final Surroundings surroundings;
    private final Position position;
    private final String name;

    MergeBinder(Statement.Merge merge, ChangedTable table, Binding binding, Surroundings top) {
        this.merge = merge;
        this.table = table;
        this.binding = binding;
        this.position = merge.table().position();
        this.name = Objects.requireNonNullElse(merge.alias(), merge.table().name());
        Surroundings around = top;
        for (QuerySyntax.NamedQuery named : merge.with()) {
            around = around.with(named, null);
        }
        this.surroundings = around;
    }

    /// The query's names are those of the columns that the statement returns, which come last.
    Query bind() {
        FromBinder tables = new FromBinder(binding, surroundings, Map.of(), Set.of());
        ScopedPlan target =
                tables.scan(
                        table.rows(),
                        merge.alias() != null
                                ? List.of(List.of(name))
                                : tables.qualifiers(merge.table()));
        binding.heed(table.textSearches(), target.scope());
        boolean isMerge = merge.verb() == MergeCase.Verb.MERGE;
        ScopedPlan source = tables.bind(merge.source());
        Assignment marker = binding.assign("", Literal.of(true));
        if (isMerge) {
            source =
                    new ScopedPlan(
                            Plans.extend(source.plan(), List.of(marker)),
                            source.scope()
                                    .join(
                                            new Scope(
                                                    List.of(
                                                            new Scope.Entry(
                                                                    List.of(),
                                                                    "",
                                                                    marker.target(),
                                                                    Scope.Visibility.QUALIFIED)),
                                                    0)));
        }
        ScopedPlan rows = merge.source() == null ? target : joined(target, source, isMerge);
        List<Scope.Entry> entries = rows.scope().entries();
        Scope own = new Scope(entries.subList(0, target.scope().entries().size()), 1);
        Scope others =
                new Scope(
                        entries.subList(own.entries().size(), entries.size()),
                        source.scope().tables());
        List<Column> old = own.entries().stream().map(Scope.Entry::column).toList();
        List<Column> place = old.subList(old.size() - 2, old.size());

        Plan plan = rows.plan();
        if (!isMerge && merge.condition() != null) {
            ExpressionBinder binder = binder(rows.scope());
            binder.allowJoinsIn(merge.condition());
            Stages stages = binder.stagesOver(plan);
            stages.filter(binder.condition(merge.condition(), "WHERE"), position);
            plan = stages.plan();
        }
        if (!isMerge && merge.source() != null) {
            // Of several partners, any one changes the row.
            plan = new Plan.LimitBy(plan, List.copyOf(place), 0, 1);
        }
        List<Expression> choice = new ArrayList<>();
        for (MergeCase each : merge.cases()) {
            Expression test =
                    !isMerge
                            ? Literal.of(true)
                            : and(
                                    binding.call(
                                            each.match() == MergeCase.Match.SOURCE_ONLY
                                                    ? "isNull"
                                                    : "isNotNull",
                                            position,
                                            place.getLast()),
                                    binding.call(
                                            each.match() == MergeCase.Match.TARGET_ONLY
                                                    ? "isNull"
                                                    : "isNotNull",
                                            position,
                                            entries.getLast().column()));
            if (each.condition() != null) {
                ExpressionBinder binder = binder(visible(each, own, others));
                Stages stages = binder.stagesOver(plan);
                test =
                        and(
                                test,
                                stages.current(
                                        binder.condition(each.condition(), "WHEN"), position));
                plan = stages.plan();
            }
            choice.addAll(List.of(test, number(each.action() == null ? -1 : choice.size() / 2)));
        }
        Assignment chosen = binding.assign("case", chosen(choice, number(-1)));
        plan = Plans.extend(plan, List.of(chosen));
        plan =
                isMerge
                        ? new Plan.Filter(
                                plan,
                                List.of(
                                        binding.call(
                                                "greaterOrEquals",
                                                position,
                                                chosen.target(),
                                                number(0))))
                        : plan;
        return changes(plan, chosen.target(), own, others);
    }

    private ScopedPlan joined(ScopedPlan target, ScopedPlan source, boolean isMerge) {
        boolean keepsTarget =
                merge.cases().stream()
                        .anyMatch(each -> each.match() == MergeCase.Match.TARGET_ONLY);
        boolean keepsSource =
                merge.cases().stream()
                        .anyMatch(each -> each.match() == MergeCase.Match.SOURCE_ONLY);
        QuerySyntax.JoinKind kind =
                keepsTarget
                        ? (keepsSource ? QuerySyntax.JoinKind.FULL : QuerySyntax.JoinKind.LEFT)
                        : keepsSource ? QuerySyntax.JoinKind.RIGHT : QuerySyntax.JoinKind.INNER;
        return new JoinBinder(
                        binding,
                        surroundings,
                        new QuerySyntax.Join(
                                kind,
                                QuerySyntax.Strictness.ALL,
                                requireNonNull(merge.source()).first(),
                                isMerge ? merge.condition() : null,
                                List.of(),
                                null,
                                false,
                                position))
                .bind(target, source, Map.of());
    }

    private static Scope visible(MergeCase each, Scope own, Scope others) {
        return switch (each.match()) {
            case BOTH -> own.join(others);
            case SOURCE_ONLY -> others;
            case TARGET_ONLY -> own;
        };
    }

    private Query changes(Plan rows, Column chosen, Scope own, Scope others) {
        List<Column> old = own.entries().stream().map(Scope.Entry::column).toList();
        List<Column> columns = table.columns();
        List<Expression> verbs = new ArrayList<>();
        List<List<Expression>> values =
                columns.stream().<List<Expression>>map(_ -> new ArrayList<>()).toList();
        Plan plan = rows;
        for (MergeCase each : merge.cases()) {
            Expression applies = binding.call("equals", position, chosen, number(verbs.size() / 2));
            verbs.addAll(
                    List.of(applies, number(each.action() == null ? -1 : each.action().code())));
            ExpressionBinder binder = binder(visible(each, own, others));
            Stages stages = binder.stagesOver(plan);
            Map<Column, Expression> given = given(each, binder, old);
            for (int i = 0; i < columns.size(); i++) {
                Expression value =
                        each.action() == MergeCase.Verb.INSERT
                                ? inserted(columns.get(i), given)
                                : given.get(columns.get(i));
                if (value != null) {
                    values.get(i).addAll(List.of(applies, stages.current(value, position)));
                }
            }
            plan = stages.plan();
        }
        List<Assignment> fresh =
                IntStream.range(0, columns.size())
                        .mapToObj(i ->
                                binding.assign(
                                        columns.get(i).name(), chosen(values.get(i), old.get(i))))
                        .toList();
        Assignment verb = binding.assign("verb", chosen(verbs, number(-1)));
        plan = Plans.extend(plan, Plans.concat(fresh, List.of(verb)));
        List<Column> output = new ArrayList<>(old.subList(old.size() - 2, old.size()));
        output.add(verb.target());
        output.addAll(
                merge.verb() == MergeCase.Verb.DELETE ? List.of() : Assignment.targets(fresh));
        return returning(plan, output, own, others, Assignment.targets(fresh), verb.target());
    }

    private Map<Column, Expression> given(
            MergeCase each, ExpressionBinder binder, List<Column> old) {
        List<Column> columns = table.columns();
        List<Column> named =
                each.columns().isEmpty()
                        ? columns.subList(0, Math.min(each.values().size(), columns.size()))
                        : table.named(each.columns());
        if (named.size() != each.values().size()) {
            throw position.error(
                    ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "INSERT has "
                            + each.values().size()
                            + " values for "
                            + named.size()
                            + " columns.");
        }
        Map<Column, Expression> given = new HashMap<>();
        for (int i = 0; i < named.size(); i++) {
            Column column = named.get(i);
            ExpressionSyntax value = each.values().get(i);
            if (!InsertedValues.isDefault(value)) {
                given.put(
                        column,
                        stored(
                                column,
                                binding.storing(
                                        Overflows.FAIL,
                                        () ->
                                                binder.assigned(
                                                        value, "an assignment", column.type()))));
            } else if (each.action() == MergeCase.Verb.UPDATE) {
                given.put(
                        column,
                        stored(
                                column,
                                table.defaultOf(column)
                                        .substitute(read ->
                                                binding.cast(
                                                        old.get(columns.indexOf(read)),
                                                        read.type(),
                                                        position))));
            }
        }
        return given;
    }

    private Expression inserted(Column column, Map<Column, Expression> given) {
        Expression value = given.get(column);
        return value != null
                ? value
                : stored(column, table.defaultOf(column).substitute(read -> inserted(read, given)));
    }

    private Expression stored(Column column, Expression value) {
        return ErrorPositions.at(
                position,
                () -> table.stored(column, binding.exact().towards(column.type(), value)));
    }

    /// A bare name is the row as the statement leaves or deletes it. `old` and `new` name each
    /// version.
    private Query returning(
            Plan rows,
            List<Column> output,
            Scope own,
            Scope others,
            List<Column> fresh,
            Column verb) {
        if (merge.returning().isEmpty()) {
            return new Query(Plan.Project.keeping(rows, output), List.of());
        }
        List<Scope.Entry> entries = new ArrayList<>();
        List<Scope.Entry> versions = new ArrayList<>();
        List<Assignment> surviving = new ArrayList<>();
        Expression deleted =
                binding.call("equals", position, verb, number(MergeCase.Verb.DELETE.code()));
        for (Column column : fresh) {
            Scope.Entry entry = own.entries().get(entries.size());
            entries.add(entry.with(column, entry.visibility()));
            versions.add(
                    new Scope.Entry(
                            List.of(List.of("old")),
                            entry.name(),
                            entry.column(),
                            Scope.Visibility.QUALIFIED));
            surviving.add(
                    binding.assign(
                            entry.name(),
                            column.type().isState()
                                    ? column
                                    : chosen(
                                            List.of(deleted, Literal.nullOf(column.type())),
                                            column)));
            versions.add(
                    new Scope.Entry(
                            List.of(List.of("new")),
                            entry.name(),
                            surviving.getLast().target(),
                            Scope.Visibility.QUALIFIED));
        }
        List<Expression> actions =
                Stream.of(MergeCase.Verb.INSERT, MergeCase.Verb.UPDATE)
                        .flatMap(action ->
                                Stream.of(
                                        binding.call(
                                                "equals", position, verb, number(action.code())),
                                        Literal.of(action.name())))
                        .toList();
        surviving.add(
                binding.assign(ACTION, chosen(actions, Literal.of(MergeCase.Verb.DELETE.name()))));
        versions.add(
                new Scope.Entry(
                        List.of(List.of(ACTION)),
                        "",
                        surviving.getLast().target(),
                        Scope.Visibility.ROW));
        Scope changed = new Scope(entries, 1);
        // As in PostgreSQL, the source's columns come first in the * of a MERGE.
        Scope named =
                merge.verb() == MergeCase.Verb.MERGE ? others.join(changed) : changed.join(others);
        versions.removeIf(entry -> !named.ofTable(entry.qualifiers().getFirst(), true).isEmpty());
        return SelectBinder.after(
                output,
                QuerySyntax.Select.of(merge.returning(), null),
                new ScopedPlan(Plans.extend(rows, surviving), named.join(new Scope(versions, 0))),
                binding,
                surroundings);
    }

    private ExpressionBinder binder(Scope scope) {
        ExpressionBinder binder = new ExpressionBinder(binding, surroundings, scope, Map.of());
        binder.openSelect();
        return binder;
    }

    /// @param branches conditions and values in turn
    private Expression chosen(List<Expression> branches, Expression otherwise) {
        if (branches.isEmpty()) {
            return otherwise;
        }
        DataType type =
                otherwise
                        .type()
                        .withNullable(
                                otherwise.type().nullable()
                                        || IntStream.range(0, branches.size() / 2)
                                                .anyMatch(i ->
                                                        branches.get(2 * i + 1).type().nullable()));
        return binding.cast(
                binding.call("multiIf", position, Plans.concat(branches, List.of(otherwise))),
                type,
                position);
    }

    private Expression and(Expression first, Expression second) {
        return binding.call("and", position, first, second);
    }

    private static Literal number(int value) {
        return Literal.of(DataType.INT32, value);
    }
}
