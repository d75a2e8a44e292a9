package io.coppice.sql.bind;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Likeness;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// Binds calls and operators through a dialect's [Typing].
final class TypedCalls {
    /// ClickHouse's dialect knows only the text of a provided type, which is not enough for these.
    private static final Set<String> COMPARISONS =
            Set.of(
                    "equals",
                    "notEquals",
                    "less",
                    "lessOrEquals",
                    "greater",
                    "greaterOrEquals",
                    "least",
                    "greatest");

    private static final Set<String> COMPUTATIONS =
            Set.of(
                    "plus",
                    "minus",
                    "multiply",
                    "divide",
                    "modulo",
                    "negate",
                    "abs",
                    "round",
                    "floor",
                    "ceil",
                    "coalesce",
                    "multiIf");

    private final Binding binding;
    private final ExpressionBinder binder;
    private final Typing typing;

    TypedCalls(Binding binding, ExpressionBinder binder, Typing typing) {
        this.binding = binding;
        this.binder = binder;
        this.typing = typing;
    }

    /// Whether a call in ClickHouse's dialect is for the dialect that provides an argument's type.
    static boolean isLeftToOwner(String function, List<Expression> arguments) {
        return (COMPARISONS.contains(function)
                        && arguments.stream()
                                .anyMatch(argument -> argument.type().hasKey(Likeness.ORDER)))
                || ((COMPARISONS.contains(function) || COMPUTATIONS.contains(function))
                        && arguments.stream()
                                .anyMatch(argument -> argument.type().kind() == Kind.PROVIDED));
    }

    /// A call whose arguments ClickHouse's dialect has bound.
    Expression ofBound(String name, List<Expression> arguments, Position position) {
        return apply(
                name,
                position,
                arguments.stream()
                        .map(argument ->
                                argument instanceof Literal text
                                                && text.type().equals(DataType.STRING)
                                        ? new Operand.Untyped(text)
                                        : Operand.of(binding.exact().of(argument)))
                        .toList());
    }

    Expression call(ExpressionSyntax.Call call, Typing.Role role) {
        Position position = call.position();
        List<Operand> arguments = binder.operands(call.arguments());
        if (role == Typing.Role.SCALAR) {
            return apply(call.name(), position, arguments);
        }
        Expression rows = binding.typed(position, () -> typing.rows(call.name(), arguments).rows());
        return binder.defer(call.name(), position).element(rows, position);
    }

    Expression between(ExpressionSyntax.Between between) {
        Position position = between.position();
        boolean negated = between.negated();
        Operand value = repeated(between.value(), 2);
        return binding.call(
                negated ? "or" : "and",
                position,
                apply(
                        negated ? "less" : "greaterOrEquals",
                        position,
                        List.of(value, binder.operand(between.low()))),
                apply(
                        negated ? "greater" : "lessOrEquals",
                        position,
                        List.of(value, binder.operand(between.high()))));
    }

    Expression choice(ExpressionSyntax.Case choice) {
        List<ExpressionSyntax> branches = choice.branches();
        Operand value = Operand.of(typing.settled(repeated(choice.operand(), branches.size() / 2)));
        List<Operand> arguments = binder.operands(branches);
        for (int i = 0; i < branches.size() - 1; i += 2) {
            arguments.set(
                    i,
                    Operand.of(
                            apply(
                                    "equals",
                                    branches.get(i).position(),
                                    List.of(value, arguments.get(i)))));
        }
        return apply("multiIf", choice.position(), arguments);
    }

    /// `value IN (list)`.
    Expression in(ExpressionSyntax.In in) {
        List<Operand> operands = new ArrayList<>(List.of(binder.operand(in.value())));
        for (ExpressionSyntax item : in.set().children()) {
            // Constants do not count towards the statement's size.
            operands.add(
                    item instanceof ExpressionSyntax.IntegerLiteral number
                            ? Operand.of(typing.number(number))
                            : binder.operand(item));
        }
        return apply("in", in.position(), operands);
    }

    /// Binds an operand that will occur several times, and counts each.
    Operand repeated(ExpressionSyntax syntax, int times) {
        return syntax instanceof ExpressionSyntax.StringLiteral
                        || syntax instanceof ExpressionSyntax.Parameter
                        || (syntax instanceof ExpressionSyntax.Call row
                                && row.name().matches("tuple|row"))
                ? binder.operand(syntax)
                : Operand.of(binder.repeated(syntax, times));
    }

    Expression apply(String name, Position position, List<Operand> arguments) {
        return binding.typed(position, () -> typing.call(name, arguments));
    }
}
