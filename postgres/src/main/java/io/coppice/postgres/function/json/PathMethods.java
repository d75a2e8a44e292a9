package io.coppice.postgres.function.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.postgres.jsonpath.JsonPath;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.Numeric;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.value.ValueInput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The arithmetic of paths, and the methods that turn one value into another.
final class PathMethods {
    private static final int MOST_PRECISION = 1000;

    /// The digits that a `double precision` keeps as a numeric.
    private static final MathContext DOUBLE_DIGITS = new MathContext(15, RoundingMode.HALF_EVEN);

    private PathMethods() {}

    static BigDecimal calculate(String operator, BigDecimal left, BigDecimal right) {
        return PathFailure.guarding(() -> {
            Numeric a = new Numeric().set(left);
            Numeric b = new Numeric().set(right);
            return (switch (operator) {
                        case "+" -> a.add(b);
                        case "-" -> a.add(b.negate());
                        case "*" -> a.multiply(b);
                        case "/" -> a.divide(b);
                        default -> a.remainder(b);
                    })
                    .exact();
        });
    }

    static Json apply(JsonPath.Method method, Json value, @Nullable ZoneId zone) {
        return switch (method.name()) {
            case "abs" -> new Json.Decimal(number(method, value).abs());
            case "floor" -> new Json.Decimal(number(method, value).setScale(0, RoundingMode.FLOOR));
            case "ceiling" ->
                    new Json.Decimal(number(method, value).setScale(0, RoundingMode.CEILING));
            case "double" -> {
                double real = ((DoubleVector) read(method, value, DataType.FLOAT64)).values()[0];
                if (!Double.isFinite(real)) {
                    throw unfit(method, value);
                }
                yield value instanceof Json.Text
                        ? new Json.Decimal(new BigDecimal(real, DOUBLE_DIGITS).stripTrailingZeros())
                        : value;
            }
            case "integer", "bigint" -> {
                Json whole =
                        value instanceof Json.Decimal(BigDecimal exact)
                                ? new Json.Decimal(exact.setScale(0, RoundingMode.HALF_UP))
                                : value;
                yield new Json.Decimal(
                        BigDecimal.valueOf(
                                ((LongVector)
                                                read(
                                                        method,
                                                        whole,
                                                        method.name().equals("integer")
                                                                ? DataType.INT32
                                                                : DataType.INT64))
                                        .values()[0]));
            }
            case "number", "decimal" -> decimal(method, value);
            case "boolean" ->
                    value == Json.Word.TRUE || value == Json.Word.FALSE
                            ? value
                            : Json.Word.of(
                                    ((LongVector)
                                                            read(
                                                                    method,
                                                                    value,
                                                                    value instanceof Json.Text
                                                                            ? DataType.BOOL
                                                                            : DataType.INT32))
                                                    .values()[0]
                                            != 0);
            case "string" -> {
                if (!value.isScalar() || value == Json.Word.NULL) {
                    throw unfit(method, value);
                }
                yield new Json.Text(value.unquoted());
            }
            default -> PathMoments.read(method, value, zone);
        };
    }

    static PathFailure unfit(JsonPath.Method method, Json value) {
        return new PathFailure(
                "method ." + method.name() + "() cannot take this " + value.typeName());
    }

    private static BigDecimal number(JsonPath.Method method, Json value) {
        if (value instanceof Json.Decimal(BigDecimal number)) {
            return number;
        }
        throw unfit(method, value);
    }

    /// A number or a string as a value of a type.
    private static Vector read(JsonPath.Method method, Json value, DataType type) {
        if (!(value instanceof Json.Decimal || value instanceof Json.Text)) {
            throw unfit(method, value);
        }
        return PathFailure.guarding(() ->
                ValueInput.constant(
                                value.unquoted().getBytes(UTF_8),
                                type,
                                FunctionContext.inZone(ZoneOffset.UTC))
                        .value()
                        .flat(Scratch.HEAP));
    }

    private static Json decimal(JsonPath.Method method, Json value) {
        int[] sizes =
                method.arguments().stream()
                        .mapToInt(size -> ((JsonPath.Decimal) size).value().intValue())
                        .toArray();
        if (sizes.length > 0
                && (sizes[0] < 1
                        || IntStream.of(sizes)
                                .anyMatch(
                                        size -> size > MOST_PRECISION || size < -MOST_PRECISION))) {
            throw Rowwise.invalid(
                    "The precision of .decimal() is from 1 to 1000, and its scale from -1000 to 1000");
        }
        Numeric number =
                new Numeric().load(NumericType.ANY, read(method, value, NumericType.ANY), 0);
        if (!number.isFinite()) {
            throw unfit(method, value);
        }
        return new Json.Decimal(
                PathFailure.guarding(() ->
                                sizes.length == 0
                                        ? number
                                        : NumericType.fit(
                                                number, sizes[0], sizes.length > 1 ? sizes[1] : 0))
                        .exact());
    }
}
