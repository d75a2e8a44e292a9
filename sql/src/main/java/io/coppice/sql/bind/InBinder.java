package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.InLists;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Binds `value IN set`. The constants of a list become one set, and each other item a comparison.
final class InBinder {
    private final Binding binding;
    private final ExpressionBinder binder;

    InBinder(Binding binding, ExpressionBinder binder) {
        this.binding = binding;
        this.binder = binder;
    }

    Expression bind(ExpressionSyntax.In in) {
        Typing typing = binding.typing();
        Expression contained;
        if (binder.settings().has(Quirk.NULL_IN)) {
            contained = containsAsValue(in, in.position());
        } else if (typing == null) {
            contained = contains(in, in.position());
        } else if (isList(in.set())) {
            contained = new TypedCalls(binding, binder, typing).in(in);
        } else if (in.set() instanceof ExpressionSyntax.Call set
                && set.name().equals(ExpressionSyntax.ANY_OF)
                && set.arguments().size() == 1) {
            contained =
                    new Quantifiers(binding, binder, typing, in.position())
                            .overArray(
                                    "equals",
                                    false,
                                    binder.operand(in.value()),
                                    binder.operand(set.arguments().getFirst()));
        } else if (in.set() instanceof ExpressionSyntax.Subquery subquery) {
            contained =
                    new Membership(binding, binder, typing, in)
                            .bind(binder.subquery(subquery.query()));
        } else {
            contained = contains(in, in.position());
        }
        return in.negated() ? binding.call("not", in.position(), contained) : contained;
    }

    private Expression contains(ExpressionSyntax.In in, Position position) {
        QuerySyntax query = query(in.set());
        if (query != null) {
            Plan rows = binder.subquery(query);
            Expression value = binder.bind(in.value());
            List<Expression> sides =
                    binding.exact().meeting("equals", Plans.concat(List.of(value), rows.output()));
            if (sides.size() == 2 && !sides.getLast().equals(rows.output().getFirst())) {
                rows =
                        new Plan.Project(
                                rows,
                                List.of(
                                        binding.assign(
                                                rows.output().getFirst().name(), sides.getLast())));
            }
            Expression large =
                    binder.mayJoin(in)
                            ? Subqueries.containsLarge(
                                    rows, sides.getFirst(), binder.deferred(), binding, position)
                            : null;
            return large != null
                    ? large
                    : Subqueries.contains(rows, sides.getFirst(), binder, binding, position);
        }

        if (isList(in.set()) && !isOneArray(in)) {
            int variable =
                    (int) in.set().children().stream().filter(item -> !isPlain(item)).count();
            Expression value = binder.repeated(in.value(), variable + 1);
            return anyOf(value, items(in.set(), UntypedValues.like(value)), position);
        }
        Expression value = binder.bind(in.value());
        Expression set =
                binding.exact()
                        .beside(value.type(), binder.bind(in.set(), UntypedValues.like(value)));
        if (set.type().kind() == Kind.ARRAY && value.type().kind() != Kind.ARRAY) {
            return set instanceof Literal array
                    ? ErrorPositions.at(
                            position,
                            () ->
                                    InLists.of(
                                            value,
                                            array.type().element(),
                                            ((ListVector) array.value()).elements(),
                                            binding.context()))
                    : binding.call("has", position, set, value);
        }
        if (set.type().kind() != Kind.TUPLE) {
            return anyOf(value, List.of(set), position);
        }
        List<Expression> fields = new ArrayList<>();
        for (int i = 0; i < set.type().elements().size(); i++) {
            fields.add(
                    binding.call(
                            "tupleElement", position, set, Literal.of(DataType.UINT32, i + 1)));
        }
        return anyOf(value, fields, position);
    }

    /// For `transform_null_in`, under which NULL is in a set that has one.
    private Expression containsAsValue(ExpressionSyntax.In in, Position position) {
        if (binding.typing() != null) {
            throw position.error(
                    ErrorCode.NOT_IMPLEMENTED, "transform_null_in is for ClickHouse's dialect.");
        }
        Expression value = binder.bind(in.value());
        List<Expression> parts = parts(value, position);
        Expression found;
        QuerySyntax query = query(in.set());
        if (parts.stream().noneMatch(part -> part.type().nullable())) {
            found = contains(in, position);
        } else if (query != null) {
            Plan rows = binder.subquery(query);
            List<Expression> given =
                    rows.output().size() == 1 && parts.size() > 1
                            ? parts(rows.output().getFirst(), position)
                            : List.copyOf(rows.output());
            found =
                    Subqueries.contains(
                            new Plan.Project(
                                    rows,
                                    List.of(
                                            binding.assign(
                                                    "key", withoutNulls(given, parts, position)))),
                            withoutNulls(parts, parts, position),
                            binder,
                            binding,
                            position);
        } else {
            Expression whole = isList(in.set()) ? null : binder.bind(in.set());
            if (whole != null
                    && whole.type().kind() == Kind.ARRAY
                    && value.type().kind() != Kind.ARRAY) {
                return binding.call("has", position, whole, value);
            }
            List<Expression> items =
                    oneOrMany(
                            value,
                            whole == null
                                    ? items(in.set(), UntypedValues.like(value))
                                    : parts(whole, position),
                            position);
            found =
                    anyOf(
                            withoutNulls(parts, parts, position),
                            items.stream()
                                    .map(item ->
                                            withoutNulls(parts(item, position), parts, position))
                                    .toList(),
                            position);
        }
        return binding.call("ifNull", position, found, Literal.of(DataType.TRUTH, 0));
    }

    private List<Expression> parts(Expression value, Position position) {
        return value.type().kind() == Kind.TUPLE
                ? Assignment.values(WholeRows.fields(value, binding, position))
                : List.of(value);
    }

    /// A tuple that tells for each part whether it is NULL, and then has its value or a default.
    ///
    /// @param compared the parts of the value that is looked for
    private Expression withoutNulls(
            List<Expression> parts, List<Expression> compared, Position position) {
        if (parts.size() != compared.size()) {
            throw position.error(
                    ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "IN compares " + compared.size() + " values with " + parts.size() + ".");
        }
        List<Expression> fields = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            Expression part = parts.get(i);
            DataType type = compared.get(i).type();
            fields.add(binding.call("isNull", position, part));
            fields.add(
                    type.kind() == Kind.NOTHING
                            ? Literal.of(DataType.UINT8, 0)
                            : part.type().kind() == Kind.NOTHING
                                    ? Literals.defaultOf(type.withNullable(false))
                                    : binding.call(
                                            "ifNull",
                                            position,
                                            part,
                                            Literals.defaultOf(part.type().withNullable(false))));
        }
        return binding.call("tuple", position, fields);
    }

    /// In `(a, b) IN (1, 2)`, the list is itself the one tuple to compare with.
    private List<Expression> oneOrMany(
            Expression value, List<Expression> listed, Position position) {
        return value.type().kind() == Kind.TUPLE
                        && listed.size() == value.type().elements().size()
                        && listed.stream().noneMatch(item -> item.type().kind() == Kind.TUPLE)
                ? List.of(binding.call("tuple", position, listed))
                : listed;
    }

    private @Nullable QuerySyntax query(ExpressionSyntax set) {
        if (set instanceof ExpressionSyntax.Subquery subquery) {
            return subquery.query();
        }
        if (set instanceof ExpressionSyntax.Name name
                && name.parts().size() <= 2
                && !binder.names().knows(name)) {
            String database = name.parts().size() == 2 ? name.parts().getFirst() : null;
            return QuerySyntax.Select.allOf(
                    new Relation.Named(new TableName(database, name.last(), name.position())));
        }
        return null;
    }

    /// Whether, as in `[1] IN [1, 2]`, the set is itself the one array to compare with.
    private boolean isOneArray(ExpressionSyntax.In in) {
        return in.set() instanceof ExpressionSyntax.Call set
                && set.name().equals("array")
                && in.value() instanceof ExpressionSyntax.Call value
                && value.name().equals("array")
                && depth(binder.bind(set).type()) == depth(binder.bind(value).type());
    }

    private static int depth(DataType type) {
        return type.kind() == Kind.ARRAY ? 1 + depth(type.element()) : 0;
    }

    private static boolean isList(ExpressionSyntax syntax) {
        return syntax instanceof ExpressionSyntax.Call call
                && (call.name().equals("tuple") || call.name().equals("array"));
    }

    /// Whether an item joins the set of constants, and so does not repeat the value.
    private static boolean isPlain(ExpressionSyntax item) {
        return item instanceof ExpressionSyntax.Constant
                || item instanceof ExpressionSyntax.Parameter
                || (!(item instanceof ExpressionSyntax.Name)
                        && item.children().stream().allMatch(InBinder::isPlain));
    }

    private List<Expression> items(ExpressionSyntax list, DataType expected) {
        List<Expression> items = new ArrayList<>();
        for (ExpressionSyntax item : list.children()) {
            Literal literal = literal(item, expected);
            items.add(
                    literal != null
                            ? literal
                            : binding.exact().beside(expected, binder.bind(item, expected)));
        }
        return items;
    }

    /// A literal or a tuple of literals. These do not count towards the statement's size.
    private @Nullable Literal literal(ExpressionSyntax item, DataType expected) {
        if (item instanceof ExpressionSyntax.Constant constant) {
            return constant(constant, expected);
        }
        if (!(item instanceof ExpressionSyntax.Call call) || !call.name().equals("tuple")) {
            return null;
        }
        List<DataType> types = new ArrayList<>();
        List<Vector> fields = new ArrayList<>();
        for (ExpressionSyntax argument : call.arguments()) {
            if (!(argument instanceof ExpressionSyntax.Constant constant)) {
                return null;
            }
            Literal field =
                    constant(
                            constant,
                            types.size() < expected.elements().size()
                                    ? expected.elements().get(types.size())
                                    : expected);
            types.add(field.type());
            fields.add(field.value());
        }
        return new Literal(DataType.tuple(types), new TupleVector(fields, 1, null));
    }

    private Literal constant(ExpressionSyntax.Constant syntax, DataType expected) {
        return expected.isDecimal()
                ? (Literal) binding.exact().of(binding.exact().written(syntax))
                : Literals.of(syntax);
    }

    private Expression anyOf(Expression value, List<Expression> listed, Position position) {
        List<Expression> items = oneOrMany(value, listed, position);
        List<Literal> constants = new ArrayList<>();
        List<Expression> alternatives = new ArrayList<>();
        for (Expression item : items) {
            if (item instanceof Literal literal) {
                constants.add(literal);
            } else {
                alternatives.add(binding.call("equals", position, value, item));
            }
        }
        if (!constants.isEmpty() || alternatives.isEmpty()) {
            alternatives.addFirst(
                    ErrorPositions.at(
                            position, () -> InLists.of(value, constants, binding.context())));
        }
        return Conjuncts.connect("or", alternatives, binding.context());
    }
}
