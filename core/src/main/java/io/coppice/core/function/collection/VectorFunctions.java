package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Inputs;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.DoubleVector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Arrays and tuples of numbers as vectors: products, norms and distances.
public final class VectorFunctions {
    private static final Parameter VECTOR =
            ArrayFolds.NUMBERS.or(TupleArithmetic.TUPLE).named("vector");
    private static final Parameter POWER = NUMBER.named("p").constant();

    private enum Norm {
        L1("sum of the magnitudes"),
        L2("Euclidean length"),
        L2Squared("sum of the squares"),
        Linf("greatest magnitude"),
        Lp("p-norm");

        final String meaning;

        Norm(String meaning) {
            this.meaning = meaning;
        }

        Parameter[] after(Parameter... vectors) {
            return this == Lp
                    ? Stream.concat(Stream.of(vectors), Stream.of(POWER)).toArray(Parameter[]::new)
                    : vectors;
        }

        double add(double total, double value, double power) {
            return switch (this) {
                case L1 -> total + Math.abs(value);
                case L2, L2Squared -> total + value * value;
                case Linf -> Math.max(total, Math.abs(value));
                case Lp -> total + Math.pow(Math.abs(value), power);
            };
        }

        double finish(double total, double power) {
            return this == L2 ? Math.sqrt(total) : this == Lp ? Math.pow(total, 1 / power) : total;
        }
    }

    private VectorFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("dotProduct", "scalarProduct", "arrayDotProduct")
                                        .is("The sum of the products of two vectors' numbers.")
                                        .takes(VECTOR, VECTOR)
                                        .binds(VectorFunctions::dot),
                                function("cosineDistance", "distanceCosine")
                                        .is("One less the cosine of the angle between two vectors.")
                                        .takes(VECTOR, VECTOR)
                                        .binds(VectorFunctions::cosine),
                                function("arrayProduct")
                                        .is("The product of the elements, or 0 if there are none.")
                                        .takes(
                                                ArrayFolds.NUMBERS
                                                        .or(
                                                                Parameter.of(
                                                                        "array of big numbers",
                                                                        type ->
                                                                                type.kind()
                                                                                                == Kind
                                                                                                        .ARRAY
                                                                                        && type.element()
                                                                                                .isBigNumber()))
                                                        .named("array of numbers"))
                                        .binds(call -> {
                                            plain(call, 0);
                                            return call.coerced(DataType.array(DataType.FLOAT64))
                                                    .byRow()
                                                    .floats(
                                                            DataType.FLOAT64,
                                                            in ->
                                                                    row -> {
                                                                        double[] values =
                                                                                numbers(in, 0);
                                                                        double product =
                                                                                in.list(0)
                                                                                                        .length(
                                                                                                                row)
                                                                                                == 0
                                                                                        ? 0
                                                                                        : 1;
                                                                        for (int i =
                                                                                        in.offset(
                                                                                                0,
                                                                                                row);
                                                                                i
                                                                                        < in.offset(
                                                                                                0,
                                                                                                row
                                                                                                        + 1);
                                                                                i++) {
                                                                            product *= values[i];
                                                                        }
                                                                        return product;
                                                                    });
                                        })));
        for (Norm norm : Norm.values()) {
            functions.add(
                    function(norm + "Norm", "norm" + norm)
                            .is("The " + norm.meaning + " of a vector.")
                            .takes(norm.after(VECTOR))
                            .binds(call -> measure(call, norm, 1)));
            functions.add(
                    function(norm + "Distance", "distance" + norm)
                            .is("The " + norm.meaning + " of two vectors' difference.")
                            .takes(norm.after(VECTOR, VECTOR))
                            .binds(call -> measure(call, norm, 2)));
            if (norm != Norm.L2Squared) {
                functions.add(
                        function(norm + "Normalize", "normalize" + norm)
                                .is("The tuple, divided by its " + norm.meaning + ".")
                                .takes(norm.after(TupleArithmetic.TUPLE))
                                .binds(call ->
                                        call.call(
                                                "tupleDivideByNumber",
                                                call.argument(0),
                                                call.as(norm + "Norm"))));
            }
        }
        return functions;
    }

    private static double[] numbers(Inputs in, int argument) {
        return ((DoubleVector) in.list(argument).elements()).values();
    }

    private static DataType plain(CallSite call, int argument) {
        if (call.type(argument).kind() != Kind.ARRAY || call.type(argument).element().nullable()) {
            throw call.illegalTypes();
        }
        return call.type(argument).element();
    }

    /// Makes the first arguments arrays of floats, and gives the type of those.
    private static DataType floats(CallSite call, int vectors) {
        DataType common =
                CommonTypes.of(IntStream.range(0, vectors).mapToObj(i -> plain(call, i)).toList());
        DataType type = common.kind() == Kind.FLOAT32 ? common : DataType.FLOAT64;
        for (int i = 0; i < vectors; i++) {
            call.coerced(i, DataType.array(type));
        }
        return type;
    }

    private static int[] offsets(Inputs in, int vectors) {
        return Lists.sharedOffsets(List.of(in.list(0), in.list(vectors - 1)), in.rows());
    }

    private static Expression measure(CallSite call, Norm norm, int vectors) {
        double power =
                norm == Norm.Lp
                                && call.cast(call.argument(vectors), DataType.FLOAT64)
                                        instanceof Literal given
                        ? given.doubleValue()
                        : 1;
        if (!(power >= 1 && Double.isFinite(power))) {
            throw call.badArgument("p must be finite and at least 1");
        }
        if (call.type(0).kind() == Kind.TUPLE) {
            Expression tuple =
                    vectors == 1
                            ? call.argument(0)
                            : call.call("tupleMinus", call.argument(0), call.argument(1));
            Expression total =
                    TupleArithmetic.total(
                            call,
                            norm == Norm.Linf ? "max2" : "plus",
                            TupleArithmetic.fields(call, tuple).stream()
                                    .map(field ->
                                            switch (norm) {
                                                case L1, Linf -> call.call("abs", field);
                                                case L2, L2Squared ->
                                                        call.call("multiply", field, field);
                                                case Lp ->
                                                        call.call(
                                                                "pow",
                                                                call.call("abs", field),
                                                                Literal.of(power));
                                            })
                                    .toList());
            return norm == Norm.L2
                    ? call.call("sqrt", total)
                    : norm == Norm.Lp ? call.call("pow", total, Literal.of(1 / power)) : total;
        }
        return call.byRow()
                .failing(vectors > 1)
                .floats(
                        floats(call, vectors),
                        in -> {
                            int[] offsets = offsets(in, vectors);
                            double[] left = numbers(in, 0);
                            double[] right = numbers(in, vectors - 1);
                            return row -> {
                                double total = 0;
                                for (int i = offsets[row]; i < offsets[row + 1]; i++) {
                                    total =
                                            norm.add(
                                                    total,
                                                    vectors == 1 ? left[i] : left[i] - right[i],
                                                    power);
                                }
                                return norm.finish(total, power);
                            };
                        });
    }

    private static double dot(double[] left, double[] right, int from, int to) {
        double total = 0;
        for (int i = from; i < to; i++) {
            total += left[i] * right[i];
        }
        return total;
    }

    private static Expression dot(CallSite call) {
        if (call.type(0).kind() == Kind.TUPLE) {
            return TupleArithmetic.total(call, "plus", TupleArithmetic.fieldwise(call, "multiply"));
        }
        DataType left = plain(call, 0);
        DataType right = plain(call, 1);
        if (left.isInteger() && right.isInteger()) {
            int bits = Math.clamp(2L * Math.max(left.bits(), right.bits()), 16, 64);
            DataType wide = DataType.integer(64, left.isSignedInteger() || right.isSignedInteger());
            DataType type = DataType.integer(bits, wide.isSignedInteger());
            int spare = 64 - type.bits();
            return call.byRow()
                    .failing()
                    .integers(
                            type,
                            in -> {
                                int[] offsets = offsets(in, 2);
                                long[] a = in.list(0).elements().longs(in.scratch());
                                long[] b = in.list(1).elements().longs(in.scratch());
                                return row -> {
                                    long total = 0;
                                    for (int i = offsets[row]; i < offsets[row + 1]; i++) {
                                        total += a[i] * b[i];
                                    }
                                    return type.isSignedInteger()
                                            ? total << spare >> spare
                                            : total << spare >>> spare;
                                };
                            });
        }
        return call.byRow()
                .failing()
                .floats(
                        floats(call, 2),
                        in -> {
                            int[] offsets = offsets(in, 2);
                            return row ->
                                    dot(
                                            numbers(in, 0),
                                            numbers(in, 1),
                                            offsets[row],
                                            offsets[row + 1]);
                        });
    }

    private static Expression cosine(CallSite call) {
        if (call.type(0).kind() == Kind.TUPLE) {
            return call.call(
                    "minus",
                    Literal.of(DataType.UINT8, 1),
                    call.call(
                            "divide",
                            call.as("dotProduct"),
                            call.call(
                                    "multiply",
                                    call.call("L2Norm", call.argument(0)),
                                    call.call("L2Norm", call.argument(1)))));
        }
        return call.byRow()
                .failing()
                .floats(
                        floats(call, 2),
                        in -> {
                            int[] offsets = offsets(in, 2);
                            double[] a = numbers(in, 0);
                            double[] b = numbers(in, 1);
                            return row ->
                                    1
                                            - dot(a, b, offsets[row], offsets[row + 1])
                                                    / Math.sqrt(
                                                            dot(
                                                                            a,
                                                                            a,
                                                                            offsets[row],
                                                                            offsets[row + 1])
                                                                    * dot(
                                                                            b,
                                                                            b,
                                                                            offsets[row],
                                                                            offsets[row + 1]));
                        });
    }
}
