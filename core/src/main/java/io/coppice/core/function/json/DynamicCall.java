package io.coppice.core.function.json;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/// What a function means for values that have types of their own: what it means for each of those
/// types.
///
/// @param branch binds it for arguments of plain types, with a result of `type`
record DynamicCall(DataType type, boolean mayThrow, Function<List<Expression>, Expression> branch) {
    /// The types that a function is tried on, to see whether its result's type depends on them.
    private static final List<DataType> SAMPLES =
            List.of(
                    DataType.INT64,
                    DataType.FLOAT64,
                    DataType.STRING,
                    DataType.DATE_TIME,
                    DataType.array(DataType.INT64),
                    DataType.array(DataType.STRING));

    private static final List<DataType> FIXED_RESULTS =
            List.of(DataType.TRUTH, DataType.UINT8, DataType.UINT64, DataType.STRING);

    static boolean hasOwnTypes(DataType type) {
        return type.isDynamic() || type.kind() == Kind.SEMI_STRUCTURED;
    }

    static boolean isConversion(String name) {
        return name.matches("to(String|Bool|UUID|IPv[46]|(U?Int|Float|Decimal|Date|DateTime)\\d*)");
    }

    static DynamicCall of(String name, List<Expression> arguments, CallSite call) {
        DataType source = arguments.getFirst().type();
        return switch (name) {
            case "isNull", "isNotNull" ->
                    new DynamicCall(
                            DataType.TRUTH,
                            false,
                            typed -> Literal.of(isNull(typed.getFirst()) == name.equals("isNull")));
            case "dynamicType", "variantType" -> typeName(source, name, call);
            case "_dynamicElement" -> element(arguments.get(1).type().element());
            case "_cast", "_assign" -> cast(name, source, arguments.get(1).type().element(), call);
            default -> general(name, arguments, call);
        };
    }

    private static boolean isNull(Expression value) {
        return value.type().kind() == Kind.NOTHING;
    }

    static Literal defaultOf(DataType type) {
        return Literal.ofRow(type, Vectors.defaults(type, 1, Scratch.HEAP), 0);
    }

    private static DynamicCall typeName(DataType source, String name, CallSite call) {
        List<DataType.Label> labels = new ArrayList<>(List.of(new DataType.Label("None", -1)));
        if (name.equals("variantType") && source.base() instanceof DynamicType variant) {
            variant.variants()
                    .forEach(member ->
                            labels.add(new DataType.Label(member.toString(), labels.size() - 1)));
        }
        DataType type =
                labels.size() > 1
                        ? DataType.enumeration(Kind.ENUM8, labels)
                        : DataType.STRING.withLowCardinality(true);
        return new DynamicCall(
                type,
                false,
                typed ->
                        call.cast(
                                Literal.of(
                                        isNull(typed.getFirst())
                                                ? "None"
                                                : typed.getFirst().type().toString()),
                                type));
    }

    private static DynamicCall element(DataType wanted) {
        DataType type = wanted.withNullable(!wanted.isComposite());
        return new DynamicCall(
                type,
                false,
                typed ->
                        withoutLimits(typed.getFirst().type())
                                        .equals(withoutLimits(wanted.withNullable(false)))
                                ? typed.getFirst()
                                : defaultOf(type));
    }

    /// The name of a type, but for the limits of the documents in it.
    private static String withoutLimits(DataType type) {
        return type.toString().replaceAll("\\((max_\\w+=\\d+(, )?)+\\)", "");
    }

    /// NULL becomes the type's default. Snowflake rounds a fraction on its way to an integer.
    private static DynamicCall cast(
            String name, DataType source, DataType declared, CallSite call) {
        DataType type = declared.stored();
        boolean rounds = source.kind() == Kind.SEMI_STRUCTURED && type.isAnyInteger();
        return new DynamicCall(
                type,
                type.kind() != Kind.STRING,
                typed ->
                        isNull(typed.getFirst())
                                ? defaultOf(type)
                                : call.call(
                                        name,
                                        typed.getFirst(),
                                        CallSite.witness(rounds ? declared.rounding() : declared)));
    }

    private static DynamicCall general(String name, List<Expression> arguments, CallSite call) {
        Set<DataType> results = new HashSet<>();
        CoppiceException refusal = null;
        for (DataType sample : samples(arguments)) {
            try {
                results.add(
                        call.environment()
                                .call(
                                        name,
                                        arguments.stream()
                                                .map(argument ->
                                                        hasOwnTypes(argument.type())
                                                                ? new Column(0, "value", sample)
                                                                : argument)
                                                .toList())
                                .type()
                                .bare());
            } catch (CoppiceException failure) {
                refusal = failure;
            }
        }
        if (results.isEmpty()
                && refusal != null
                && refusal.code() == ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH) {
            throw refusal;
        }
        DataType only = results.size() == 1 ? results.iterator().next() : DataType.DYNAMIC;
        DataType type =
                isConversion(name)
                        ? only.withNullable(
                                only.isDynamic()
                                        || only.kind() == Kind.NOTHING
                                        || arguments.getFirst().type().kind()
                                                == Kind.SEMI_STRUCTURED)
                        : FIXED_RESULTS.contains(only) || name.matches("to.*Or(Null|Zero)")
                                ? only.withNullable(true)
                                : DataType.DYNAMIC;
        return new DynamicCall(
                type,
                true,
                typed -> {
                    Expression result = call.environment().call(name, typed);
                    return isNull(result)
                                    || (result instanceof Literal constant && constant.isNull())
                            ? defaultOf(type)
                            : result.type().bare().equals(type.bare())
                                    ? result
                                    : call.call("_cast", result, CallSite.witness(type));
                });
    }

    private static List<DataType> samples(List<Expression> arguments) {
        List<DataType> samples = new ArrayList<>(SAMPLES);
        for (Expression argument : arguments) {
            if (argument.type().base() instanceof DynamicType dynamic) {
                samples.addAll(dynamic.variants());
            }
        }
        return samples;
    }
}
