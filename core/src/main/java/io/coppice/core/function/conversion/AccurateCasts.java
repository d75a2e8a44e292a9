package io.coppice.core.function.conversion;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TIME_ZONE;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.List;

/// Conversions that keep a value or give none: `accurateCast` and the `OrDefault` functions.
public final class AccurateCasts {
    private static final Parameter SCALE = INTEGER.named("scale").constant();
    private static final Parameter DEFAULT = ANY.named("default").optional();

    private AccurateCasts() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("_accurateCastOrNull")
                                        .is(
                                                "The value in the second argument's element type, or NULL if it does not fit.")
                                        .takes(ANY, ARRAY.constant())
                                        .binds(AccurateCasts::orNull),
                                function("_accurateCast")
                                        .is("The same, or an error.")
                                        .takes(ANY, ARRAY.constant())
                                        .seeingNulls()
                                        .binds(call -> {
                                            DataType type = call.type(1).element();
                                            return type.isAnyInteger() && call.type(0).isFloat()
                                                    ? call.call(
                                                            "_assign",
                                                            call.call("_whole", call.argument(0)),
                                                            call.argument(1))
                                                    : call.as("_assign");
                                        }),
                                function("_whole")
                                        .is("A float, or an error if it has a fraction.")
                                        .takes(Parameter.of("float", DataType::isFloat))
                                        .binds(call ->
                                                call.byRow()
                                                        .failing()
                                                        .floats(
                                                                call.type(0),
                                                                in ->
                                                                        row -> {
                                                                            if (in.real(0, row)
                                                                                    != Math.rint(
                                                                                            in.real(
                                                                                                    0,
                                                                                                    row))) {
                                                                                throw new CoppiceException(
                                                                                        ErrorCode
                                                                                                .CANNOT_CONVERT_TYPE,
                                                                                        in.real(
                                                                                                        0,
                                                                                                        row)
                                                                                                + " is no integer. Round it, or use accurateCastOrNull");
                                                                            }
                                                                            return in.real(0, row);
                                                                        })),
                                function("_accurateCastOrDefault")
                                        .is("The same, or a default.")
                                        .takes(ANY, ARRAY.constant(), DEFAULT)
                                        .seeingNulls()
                                        .binds(call ->
                                                orDefault(call, call.type(1).element(), 2))));
        for (DataType type :
                CommonTypes.numbersAnd(
                        DataType.DATE,
                        DataType.DATE32,
                        DataType.UUID,
                        DataType.IPV4,
                        DataType.IPV6)) {
            functions.add(
                    named(type.toString())
                            .takes(ANY, DEFAULT)
                            .binds(call -> orDefault(call, type, 1)));
        }
        for (DataType type : BigNumbers.INTEGERS) {
            functions.add(
                    named(type.toString())
                            .takes(ANY, DEFAULT)
                            .binds(call -> orDefault(call, type, 1)));
        }
        for (int bits : new int[] {32, 64, 128, 256}) {
            functions.add(
                    named("Decimal" + bits)
                            .takes(ANY, SCALE, DEFAULT)
                            .binds(call ->
                                    orDefault(
                                            call,
                                            BigNumberType.decimal(
                                                    bits >= 128 ? 38 * bits / 128 : 9 * bits / 32,
                                                    Math.clamp(call.constantLong(1, 0), -1, 1000)),
                                            2)));
        }
        functions.add(
                named("DateTime")
                        .takes(ANY, TIME_ZONE, DEFAULT)
                        .binds(call ->
                                orDefault(
                                        call,
                                        DataType.dateTime(call.namedZone(1, call.type(0))),
                                        2)));
        functions.add(
                named("DateTime64")
                        .takes(ANY, SCALE, TIME_ZONE, DEFAULT)
                        .binds(call ->
                                orDefault(
                                        call,
                                        DataType.dateTime64(
                                                Math.clamp(call.constantLong(1, 0), -1, 1000),
                                                call.namedZone(2, call.type(0))),
                                        3)));
        return functions;
    }

    private static ScalarFunction.Draft named(String type) {
        return function("to" + type + "OrDefault")
                .is("The value as " + type + ", or a default if it does not fit.")
                .seeingNulls();
    }

    private static Expression orDefault(CallSite call, DataType type, int given) {
        Expression otherwise =
                given < call.count()
                        ? call.call("_assign", call.argument(given), CallSite.witness(type))
                        : Literal.ofRow(type, Vectors.defaults(type, 1, Scratch.HEAP), 0);
        return call.call(
                "ifNull",
                call.call("_accurateCastOrNull", call.argument(0), CallSite.witness(type)),
                otherwise);
    }

    private static Expression orNull(CallSite call) {
        DataType source = call.type(0);
        DataType type = call.type(1).element().bare();
        Literal nullable = CallSite.witness(type.withNullable(true));
        if (source.lane() == Lane.BYTES && !source.isBigNumber() && !type.isComposite()) {
            return call.call("_cast", call.argument(0), nullable);
        }
        if (source.isInteger() && type.isInteger()) {
            Expression wrapped = call.cast(call.argument(0), type);
            return call.call(
                    "if",
                    call.call("equals", wrapped, call.argument(0)),
                    wrapped,
                    Literal.nullOf(type));
        }
        // Only a batch in which some value does not fit is converted row by row.
        List<Column> value = List.of(new Column(0, "value", source));
        Expression converted = call.call("_accurateCast", value.getFirst(), CallSite.witness(type));
        call.evaluates(converted);
        call.sessionZoneFor(source);
        call.sessionZoneFor(type);
        return call.byRow()
                .failing()
                .vector(
                        type.withNullable(true),
                        in -> {
                            Batch values =
                                    new Batch(
                                            List.of(in.flat(0).withValidity(null, in.scratch())),
                                            in.rows());
                            Evaluator evaluator = new Evaluator(List.of(converted), value);
                            try {
                                return evaluator.evaluate(values, in.scratch()).column(0);
                            } catch (CoppiceException _) {
                                VectorBuilder out =
                                        new VectorBuilder(
                                                type.withNullable(true), in.rows(), in.scratch());
                                for (int row = 0; row < in.rows(); row++) {
                                    try {
                                        out.appendRow(
                                                evaluator
                                                        .evaluate(
                                                                values.slice(row, 1, Scratch.HEAP),
                                                                Scratch.HEAP)
                                                        .column(0),
                                                0);
                                    } catch (CoppiceException _) {
                                        out.appendNull();
                                    }
                                }
                                return out.build();
                            }
                        });
    }
}
