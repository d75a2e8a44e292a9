package io.coppice.sql.bind;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.syntax.ExpressionSyntax;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/// Gives literals their types.
final class Literals {
    private Literals() {}

    static Literal of(ExpressionSyntax.Constant constant) {
        return switch (constant) {
            case ExpressionSyntax.IntegerLiteral number ->
                    Literal.of(smallestType(number.value()), number.value().longValue());
            case ExpressionSyntax.FloatLiteral number -> Literal.of(number.value());
            case ExpressionSyntax.StringLiteral string ->
                    new Literal(DataType.STRING, BytesVector.of(string.toBytes()));
            case ExpressionSyntax.BooleanLiteral truth ->
                    Literal.of(DataType.BOOL, truth.value() ? 1 : 0);
            case ExpressionSyntax.NullLiteral _ -> Literal.nullOf(DataType.NOTHING);
        };
    }

    private static DataType smallestType(BigInteger value) {
        boolean signed = value.signum() < 0;
        int needed = value.bitLength() + (signed ? 1 : 0);
        int bits = 8;
        while (bits < needed) {
            bits *= 2;
        }
        return DataType.integer(bits, signed);
    }

    /// NULL if the type has it, else zero or an empty value.
    static Literal defaultOf(DataType type) {
        return Literal.ofRow(type, Vectors.defaults(type, 1, Scratch.HEAP), 0);
    }

    /// A bound operand as it is compared with `other`. Beside a decimal, `0.06 + 0.01` is 0.07,
    /// which it is not in floats.
    static Expression beside(Expression other, ExpressionSyntax syntax, Expression bound) {
        BigDecimal exact =
                other.type().isDecimal() && bound.type().isFloat() ? exactly(syntax) : null;
        return exact == null ? bound : Literal.of(exact.doubleValue());
    }

    private static @Nullable BigDecimal exactly(ExpressionSyntax syntax) {
        if (syntax instanceof ExpressionSyntax.Call call && call.arguments().size() == 2) {
            BigDecimal left = exactly(call.arguments().getFirst());
            BigDecimal right = exactly(call.arguments().getLast());
            return left == null || right == null
                    ? null
                    : switch (call.name()) {
                        case "plus" -> left.add(right, MathContext.DECIMAL128);
                        case "minus" -> left.subtract(right, MathContext.DECIMAL128);
                        case "multiply" -> left.multiply(right, MathContext.DECIMAL128);
                        default -> null;
                    };
        }
        if (syntax instanceof ExpressionSyntax.FloatLiteral number
                && Double.isFinite(number.value())) {
            return BigDecimal.valueOf(number.value());
        }
        return syntax instanceof ExpressionSyntax.IntegerLiteral number
                ? new BigDecimal(number.value())
                : null;
    }
}
