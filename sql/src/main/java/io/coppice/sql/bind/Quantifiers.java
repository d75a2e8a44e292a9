package io.coppice.sql.bind;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.collection.Lambdas;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Binds `value op ANY (set)` and `value op ALL (set)`, over an array or a subquery. They are the
/// OR and the AND of the comparisons with each element.
final class Quantifiers {
    /// Up to so many constants, each gets a comparison of its own, which can skip data.
    private static final int MOST_SPELLED_OUT = 64;

    private static final Set<String> BELOW = Set.of("less", "lessOrEquals");
    private static final Set<String> ABOVE = Set.of("greater", "greaterOrEquals");

    private final Binding binding;
    private final ExpressionBinder binder;
    private final Typing typing;
    private final Position position;
    private boolean onlyTruth;

    Quantifiers(Binding binding, ExpressionBinder binder, Typing typing, Position position) {
        this.binding = binding;
        this.binder = binder;
        this.typing = typing;
        this.position = position;
    }

    static boolean isQuantified(ExpressionSyntax.Call call) {
        return (call.name().equals(ExpressionSyntax.QUANTIFIED_ANY)
                        || call.name().equals(ExpressionSyntax.QUANTIFIED_ALL))
                && call.arguments().size() == 3
                && call.arguments().getFirst() instanceof ExpressionSyntax.StringLiteral name
                && !name.bytes().isEmpty();
    }

    Expression bind(ExpressionSyntax.Call call) {
        String operator = ((ExpressionSyntax.StringLiteral) call.arguments().getFirst()).text();
        boolean all = call.name().equals(ExpressionSyntax.QUANTIFIED_ALL);
        onlyTruth = !all && binder.needsOnlyTruth(call);
        Operand value = binder.operand(call.arguments().get(1));
        return call.arguments().getLast() instanceof ExpressionSyntax.Subquery subquery
                ? overRows(operator, all, value, binder.subquery(subquery.query()))
                : overArray(operator, all, value, binder.operand(call.arguments().getLast()));
    }

    private Expression overRows(String operator, boolean all, Operand value, Plan subquery) {
        List<Operand> fields = Membership.fields(value, subquery, position);
        if (fields.size() > 1 || Subqueries.isCorrelated(subquery)) {
            List<Operand> columns = Operand.of(subquery.output());
            Expression test =
                    fields.size() > 1
                            ? compare(operator, value, new Operand.Row(columns))
                            : compare(operator, fields.getFirst(), columns.getFirst());
            return negatedIf(
                    all,
                    binder.defer("A correlated subquery", position)
                            .any(subquery, negatedIf(all, test), position));
        }
        Operand single = fields.getFirst();
        Plan deciding = QueryBinder.distinct(subquery);
        if (BELOW.contains(operator) || ABOVE.contains(operator)) {
            // Only NULL and one extreme count.
            Expression key =
                    binding.unified(
                                    List.of(single, Operand.of(subquery.output().getFirst())),
                                    "ANY or ALL",
                                    position)
                            .getLast();
            deciding =
                    new Plan.Limit(
                            new Plan.Sort(
                                    deciding,
                                    List.of(
                                            binding.ordered(
                                                    new SortKey(
                                                            key,
                                                            BELOW.contains(operator) != all,
                                                            true))),
                                    -1),
                            0,
                            2);
        } else if (operator.equals(all ? "equals" : "notEquals")) {
            // No value equals two others.
            deciding = new Plan.Limit(deciding, 0, 3);
        }
        Batch rows = binding.run(deciding);
        VectorBuilder array =
                new VectorBuilder(DataType.array(deciding.output().getFirst().type()), 1);
        if (rows.rows() > 0) {
            array.child(0).append(rows.column(0), Scratch.HEAP);
        }
        array.endRow();
        return overElements(operator, all, single, new Literal(array.type(), array.build()));
    }

    Expression overArray(String operator, boolean all, Operand value, Operand set) {
        if (set instanceof Operand.Untyped) {
            // Each element is as open as the whole was.
            Literal texts =
                    ErrorPositions.at(
                            position,
                            () ->
                                    Evaluator.constant(
                                            flat(
                                                    typing.cast(
                                                            set,
                                                            DataType.array(
                                                                    DataType.STRING.withNullable(
                                                                            true))))));
            return texts.isNull()
                    ? Literal.nullOf(DataType.TRUTH)
                    : overList(
                            operator,
                            all,
                            value,
                            elements(texts).stream().<Operand>map(Operand.Untyped::new).toList());
        }
        Expression array =
                ErrorPositions.at(
                        position,
                        () ->
                                set instanceof Operand.Open open
                                        ? open.value()
                                                .apply(
                                                        DataType.array(
                                                                unlimited(
                                                                                typing.settled(
                                                                                                value)
                                                                                        .type())
                                                                        .withNullable(true)))
                                        : typing.settled(set));
        if (array instanceof Literal constant && constant.isNull()) {
            return Literal.nullOf(DataType.TRUTH);
        }
        if (array.type().kind() != Kind.ARRAY) {
            throw position.error(
                    ErrorCode.TYPE_MISMATCH,
                    "ANY and ALL need an array or a subquery, not a value of type "
                            + array.type()
                            + ".");
        }
        return overElements(operator, all, value, flat(array));
    }

    /// The type without a precision that would round what it is compared with.
    private DataType unlimited(DataType type) {
        return type.isDecimal()
                ? requireNonNull(typing.type(new TypeSyntax("numeric", List.of(), position)))
                : type.bare();
    }

    private Expression flat(Expression array) {
        return array.type().element().kind() == Kind.ARRAY
                ? binding.call("arrayFlatten", position, array)
                : array;
    }

    private static List<Literal> elements(Literal array) {
        ListVector list = (ListVector) array.value();
        return IntStream.range(0, list.length(0))
                .mapToObj(i ->
                        Literal.ofRow(
                                array.type().element(), list.elements(), list.offsets()[0] + i))
                .toList();
    }

    private static boolean isMembership(String operator, boolean all) {
        return operator.equals(all ? "notEquals" : "equals");
    }

    private Expression overList(String operator, boolean all, Operand value, List<Operand> items) {
        if (items.isEmpty()) {
            return Literal.of(all);
        }
        if (isMembership(operator, all)) {
            return negatedIf(
                    all,
                    binding.typed(
                            position,
                            () -> typing.call("in", Plans.concat(List.of(value), items))));
        }
        List<Expression> tests =
                items.stream().map(item -> compare(operator, value, item)).toList();
        return tests.size() == 1
                ? tests.getFirst()
                : binding.call(all ? "and" : "or", position, tests);
    }

    private Expression overElements(String operator, boolean all, Operand value, Expression array) {
        if (array instanceof Literal constant
                && !constant.isNull()
                && (isMembership(operator, all)
                        || ((ListVector) constant.value()).length(0) <= MOST_SPELLED_OUT)) {
            return overList(operator, all, value, Operand.of(elements(constant)));
        }
        Column element = binding.column("element", array.type().element());
        Expression test = negatedIf(all, compare(operator, value, Operand.of(element)));
        Expression found = isMembership(operator, all) ? containing(value, element, array) : null;
        found =
                found != null
                        ? found
                        : exists(
                                element,
                                binding.call("coalesce", position, test, Literal.of(false)),
                                array);
        if (test.type().nullable() && !onlyTruth) {
            Expression unknown = exists(element, binding.call("isNull", position, test), array);
            found =
                    binding.call(
                            "or",
                            position,
                            found,
                            binding.call("and", position, unknown, Literal.nullOf(DataType.TRUTH)));
        }
        return negatedIf(all, found);
    }

    /// The engine's own search for a constant, which the statistics of elements answer. Null if it
    /// would compare otherwise.
    private @Nullable Expression containing(Operand value, Column element, Expression array) {
        List<Expression> keys =
                ErrorPositions.at(
                        position, () -> typing.comparable(List.of(value, Operand.of(element))));
        return keys.getFirst() instanceof Literal sought
                        && !sought.isNull()
                        && keys.getLast().equals(element)
                        && (sought.type().isInteger() || sought.type().kind() == Kind.STRING)
                ? truth(binding.call("has", position, array, sought))
                : null;
    }

    private Expression exists(Column element, Expression test, Expression array) {
        return truth(
                binding.call(
                        "arrayExists",
                        position,
                        ErrorPositions.at(
                                position,
                                () -> Lambdas.map(List.of(element), test, List.of(array)))));
    }

    private Expression truth(Expression flag) {
        return typing.condition(Operand.of(flag), "ANY");
    }

    private Expression compare(String operator, Operand left, Operand right) {
        return binding.typed(
                position,
                () ->
                        typing.condition(
                                Operand.of(typing.call(operator, List.of(left, right))),
                                "ANY or ALL"));
    }

    private Expression negatedIf(boolean negated, Expression test) {
        return negated ? binding.call("not", position, test) : test;
    }
}
