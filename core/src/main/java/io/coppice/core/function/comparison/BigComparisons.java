package io.coppice.core.function.comparison;

import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Vector;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Compares a big number with a value of another type.
final class BigComparisons {
    static final ScalarFunction ORDER =
            function("_order")
                    .is("-1, 0 or 1 as a big number is below, at or above a number; NaN for NaN.")
                    .takes(
                            Parameter.of("big number", DataType::isBigNumber),
                            Parameter.of("number", DataType::isAnyNumber))
                    .binds(RuleName.MONOTONIC, BigComparisons::order);

    private BigComparisons() {}

    static Expression bind(CallSite call, Comparison relation) {
        for (int side = 0; side < 2; side++) {
            Literal constant = call.constant(1 - side);
            DataType type = call.type(side);
            if (constant == null || !type.isAnyNumber() || type.isFloat()) {
                continue;
            }
            BigDecimal number = exactValue(constant);
            Literal alike = number == null ? null : BigNumbers.literal(type, number);
            if (alike != null) {
                call.arguments().set(1 - side, alike);
                return call.as(relation.function);
            }
            if (constant.type().kind() == Kind.STRING) {
                Literal own = number == null ? null : BigNumbers.literal(number);
                call.arguments().set(1 - side, own != null ? own : call.cast(constant, type));
            }
        }
        int big = call.type(0).isBigNumber() ? 0 : 1;
        DataType other = call.type(1 - big);
        if (!other.isAnyNumber()) {
            throw call.illegalTypes();
        }
        if (other.isFloat() && call.type(big).isAnyDecimal()) {
            return call.coerced(DataType.FLOAT64).as(relation.function);
        }
        return call.call(
                (big == 0 ? relation : relation.mirrored()).function,
                call.call(ORDER.identity(), call.argument(big), call.argument(1 - big)),
                Literal.of(0.0));
    }

    private static @Nullable BigDecimal exactValue(Literal constant) {
        DataType type = constant.type();
        if (type.kind() == Kind.STRING) {
            return BigNumberType.spelledBy(constant.stringValue());
        }
        return type.isAnyInteger() || type.isAnyDecimal()
                ? BigNumbers.at(type, constant.value(), 0)
                : null;
    }

    private static Expression order(CallSite call) {
        DataType left = call.type(0);
        DataType right = call.type(1);
        Kernel kernel =
                (arguments, rows, scratch) -> {
                    Vector a = arguments[0].flat(scratch);
                    Vector b = arguments[1].flat(scratch);
                    return RowKernels.doubles(
                            rows,
                            scratch,
                            row -> {
                                BigDecimal number = BigNumbers.at(left, a, row);
                                if (!(b instanceof DoubleVector floats)) {
                                    return number.compareTo(BigNumbers.at(right, b, row));
                                }
                                double other = floats.values()[row];
                                return Double.isFinite(other)
                                        ? number.compareTo(new BigDecimal(other))
                                        : -Math.signum(other);
                            });
                };
        return call.returns(DataType.FLOAT64)
                .computes(kernel)
                .costs(BigNumbers.COST)
                .bounds(BigNumbers.monotonic(List.of(left, right), kernel, DataType.FLOAT64));
    }
}
