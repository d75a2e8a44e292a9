package io.coppice.sql.optimise;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Vectors;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// An expression of integers or decimals as `factor * base + offset`, where that is exact for every
/// value of the base's type: no step wraps, rounds or overflows.
record LinearForm(Expression base, BigDecimal factor, BigDecimal offset) {
    /// Leaves room to add any number of values in 38 digits.
    private static final int MOST_DIGITS = 22;

    /// Any expression that is no such sum is its own base.
    static LinearForm of(Expression value) {
        LinearForm form = value instanceof Call call && isExact(call.type()) ? ofCall(call) : null;
        return form != null && form.fits(value.type())
                ? form
                : new LinearForm(value, BigDecimal.ONE, BigDecimal.ZERO);
    }

    static boolean isExact(DataType type) {
        return type.isInteger() || (type.isDecimal() && type.precision() <= MOST_DIGITS);
    }

    boolean isPlain() {
        return factor.compareTo(BigDecimal.ONE) == 0 && offset.signum() == 0;
    }

    private static @Nullable LinearForm ofCall(Call call) {
        List<Expression> arguments = call.arguments();
        if (!arguments.stream().allMatch(argument -> isExact(argument.type()))) {
            return null;
        }
        if (call.name().equals("negate")) {
            return of(arguments.getFirst()).times(BigDecimal.ONE.negate());
        }
        if (arguments.size() != 2) {
            return null;
        }
        boolean constantFirst = arguments.getFirst() instanceof Literal;
        Expression variable = arguments.get(constantFirst ? 1 : 0);
        if (!(arguments.get(constantFirst ? 0 : 1) instanceof Literal literal)
                || literal.isNull()) {
            return null;
        }
        BigDecimal constant = number(literal);
        return switch (call.name()) {
            case "plus" -> of(variable).plus(constant);
            case "minus" ->
                    constantFirst
                            ? of(variable).times(BigDecimal.ONE.negate()).plus(constant)
                            : of(variable).plus(constant.negate());
            case "multiply" -> of(variable).times(constant);
            default -> null;
        };
    }

    private static BigDecimal number(Literal literal) {
        return literal.type().kind() == Kind.UINT64
                ? new BigDecimal(Long.toUnsignedString(literal.longValue()))
                : new BigDecimal(String.valueOf(Vectors.box(literal.value(), 0)))
                        .scaleByPowerOfTen(-literal.type().scale());
    }

    private LinearForm plus(BigDecimal constant) {
        return new LinearForm(base, factor, offset.add(constant));
    }

    private LinearForm times(BigDecimal constant) {
        return new LinearForm(base, factor.multiply(constant), offset.multiply(constant));
    }

    private boolean fits(DataType type) {
        return Stream.of(least(base.type()), greatest(base.type()))
                .map(end -> end.multiply(factor).add(offset))
                .allMatch(value ->
                        value.scale() <= type.scale()
                                && value.compareTo(least(type)) >= 0
                                && value.compareTo(greatest(type)) <= 0);
    }

    private static BigDecimal greatest(DataType type) {
        BigInteger beyond =
                type.isDecimal()
                        ? BigInteger.TEN.pow(type.precision())
                        : BigInteger.ONE.shiftLeft(type.bits() - (type.isSignedInteger() ? 1 : 0));
        return new BigDecimal(beyond.subtract(BigInteger.ONE), type.scale());
    }

    private static BigDecimal least(DataType type) {
        return type.isDecimal()
                ? greatest(type).negate()
                : type.isSignedInteger()
                        ? greatest(type).add(BigDecimal.ONE).negate()
                        : BigDecimal.ZERO;
    }
}
