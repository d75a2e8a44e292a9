package io.coppice.core.function.comparison;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.expression.RangeTest;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.type.Likeness;
import io.coppice.core.vector.Scratch;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The six comparisons. Values of different types compare by what they mean, and never wrap.
public final class ComparisonFunctions {
    private ComparisonFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions = new ArrayList<>();
        for (Comparison relation : Comparison.values()) {
            functions.add(
                    function(relation.function)
                            .is("The operator `" + relation.symbol + "`.")
                            .takes(ANY, ANY)
                            .binds(RANGE_TEST, call -> compare(call, relation)));
        }
        functions.add(
                function("in")
                        .is("Whether the value is among the constants: the operator `IN`.")
                        .takes(ANY, ARRAY.constant())
                        .binds(
                                RANGE_TEST,
                                call -> {
                                    call.type(0).checkComparable("IN");
                                    return InList.bind(call);
                                }));
        functions.add(BigComparisons.ORDER);
        return functions;
    }

    private static Expression compare(CallSite call, Comparison relation) {
        call.arguments().forEach(argument -> argument.type().checkComparable("a comparison"));
        if (call.type(0).kind() == Kind.TUPLE && call.type(1).kind() == Kind.TUPLE) {
            return compareTuples(call, relation);
        }
        if ((call.type(0).isBigNumber() || call.type(1).isBigNumber())
                && !call.type(0).equals(call.type(1))) {
            return BigComparisons.bind(call, relation);
        }
        KeyFunctions.replaceOperands(
                call, relation.isEquality() ? Likeness.EQUALITY : Likeness.ORDER);
        alignPadding(call);
        for (int side = 0; side < 2; side++) {
            Literal constant = call.constant(1 - side);
            DataType type = call.type(side);
            if (constant == null) {
                continue;
            }
            if (ConstantPlace.exists(type, call.type(1 - side))) {
                ConstantPlace place =
                        ConstantPlace.of(type, call.type(1 - side), constant.value(), 0, call);
                if (place == null
                        && type.isEnum()
                        && constant.type().kind() == Kind.STRING
                        && !relation.isEquality()) {
                    throw new CoppiceException(
                            ErrorCode.UNKNOWN_ELEMENT_OF_ENUM,
                            "'"
                                    + constant.stringValue()
                                    + "' has no place in the order of "
                                    + type
                                    + ". Compare toString of the enum instead");
                }
                if (type.lane() == Lane.LONG) {
                    return rangeTest(call, side, side == 0 ? relation : relation.mirrored(), place);
                }
                if (place != null && place.isValueOf(type)) {
                    call.arguments()
                            .set(
                                    1 - side,
                                    new Literal(
                                            type,
                                            Exact.vector(
                                                    type, 1, Scratch.HEAP, _ -> place.floor())));
                    break;
                }
            }
            if (constant.type().kind() == Kind.STRING
                    && type.kind() != Kind.STRING
                    && !type.isEnum()) {
                call.coerced(1 - side, type.isDecimal() ? DataType.FLOAT64 : type);
            }
        }
        return call.type(0).kind() == Kind.TUPLE && call.type(1).kind() == Kind.TUPLE
                ? compareTuples(call, relation)
                : Ordering.bind(call, relation);
    }

    /// Beside a FixedString, zero bytes at the end of either string do not count. A constant that
    /// fits is padded, so that the other side keeps its bounds.
    private static void alignPadding(CallSite call) {
        for (int side = 0; side < 2; side++) {
            DataType type = call.type(side);
            DataType other = call.type(1 - side);
            if (type.kind() != Kind.FIXED_STRING
                    || type.equals(other)
                    || (other.kind() != Kind.STRING && other.kind() != Kind.FIXED_STRING)) {
                continue;
            }
            Literal constant = call.constant(1 - side);
            if (constant != null && constant.bytesValue().length <= type.fixedLength()) {
                call.coerced(1 - side, type);
            } else {
                call.arguments().replaceAll(argument -> call.call("_unpadded", argument));
            }
        }
    }

    /// A value of the long lane against a constant: a test of one range of that lane.
    private static Expression rangeTest(
            CallSite call, int side, Comparison relation, @Nullable ConstantPlace place) {
        DataType type = call.type(side);
        BigInteger min = Exact.min(type);
        BigInteger max = Exact.max(type);
        boolean empty = place == null;
        if (place != null) {
            BigInteger floor = place.floor();
            BigInteger ceiling = place.exact() ? floor : floor.add(BigInteger.ONE);
            min =
                    switch (relation) {
                        case LESS, LESS_OR_EQUALS -> min;
                        case GREATER -> min.max(floor.add(BigInteger.ONE));
                        case GREATER_OR_EQUALS, EQUALS, NOT_EQUALS -> min.max(ceiling);
                    };
            max =
                    switch (relation) {
                        case GREATER, GREATER_OR_EQUALS -> max;
                        case LESS -> max.min(ceiling.subtract(BigInteger.ONE));
                        case LESS_OR_EQUALS, EQUALS, NOT_EQUALS -> max.min(floor);
                    };
            empty = min.compareTo(max) > 0;
        }
        boolean negated = relation == Comparison.NOT_EQUALS;
        return RangeTests.bind(
                call,
                empty
                        ? new RangeTest(side, type.minValue(), type.maxValue(), !negated)
                        : new RangeTest(side, min.longValue(), max.longValue(), negated));
    }

    /// Tuples compare field by field, so that each field's bounds and NULLs count.
    private static Expression compareTuples(CallSite call, Comparison relation) {
        int size = call.type(0).elements().size();
        if (size != call.type(1).elements().size()) {
            throw call.illegalTypes();
        }
        if (size == 0) {
            return Literal.of(relation.holds(Comparison.SAME));
        }
        if (relation.isEquality()) {
            Expression[] fields =
                    IntStream.rangeClosed(1, size)
                            .mapToObj(i -> compareField(call, relation, i))
                            .toArray(Expression[]::new);
            return call.call(relation == Comparison.EQUALS ? "and" : "or", fields);
        }
        Comparison strict = relation.holds(Comparison.BELOW) ? Comparison.LESS : Comparison.GREATER;
        Expression rest = compareField(call, relation, size);
        for (int i = size - 1; i >= 1; i--) {
            rest =
                    call.call(
                            "or",
                            compareField(call, strict, i),
                            call.call("and", compareField(call, Comparison.EQUALS, i), rest));
        }
        return rest;
    }

    private static Expression compareField(CallSite call, Comparison relation, int number) {
        Literal index = Literal.of(DataType.UINT32, number);
        return call.call(
                relation.function,
                call.call("tupleElement", call.argument(0), index),
                call.call("tupleElement", call.argument(1), index));
    }
}
