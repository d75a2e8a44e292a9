package io.coppice.core.function.conversion;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.Parameter.TIME_ZONE;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.type.DataType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Kind;
import io.coppice.core.type.TimeType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/// `CAST`, and the functions named for the type that they convert to.
public final class ConversionFunctions {
    private static final Parameter SCALE = INTEGER.named("scale").constant();

    private ConversionFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions = new ArrayList<>();
        for (DataType type :
                List.of(
                        DataType.INT8,
                        DataType.INT16,
                        DataType.INT32,
                        DataType.INT64,
                        DataType.UINT8,
                        DataType.UINT16,
                        DataType.UINT32,
                        DataType.UINT64,
                        DataType.FLOAT32,
                        DataType.FLOAT64,
                        DataType.BOOL,
                        DataType.of(new TimeType()),
                        DataType.UUID,
                        DataType.IPV4,
                        DataType.IPV6)) {
            declare(functions, type.toString(), _ -> type);
        }
        for (DataType type : BigNumbers.INTEGERS) {
            declare(functions, type.toString(), _ -> type);
        }
        declare(functions, "Decimal256", call -> BigNumbers.decimal(scale(call, 1)), SCALE);
        for (int bits : new int[] {32, 64, 128}) {
            declare(
                    functions,
                    "Decimal" + bits,
                    call -> DataType.decimal(bits == 128 ? 38 : 9 * bits / 32, scale(call, 1)),
                    SCALE);
        }
        declare(functions, "Date", _ -> DataType.DATE, TIME_ZONE);
        declare(functions, "Date32", _ -> DataType.DATE32, TIME_ZONE);
        declare(
                functions,
                "DateTime",
                call -> DataType.dateTime(call.namedZone(1, call.type(0))),
                TIME_ZONE);
        declare(
                functions,
                "DateTime64",
                call -> DataType.dateTime64(scale(call, 1), call.namedZone(2, call.type(0))),
                SCALE,
                TIME_ZONE);
        functions.add(
                function("toDateTime32")
                        .is("As `toDateTime`.")
                        .takes(ANY, TIME_ZONE)
                        .binds(PIECEWISE, call -> call.as("toDateTime")));
        for (IntervalUnit unit : IntervalUnit.values()) {
            functions.add(
                    function("toInterval" + unit.title())
                            .is(
                                    "An interval of so many "
                                            + unit.title().toLowerCase(Locale.ROOT)
                                            + "s.")
                            .takes(NUMBER.or(TEXT))
                            .binds(
                                    MONOTONIC,
                                    call ->
                                            convert(
                                                    call,
                                                    DataType.interval(unit),
                                                    Conversion.Mode.CAST)));
        }
        functions.add(
                function("date")
                        .is(
                                "As `toDate`, but that a Date32 or a DateTime64 gives the standard's `date`.")
                        .takes(ANY, TIME_ZONE)
                        .binds(
                                PIECEWISE,
                                call ->
                                        convert(
                                                call,
                                                call.type(0).kind() == Kind.DATE32
                                                                || call.type(0).kind()
                                                                        == Kind.DATE_TIME64
                                                        ? DataType.STANDARD_DATE
                                                        : DataType.DATE,
                                                Conversion.Mode.CAST)));
        functions.add(
                function("to_date")
                        .is("The day of a time or of text, as the standard's `date`.")
                        .takes(Parameter.TIME.or(TEXT))
                        .binds(
                                PIECEWISE,
                                call ->
                                        convert(
                                                call,
                                                DataType.STANDARD_DATE,
                                                Conversion.Mode.CAST)));
        functions.add(
                function("toString")
                        .is("The value as text.")
                        .takes(ANY, TIME_ZONE)
                        .binds(
                                PIECEWISE,
                                call -> convert(call, DataType.STRING, Conversion.Mode.CAST)));
        functions.add(
                function("toTypeName")
                        .is("The name of the argument's type.")
                        .takes(ANY)
                        .seeingNulls()
                        .binds(FOLDED, call -> Literal.of(call.argument(0).type().toString())));
        functions.add(
                function("toLowCardinality")
                        .is("The value, with a LowCardinality type.")
                        .takes(ANY)
                        .binds(
                                MONOTONIC,
                                call ->
                                        call.returns(call.type(0).withLowCardinality(true))
                                                .bounds(Rules.SAME)));
        functions.add(
                function("_cast")
                        .is("CAST to the element type of the second argument.")
                        .takes(ANY, ARRAY.constant())
                        .seeingNulls()
                        .binds(PIECEWISE, call -> cast(call, Conversion.Mode.CAST)));
        functions.add(
                function("_assign")
                        .is("The conversion on the way into a column.")
                        .takes(ANY, ARRAY.constant())
                        .seeingNulls()
                        .binds(MONOTONIC, call -> cast(call, Conversion.Mode.ASSIGN)));
        functions.add(
                function("_limited")
                        .is(
                                "The value, held to the lengths that the second argument's element type declares.")
                        .takes(ANY, ARRAY.constant())
                        .binds(FEW_VALUES, LengthLimits::bind));
        functions.add(
                function("_notNull")
                        .is("The value, or an error for NULL.")
                        .takes(ANY)
                        .seeingNulls()
                        .binds(MONOTONIC, ConversionFunctions::notNull));
        functions.addAll(FixedStrings.all());
        return functions;
    }

    private static int scale(CallSite call, int index) {
        return Math.clamp(call.constantLong(index, 0), -1, 1000);
    }

    private static void declare(
            List<ScalarFunction> functions,
            String type,
            Function<CallSite, DataType> target,
            Parameter... more) {
        Parameter[] fromAny =
                Stream.concat(Stream.of(ANY), Stream.of(more)).toArray(Parameter[]::new);
        RuleName parsing = type.matches("U?Int\\d\\d?") ? PIECEWISE : FEW_VALUES;
        Parameter[] fromText =
                Stream.concat(Stream.of(FixedStrings.ANY_STRING), Stream.of(more))
                        .toArray(Parameter[]::new);
        functions.add(
                function("to" + type)
                        .is("Converts to " + type + ".")
                        .takes(fromAny)
                        .binds(
                                PIECEWISE,
                                call -> convert(call, target.apply(call), Conversion.Mode.CAST)));
        functions.add(
                function("to" + type + "OrNull")
                        .is("Reads text as " + type + ", or gives NULL.")
                        .takes(fromText)
                        .binds(
                                parsing,
                                call ->
                                        convert(
                                                call,
                                                target.apply(call).withNullable(true),
                                                Conversion.Mode.OR_DEFAULT)));
        functions.add(
                function("to" + type + "OrZero")
                        .is("Reads text as " + type + ", or gives zero.")
                        .takes(fromText)
                        .binds(
                                parsing,
                                call ->
                                        convert(
                                                call,
                                                target.apply(call),
                                                Conversion.Mode.OR_DEFAULT)));
    }

    private static Expression convert(CallSite call, DataType target, Conversion.Mode mode) {
        DataType source = call.type(0);
        if (call.count() == 1
                && source.equals(target)
                && !call.argument(0).type().lowCardinality()) {
            return call.argument(0);
        }
        int last = call.count() - 1;
        ZoneId zone =
                last > 0 && call.type(last).kind() == Kind.STRING
                        ? call.namedZone(last, source)
                        : source.zone();
        return Conversion.of(source, target, mode, zone, call).bind(call, target);
    }

    private static Expression cast(CallSite call, Conversion.Mode mode) {
        Expression value = call.argument(0);
        DataType declared = call.type(1).element();
        DataType target = declared.stored();
        if (value.type().equals(target)) {
            return value;
        }
        if (value.type().nullable() && !target.nullable()) {
            return call.call(call.name(), call.call("_notNull", value), call.argument(1));
        }
        if (target.nullable()
                && (call.type(0).kind() == Kind.NOTHING
                        || (value instanceof Literal literal && literal.isNull()))) {
            return Literal.nullOf(target);
        }
        if (target.kind() == Kind.MAP
                && call.type(0).kind() == Kind.TUPLE
                && call.type(0).elements().size() == 2
                && call.type(0).elements().stream().allMatch(side -> side.kind() == Kind.ARRAY)) {
            Expression keys = call.call("tupleElement", value, Literal.of(DataType.UINT8, 1));
            Expression values = call.call("tupleElement", value, Literal.of(DataType.UINT8, 2));
            return call.call(call.name(), call.call("arrayZip", keys, values), call.argument(1));
        }
        boolean asksForNull = mode == Conversion.Mode.CAST && target.nullable();
        return Conversion.of(
                        call.type(0),
                        declared,
                        asksForNull ? Conversion.Mode.OR_DEFAULT : mode,
                        call.type(0).zone(),
                        call)
                .bind(call, target);
    }

    private static Expression notNull(CallSite call) {
        return call.returns(call.type(0))
                .mayThrow(true)
                .computes((arguments, _, scratch) -> {
                    if (arguments[0].nullCount() > 0) {
                        throw new CoppiceException(
                                ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                                "NULL does not fit a type that is not Nullable. Make the type Nullable, or replace NULL with ifNull");
                    }
                    return arguments[0].withValidity(null, scratch);
                })
                .bounds(arguments -> arguments[0].mayBeNull() ? Rules.ANY_VALUE : arguments[0]);
    }
}
