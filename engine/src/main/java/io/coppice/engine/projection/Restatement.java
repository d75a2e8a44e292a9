package io.coppice.engine.projection;

import io.coppice.core.aggregate.Phase;
import io.coppice.core.aggregate.StateColumns;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.DataType;
import io.coppice.engine.catalog.DeclaredProjections;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.storage.projection.Projection;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Says the expressions of one scan's query over the columns of a projection.
///
/// With the keys `toDate(ts)` and `service`, `toMonday(toDate(ts))` and `service LIKE 'a%'` can be
/// said, and `toHour(ts)` cannot.
final class Restatement {
    /// Aggregates that give the same however often a value occurs, and in any order.
    private static final Pattern IGNORES_REPEATS =
            Pattern.compile("min|max|uniq(Exact|Combined)?|groupBit(And|Or)");

    /// A group holds 0.0 and -0.0 as one value. These cannot tell them apart.
    private static final Set<String> COMPARISONS =
            Set.of(
                    "equals",
                    "notEquals",
                    "less",
                    "lessOrEquals",
                    "greater",
                    "greaterOrEquals",
                    "isNull",
                    "isNotNull");

    private final Projection projection;
    private final UnaryOperator<Expression> toTable;
    private final ProjectionUses uses;
    private final Map<Column, Integer> sources = new LinkedHashMap<>();

    @SuppressWarnings("IdentityHashMapUsage") // Aliases make a tree share its branches.
    private final Map<Expression, Optional<Expression>> done = new IdentityHashMap<>();

    Restatement(Projection projection, UnaryOperator<Expression> toTable, ProjectionUses uses) {
        this.projection = projection;
        this.toTable = toTable;
        this.uses = uses;
    }

    /// For each column that a result has used so far, its place in the projection.
    Map<Column, Integer> sources() {
        return sources;
    }

    /// The same value, or `null` if the projection does not have what it takes.
    @Nullable Expression of(Expression value) {
        Optional<Expression> known = done.get(value);
        if (known == null) {
            known = Optional.ofNullable(value.deterministic() ? restate(value) : null);
            done.put(value, known);
        }
        return known.orElse(null);
    }

    /// The same for a value that is only compared, as a key of groups is.
    @Nullable Expression ofCompared(Expression value) {
        int place = projection.expressions().indexOf(toTable.apply(value));
        return place < 0 ? of(value) : column(place, value);
    }

    private @Nullable Expression restate(Expression value) {
        int place = projection.expressions().indexOf(toTable.apply(value));
        if (place >= 0 && !(projection.isGrouped() && value.type().holds(DataType::isFloat))) {
            return column(place, value);
        }
        if (!(value instanceof Call call)) {
            return value instanceof Literal ? value : null;
        }
        List<Expression> arguments = new ArrayList<>();
        for (Expression argument : call.arguments()) {
            Expression restated =
                    COMPARISONS.contains(call.name()) ? ofCompared(argument) : of(argument);
            if (restated == null) {
                return null;
            }
            arguments.add(restated);
        }
        return call.withArguments(arguments);
    }

    /// A call over the projection's groups with the same result, or `null`.
    @Nullable AggregateCall of(AggregateCall call) {
        if (call.function() instanceof Phase phase && !phase.isFirst()) {
            return null;
        }
        Projection.Measure wanted = DeclaredProjections.measure(call.map(toTable));
        Column whole = state(wanted, call);
        if (whole != null) {
            return merging(call, whole, null);
        }
        Expression condition = call.condition() == null ? null : of(call.condition());
        if (call.condition() != null && condition == null) {
            return null;
        }
        Column unconditional =
                state(new Projection.Measure(wanted.function(), wanted.arguments(), null), call);
        if (unconditional != null) {
            return merging(call, unconditional, condition);
        }
        List<Expression> arguments =
                call.arguments().stream()
                        .flatMap(argument -> Stream.ofNullable(of(argument)))
                        .toList();
        return arguments.size() == call.arguments().size()
                        && IGNORES_REPEATS.matcher(wanted.function().function()).matches()
                ? new AggregateCall(call.target(), call.function(), arguments, condition)
                : null;
    }

    static AggregateCall merging(
            AggregateCall call, Column states, @Nullable Expression condition) {
        return new AggregateCall(
                call.target(), new Phase(call.function(), false), List.of(states), condition);
    }

    private @Nullable Column state(Projection.Measure wanted, AggregateCall call) {
        for (int i = 0; i < projection.measures().size(); i++) {
            Projection.Measure held = projection.measures().get(i);
            if (held.arguments().equals(wanted.arguments())
                    && Objects.equals(held.condition(), wanted.condition())
                    && shareStates(held.function(), wanted.function())) {
                return column(
                        projection.expressions().size() + i,
                        () -> "state of " + call.target().name());
            }
        }
        return null;
    }

    /// The state of one quantile is that of any.
    private static boolean shareStates(AggregateSignature held, AggregateSignature wanted) {
        return held.equals(wanted)
                || (Stream.of(held, wanted).allMatch(call -> call.function().startsWith("quantile"))
                        && StateColumns.areInterchangeable(
                                DataType.state(held), DataType.state(wanted)));
    }

    private Column column(int place, Expression value) {
        if (value instanceof Column own) {
            sources.put(own, place);
            return own;
        }
        return column(place, () -> PlanPrinter.text(value));
    }

    private Column column(int place, Supplier<String> name) {
        for (Map.Entry<Column, Integer> source : sources.entrySet()) {
            if (source.getValue() == place) {
                return source.getKey();
            }
        }
        Column made = uses.newColumn(name.get(), projection.columns().get(place).type());
        sources.put(made, place);
        return made;
    }
}
