package io.coppice.core.function.json;

import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.DynamicValues;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The functions of `Dynamic` and `Variant`, and the way in which all others take their values.
///
/// A call such as `d + 1` becomes `_dynamic('plus', d, 1)`. If `d` is a document's path and the
/// other arguments are constants, it becomes `_onPath(doc, keys, place, 'plus', 1)`, which is a
/// [PathCall].
public final class DynamicFunctions {
    private static final Parameter DYNAMIC =
            Parameter.of("Dynamic", type -> type.kind() == Kind.DYNAMIC);
    private static final Parameter VARIANT =
            Parameter.of("Variant", type -> type.kind() == Kind.VARIANT);
    private static final Parameter NAME = Parameter.TEXT.named("function").constant();

    /// These take the value as it is, with its type.
    private static final Set<String> AWARE =
            Set.of(
                    "materialize",
                    "identity",
                    "toJSONString",
                    "toLowCardinality",
                    "byteSize",
                    "dynamicType",
                    "variantType",
                    "to_variant",
                    "to_json",
                    "typeof");

    private DynamicFunctions() {}

    static List<ScalarFunction> all() {
        return List.of(
                function("dynamicType")
                        .is("The name of the value's type, or `None` for NULL.")
                        .takes(DYNAMIC)
                        .seeingNulls()
                        .binds(call ->
                                dispatched(call.name(), call.arguments(), call.environment())),
                function("variantType")
                        .is("The value's type as an enum, or `None` for NULL.")
                        .takes(VARIANT)
                        .seeingNulls()
                        .binds(call ->
                                dispatched(call.name(), call.arguments(), call.environment())),
                function("_dynamicElement")
                        .is("The value, if it has the second argument's element type.")
                        .takes(DYNAMIC.or(VARIANT), Parameter.ARRAY.constant())
                        .seeingNulls()
                        .binds(DynamicFunctions::element),
                function("_dynamicKey")
                        .is("What the value is compared by.")
                        .takes(DYNAMIC.or(VARIANT))
                        .binds(call -> {
                            ZoneId zone = call.sessionZone();
                            return call.byRow()
                                    .failing()
                                    .text(in -> {
                                        DynamicValues values = new DynamicValues(zone);
                                        return (row, out) ->
                                                values.key((BytesVector) in.flat(0), row, out);
                                    });
                        }),
                function("_dynamic")
                        .is("The function of that name, for each value's own type.")
                        .takes(
                                NAME,
                                Parameter.ANY.named("Dynamic or other"),
                                Parameter.ANY.repeated())
                        .seeingNulls()
                        .binds(DynamicFunctions::onValues),
                function("_onPath")
                        .is(
                                "The function of that name, with the value at a path as its argument at that place.")
                        .takes(
                                DocumentFunctions.ANY_DOCUMENT,
                                DocumentFunctions.KEYS,
                                Parameter.INTEGER.named("place of the path").constant(),
                                NAME,
                                Parameter.ANY.repeated())
                        .seeingNulls()
                        .binds(RuleName.PIECEWISE, DynamicFunctions::onPath));
    }

    private static Expression element(CallSite call) {
        DataType wanted = call.type(1).element();
        if (call.type(0).base() instanceof DynamicType(List<DataType> variants, int _)
                && !variants.isEmpty()
                && !variants.contains(wanted)) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT, call.type(0) + " has no type " + wanted);
        }
        return dispatched(call.name(), call.arguments(), call.environment());
    }

    /// The same call as one of a path, if its argument has become a path since it was bound. Else
    /// the call itself.
    public static Expression fusedAgain(Call call, FunctionEnvironment environment) {
        List<Expression> arguments = call.arguments();
        return call.name().equals("_dynamic")
                        && arguments.stream().anyMatch(DocumentFunctions::isPath)
                        && environment.sessionZone().equals(call.implementation().sessionZone())
                ? dispatched(
                        ((Literal) arguments.getFirst()).stringValue(),
                        arguments.subList(1, arguments.size()),
                        environment)
                : call;
    }

    /// The call that runs a function for each value's own type, or `null` if it takes its arguments
    /// as they are.
    public static @Nullable Expression adapted(
            ScalarFunction declared, List<Expression> arguments, FunctionEnvironment environment) {
        boolean dynamic = false;
        boolean any = false;
        for (Expression argument : arguments) {
            dynamic |= argument.type().isDynamic();
            any |= DynamicCall.hasOwnTypes(argument.type());
        }
        if (!any) {
            return null;
        }
        String name = declared.identity();
        Expression first = arguments.getFirst();
        Expression step = DocumentFunctions.furtherStep(name, arguments, environment);
        if (step != null) {
            return step;
        }
        if (!dynamic && name.equals("toString") && arguments.size() == 1) {
            return environment.call(
                    "_cast", List.of(first, CallSite.witness(DataType.STRING.withNullable(true))));
        }
        boolean adapts =
                switch (name) {
                    case "_cast", "_assign" -> {
                        DataType target = arguments.get(1).type().element();
                        yield DynamicCall.hasOwnTypes(first.type())
                                && !target.base().equals(first.type().base())
                                && target.kind() != Kind.DYNAMIC
                                && (dynamic
                                        ? target.kind() != Kind.SEMI_STRUCTURED
                                        : !target.isDocument()
                                                && (target.kind() != Kind.STRING
                                                        || (DocumentFunctions.isPath(first)
                                                                && !target.isProvided()))
                                                && !target.isComposite());
                    }
                    case "isNull", "isNotNull" -> dynamic && DocumentFunctions.isPath(first);
                    default ->
                            !declared.isInternal()
                                    && !AWARE.contains(name)
                                    && declared.rule() != RuleName.NO_RULE
                                    && (!declared.fits(arguments)
                                            || (!declared.seesNulls()
                                                    && (dynamic
                                                            || !declared.parameters()
                                                                    .contains(
                                                                            JsonFunctions
                                                                                    .DOCUMENT))));
                };
        return adapts ? dispatched(name, arguments, environment) : null;
    }

    private static Expression dispatched(
            String name, List<Expression> arguments, FunctionEnvironment environment) {
        List<Expression> varying =
                arguments.stream()
                        .filter(argument ->
                                !(argument instanceof Literal)
                                        || DynamicCall.hasOwnTypes(argument.type()))
                        .toList();
        List<Expression> all = new ArrayList<>(arguments);
        if (varying.size() == 1
                && varying.getFirst() instanceof Call path
                && DocumentFunctions.isPath(path)) {
            int place = all.indexOf(path);
            all.remove(place);
            all.addAll(
                    0,
                    List.of(
                            path.arguments().get(0),
                            path.arguments().get(1),
                            Literal.of(DataType.UINT8, place),
                            Literal.of(name)));
            return Call.fused(
                    environment.call("_onPath", all), () -> apart(name, arguments, environment));
        }
        return apart(name, arguments, environment);
    }

    private static boolean isContent(String function, DataType source, Expression target) {
        return source.kind() == Kind.SEMI_STRUCTURED
                && function.matches("_cast|_assign")
                && target.type().element().kind() == Kind.STRING;
    }

    private static Expression apart(
            String name, List<Expression> arguments, FunctionEnvironment environment) {
        if (isContent(name, arguments.getFirst().type(), arguments.getLast())) {
            return environment
                    .call(
                            name,
                            List.of(
                                    new Column(0, "json", arguments.getFirst().type()),
                                    arguments.getLast()))
                    .substitute(_ -> arguments.getFirst());
        }
        return environment.call(
                "_dynamic",
                Stream.concat(Stream.of(Literal.of(name)), arguments.stream()).toList());
    }

    private static Expression onValues(CallSite call) {
        List<Expression> arguments = List.copyOf(call.arguments().subList(1, call.count()));
        if (arguments.stream().noneMatch(argument -> DynamicCall.hasOwnTypes(argument.type()))) {
            throw call.illegalTypes();
        }
        DynamicCall function = DynamicCall.of(call.constantText(0), arguments, call);
        return call.returns(function.type())
                .costs(100)
                .mayThrow(function.mayThrow())
                .computes(new Dispatch(arguments, function, call.sessionZone()))
                .unbounded();
    }

    /// `v:a::string`, where a string gives its content however it looks, and any other value its
    /// text.
    private static Expression content(CallSite call) {
        DataType type = call.type(4).element().stored();
        Expression ofText =
                call.call(
                        call.constantText(3),
                        new Column(0, "json", DataType.SEMI_STRUCTURED),
                        call.argument(4));
        return new PathCall(DocumentFunctions.path(call), DynamicCall.defaultOf(type), ofText)
                .withStrings(value -> value)
                .bind(call.returns(type));
    }

    private static Expression onPath(CallSite call) {
        if (!call.arguments().stream().skip(1).allMatch(Literal.class::isInstance)) {
            throw call.illegalTypes();
        }
        if (isContent(call.constantText(3), call.type(0), call.arguments().getLast())) {
            return content(call);
        }
        int place = (int) call.constantLong(2, 0);
        Function<Expression, List<Expression>> around =
                value -> {
                    List<Expression> arguments =
                            new ArrayList<>(call.arguments().subList(4, call.count()));
                    arguments.add(place, value);
                    return arguments;
                };
        List<Expression> arguments =
                around.apply(new Column(0, "value", DocumentFunctions.pathType(call.type(0))));
        DynamicCall function = DynamicCall.of(call.constantText(3), arguments, call);
        Dispatch dispatch = new Dispatch(arguments, function, call.sessionZone());
        Kernel ofText =
                (texts, rows, scratch) ->
                        dispatch.apply(
                                arguments.stream()
                                        .map(argument ->
                                                argument instanceof Literal literal
                                                        ? Vectors.repeat(
                                                                literal.value(), rows, scratch)
                                                        : texts[0])
                                        .toArray(Vector[]::new),
                                rows,
                                scratch);
        Function<Column, @Nullable Expression> typed =
                value -> {
                    try {
                        return function.branch().apply(around.apply(value));
                    } catch (CoppiceException _) {
                        // Only a row of that type may fail.
                        return null;
                    }
                };
        Literal absent =
                new Literal(
                        function.type(),
                        Evaluator.constant(
                                        function.branch()
                                                .apply(
                                                        around.apply(
                                                                Literal.nullOf(DataType.NOTHING))))
                                .value());
        PathCall onPath =
                new PathCall(
                                DocumentFunctions.path(call),
                                absent,
                                PathCall.ofText(function.type(), function.mayThrow(), ofText))
                        .with(ValueForm.INTEGER, typed)
                        .with(ValueForm.FLOAT, typed)
                        .with(ValueForm.STRING, typed);
        String name = call.constantText(3);
        DataType type = function.type();
        // A string that starts as a date may have any of four types, and these do not tell them
        // apart.
        if (name.matches("is(Not)?Null")) {
            onPath.with(ValueForm.TIME, typed);
        } else if (name.matches("_cast|_assign|toDate(32|Time|Time64)?")
                && (type.isDateTime()
                        || (type.isDate()
                                && !type.standard()
                                && arguments.getLast().type().kind() != Kind.STRING))
                && (type.zone() == null
                        || call.sessionZone().normalized().equals(type.zone().normalized()))) {
            Literal finest =
                    CallSite.witness(
                            DataType.dateTime64(9, null)
                                    .withNullable(type.nullable() && name.equals("_cast")));
            onPath.with(
                    ValueForm.TIME,
                    value ->
                            type.kind() == Kind.DATE_TIME64
                                    ? typed.apply(value)
                                    : function.branch()
                                            .apply(
                                                    around.apply(
                                                            call.call("_cast", value, finest))));
        }
        return onPath.bind(call.returns(function.type()).mayThrow(function.mayThrow()));
    }
}
