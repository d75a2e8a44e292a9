package io.coppice.postgres.function.number;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Likeness;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.OwnType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// How a `numeric` is held while it is computed.
///
/// | form | where |
/// |---|---|
/// | A Decimal, in 64 or 128 bits | All values have one scale, and at most 38 digits. |
/// | `_displayed(decimal, scale)` | The values fit a Decimal, but are shown at different scales, as after `coalesce(price, 0)`. |
/// | A [NumericType] | Anything else, such as a quotient. |
///
/// The second has the type of the third. Arithmetic, comparisons and sums look inside it, and work
/// on its Decimal.
public final class Numerics {
    static final String DISPLAYED = "_displayed(numeric,int4)";

    private Numerics() {}

    /// A Decimal or an integer, and the scale at which each of its values is shown.
    public record Fixed(Expression value, Expression scale) {
        /// Whether all are shown at the value's own scale.
        public boolean isUniform() {
            return scale instanceof Literal constant
                    && !constant.isNull()
                    && constant.longValue() == value.type().scale();
        }
    }

    /// Null for a value that only a [NumericType] holds.
    public static @Nullable Fixed fixed(Expression value) {
        if (value instanceof Call call && call.name().equals(OwnType.PREFIX + DISPLAYED)) {
            return new Fixed(call.arguments().getFirst(), call.arguments().getLast());
        }
        Expression narrow =
                value instanceof Literal constant && constant.isNull() && !value.type().isNumber()
                        ? Literal.nullOf(DataType.decimal(1, 0))
                        : narrowed(value);
        return narrow.type().isNumber()
                ? new Fixed(narrow, Literal.of(DataType.INT32, narrow.type().scale()))
                : null;
    }

    public static Expression shown(FunctionEnvironment environment, Fixed fixed) {
        return fixed.isUniform()
                ? fixed.value()
                : Routine.call(environment, DISPLAYED, fixed.value(), fixed.scale());
    }

    /// A number as a [NumericType].
    public static Expression open(FunctionEnvironment environment, Expression value) {
        return value.type().isNumber()
                ? Routine.call(
                        environment,
                        DISPLAYED,
                        value,
                        Literal.of(DataType.INT32, value.type().scale()))
                : Relabelling.as(environment, value, NumericType.ANY);
    }

    /// A constant of a [NumericType] as a Decimal, if one holds it. Any other value stays.
    public static Expression narrowed(Expression value) {
        if (!(value instanceof Literal constant)
                || !value.type().bare().equals(NumericType.ANY)
                || constant.isNull()) {
            return value;
        }
        Numeric number = new Numeric().load(constant.type(), constant.value(), 0);
        int digits = Math.max(1, Math.max(0, number.wholeDigits()) + number.scale());
        if (!number.isFinite() || digits > DataType.MAX_PRECISION) {
            return value;
        }
        VectorBuilder decimal = new VectorBuilder(DataType.decimal(digits, number.scale()), 1);
        NumericType.append(number, decimal.type(), new TextBuffer(), decimal);
        return new Literal(decimal.type(), decimal.build());
    }

    /// The least Decimal that holds an integer or a Decimal.
    public static DataType decimalFor(DataType type) {
        return type.isDecimal() ? type.bare() : DataType.decimal(CommonTypes.wholeDigits(type), 0);
    }

    /// The type in which the values of several numeric types keep their scales.
    public static DataType common(List<DataType> types) {
        int scale = types.getFirst().scale();
        return types.stream().allMatch(type -> type.isNumber() && type.scale() == scale)
                ? DataType.decimal(
                        types.stream()
                                .mapToInt(type -> decimalFor(type).precision())
                                .max()
                                .orElseThrow(),
                        scale)
                : NumericType.ANY;
    }

    /// A value without the conversions that only widen it. The engine compares it as it is, and
    /// then knows a column for what it is.
    public static Expression unwidened(Expression value) {
        if (!(value instanceof Call call) || !call.name().equals("_cast")) {
            return value;
        }
        DataType from = call.arguments().getFirst().type();
        DataType to = call.type();
        boolean widens =
                (from.isInteger() && from.kind() != Kind.BOOL && !from.truth())
                        ? (to.isDecimal()
                                ? CommonTypes.wholeDigits(to) >= CommonTypes.wholeDigits(from)
                                : to.isSignedInteger() && to.bits() > from.bits())
                        : (from.isDate() && to.isDate() && to.standard())
                                || (from.isDateTime()
                                        && to.isDateTime()
                                        && to.scale() == 6
                                        && from.scale() <= 6);
        return widens ? unwidened(call.arguments().getFirst()) : value;
    }

    /// Numbers as values that the engine compares by what they mean.
    public static List<Expression> standIns(
            FunctionEnvironment environment, List<Expression> values) {
        List<Fixed> fixed = allFixed(values);
        return fixed != null
                ? fixed.stream().map(each -> unwidened(each.value())).toList()
                : values.stream()
                        .map(value ->
                                environment.call(
                                        Likeness.ORDER.function(),
                                        List.of(open(environment, value))))
                        .toList();
    }

    private static @Nullable List<Fixed> allFixed(List<Expression> values) {
        List<Fixed> all = new ArrayList<>();
        for (Expression value : values) {
            Fixed fixed = fixed(value);
            if (fixed == null) {
                return null;
            }
            all.add(fixed);
        }
        return all;
    }

    /// A choice among values of one type, which for numerics keeps to Decimals where it can.
    ///
    /// @param choice makes the same choice of any values that are NULL in the same rows
    public static Expression chosen(
            FunctionEnvironment environment,
            List<Expression> values,
            Function<List<Expression>, Expression> choice) {
        DataType type = values.getFirst().type();
        List<Fixed> fixed = type.bare().equals(NumericType.ANY) ? allFixed(values) : null;
        int scale =
                fixed == null
                        ? 0
                        : fixed.stream()
                                .mapToInt(each -> each.value().type().scale())
                                .max()
                                .orElseThrow();
        int digits =
                fixed == null
                        ? 0
                        : scale
                                + fixed.stream()
                                        .mapToInt(each ->
                                                digits(each.value()) - each.value().type().scale())
                                        .max()
                                        .orElseThrow();
        if (fixed == null || digits > DataType.MAX_PRECISION) {
            return choice.apply(values);
        }
        DataType decimal = DataType.decimal(Math.max(1, Math.max(digits, scale)), scale);
        return Routine.call(
                environment,
                DISPLAYED,
                choice.apply(
                        fixed.stream()
                                .map(each ->
                                        environment.call(
                                                "_cast",
                                                List.of(
                                                        each.value(),
                                                        CallSite.witness(
                                                                decimal.withNullable(
                                                                        each.value()
                                                                                .type()
                                                                                .nullable())))))
                                .toList()),
                choice.apply(
                        fixed.stream().map(each -> scaleWhereKnown(environment, each)).toList()));
    }

    /// The scale, which is NULL where the value is.
    public static Expression scaleWhereKnown(FunctionEnvironment environment, Fixed fixed) {
        return !fixed.value().type().nullable()
                ? fixed.scale()
                : environment.call(
                        "if",
                        List.of(
                                environment.call("isNull", List.of(fixed.value())),
                                Literal.nullOf(DataType.INT32),
                                fixed.scale()));
    }

    /// The most digits that a Decimal or an integer has, with those after the point.
    static int digits(Expression value) {
        Expression narrow = unwidened(value);
        DataType type = narrow.type();
        int declared = decimalFor(type).precision();
        if (narrow instanceof Literal constant) {
            return constant.isNull()
                    ? 1
                    : Math.max(
                            type.scale(),
                            Exact.at(type, constant.value(), 0).abs().toString().length());
        }
        if (type.isDecimal() && narrow instanceof Call call && call.arguments().size() == 2) {
            Expression a = call.arguments().getFirst();
            Expression b = call.arguments().getLast();
            return Math.min(
                    declared,
                    switch (call.name()) {
                        case "plus", "minus" -> digitsOfSum(a, b);
                        case "multiply" -> digits(a) + digits(b);
                        default -> declared;
                    });
        }
        return declared;
    }

    static int digitsOfSum(Expression a, Expression b) {
        return 1
                + Math.max(digits(a) - a.type().scale(), digits(b) - b.type().scale())
                + Math.max(a.type().scale(), b.type().scale());
    }
}
