package io.coppice.core.type;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;

/// The aggregate function that an `AggregateFunction` or `SimpleAggregateFunction` type names, such
/// as `quantile(0.9), UInt32`.
///
/// @param function its first name, with any suffixes
/// @param parameters each a Double or a String
/// @param arguments empty for a simple function, whose argument is the type itself
public record AggregateSignature(
        String function, List<Object> parameters, List<DataType> arguments) {
    /// The function with its parameters: `quantile(0.9)`.
    public String head() {
        return parameters.isEmpty()
                ? function
                : parameters.stream()
                        .map(value ->
                                value instanceof Double number
                                        ? BigDecimal.valueOf(number)
                                                .stripTrailingZeros()
                                                .toPlainString()
                                        : DataType.quote((String) value))
                        .collect(Collectors.joining(", ", function + "(", ")"));
    }

    @Override
    public String toString() {
        return head() + arguments.stream().map(type -> ", " + type).collect(Collectors.joining());
    }
}
