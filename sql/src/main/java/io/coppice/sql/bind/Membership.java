package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.InLists;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The standard's `value IN (subquery)`: true if a row equals the value, else NULL if a comparison
/// is NULL, else false.
///
/// The subquery's rows become a set, so that the test skips data, or a join if they are very many.
final class Membership {
    /// A row with more fields that can be NULL is compared with each row of the subquery.
    private static final int MOST_NULLABLE_FIELDS = 5;

    private final Binding binding;
    private final ExpressionBinder binder;
    private final Typing typing;
    private final ExpressionSyntax.In in;
    private final Position position;

    Membership(Binding binding, ExpressionBinder binder, Typing typing, ExpressionSyntax.In in) {
        this.binding = binding;
        this.binder = binder;
        this.typing = typing;
        this.in = in;
        this.position = in.position();
    }

    /// The fields of a value that is compared with a subquery's columns.
    static List<Operand> fields(Operand value, Plan subquery, Position position) {
        List<Operand> fields =
                value instanceof Operand.Row row && subquery.output().size() == row.fields().size()
                        ? row.fields()
                        : List.of(value);
        if (fields.size() != subquery.output().size()) {
            throw position.error(
                    ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "The subquery has "
                            + subquery.output().size()
                            + " columns, and the value before it has another number.");
        }
        return fields;
    }

    Expression bind(Plan subquery) {
        List<Operand> fields = fields(binder.operand(in.value()), subquery, position);
        List<Expression> values = new ArrayList<>();
        List<Assignment> items = new ArrayList<>();
        for (Column column : subquery.output()) {
            List<Operand> pair = List.of(fields.get(values.size()), Operand.of(column));
            List<Expression> keys = ErrorPositions.at(position, () -> typing.comparable(pair));
            values.add(keys.getFirst());
            items.add(binding.assign(column.name(), keys.getLast()));
        }
        Plan rows = new Plan.Project(subquery, items);
        boolean onlyTruth = !in.negated() && binder.needsOnlyTruth(in);
        if (Subqueries.isCorrelated(subquery)
                || (!onlyTruth
                        && values.stream().filter(value -> value.type().nullable()).count()
                                > MOST_NULLABLE_FIELDS)) {
            List<Expression> equalities =
                    IntStream.range(0, values.size())
                            .mapToObj(i ->
                                    binding.call(
                                            "equals",
                                            position,
                                            values.get(i),
                                            items.get(i).target()))
                            .toList();
            return binder.defer("A correlated subquery", position)
                    .any(rows, connect("and", equalities), position);
        }
        Expression large = binder.mayJoin(in) ? joined(rows, values, onlyTruth) : null;
        return large != null ? large : listed(rows, values, onlyTruth);
    }

    /// Null unless the subquery may be too large for a set.
    private @Nullable Expression joined(Plan rows, List<Expression> values, boolean onlyTruth) {
        Plan complete = rows;
        Expression value = values.getFirst();
        List<Expression> guards = new ArrayList<>();
        if (values.size() > 1) {
            if (!onlyTruth
                    && Stream.concat(values.stream(), rows.output().stream())
                            .anyMatch(field -> field.type().nullable())) {
                return null;
            }
            List<Expression> columns = List.copyOf(rows.output());
            complete =
                    new Plan.Project(
                            Plan.Filter.over(rows, tests("isNotNull", columns)),
                            columns.stream()
                                    .map(column -> binding.assign("item", filled(column)))
                                    .toList());
            guards.addAll(tests("isNotNull", values));
            value = row(values.stream().map(this::filled).toList());
        }
        if (!onlyTruth && Plans.anyExpression(rows, expression -> !expression.deterministic())) {
            return null;
        }
        Expression found =
                Subqueries.containsLarge(complete, value, binder.deferred(), binding, position);
        if (found == null || onlyTruth || values.size() > 1) {
            return found == null ? null : connect("and", Plans.concat(guards, List.of(found)));
        }
        Column item = rows.output().getFirst();
        if (item.type().nullable()
                && hasRow(Plan.Filter.over(rows, tests("isNull", List.of(item))))) {
            return binding.call("or", position, found, Literal.nullOf(DataType.TRUTH));
        }
        return !value.type().nullable() || hasRow(rows) ? found : Literal.of(false);
    }

    private Expression filled(Expression value) {
        return value.type().nullable() ? binding.call("assumeNotNull", position, value) : value;
    }

    private boolean hasRow(Plan plan) {
        return binding.run(new Plan.Limit(new Plan.Project(plan, List.of()), 0, 1)).rows() > 0;
    }

    /// A comparison is NULL if the fields that neither side lacks are equal. So the rows are
    /// grouped by the fields that they lack, and each group gives a set for each choice of fields
    /// that the value may lack.
    private Expression listed(Plan plan, List<Expression> values, boolean onlyTruth) {
        Batch rows = binding.run(QueryBinder.distinct(plan)).flat(Scratch.HEAP);
        List<Expression> results = new ArrayList<>(List.of(Literal.of(false)));
        byKnownFields(rows)
                .forEach((fields, members) -> {
                    int[] picked = members.stream().toArray();
                    Batch group =
                            picked.length == rows.rows()
                                    ? rows
                                    : rows.gather(picked, picked.length, Scratch.HEAP)
                                            .flat(Scratch.HEAP);
                    int[] nullable =
                            fields.stream()
                                    .filter(field -> values.get(field).type().nullable())
                                    .toArray();
                    // A set gives NULL by itself for a single value that is NULL.
                    int choices = onlyTruth || values.size() == 1 ? 1 : 1 << nullable.length;
                    for (int choice = 0; choice < choices; choice++) {
                        BitSet compared = (BitSet) fields.clone();
                        List<Expression> terms = new ArrayList<>();
                        for (int i = 0; i < nullable.length && choice >> i != 0; i++) {
                            if ((choice >> i & 1) != 0) {
                                compared.clear(nullable[i]);
                                terms.add(
                                        binding.call("isNull", position, values.get(nullable[i])));
                            }
                        }
                        if (!compared.isEmpty()) {
                            terms.addAll(among(group, plan.output(), values, compared));
                        }
                        if (compared.cardinality() == values.size()) {
                            results.set(0, connect("and", terms));
                        } else if (!onlyTruth) {
                            results.add(
                                    connect(
                                            "and",
                                            Plans.concat(
                                                    terms,
                                                    List.of(Literal.nullOf(DataType.TRUTH)))));
                        }
                    }
                });
        return connect("or", results);
    }

    /// The numbers of the rows, by the fields in which they are not NULL.
    private static Map<BitSet, BitSet> byKnownFields(Batch rows) {
        BitSet complete = new BitSet();
        complete.set(0, rows.rows());
        rows.columns().stream()
                .map(Vector::validity)
                .filter(Objects::nonNull)
                .forEach(validity -> complete.and(BitSet.valueOf(validity)));
        Map<BitSet, BitSet> groups = new LinkedHashMap<>();
        if (!complete.isEmpty()) {
            groups.put(knownFields(rows, complete.nextSetBit(0)), complete);
        }
        for (int row = complete.nextClearBit(0);
                row < rows.rows();
                row = complete.nextClearBit(row + 1)) {
            groups.computeIfAbsent(knownFields(rows, row), _ -> new BitSet()).set(row);
        }
        return groups;
    }

    private static BitSet knownFields(Batch rows, int row) {
        BitSet known = new BitSet();
        for (int field = 0; field < rows.columns().size(); field++) {
            known.set(field, !rows.column(field).isNull(row));
        }
        return known;
    }

    /// The conjuncts of the test whether some fields of the value are those of one of the rows.
    private List<Expression> among(
            Batch rows, List<Column> columns, List<Expression> values, BitSet fields) {
        List<Expression> sought = fields.stream().mapToObj(values::get).toList();
        List<DataType> types =
                fields.stream()
                        .mapToObj(field -> columns.get(field).type().withLowCardinality(false))
                        .toList();
        List<Vector> items = fields.stream().mapToObj(rows::column).toList();
        Expression test =
                ErrorPositions.at(
                        position,
                        () ->
                                items.size() == 1
                                        ? InLists.of(
                                                sought.getFirst(),
                                                types.getFirst(),
                                                items.getFirst(),
                                                binding.context())
                                        : InLists.of(
                                                row(sought),
                                                DataType.tuple(types),
                                                new TupleVector(items, rows.rows(), null),
                                                binding.context()));
        return Plans.concat(
                values.size() == 1 ? List.of() : tests("isNotNull", sought), List.of(test));
    }

    private List<Expression> tests(String test, List<Expression> values) {
        return values.stream()
                .filter(value -> value.type().nullable())
                .map(value -> binding.call(test, position, value))
                .toList();
    }

    private Expression row(List<Expression> fields) {
        return binding.call("tuple", position, fields);
    }

    private Expression connect(String operator, List<Expression> terms) {
        return terms.size() == 1 ? terms.getFirst() : binding.call(operator, position, terms);
    }
}
