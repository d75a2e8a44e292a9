package io.coppice.core.function.arithmetic;

import static io.coppice.core.function.kernel.BigNumbers.bits;
import static io.coppice.core.function.kernel.BigNumbers.isSigned;
import static java.util.Map.entry;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.declaration.ScalarFunction.Binder;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/// What the functions of numbers do where an argument is of a [BigNumberType]. Those that are not
/// listed here refuse one.
///
/// The types of integer results are ClickHouse's. But a result that does not fit is an error, and
/// only the functions of bits wrap.
public final class BigArithmetic {
    private static final Map<String, Binder> EXACT =
            Map.ofEntries(
                    entry("plus", call -> additive(call, false, BigDecimal::add)),
                    entry("minus", call -> additive(call, true, BigDecimal::subtract)),
                    entry("multiply", BigArithmetic::multiply),
                    entry("divide", BigArithmetic::divide),
                    entry("intDiv", call -> intDiv(call, false)),
                    entry("intDivOrZero", call -> intDiv(call, true)),
                    entry("modulo", call -> modulo(call, false)),
                    entry("moduloOrZero", call -> modulo(call, true)),
                    entry(
                            "negate",
                            call -> exact(call, withSign(call, true), true, (a, _) -> a.negate())),
                    entry(
                            "abs",
                            call -> exact(call, withSign(call, false), false, (a, _) -> a.abs())),
                    entry(
                            "sign",
                            call ->
                                    exact(
                                            call,
                                            DataType.INT8,
                                            true,
                                            (a, _) -> BigDecimal.valueOf(a.signum()))),
                    entry("round", call -> round(call, RoundingMode.HALF_UP)),
                    entry("roundBankers", call -> round(call, RoundingMode.HALF_EVEN)),
                    entry("floor", call -> round(call, RoundingMode.FLOOR)),
                    entry("ceil", call -> round(call, RoundingMode.CEILING)),
                    entry("trunc", call -> round(call, RoundingMode.DOWN)),
                    entry("bitAnd", call -> onBits(call, widest(call, false), BigInteger::and)),
                    entry("bitOr", call -> onBits(call, widest(call, false), BigInteger::or)),
                    entry("bitXor", call -> onBits(call, widest(call, false), BigInteger::xor)),
                    entry("bitNot", call -> onBits(call, call.type(0), (a, _) -> a.not())),
                    entry("bitShiftLeft", call -> shift(call, true)),
                    entry("bitShiftRight", call -> shift(call, false)),
                    entry("bitTest", BigArithmetic::bitTest),
                    entry("bitCount", BigArithmetic::bitCount),
                    entry("bitPositionsToArray", BigArithmetic::bitPositions),
                    entry("hex", BigArithmetic::hex));

    /// The functions that work on floats, whatever they are given.
    private static final Set<String> OF_FLOATS =
            Set.of(
                    "sqrt",
                    "cbrt",
                    "exp",
                    "exp2",
                    "exp10",
                    "log",
                    "log2",
                    "log10",
                    "log1p",
                    "pow",
                    "formatReadableSize",
                    "formatReadableDecimalSize",
                    "formatReadableQuantity");

    private BigArithmetic() {}

    /// The functions that give a big number for any decimals.
    public static List<ScalarFunction> all() {
        Parameter decimal = Parameter.of("decimal", DataType::isAnyDecimal);
        Parameter scale = Parameter.INTEGER.named("scale").constant().optional();
        return List.of(
                ScalarFunction.function("multiplyDecimal")
                        .is(
                                "The product in 76 digits, cut to a scale, or to that of the finer operand.")
                        .takes(decimal, decimal, scale)
                        .binds(
                                RuleName.MONOTONIC,
                                call -> {
                                    DataType type = scaled(call);
                                    return exact(
                                            call,
                                            type,
                                            true,
                                            (a, b) ->
                                                    a.multiply(b)
                                                            .setScale(
                                                                    type.scale(),
                                                                    RoundingMode.DOWN));
                                }),
                ScalarFunction.function("divideDecimal")
                        .is("The quotient, likewise.")
                        .takes(decimal, decimal, scale)
                        .binds(
                                RuleName.PIECEWISE,
                                call -> {
                                    DataType type = scaled(call);
                                    return dividing(
                                            call,
                                            type,
                                            true,
                                            false,
                                            (a, b) -> a.divide(b, type.scale(), RoundingMode.DOWN));
                                }));
    }

    private static DataType scaled(CallSite call) {
        return BigNumbers.decimal(
                Math.clamp(call.constantLong(2, DecimalTypes.finerScale(call)), -1, 1000));
    }

    /// The declaration that binds a call with a big number among its arguments.
    public static ScalarFunction insteadOf(ScalarFunction usual) {
        Binder binder =
                OF_FLOATS.contains(usual.identity())
                        ? BigArithmetic::inFloats
                        : EXACT.get(usual.identity());
        if (binder == null) {
            return usual;
        }
        return new ScalarFunction(
                usual.name(),
                usual.aliases(),
                usual.summary(),
                usual.parameters().stream().map(BigArithmetic::widened).toList(),
                usual.seesNulls(),
                usual.rule(),
                call -> {
                    if (!types(call).stream().allMatch(DataType::isAnyNumber)) {
                        throw call.illegalTypes();
                    }
                    return binder.bind(call);
                });
    }

    private static Parameter widened(Parameter usual) {
        return usual.isConstant()
                ? usual
                : new Parameter(
                        usual.name(),
                        usual.accepts().or(DataType::isBigNumber),
                        false,
                        usual.isOptional(),
                        usual.isRepeated());
    }

    private static List<DataType> types(CallSite call) {
        return IntStream.range(0, call.count()).mapToObj(call::type).toList();
    }

    private static boolean hasFloat(CallSite call) {
        return types(call).stream().anyMatch(DataType::isFloat);
    }

    private static boolean hasDecimal(CallSite call) {
        return types(call).stream().anyMatch(DataType::isAnyDecimal);
    }

    private static Expression inFloats(CallSite call) {
        return call.coerced(DataType.FLOAT64).as(call.name());
    }

    /// The type of a sum of the arguments.
    private static DataType widest(CallSite call, boolean signed) {
        List<DataType> types = types(call);
        if (hasFloat(call)) {
            throw call.illegalTypes();
        }
        return hasDecimal(call)
                ? BigNumbers.decimal(DecimalTypes.finerScale(call))
                : BigNumberType.integer(
                        types.stream().mapToInt(BigNumbers::bits).max().orElseThrow(),
                        signed || types.stream().anyMatch(BigNumbers::isSigned));
    }

    private static DataType withSign(CallSite call, boolean signed) {
        return hasDecimal(call) ? call.type(0) : BigNumberType.integer(bits(call.type(0)), signed);
    }

    private static Expression additive(
            CallSite call, boolean signed, BinaryOperator<BigDecimal> operation) {
        return hasFloat(call) ? inFloats(call) : exact(call, widest(call, signed), true, operation);
    }

    private static Expression multiply(CallSite call) {
        if (hasFloat(call)) {
            return inFloats(call);
        }
        DataType type =
                hasDecimal(call)
                        ? BigNumbers.decimal(call.type(0).scale() + call.type(1).scale())
                        : widest(call, false);
        return exact(call, type, true, BigDecimal::multiply);
    }

    private static Expression divide(CallSite call) {
        if (hasFloat(call) || !hasDecimal(call)) {
            return inFloats(call);
        }
        int scale = Math.max(DecimalTypes.finerScale(call), DataType.WIDE_SCALE);
        return dividing(
                call,
                BigNumbers.decimal(scale),
                true,
                false,
                (a, b) -> a.divide(b, scale, RoundingMode.DOWN));
    }

    private static Expression intDiv(CallSite call, boolean orZero) {
        boolean signed = isSigned(widest(call, false));
        return dividing(
                call,
                BigNumberType.integer(hasDecimal(call) ? 256 : bits(call.type(0)), signed),
                true,
                orZero,
                (a, b) -> a.divide(b, 0, RoundingMode.DOWN));
    }

    private static Expression modulo(CallSite call, boolean orZero) {
        if (hasFloat(call)) {
            return inFloats(call);
        }
        boolean signed = isSigned(call.type(0));
        int bits = bits(call.type(1));
        return dividing(
                call,
                hasDecimal(call)
                        ? widest(call, true)
                        : BigNumberType.integer(
                                signed && bits < Long.SIZE ? 2 * bits : bits, signed),
                false,
                orZero,
                BigDecimal::remainder);
    }

    /// @param monotonic whether the operation is so in its dividend
    private static Expression dividing(
            CallSite call,
            DataType type,
            boolean monotonic,
            boolean orZero,
            BinaryOperator<BigDecimal> operation) {
        return exact(
                call,
                type,
                monotonic && call.constant(1) != null,
                (a, b) -> {
                    if (b.signum() == 0 && !orZero) {
                        throw new CoppiceException(
                                ErrorCode.ILLEGAL_DIVISION,
                                "Division by zero. Put nullIf(divisor, 0) in the divisor's place");
                    }
                    return b.signum() == 0 ? b : operation.apply(a, b);
                });
    }

    private static Expression round(CallSite call, RoundingMode mode) {
        int digits = Math.clamp(call.constantLong(1, 0), -100, 100);
        return digits >= call.type(0).scale()
                ? call.argument(0)
                : exact(call, call.type(0), true, (a, _) -> a.setScale(digits, mode));
    }

    /// @param operation gets the first two arguments, or the only one twice, and gives no more
    ///   digits after the point than the type has
    private static Expression exact(
            CallSite call, DataType type, boolean monotonic, BinaryOperator<BigDecimal> operation) {
        List<DataType> types = types(call);
        int other = Math.min(1, call.count() - 1);
        Kernel kernel =
                (arguments, rows, scratch) -> {
                    Vector first = arguments[0].flat(scratch);
                    Vector second = arguments[other].flat(scratch);
                    return BigNumbers.checked(
                            type,
                            rows,
                            scratch,
                            row ->
                                    operation
                                            .apply(
                                                    BigNumbers.at(types.getFirst(), first, row),
                                                    BigNumbers.at(types.get(other), second, row))
                                            .setScale(type.scale(), RoundingMode.UNNECESSARY)
                                            .unscaledValue());
                };
        return call.returns(type)
                .computes(kernel)
                .mayThrow(true)
                .costs(BigNumbers.COST)
                .bounds(monotonic ? BigNumbers.monotonic(types, kernel, type) : BoundsRule.UNKNOWN);
    }

    private static List<DataType> integers(CallSite call) {
        List<DataType> types = types(call);
        if (!types.stream().allMatch(DataType::isAnyInteger)) {
            throw call.illegalTypes();
        }
        return types;
    }

    /// @param operation gets the first and the last argument
    private static Expression onBits(
            CallSite call, DataType type, BinaryOperator<BigInteger> operation) {
        List<DataType> types = integers(call);
        int last = types.size() - 1;
        return call.byRow()
                .vector(
                        type,
                        in -> {
                            IntFunction<BigInteger> value =
                                    row ->
                                            operation.apply(
                                                    BigNumbers.unscaled(
                                                            types.getFirst(), in.flat(0), row),
                                                    BigNumbers.unscaled(
                                                            types.getLast(), in.flat(last), row));
                            return BigNumbers.wrapped(type, in.rows(), in.scratch(), value);
                        });
    }

    /// A count that is negative, or past the type's width, leaves no bit.
    private static Expression shift(CallSite call, boolean left) {
        DataType type = widest(call, false);
        BigInteger width = BigInteger.valueOf(bits(type));
        return onBits(
                call,
                type,
                (a, count) ->
                        count.signum() < 0 || count.compareTo(width) >= 0
                                ? BigInteger.ZERO
                                : a.shiftLeft(left ? count.intValue() : -count.intValue()));
    }

    private static Expression bitTest(CallSite call) {
        return call.cast(
                call.call("bitAnd", call.as("bitShiftRight"), Literal.of(DataType.UINT8, 1)),
                DataType.UINT8);
    }

    /// All the bits of the first argument's type.
    private static BigInteger mask(CallSite call) {
        return BigInteger.ONE.shiftLeft(bits(integers(call).getFirst())).subtract(BigInteger.ONE);
    }

    private static Expression bitCount(CallSite call) {
        BigInteger mask = mask(call);
        return onBits(
                call,
                mask.bitLength() > 128 ? DataType.UINT16 : DataType.UINT8,
                (a, _) -> BigInteger.valueOf(a.and(mask).bitCount()));
    }

    private static Expression bitPositions(CallSite call) {
        BigInteger mask = mask(call);
        DataType type = call.type(0);
        return call.byRow()
                .arrays(
                        DataType.UINT64,
                        in ->
                                (row, out) -> {
                                    BigInteger value = BigNumbers.unscaled(type, in.flat(0), row);
                                    IntStream.range(0, mask.bitLength())
                                            .filter(value::testBit)
                                            .forEach(out::appendLong);
                                });
    }

    private static Expression hex(CallSite call) {
        BigInteger mask = mask(call);
        DataType type = call.type(0);
        HexFormat digits = HexFormat.of().withUpperCase();
        return call.byRow()
                .text(in ->
                        (row, out) -> {
                            byte[] bytes =
                                    BigNumbers.unscaled(type, in.flat(0), row)
                                            .and(mask)
                                            .toByteArray();
                            int start = bytes.length > 1 && bytes[0] == 0 ? 1 : 0;
                            out.append(digits.formatHex(bytes, start, bytes.length));
                        });
    }
}
