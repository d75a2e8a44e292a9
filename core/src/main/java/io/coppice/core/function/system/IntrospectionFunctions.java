package io.coppice.core.function.system;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;

/// What is known of an argument before any row is read, and tests for a type's default.
public final class IntrospectionFunctions {
    private static final Parameter ZEROED =
            Parameter.of("UUID or address", type -> type.kind() == Kind.UUID || type.isAddress());

    private IntrospectionFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("identity")
                        .is("The argument.")
                        .takes(ANY)
                        .seeingNulls()
                        .binds(MONOTONIC, call -> call.argument(0)),
                function("partitionId")
                        .is(
                                "The id of the partition whose key has these values, of the key's own types.")
                        .takes(ANY, ANY.repeated())
                        .seeingNulls()
                        .binds(call -> {
                            List<DataType> types =
                                    call.arguments().stream().map(Expression::type).toList();
                            return call.returns(DataType.STRING)
                                    .costs(100)
                                    .computes((arguments, rows, scratch) -> {
                                        Batch keys =
                                                new Batch(List.of(arguments), rows).flat(scratch);
                                        return RowKernels.text(
                                                rows,
                                                8L * rows,
                                                scratch,
                                                (row, out) ->
                                                        out.append(
                                                                PartitionIds.of(
                                                                        IntStream.range(
                                                                                        0,
                                                                                        types
                                                                                                .size())
                                                                                .mapToObj(i ->
                                                                                        Literal
                                                                                                .ofRow(
                                                                                                        types
                                                                                                                .get(
                                                                                                                        i),
                                                                                                        keys
                                                                                                                .column(
                                                                                                                        i),
                                                                                                        row))
                                                                                .toList())));
                                    })
                                    .unbounded();
                        }),
                function("isConstant")
                        .is("Whether the argument is a constant expression.")
                        .takes(ANY)
                        .seeingNulls()
                        .binds(FOLDED, call -> truth(call.argument(0) instanceof Literal)),
                function("isNullable")
                        .is("Whether the argument's type is Nullable.")
                        .takes(ANY)
                        .seeingNulls()
                        .binds(FOLDED, call -> truth(call.argument(0).type().nullable())),
                function("defaultValueOfArgumentType")
                        .is("The default of the argument's type.")
                        .takes(ANY)
                        .seeingNulls()
                        .binds(FOLDED, call -> defaultOf(call.argument(0).type())),
                function("getSizeOfEnumType")
                        .is("The number of an enum's labels.")
                        .takes(Parameter.of("enum", DataType::isEnum))
                        .binds(
                                FOLDED,
                                call -> {
                                    int count = call.type(0).labels().size();
                                    return Literal.of(
                                            call.type(0).kind() == Kind.ENUM8 && count < 256
                                                    ? DataType.UINT8
                                                    : DataType.UINT16,
                                            count);
                                }),
                function("empty")
                        .is("Whether all bits are zero.")
                        .takes(ZEROED)
                        .binds(
                                RANGE_TEST,
                                call ->
                                        call.call(
                                                "equals",
                                                call.argument(0),
                                                defaultOf(call.type(0)))),
                function("notEmpty")
                        .is("Whether any bit is set.")
                        .takes(ZEROED)
                        .binds(RANGE_TEST, call -> call.call("not", call.as("empty"))),
                function("firstNonDefault")
                        .is(
                                "The first argument that is neither NULL nor its type's default, or else the last.")
                        .takes(ANY, ANY.repeated())
                        .seeingNulls()
                        .binds(call -> {
                            DataType type = CommonTypes.ofValues(call.arguments());
                            return call.coerced(type).arguments().reversed().stream()
                                    .reduce((later, value) ->
                                            call.call(
                                                    "if",
                                                    call.call(
                                                            "notEquals",
                                                            value,
                                                            defaultOf(type.bare())),
                                                    value,
                                                    later))
                                    .orElseThrow();
                        }),
                function("xor")
                        .is("The same, of more truths.")
                        .takes(NUMBER, NUMBER, NUMBER, NUMBER.repeated())
                        .binds(call ->
                                call.arguments().stream()
                                        .reduce((a, b) -> call.call("xor", a, b))
                                        .orElseThrow()),
                function("toColumnTypeName")
                        .is("The argument's type, in `Const()` if it is a constant.")
                        .takes(ANY)
                        .seeingNulls()
                        .binds(
                                FOLDED,
                                call ->
                                        Literal.of(
                                                call.argument(0) instanceof Literal
                                                        ? "Const(" + call.argument(0).type() + ")"
                                                        : call.argument(0).type().toString())),
                function("isDecimalOverflow")
                        .is("Whether a decimal has more digits than these, or than its type.")
                        .takes(
                                Parameter.of("decimal", DataType::isAnyDecimal),
                                INTEGER.named("digits").constant().optional())
                        .binds(IntrospectionFunctions::overflows),
                function("coalesce")
                        .is("NULL.")
                        .binds(FOLDED, _ -> Literal.nullOf(DataType.NOTHING)));
    }

    private static Literal truth(boolean value) {
        return Literal.of(DataType.TRUTH, value ? 1 : 0);
    }

    public static Literal defaultOf(DataType type) {
        return Literal.ofRow(type, Vectors.defaults(type, 1, Scratch.HEAP), 0);
    }

    private static Expression overflows(CallSite call) {
        DataType type = call.type(0);
        BigInteger limit = BigInteger.TEN.pow(Math.clamp(call.constantLong(1, 100), 0, 100));
        return call.byRow()
                .truths(in ->
                        row ->
                                !in.flat(0).isNull(row)
                                        && BigNumbers.unscaled(type, in.flat(0), row)
                                                        .abs()
                                                        .compareTo(limit)
                                                >= 0);
    }
}
