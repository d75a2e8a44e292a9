package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.FillSequence;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Binds a `WITH FILL`.
final class FillBinder {
    private static final String PLACE = "WITH FILL";

    private final Binding binding;
    private final ExpressionBinder binder;
    private final Surroundings surroundings;
    private final QuerySyntax.Fill fill;
    private final Position position;

    private FillBinder(
            Binding binding,
            ExpressionBinder binder,
            Surroundings surroundings,
            QuerySyntax.Fill fill) {
        this.surroundings = surroundings;
        this.binding = binding;
        this.binder = binder;
        this.fill = fill;
        this.position = fill.position();
    }

    /// Fills one key after another. A row that is added for an earlier key starts the later ones at
    /// their FROM.
    ///
    /// @param order each a column of the sorted rows
    /// @param fills for each key, its WITH FILL if it has one
    /// @param names those of the first columns, which are the select list
    static Plan bindAll(
            Plan sorted,
            List<SortKey> order,
            List<Optional<QuerySyntax.Fill>> fills,
            List<String> names,
            Binding binding,
            ExpressionBinder binder,
            Surroundings surroundings) {
        List<FillBinder> binders =
                fills.stream()
                        .flatMap(Optional::stream)
                        .map(fill -> new FillBinder(binding, binder, surroundings, fill))
                        .toList();
        List<Plan.Fill> steps = new ArrayList<>();
        for (int key = 0; key < order.size(); key++) {
            if (fills.get(key).isPresent()) {
                steps.add(binders.get(steps.size()).bind(sorted, order, key));
            }
        }
        Plan plan = sorted;
        for (int i = 0; i < steps.size(); i++) {
            Plan.Fill step = steps.get(i);
            Map<Column, Expression> carried = new LinkedHashMap<>();
            binders.forEach(each ->
                    each.carried(sorted.output(), names)
                            .forEach(value -> carried.put(value.target(), value.value())));
            for (Plan.Fill later : steps.subList(i + 1, steps.size())) {
                Column key = (Column) later.key().value();
                carried.put(
                        key,
                        later.from() == null
                                ? Literals.defaultOf(key.type())
                                : binding.cast(later.from(), key.type(), binders.get(i).position));
            }
            plan =
                    new Plan.Fill(
                            plan,
                            step.series(),
                            step.key(),
                            step.from(),
                            step.to(),
                            step.sequence(),
                            carried.entrySet().stream()
                                    .map(value -> new Assignment(value.getKey(), value.getValue()))
                                    .toList());
        }
        return plan;
    }

    private Plan.Fill bind(Plan sorted, List<SortKey> order, int filled) {
        SortKey key = order.get(filled);
        DataType type = key.value().type().bare();
        if (!type.isNumber() && !type.isDate() && !type.isDateTime()) {
            throw position.error(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "WITH FILL needs a number, a date or a time, not " + type + ".");
        }
        List<Column> series =
                order.subList(0, filled).stream().map(before -> (Column) before.value()).toList();
        return new Plan.Fill(
                sorted,
                series,
                key,
                end(fill.from(), type),
                end(fill.to(), type),
                sequence(key, type),
                List.of());
    }

    private @Nullable Literal end(@Nullable ExpressionSyntax syntax, DataType type) {
        if (syntax == null) {
            return null;
        }
        Literal given = constant(binding.exact().beside(type, binder.constant(syntax, PLACE)));
        Literal value = given.isNull() ? given : constant(binding.cast(given, type, position));
        if (value.isNull()
                || !(holds("equals", value, given)
                        || (type.isFloat()
                                && given.type().isFloat()
                                && !Double.isNaN(given.doubleValue())))) {
            throw syntax.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "FROM and TO must be values of the key's type, "
                                    + type
                                    + ". Cast the key to a wider one.");
        }
        return value;
    }

    private FillSequence sequence(SortKey key, DataType type) {
        Literal written =
                fill.step() == null
                        ? Literal.of(DataType.INT8, key.descending() ? -1 : 1)
                        : constant(binding.exact().of(binder.constant(fill.step(), PLACE)));
        // A time stands for its distance from the epoch.
        Literal step =
                written.type().isDateTime() && type.isDateTime()
                        ? constant(
                                binding.cast(
                                        written,
                                        DataType.decimal(
                                                DataType.MAX_PRECISION, written.type().scale()),
                                        position))
                        : written;
        IntervalUnit unit = step.type().unit();
        if (unit == null ? !step.type().isNumber() : type.isNumber()) {
            throw position.error(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "A STEP of type " + step.type() + " does not suit a key of type " + type + ".");
        }
        BigDecimal amount =
                step.isNull()
                        ? BigDecimal.ZERO
                        : !step.type().isFloat()
                                ? ExactNumbers.number(step)
                                : Double.isFinite(step.doubleValue())
                                        ? BigDecimal.valueOf(step.doubleValue())
                                        : BigDecimal.ZERO;
        if (amount.signum() != (key.descending() ? -1 : 1)) {
            throw position.error(
                    ErrorCode.BAD_ARGUMENTS, "STEP must be positive, or with DESC negative.");
        }
        ZoneId zone = Objects.requireNonNullElse(type.zone(), binding.context().sessionZone());
        boolean ofCalendar = unit != null && unit.compareTo(IntervalUnit.DAY) >= 0;
        BigDecimal units = unit == null ? amount : amount.multiply(size(unit));
        if (ofCalendar) {
            return new FillSequence(
                    type,
                    units,
                    unit == IntervalUnit.DAY || unit == IntervalUnit.WEEK
                            ? FillSequence.Unit.DAY
                            : FillSequence.Unit.MONTH,
                    zone);
        }
        BigDecimal unscaled = units.scaleByPowerOfTen(type.scale());
        if ((!type.isFloat() && unscaled.stripTrailingZeros().scale() > 0)
                || (type.isDate() && unit != null)) {
            throw position.error(
                    ErrorCode.BAD_ARGUMENTS,
                    "The STEP is finer than the key's type, " + type + ".");
        }
        return new FillSequence(type, unscaled, FillSequence.Unit.VALUE, zone);
    }

    /// In seconds, days or months.
    private static BigDecimal size(IntervalUnit unit) {
        return new BigDecimal(
                switch (unit) {
                    case NANOSECOND -> "1e-9";
                    case MICROSECOND -> "1e-6";
                    case MILLISECOND -> "1e-3";
                    case SECOND, DAY, MONTH -> "1";
                    case MINUTE -> "60";
                    case HOUR -> "3600";
                    case WEEK -> "7";
                    case QUARTER -> "3";
                    case YEAR -> "12";
                });
    }

    /// The names that a query's INTERPOLATE computes from.
    static List<ExpressionSyntax.Name> interpolatedFrom(QuerySyntax.Select select) {
        return select.orderBy().stream()
                .flatMap(sort -> Stream.ofNullable(sort.fill()))
                .flatMap(fill -> Stream.ofNullable(fill.carried()).flatMap(List::stream))
                .flatMap(carried -> Stream.ofNullable(carried.value()))
                .flatMap(FillBinder::namesIn)
                .toList();
    }

    private static Stream<ExpressionSyntax.Name> namesIn(ExpressionSyntax syntax) {
        return syntax instanceof ExpressionSyntax.Name name
                ? Stream.of(name)
                : syntax.children().stream().flatMap(FillBinder::namesIn);
    }

    private List<Assignment> carried(List<Column> columns, List<String> names) {
        if (fill.carried() == null) {
            return List.of();
        }
        Scope selected = Scope.of(columns.subList(0, names.size())).renamed(names, position);
        List<Assignment> carried = new ArrayList<>();
        for (QuerySyntax.Interpolated wanted : fill.carried()) {
            String name = wanted.name();
            if (!names.contains(name)) {
                throw position.error(
                        ErrorCode.UNKNOWN_IDENTIFIER,
                        "INTERPOLATE takes names of the select list, and "
                                + name
                                + " is none."
                                + Suggestions.hint(name, names));
            }
            Column column = columns.get(names.indexOf(name));
            Expression value =
                    wanted.value() == null
                            ? column
                            : new ExpressionBinder(binding, surroundings, selected, Map.of())
                                    .scalar(wanted.value(), "INTERPOLATE");
            carried.add(new Assignment(column, binding.cast(value, column.type(), position)));
        }
        return carried.isEmpty() ? Assignment.identities(columns) : carried;
    }

    private boolean holds(String comparison, Literal left, Literal right) {
        return constant(binding.call(comparison, position, left, right)).longValue() != 0;
    }

    private Literal constant(Expression value) {
        return value instanceof Literal literal
                ? literal
                : ErrorPositions.at(position, () -> Evaluator.constant(value));
    }
}
