package io.coppice.sql.bind;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Binds one join. Its whole condition becomes the residual, in which the optimiser finds the keys.
final class JoinBinder {
    private final Binding binding;
    private final Surroundings surroundings;
    private final QuerySyntax.Join join;
    private final Plan.Join.Kind kind;

    /// Whether the kind holds with the sides swapped, as for a RIGHT SEMI JOIN.
    private final boolean mirrored;

    private final Position position;

    /// Whether only the first right row with each key takes part, in what is otherwise an ALL join.
    private final boolean distinctRight;

    /// The output column for each column of the inputs.
    private final Map<Column, Column> targets = new LinkedHashMap<>();

    JoinBinder(Binding binding, Surroundings surroundings, QuerySyntax.Join join) {
        this.binding = binding;
        this.surroundings = surroundings;
        this.distinctRight =
                join.strictness() == QuerySyntax.Strictness.ANY
                        && join.kind() != QuerySyntax.JoinKind.LEFT
                        && join.kind() != QuerySyntax.JoinKind.INNER
                        && surroundings.settings().has(Quirk.DISTINCT_RIGHT_KEYS);
        this.join = distinctRight ? join.with(QuerySyntax.Strictness.ALL) : join;
        this.position = join.position();
        this.kind = kind(this.join);
        this.mirrored = join.kind() == QuerySyntax.JoinKind.RIGHT && !kind.givesAllPairs();
    }

    private static Plan.Join.Kind kind(QuerySyntax.Join join) {
        boolean inner =
                join.kind() == QuerySyntax.JoinKind.INNER
                        || join.kind() == QuerySyntax.JoinKind.CROSS;
        if (join.strictness() != QuerySyntax.Strictness.ALL
                && (join.kind() == QuerySyntax.JoinKind.FULL
                        || (inner && join.strictness() == QuerySyntax.Strictness.ANTI))) {
            throw join.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            join.strictness()
                                    + " "
                                    + join.kind()
                                    + " JOIN is not supported. Make it LEFT or RIGHT.");
        }
        return switch (join.strictness()) {
            case ALL, UNSTATED ->
                    inner
                            ? Plan.Join.Kind.INNER
                            : Plan.Join.Kind.keeping(
                                    join.kind() != QuerySyntax.JoinKind.RIGHT,
                                    join.kind() != QuerySyntax.JoinKind.LEFT);
            case SEMI -> Plan.Join.Kind.SEMI;
            case ANTI -> Plan.Join.Kind.ANTI;
            case ANY -> inner ? Plan.Join.Kind.SEMI : Plan.Join.Kind.ANY;
            case ASOF -> inner ? Plan.Join.Kind.ASOF : Plan.Join.Kind.LEFT_ASOF;
        };
    }

    ScopedPlan bind(ScopedPlan left, ScopedPlan right, Map<String, ExpressionSyntax> aliases) {
        Scope both = left.scope().join(right.scope());
        // A SEMI join's partner has the types of an outer join's, though it is never missing.
        boolean padded = kind.keepsLeft() || join.strictness() == QuerySyntax.Strictness.SEMI;
        left.plan()
                .output()
                .forEach(column ->
                        targets.put(column, target(column, mirrored ? padded : kind.keepsRight())));
        right.plan()
                .output()
                .forEach(column -> targets.put(column, target(column, !mirrored && padded)));
        List<String> shared =
                join.natural() ? sharedNames(left.scope(), right.scope()) : join.using();
        if (!shared.isEmpty()) {
            return using(shared, left, right, both);
        }
        List<Scope.Entry> entries =
                both.entries().stream()
                        .map(entry -> entry.with(output(entry), entry.visibility()))
                        .toList();
        return new ScopedPlan(
                join.on() == null
                        ? plan(left.plan(), right.plan(), null)
                        : on(join.on(), left, right, aliases),
                new Scope(entries, both.tables()));
    }

    private static List<String> sharedNames(Scope left, Scope right) {
        List<String> others = visibleNames(right);
        return visibleNames(left).stream().filter(others::contains).toList();
    }

    private static List<String> visibleNames(Scope scope) {
        return scope.ofTable(List.of(), true).stream().map(Scope.Entry::name).toList();
    }

    /// A correlated subquery in the condition is joined to the side that it reads. One that reads
    /// both makes the join lateral.
    private Plan on(
            ExpressionSyntax syntax,
            ScopedPlan left,
            ScopedPlan right,
            Map<String, ExpressionSyntax> aliases) {
        ExpressionBinder binder =
                new ExpressionBinder(
                        binding, surroundings, left.scope().join(right.scope()), aliases);
        binder.openSelect();
        Expression condition = binder.condition(syntax, "ON");
        Stages first = binder.stagesOver(left.plan());
        Stages second = binder.stagesOver(right.plan());
        List<Column> shared = new ArrayList<>();
        for (Column column : condition.columns()) {
            Deferred.Origin origin = binder.deferred().origin(column);
            if (origin instanceof Deferred.Element) {
                throw origin.position()
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "A function that gives rows cannot be used in ON. Put it into FROM.");
            }
            if (origin != null) {
                Set<Column> read = binder.deferred().reach(column);
                if (Collections.disjoint(read, right.plan().output())) {
                    Expression _ = first.current(column, position);
                } else if (Collections.disjoint(read, left.plan().output())
                        && !isLateral(left.plan(), right.plan())) {
                    Expression _ = second.current(column, position);
                } else {
                    shared.add(column);
                }
            }
        }
        if (shared.isEmpty()) {
            return plan(first.plan(), second.plan(), condition);
        }
        if (kind == Plan.Join.Kind.INNER) {
            second.plan().output().forEach(column -> targets.put(column, column));
            first.plan().output().forEach(column -> targets.put(column, column));
            Stages pairs = binder.stagesOver(plan(first.plan(), second.plan(), null));
            pairs.filter(condition, position);
            return pairs.plan();
        }
        Set<Column> outer = new HashSet<>(surroundings.enclosingColumns());
        outer.addAll(first.plan().output());
        Stages partners = new Stages(binding, second.plan(), binder.deferred(), outer);
        partners.filter(condition, position);
        return plan(first.plan(), partners.plan(), null);
    }

    private static boolean isLateral(Plan left, Plan right) {
        Set<Column> free = Plans.freeColumns(right);
        return !free.isEmpty() && !Collections.disjoint(free, left.output());
    }

    private Column target(Column column, boolean mayBeMissing) {
        if (!mayBeMissing) {
            return column;
        }
        DataType type = column.type();
        boolean nullable =
                type.nullable()
                        || ((surroundings.settings().joinUseNulls()
                                        || binding.dialect().isStandard())
                                && TypeResolver.canBeNull(type));
        Column target = binding.column(column.name(), type.withNullable(nullable));
        binding.exact().pass(column, target);
        binding.paddedColumns().add(target);
        return target;
    }

    private Column output(Scope.Entry entry) {
        return requireNonNull(targets.get(entry.column()));
    }

    private Plan plan(Plan left, Plan right, @Nullable Expression condition) {
        List<Assignment> outputs = new ArrayList<>();
        targets.forEach((column, target) -> outputs.add(new Assignment(target, column)));
        if (isLateral(left, right)) {
            if (join.strictness() != QuerySyntax.Strictness.ALL || kind.keepsRight()) {
                throw position.error(
                        ErrorCode.NOT_IMPLEMENTED,
                        "Only in an INNER or LEFT JOIN can the right side, or a subquery of both sides, read the left side.");
            }
            List<Expression> conjuncts =
                    Conjuncts.of(condition).stream()
                            .filter(conjunct ->
                                    !(conjunct instanceof Literal truth)
                                            || truth.isNull()
                                            || truth.longValue() == 0)
                            .toList();
            return new Decorrelator(binding, left, position)
                    .lateral(kind, Plan.Filter.over(right, conjuncts), outputs);
        }
        Plan probing = mirrored ? right : left;
        right = RowLimit.JOINED.guard(right, surroundings.settings(), binding, position);
        Set<Column> read = condition == null ? Set.of() : condition.columns();
        List<Expression> rightKeys =
                List.copyOf(right.output().stream().filter(read::contains).toList());
        Plan built =
                mirrored ? left : distinctRight ? new Plan.LimitBy(right, rightKeys, 0, 1) : right;
        Plan plan =
                new Plan.Join(
                        kind,
                        probing,
                        built,
                        List.of(),
                        List.of(),
                        kind.isAsOf()
                                ? AsOfCondition.of(condition, probing, built, binding, position)
                                : condition,
                        outputs);
        if (join.strictness() != QuerySyntax.Strictness.ANY
                || kind != Plan.Join.Kind.SEMI
                || surroundings.settings().has(Quirk.DISTINCT_RIGHT_KEYS)) {
            return plan;
        }
        // ANY INNER takes each key once from the left too. Left rows with one key have the same
        // first match.
        return new Plan.LimitBy(plan, rightKeys, 0, 1);
    }

    /// Each name of USING becomes one column, ahead of the others, with the value of a side that
    /// has a row.
    private ScopedPlan using(List<String> names, ScopedPlan left, ScopedPlan right, Scope both) {
        Plan leftPlan = left.plan();
        Column leftPresent = binding.column("present", DataType.TRUTH);
        Typing typing = binding.typing();
        if (kind == Plan.Join.Kind.FULL && typing == null) {
            Assignment marker = binding.assign("present", Literal.of(true));
            leftPlan = Plans.extend(leftPlan, List.of(marker));
            targets.put(marker.target(), leftPresent);
        }
        List<Expression> equalities = new ArrayList<>();
        Map<Scope.Entry, Assignment> merged = new LinkedHashMap<>();
        Set<Scope.Entry> shadowed = new HashSet<>();
        for (String name : names) {
            Scope.Entry first = find(name, left.scope(), "left");
            Scope.Entry second = find(name, right.scope(), "right");
            boolean nearest = kind.isAsOf() && equalities.size() == join.using().size() - 1;
            String test = !nearest ? "equals" : mirrored ? "lessOrEquals" : "greaterOrEquals";
            List<Expression> sides = List.of(first.column(), second.column());
            equalities.add(
                    typing == null
                            ? binding.call(test, position, sides)
                            : binding.typed(position, () -> typing.call(test, Operand.of(sides))));
            merged.put(first, binding.assign(first.name(), merge(first, second, leftPresent)));
            shadowed.addAll(List.of(first, second));
        }
        List<Scope.Entry> entries = new ArrayList<>();
        merged.forEach((entry, key) ->
                entries.add(
                        new Scope.Entry(
                                join.usingAlias() == null
                                        ? List.of()
                                        : List.of(List.of(join.usingAlias())),
                                entry.name(),
                                key.target(),
                                Scope.Visibility.NORMAL)));
        for (Scope.Entry entry : both.entries()) {
            entries.add(
                    entry.with(
                            output(entry),
                            shadowed.contains(entry)
                                    ? Scope.Visibility.QUALIFIED
                                    : entry.visibility()));
        }
        Plan plan =
                plan(
                        leftPlan,
                        right.plan(),
                        join.kind() == QuerySyntax.JoinKind.CROSS
                                ? null
                                : Conjuncts.and(equalities, binding.context()));
        return new ScopedPlan(
                Plans.extend(plan, merged.values()), new Scope(entries, both.tables()));
    }

    private Expression merge(Scope.Entry first, Scope.Entry second, Column leftPresent) {
        Column left = output(first);
        Column right = output(second);
        Typing typing = binding.typing();
        if (typing != null) {
            List<Operand> sides = Operand.of(List.of(left, right));
            return kind == Plan.Join.Kind.FULL
                    ? binding.typed(position, () -> typing.call("coalesce", sides))
                    : binding.unified(sides, "USING", position)
                            .get(join.kind() == QuerySyntax.JoinKind.RIGHT ? 1 : 0);
        }
        if (kind == Plan.Join.Kind.FULL) {
            return binding.call("if", position, leftPresent, left, right);
        }
        Column kept = join.kind() == QuerySyntax.JoinKind.RIGHT ? right : left;
        DataType leftType = first.column().type();
        DataType rightType = second.column().type();
        if (leftType.bare().equals(rightType.bare())) {
            return kept;
        }
        DataType common =
                ErrorPositions.at(position, () -> Casts.commonType(List.of(leftType, rightType)));
        return binding.cast(kept, common, position);
    }

    private Scope.Entry find(String name, Scope scope, String side) {
        ExpressionSyntax.Name syntax = new ExpressionSyntax.Name(List.of(name), position);
        Scope.Entry exact = scope.find(syntax, true, binding.hasStrictNames());
        Scope.Entry entry =
                exact != null ? exact : scope.find(syntax, false, binding.hasStrictNames());
        if (entry == null) {
            throw position.error(
                    ErrorCode.UNKNOWN_IDENTIFIER,
                    "The "
                            + side
                            + " side of the join has no column "
                            + name
                            + " for USING."
                            + Suggestions.hint(name, scope.names()));
        }
        return entry;
    }
}
