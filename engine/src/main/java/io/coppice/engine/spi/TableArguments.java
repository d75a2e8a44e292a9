package io.coppice.engine.spi;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.Kind;
import java.util.List;

/// Checks the arguments of table functions. No error shows a value, which may be a password.
public final class TableArguments {
    private TableArguments() {}

    /// The arguments, which must all be strings. An error shows the usage.
    public static List<String> strings(
            List<Literal> arguments, int fewest, int most, String usage) {
        if (arguments.size() < fewest
                || arguments.size() > most
                || arguments.stream()
                        .anyMatch(value -> value.isNull() || value.type().kind() != Kind.STRING)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "Write " + usage + ", with strings");
        }
        return arguments.stream().map(Literal::stringValue).toList();
    }

    /// Refuses a password in a view, whose text its readers can see.
    public static void keepOutOfViews(String password, PlanningContext context) {
        if (!password.isEmpty() && context.viewHome() != null) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A view cannot hold a password, since SHOW CREATE would show it. Copy the rows with INSERT ... SELECT, or use a dictionary or a capture");
        }
    }
}
