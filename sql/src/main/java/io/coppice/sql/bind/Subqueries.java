package io.coppice.sql.bind;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.InLists;
import io.coppice.core.function.collection.Lambdas;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Frame;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.plan.Table;
import io.coppice.sql.plan.WindowCall;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Runs the subqueries of expressions, and turns their answers into constants. A correlated one is
/// [Deferred] instead.
final class Subqueries {
    private static final String CORRELATED = "A correlated subquery";

    /// A set of more values is too large to be a constant. It would be made by one thread, could
    /// not spill, and would seldom let anything be skipped.
    private static final double MOST_LISTED = 1 << 19;

    private Subqueries() {}

    /// `value IN subquery` for a subquery that may have too many values to list, as a join if it
    /// does. Null if it cannot be a join, or surely has few values.
    static @Nullable Expression containsLarge(
            Plan plan, Expression value, Deferred deferred, Binding binding, Position position) {
        if (!mayBeJoined(plan, value)) {
            return null;
        }
        Plan values = QueryBinder.distinct(plan);
        Plan optimised = binding.optimised(values);
        if (Optimiser.likelyRows(optimised) > MOST_LISTED) {
            return deferred.among(values, value, position);
        }
        // An estimate may be far too low, so the values are counted where they can spill.
        Table held =
                optimised.output().stream()
                                        .mapToDouble(column ->
                                                Optimiser.profile(column, optimised).distinct())
                                        .reduce(1, (a, b) -> a * b)
                                <= MOST_LISTED
                        ? null
                        : binding.hold(values);
        if (held == null) {
            return null;
        }
        Plan rows = Plans.scanOf(held, values.output());
        return held.estimatedRows() > MOST_LISTED
                ? deferred.among(rows, value, position)
                : listed(rows, value, binding, position);
    }

    /// Whether `value IN subquery` can be a join, and the subquery may be large enough for that.
    static boolean mayBeJoined(Plan plan, Expression value) {
        return value.movable()
                && !value.columns().isEmpty()
                && joinsAsListed(value.type(), rowType(plan))
                && !isCorrelated(plan)
                && Plans.scans(plan).stream().noneMatch(scan -> scan.table().placement() != null)
                && Plans.scans(plan).stream()
                        .anyMatch(scan -> scan.table().estimatedRows() > MOST_LISTED);
    }

    /// Whether a join finds the same values equal as a set does.
    private static boolean joinsAsListed(DataType value, DataType item) {
        if (value.kind() == Kind.TUPLE) {
            return value.bare().equals(item.bare())
                    && value.elements().stream()
                            .allMatch(field -> !field.nullable() && joinsAsListed(field, field));
        }
        return (value.isInteger() && item.isInteger())
                || (value.bare().equals(item.bare())
                        && !value.isFloat()
                        && value.elements().isEmpty());
    }

    static boolean isCorrelated(Plan plan) {
        return !Plans.freeColumns(plan).isEmpty();
    }

    /// The one row's value, or NULL if there is no row. Several columns give a tuple.
    static Expression scalar(
            Plan plan, ExpressionBinder binder, Binding binding, Position position) {
        if (isCorrelated(plan)) {
            return binder.defer(CORRELATED, position).scalar(plan, position);
        }
        Batch rows = binding.run(new Plan.Limit(plan, 0, 2));
        DataType type = rowType(plan);
        if (rows.rows() > 1 && binding.dialect().isStandard() && binder.canDefer()) {
            // It is an error only if a row needs the value.
            return binder.deferred().scalar(new Plan.Limit(plan, 0, 2), position);
        }
        if (rows.rows() > 1) {
            throw position.error(
                    ErrorCode.INCORRECT_RESULT_OF_SCALAR_SUBQUERY,
                    "A subquery used as a value gave more than one row. Aggregate it, add LIMIT 1, or use IN.");
        }
        if (rows.rows() == 1) {
            boolean nullable =
                    type.nullable() || (type.elements().isEmpty() && TypeResolver.canBeNull(type));
            Literal value = Literal.ofRow(type.withNullable(nullable), values(rows), 0);
            if (plan.output().size() == 1) {
                binding.exact().pass(plan.output().getFirst(), value);
            }
            return value;
        }
        if (!TypeResolver.canBeNull(type)) {
            throw position.error(
                    ErrorCode.INCORRECT_RESULT_OF_SCALAR_SUBQUERY,
                    "A subquery used as a value gave no row, and " + type + " cannot be NULL.");
        }
        return Literal.nullOf(type);
    }

    /// `ARRAY(subquery)`: the values of its one column, in its order.
    static Expression array(ExpressionSyntax.Call call, ExpressionBinder binder, Binding binding) {
        Position position = call.position();
        if (call.arguments().size() != 1
                || !(call.arguments().getFirst()
                        instanceof ExpressionSyntax.Subquery(QuerySyntax query, Position _))) {
            throw position.error(ErrorCode.BAD_ARGUMENTS, call.name() + " takes one subquery.");
        }
        Plan plan = binder.subquery(query);
        DataType type = rowType(plan);
        if (!isCorrelated(plan)) {
            Batch rows = binding.run(plan);
            VectorBuilder array = new VectorBuilder(DataType.array(type), 1);
            if (rows.rows() > 0) {
                array.child(0).append(values(rows), Scratch.HEAP);
            }
            array.endRow();
            return new Literal(array.type(), array.build());
        }
        // An aggregate keeps no order and drops NULLs, so it gathers each value in a tuple with its
        // number.
        List<SortKey> order = new ArrayList<>();
        Plan rows = showingOrder(plan, order);
        Column number = binding.column("number", DataType.UINT64);
        List<Expression> columns = List.copyOf(plan.output());
        Expression pair =
                binding.call(
                        "tuple",
                        position,
                        number,
                        columns.size() == 1
                                ? columns.getFirst()
                                : binding.call("tuple", position, columns));
        BoundAggregate gather =
                AggregateRegistry.bind("groupArray", List.of(), List.of(pair.type()), false);
        Column gathered = binding.column("array", gather.type());
        Plan all =
                new Plan.Aggregate(
                        new Plan.Window(
                                rows,
                                List.of(),
                                order,
                                List.of(
                                        new WindowCall(
                                                number,
                                                WindowCall.Ranking.ROW_NUMBER,
                                                List.of(),
                                                null,
                                                Frame.WHOLE_PARTITION))),
                        List.of(),
                        List.of(new AggregateCall(gathered, gather, List.of(pair), null)));
        Column each = binding.column("pair", gathered.type().element());
        List<Expression> parts =
                Assignment.values(WholeRows.fields(each, binding, position)).stream()
                        .map(field -> Lambdas.map(List.of(each), field, List.of(gathered)))
                        .toList();
        return binder.defer(CORRELATED, position)
                .scalar(
                        new Plan.Project(
                                all,
                                List.of(
                                        binding.assign(
                                                "array",
                                                binding.call(
                                                        "_arraySortBy",
                                                        position,
                                                        parts.getLast(),
                                                        parts.getFirst())))),
                        position);
    }

    /// The plan with the columns that its rows are sorted by among its output.
    ///
    /// @param order gets the keys
    private static Plan showingOrder(Plan plan, List<SortKey> order) {
        return switch (plan) {
            case Plan.Sort sort -> {
                order.addAll(sort.keys());
                yield sort;
            }
            case Plan.Limit _, Plan.LimitBy _, Plan.Filter _ ->
                    plan.mapInputs(input -> showingOrder(input, order));
            case Plan.Project project -> {
                Plan input = showingOrder(project.input(), order);
                Set<Column> more = Rewrites.columns(order.stream().map(SortKey::value).toList());
                project.output().forEach(more::remove);
                yield new Plan.Project(
                        input, Plans.concat(project.assignments(), Assignment.identities(more)));
            }
            default -> plan;
        };
    }

    static Expression exists(
            Plan plan, ExpressionBinder binder, Binding binding, Position position) {
        if (isCorrelated(plan)) {
            return binder.defer(CORRELATED, position).exists(plan, position);
        }
        return Literal.of(
                binding.run(new Plan.Limit(new Plan.Project(plan, List.of()), 0, 1)).rows() > 0);
    }

    static Expression contains(
            Plan plan,
            Expression value,
            ExpressionBinder binder,
            Binding binding,
            Position position) {
        int width = plan.output().size();
        if (width > 1
                && (value.type().kind() != Kind.TUPLE || value.type().elements().size() != width)) {
            throw position.error(
                    ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "The subquery after IN has "
                            + width
                            + " columns, but the value before it is a "
                            + value.type()
                            + ".");
        }
        if (isCorrelated(plan)) {
            return binder.defer(CORRELATED, position).contains(plan, value, position);
        }
        return listed(QueryBinder.distinct(plan), value, binding, position);
    }

    static Expression listed(Plan values, Expression value, Binding binding, Position position) {
        Batch rows = binding.run(values);
        DataType type = rowType(values);
        Vector items = rows.rows() == 0 ? new VectorBuilder(type, 1).build() : values(rows);
        return ErrorPositions.at(position, () -> InLists.of(value, type, items, binding.context()));
    }

    private static DataType rowType(Plan plan) {
        List<DataType> types =
                plan.output().stream()
                        .map(column -> column.type().withLowCardinality(false))
                        .toList();
        return types.size() == 1 ? types.getFirst() : DataType.tuple(types);
    }

    private static Vector values(Batch rows) {
        List<Vector> columns = rows.flat(Scratch.HEAP).columns();
        return columns.size() == 1
                ? columns.getFirst()
                : new TupleVector(columns, rows.rows(), null);
    }
}
