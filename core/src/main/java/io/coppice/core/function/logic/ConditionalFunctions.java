package io.coppice.core.function.logic;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.CONDITION;
import static io.coppice.core.function.declaration.RuleName.INTERVAL_ARITHMETIC;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Lattice;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Truths;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Blend;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.List;

/// Functions that pick one of their arguments. Their bounds are the union of the branches that the
/// zone can reach.
public final class ConditionalFunctions {
    private ConditionalFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("if")
                        .is("The second argument where the condition holds, else the third.")
                        .takes(CONDITION, ANY, ANY)
                        .seeingNulls()
                        .binds(INTERVAL_ARITHMETIC, ConditionalFunctions::choice),
                function("multiIf")
                        .is(
                                "The value after the first condition that holds, else the last argument.")
                        .takes(CONDITION, ANY, ANY, ANY.repeated())
                        .seeingNulls()
                        .binds(INTERVAL_ARITHMETIC, ConditionalFunctions::choice),
                function("coalesce")
                        .is("The first argument that is not NULL.")
                        .takes(ANY, ANY.repeated())
                        .seeingNulls()
                        .binds(INTERVAL_ARITHMETIC, ConditionalFunctions::coalesce),
                function("ifNull", "nvl")
                        .is("The first argument, or the second where that is NULL.")
                        .takes(ANY, ANY)
                        .seeingNulls()
                        .binds(INTERVAL_ARITHMETIC, ConditionalFunctions::coalesce),
                function("nullIf")
                        .is("NULL where the arguments are equal, else the first.")
                        .takes(ANY, ANY)
                        .seeingNulls()
                        .binds(
                                INTERVAL_ARITHMETIC,
                                call ->
                                        call.call(
                                                "if",
                                                call.call(
                                                        "equals",
                                                        call.argument(0),
                                                        call.argument(1)),
                                                Literal.nullOf(DataType.NOTHING),
                                                call.argument(0))));
    }

    private static Expression choice(CallSite call) {
        int last = call.count() - 1;
        if (last % 2 != 0) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Function multiIf takes pairs of a condition and a value, and then one more value");
        }
        List<Expression> values = new ArrayList<>();
        for (int i = 0; i < last; i += 2) {
            if (!CONDITION.accepts().test(call.type(i))) {
                throw call.illegalTypes();
            }
            values.add(call.argument(i + 1));
        }
        values.add(call.argument(last));
        DataType type = CommonTypes.ofValues(values);
        for (int i = 1; i < last; i += 2) {
            call.coerced(i, type);
        }
        call.coerced(last, type);
        DataType[] types = call.arguments().stream().map(Expression::type).toArray(DataType[]::new);
        return call.returns(type)
                .form(Implementation.Form.CHOICE)
                .computes((arguments, rows, scratch) -> pick(type, arguments, 2, rows, scratch))
                .costs(call.count())
                .bounds(arguments -> {
                    Bounds reached = Bounds.of(Range.NONE, false);
                    for (int i = 0; i < last; i += 2) {
                        if (Truths.mayBeTrue(arguments[i])) {
                            reached = Lattice.union(type, reached, arguments[i + 1]);
                        }
                        if (!arguments[i].mayBeNull()
                                && !Truths.mayBeFalse(arguments[i], types[i])) {
                            return reached;
                        }
                    }
                    return Lattice.union(type, reached, arguments[last]);
                });
    }

    private static Expression coalesce(CallSite call) {
        boolean nullable =
                call.arguments().stream().allMatch(argument -> argument.type().nullable());
        DataType type = CommonTypes.ofValues(call.arguments()).withNullable(nullable);
        call.coerced(type);
        if (call.count() == 1 || !call.argument(0).type().nullable()) {
            return call.argument(0);
        }
        return call.returns(type)
                .form(Implementation.Form.COALESCE)
                .computes((arguments, rows, scratch) -> pick(type, arguments, 1, rows, scratch))
                .bounds(arguments -> {
                    Bounds reached = arguments[0];
                    for (int i = 1; i < arguments.length && reached.mayBeNull(); i++) {
                        reached =
                                Lattice.union(
                                        type,
                                        new Bounds(
                                                false,
                                                reached.range(),
                                                reached.values(),
                                                reached.probe()),
                                        arguments[i]);
                    }
                    return reached;
                });
    }

    /// @param stride 2 where a condition stands before each value, and 1 where a value is its own
    ///   test
    private static Vector pick(
            DataType type, Vector[] arguments, int stride, int rows, Scratch scratch) {
        Blend blend = new Blend(type, rows, scratch);
        long[] open = Bits.allSet(rows, scratch);
        for (int i = 0; i < arguments.length - 1; i += stride) {
            long[] taken = Bits.copy(open, rows, scratch);
            long[] holds =
                    stride == 2 ? Vectors.trueRows(arguments[i], scratch) : arguments[i].validity();
            if (holds != null) {
                Bits.and(taken, holds, rows);
            }
            blend.add(arguments[i + stride - 1], taken);
            Bits.andNot(open, taken, rows);
        }
        blend.add(arguments[arguments.length - 1], open);
        return blend.build();
    }
}
