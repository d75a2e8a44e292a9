package io.coppice.postgres.typing;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.InLists;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.type.Likeness;
import io.coppice.postgres.function.comparison.Comparisons;
import io.coppice.postgres.function.number.Numerics;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Collations;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Signature;
import io.coppice.postgres.type.Collation;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.TextType;
import io.coppice.sql.dialect.Operand;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/// The calls that are no routines, since they take any types, or look at how their arguments are
/// written: AND, CASE, COALESCE, IN, ARRAY, comparisons of rows, and their like.
final class Constructs {
    static final Set<String> NAMES =
            Set.of(
                    "and",
                    "or",
                    "not",
                    "isNull",
                    "isNotNull",
                    "isDistinctFrom",
                    "isNotDistinctFrom",
                    "multiIf",
                    "coalesce",
                    "nullif",
                    "greatest",
                    "least",
                    "in",
                    "betweenSymmetric",
                    "tuple",
                    "row",
                    "array",
                    "tupleElement",
                    "collate");

    private final FunctionEnvironment environment;
    private final Coercions coercions;
    private final Calls calls;

    Constructs(FunctionEnvironment environment, Coercions coercions, Calls calls) {
        this.environment = environment;
        this.coercions = coercions;
        this.calls = calls;
    }

    Expression call(String name, List<Operand> operands) {
        int wanted =
                switch (name) {
                    case "not", "isNull", "isNotNull" -> 1;
                    case "isDistinctFrom",
                            "isNotDistinctFrom",
                            "nullif",
                            "tupleElement",
                            "collate" ->
                            2;
                    case "betweenSymmetric" -> 3;
                    case "tuple", "row", "array" -> operands.size();
                    case "multiIf" -> Math.max(3, operands.size() | 1);
                    default -> Math.max(1, operands.size());
                };
        if (operands.size() != wanted) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    name + " cannot take " + operands.size() + " arguments");
        }
        return switch (name) {
            case "and", "or", "not" ->
                    environment.call(
                            name,
                            operands.stream()
                                    .map(operand ->
                                            condition(operand, name.toUpperCase(Locale.ROOT)))
                                    .toList());
            case "isNull", "isNotNull" -> nullTest(name, coercions.settled(operands.getFirst()));
            case "isDistinctFrom" -> engine("not", same(operands.getFirst(), operands.getLast()));
            case "isNotDistinctFrom" -> same(operands.getFirst(), operands.getLast());
            case "multiIf" -> choice(operands);
            case "coalesce" ->
                    Numerics.chosen(
                            environment,
                            coercions.unified(operands, "COALESCE"),
                            values -> environment.call("coalesce", values));
            case "nullif" -> nullIf(operands);
            case "greatest", "least" ->
                    extreme(name, coercions.unified(operands, name.toUpperCase(Locale.ROOT)));
            case "in" -> in(operands);
            case "betweenSymmetric" ->
                    engine("or", between(operands, 1, 2), between(operands, 2, 1));
            case "array" -> array(operands);
            case "tupleElement" ->
                    field(
                            coercions.settled(operands.getFirst()),
                            coercions.settled(operands.getLast()));
            case "collate" ->
                    collated(
                            coercions.settled(operands.getFirst()),
                            coercions.settled(operands.getLast()));
            default -> coercions.settled(new Operand.Row(operands));
        };
    }

    private Expression engine(String name, Expression... arguments) {
        return environment.call(name, List.of(arguments));
    }

    Expression condition(Operand operand, String clause) {
        // ClickHouse's tables and functions have UInt8 for truth.
        if (operand instanceof Operand.Typed(Expression value)
                && value.type().kind() == Kind.UINT8) {
            return value.type().truth()
                    ? value
                    : engine("notEquals", value, Literal.of(DataType.UINT8, 0));
        }
        PostgresType type = coercions.typeOf(operand).orElse(Base.BOOL.single());
        if (!type.equals(Base.BOOL.single())) {
            throw new CoppiceException(
                    ErrorCode.TYPE_MISMATCH,
                    "The argument of "
                            + clause
                            + " must be of type boolean, not "
                            + type.sqlName());
        }
        return coercions.to(operand, type, CastContext.IMPLICIT);
    }

    /// A record is NULL if all its fields are, and not NULL if none is.
    private Expression nullTest(String name, Expression value) {
        if (value.type().kind() != Kind.TUPLE) {
            return engine(name, value);
        }
        if (value.type().elements().isEmpty()) {
            return Literal.of(DataType.BOOL, 1);
        }
        return environment.call(
                "and",
                IntStream.rangeClosed(1, value.type().elements().size())
                        .mapToObj(i ->
                                engine(
                                        name,
                                        engine(
                                                "tupleElement",
                                                value,
                                                Literal.of(DataType.INT32, i))))
                        .toList());
    }

    /// An operator, which compares two written rows field by field.
    Expression operator(String symbol, List<Operand> operands) {
        if (operands.size() != 2
                || !Comparisons.SYMBOLS.contains(symbol)
                || !(operands.getFirst() instanceof Operand.Row(List<Operand> left))
                || !(operands.getLast() instanceof Operand.Row(List<Operand> right))) {
            return calls.call(symbol, operands);
        }
        List<List<Operand>> pairs = pairs(left, right);
        if (symbol.equals("=") || symbol.equals("<>")) {
            return environment.call(
                    symbol.equals("=") ? "and" : "or",
                    pairs.stream().map(pair -> calls.call(symbol, pair)).toList());
        }
        Expression rest = calls.call(symbol, pairs.getLast());
        for (List<Operand> pair : pairs.reversed().subList(1, pairs.size())) {
            rest =
                    engine(
                            "or",
                            calls.call(symbol.substring(0, 1), pair),
                            engine("and", calls.call("=", pair), rest));
        }
        return rest;
    }

    private static List<List<Operand>> pairs(List<Operand> left, List<Operand> right) {
        if (left.size() != right.size() || left.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "Rows that are compared need the same number of fields, and at least one");
        }
        return IntStream.range(0, left.size())
                .mapToObj(i -> List.of(left.get(i), right.get(i)))
                .toList();
    }

    private Expression same(Operand a, Operand b) {
        if (a instanceof Operand.Row(List<Operand> left)
                && b instanceof Operand.Row(List<Operand> right)) {
            return environment.call(
                    "and",
                    pairs(left, right).stream()
                            .map(pair -> same(pair.getFirst(), pair.getLast()))
                            .toList());
        }
        if (isNull(a) || isNull(b)) {
            return engine("isNull", coercions.settled(isNull(a) ? b : a));
        }
        Calls.Prepared equal = calls.prepare("=", List.of(a, b), false);
        return environment.call(
                "isNotDistinctFrom",
                Comparisons.standIns(environment, equal.arguments(), Likeness.EQUALITY));
    }

    private static boolean isNull(Operand operand) {
        return operand instanceof Operand.Untyped text && text.text().isNull();
    }

    private Expression between(List<Operand> operands, int low, int high) {
        return engine(
                "and",
                operator(">=", List.of(operands.getFirst(), operands.get(low))),
                operator("<=", List.of(operands.getFirst(), operands.get(high))));
    }

    private Expression choice(List<Operand> operands) {
        List<Expression> conditions = new ArrayList<>();
        // The value after ELSE counts first for the type.
        List<Operand> values = new ArrayList<>(List.of(operands.getLast()));
        for (int i = 0; i < operands.size() - 1; i += 2) {
            conditions.add(condition(operands.get(i), "WHEN"));
            values.add(operands.get(i + 1));
        }
        return choice(conditions, coercions.unified(values, "CASE"));
    }

    /// @param values the one for no condition, and then one for each
    private Expression choice(List<Expression> conditions, List<Expression> values) {
        return Numerics.chosen(
                environment,
                values,
                branches -> {
                    List<Expression> arguments = new ArrayList<>();
                    for (int i = 0; i < conditions.size(); i++) {
                        arguments.addAll(List.of(conditions.get(i), branches.get(i + 1)));
                    }
                    arguments.add(branches.getFirst());
                    return environment.call("multiIf", arguments);
                });
    }

    private Expression nullIf(List<Operand> operands) {
        Calls.Prepared equal = calls.prepare("=", operands, false);
        Expression first = equal.arguments().getFirst();
        // Integers of any two sizes, for example, have an operator of their own.
        Optional<PostgresType> own = coercions.typeOf(operands.getFirst());
        boolean keepsType =
                own.isPresent() && Comparisons.areKin(own.get(), PostgresType.of(first.type()));
        Expression value =
                keepsType
                        ? coercions.settled(operands.getFirst())
                        : coercions.to(
                                Operand.of(first),
                                equal.routine().signature().at(0).shape() == Signature.Shape.FIXED
                                        ? equal.routine().signature().at(0).type()
                                        : PostgresType.of(first.type()),
                                CastContext.IMPLICIT);
        if (PostgresType.of(value.type()).equals(Base.VARCHAR.single())) {
            value =
                    Relabelling.as(
                            environment,
                            value,
                            TextType.of(DataType.STRING)
                                    .collated(TextType.of(value.type()).collation(), false)
                                    .type());
        }
        return choice(List.of(calls.apply(equal)), List.of(value, Literal.nullOf(value.type())));
    }

    /// NULLs do not count, and of equal values the first wins.
    private Expression extreme(String name, List<Expression> values) {
        DataType type = values.getFirst().type();
        if (values.size() == 1) {
            return values.getFirst();
        }
        if (type.lane() == Lane.LONG
                && !type.isProvided()
                && PostgresType.of(type).base() != Base.BOOL) {
            return coercions.engine(environment.call(name, values), type);
        }
        Expression a = extreme(name, values.subList(0, values.size() / 2));
        Expression b = extreme(name, values.subList(values.size() / 2, values.size()));
        return choice(
                List.of(
                        engine(
                                "or",
                                engine("isNull", a),
                                calls.call(
                                        name.equals("least") ? "<" : ">",
                                        Operand.of(List.of(b, a))))),
                List.of(a, b));
    }

    /// The constants become one set, and each other item a comparison.
    private Expression in(List<Operand> operands) {
        Operand value = operands.getFirst();
        List<Operand> listed = new ArrayList<>(List.of(value));
        List<Expression> tests = new ArrayList<>();
        for (Operand item : operands.subList(1, operands.size())) {
            if (operands.size() > 2
                    && !(value instanceof Operand.Row)
                    && (item instanceof Operand.Typed(Literal _)
                            || coercions.typeOf(item).isEmpty())) {
                listed.add(item);
            } else {
                tests.add(operator("=", List.of(value, item)));
            }
        }
        if (listed.size() > 1) {
            List<Expression> keys =
                    Comparisons.standIns(
                            environment, coercions.alike(listed, "IN"), Likeness.EQUALITY);
            List<Literal> constants =
                    keys.stream()
                            .skip(1)
                            .map(key ->
                                    key instanceof Literal constant
                                            ? constant
                                            : Evaluator.constant(key))
                            .toList();
            tests.addFirst(
                    InLists.of(
                            keys.getFirst(),
                            constants,
                            new FunctionContext(
                                    environment.sessionZone(),
                                    environment.now(),
                                    environment.database())));
            if (constants.stream().anyMatch(Literal::isNull)) {
                tests.add(Literal.nullOf(DataType.TRUTH));
            }
        }
        return tests.size() == 1 ? tests.getFirst() : environment.call("or", tests);
    }

    private Expression array(List<Operand> operands) {
        if (operands.isEmpty()) {
            return engine("array");
        }
        List<Expression> elements = coercions.unified(operands, "ARRAY");
        DataType type = elements.getFirst().type();
        return type.kind() == Kind.ARRAY
                ? calls.call("_stacked", Operand.of(List.of(environment.call("array", elements))))
                : Relabelling.as(
                        environment,
                        environment.call("array", elements),
                        DataType.array(
                                type.bare()
                                        .withNullable(
                                                elements.stream()
                                                        .anyMatch(element ->
                                                                element.type().nullable()))));
    }

    /// The fields of a written row are `f1`, `f2` and so on.
    private Expression field(Expression record, Expression name) {
        boolean numbered =
                record.type().fieldNames().isEmpty()
                        && name instanceof Literal text
                        && !text.isNull()
                        && text.type().kind() == Kind.STRING
                        && text.stringValue().matches("f[1-9][0-9]{0,4}");
        return engine(
                "tupleElement",
                record,
                numbered
                        ? Literal.of(
                                DataType.INT32,
                                Integer.parseInt(((Literal) name).stringValue().substring(1)))
                        : name);
    }

    private Expression collated(Expression value, Expression name) {
        PostgresType type = PostgresType.of(value.type());
        if (!type.base().isText()
                || !(name instanceof Literal text)
                || text.isNull()
                || text.type().kind() != Kind.STRING) {
            throw new CoppiceException(
                    ErrorCode.TYPE_MISMATCH, "The type " + type.sqlName() + " has no collation");
        }
        return Collations.applied(
                environment,
                value,
                TextType.of(DataType.STRING).collated(Collation.named(text.stringValue()), true));
    }
}
