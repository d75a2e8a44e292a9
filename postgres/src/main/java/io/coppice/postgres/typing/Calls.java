package io.coppice.postgres.typing;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.postgres.function.number.Numerics;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Collations;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Signature;
import io.coppice.postgres.routine.Signature.Shape;
import io.coppice.postgres.routine.Signature.Slot;
import io.coppice.postgres.type.Collation;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.TextType;
import io.coppice.sql.dialect.Operand;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Binds calls of routines: it finds the routine, converts the arguments, and gives the result its
/// declared type and its collation.
final class Calls {
    /// A routine with arguments for all its parameters, in their types.
    record Prepared(Routine routine, List<Expression> arguments, @Nullable DataType shared) {}

    private final FunctionEnvironment environment;
    private final Coercions coercions;
    private final Collation collation;

    /// @param collation the database's default
    Calls(FunctionEnvironment environment, Coercions coercions, Collation collation) {
        this.environment = environment;
        this.coercions = coercions;
        this.collation = collation;
    }

    Prepared prepare(String name, List<Operand> operands, boolean withinGroup) {
        Overloads.Match match =
                Overloads.choose(
                        name,
                        operands.stream().map(coercions::typeOf).toList(),
                        operands.stream()
                                .map(operand ->
                                        operand instanceof Operand.Named named ? named.name() : "")
                                .toList(),
                        withinGroup);
        Signature signature = match.routine().signature();
        List<Operand> placed = new ArrayList<>();
        for (int place = 0;
                place < Math.max(operands.size(), signature.parameters().size());
                place++) {
            int given =
                    place < operands.size() && match.places().get(place) == place
                            ? place
                            : match.places().indexOf(place);
            String absent = signature.at(place).absent();
            Operand operand =
                    given >= 0
                            ? operands.get(given)
                            : new Operand.Untyped(
                                    "NULL".equals(absent)
                                            ? Literal.nullOf(DataType.NOTHING)
                                            : Literal.of(requireNonNull(absent)));
            placed.add(operand instanceof Operand.Named named ? named.value() : operand);
        }
        DataType shared = sharedType(signature, placed);
        List<Expression> arguments = new ArrayList<>();
        for (Operand operand : placed) {
            Slot slot = signature.at(arguments.size());
            arguments.add(
                    switch (slot.shape()) {
                        case FIXED ->
                                isPlainText(slot, operand)
                                        ? coercions.settled(operand)
                                        : coercions.to(operand, slot.type(), CastContext.IMPLICIT);
                        case ANY -> coercions.settled(operand);
                        case ANYARRAY ->
                                coercions.exactly(
                                        operand,
                                        DataType.array(requireNonNull(shared).withNullable(true)),
                                        CastContext.IMPLICIT);
                        default ->
                                coercions.exactly(
                                        operand, requireNonNull(shared), CastContext.IMPLICIT);
                    });
        }
        if (shared != null || match.routine().collated()) {
            TextType derived =
                    match.routine().collated() ? effective(arguments) : derived(arguments);
            arguments.replaceAll(argument -> Collations.applied(environment, argument, derived));
        }
        if (name.matches("[<>]=?")
                && arguments.stream().allMatch(argument -> argument.type().kind() == Kind.JSONB)
                && !collation.ordersByBytes()) {
            return prepare(name, Operand.of(arguments.stream().map(this::inOrder).toList()), false);
        }
        return new Prepared(match.routine(), arguments, shared);
    }

    /// Whether an operand is `text` as it is. No call is wrapped around such a column, so that
    /// scans and joins still know it.
    private boolean isPlainText(Slot slot, Operand operand) {
        return slot.type().equals(PostgresType.TEXT)
                && coercions
                        .typeOf(operand)
                        .filter(type ->
                                !type.array() && type.base().isText() && type.base() != Base.BPCHAR)
                        .isPresent();
    }

    /// The type that a signature's shapes stand for in a call, if it has any.
    private @Nullable DataType sharedType(Signature signature, List<Operand> operands) {
        List<DataType> types = new ArrayList<>();
        List<Integer> open = new ArrayList<>();
        for (int place = 0; place < operands.size(); place++) {
            Shape shape = signature.at(place).shape();
            if (shape.isShared() && coercions.typeOf(operands.get(place)).isPresent()) {
                DataType type = coercions.settled(operands.get(place)).type();
                types.add(shape == Shape.ANYARRAY ? PostgresType.innermost(type) : type);
            } else if (shape.isShared()) {
                open.add(place);
            }
        }
        if (types.isEmpty()) {
            return open.isEmpty() ? null : DataType.STRING;
        }
        DataType shared = CommonType.held(types, "the arguments of " + signature.name()).bare();
        PostgresType base = PostgresType.of(shared);
        boolean anyValue =
                open.stream()
                        .anyMatch(place ->
                                !(operands.get(place) instanceof Operand.Untyped text
                                        && text.text().isNull()));
        // A text has no length or precision to keep to.
        return anyValue && (base.base() == Base.NUMERIC || base.base().isText())
                ? PostgresType.withInnermost(shared, base.base().single().usual())
                : shared;
    }

    /// The collation that some values give a result. That of the database is left implied.
    private TextType derived(List<Expression> values) {
        return Collations.derived(
                values.stream()
                        .map(Expression::type)
                        .filter(type ->
                                TextType.of(type).explicit()
                                        || !TextType.of(type).collation().equals(collation))
                        .toList());
    }

    /// The same with the database's spelled out.
    TextType effective(List<Expression> values) {
        TextType derived = derived(values);
        return derived.collation().isDefault() ? derived.collated(collation, false) : derived;
    }

    Expression call(String name, List<Operand> operands) {
        return apply(prepare(name, operands, false));
    }

    Expression apply(Prepared call) {
        return finished(
                call,
                environment.call(
                        requireNonNull(call.routine().function()).identity(), call.arguments()));
    }

    /// A routine's result in its declared type.
    Expression finished(Prepared call, Expression result) {
        Signature signature = call.routine().signature();
        Slot slot = signature.result();
        Base base = slot.type().base();
        if (slot.shape() != Shape.FIXED || base == Base.RECORD || base == Base.ENUM) {
            return result;
        }
        DataType type = result.type();
        if (type.kind() == Kind.NOTHING) {
            return Literal.nullOf(
                    signature.givesRows()
                            ? DataType.array(slot.type().usual())
                            : slot.type().usual());
        }
        DataType inner = PostgresType.innermost(type);
        if (inner.kind() == Kind.STRING) {
            TextType model = TextType.of(base.single().usual());
            TextType derived =
                    base.isText() && base != Base.NAME ? derived(call.arguments()) : model;
            return Relabelling.as(
                    environment,
                    result,
                    PostgresType.withInnermost(
                            type, model.collated(derived.collation(), derived.explicit()).type()));
        }
        boolean holds =
                base == Base.NUMERIC
                        ? !inner.isInteger()
                        : (base == Base.BOOL && inner.truth())
                                || (inner.isProvided() && PostgresType.of(inner).base() == base);
        return holds
                ? Numerics.narrowed(result)
                : coercions.engine(
                        result,
                        PostgresType.withInnermost(
                                type,
                                base == Base.NUMERIC
                                        ? Numerics.decimalFor(inner)
                                        : base.single().usual()));
    }

    /// A value in whose place the engine's order is PostgreSQL's. The strings in a `jsonb` order by
    /// the database's collation.
    Expression inOrder(Expression value) {
        return value.type().kind() == Kind.JSONB && !collation.ordersByBytes()
                ? Relabelling.as(
                        environment,
                        Routine.call(
                                environment,
                                "_jsonb_order(jsonb,text)",
                                value,
                                Literal.of(collation.name())),
                        Base.BYTEA.single().usual())
                : Collations.applied(environment, value, effective(List.of(value)));
    }
}
