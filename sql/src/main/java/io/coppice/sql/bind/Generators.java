package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Relation;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/// Snowflake's `generator`, whose rows have nothing but a hidden number, and the functions that
/// read that number.
public final class Generators {
    /// The name of the hidden column.
    public static final String ROW_NUMBER = "_seq";

    private Generators() {}

    /// The arguments of a table function, without the name in `generator(rowcount => n)`.
    static List<ExpressionSyntax> positional(Relation.TableFunction function) {
        return function.arguments().stream()
                .map(argument -> {
                    if (!(argument instanceof ExpressionSyntax.NamedArgument named)) {
                        return argument;
                    }
                    if (!function.name().equalsIgnoreCase("generator")
                            || !named.name().equalsIgnoreCase("rowcount")) {
                        throw named.position()
                                .error(
                                        ErrorCode.BAD_ARGUMENTS,
                                        function.name()
                                                + " has no argument named "
                                                + named.name()
                                                + ". The only named argument is in generator(rowcount => n).");
                    }
                    return named.value();
                })
                .toList();
    }

    /// Binds `seq4()`, `seq8()` and, over a generator, `random([seed])`. Null for any other call.
    static @Nullable Expression call(
            ExpressionSyntax.Call call, Scope scope, ExpressionBinder binder, Binding binding) {
        String name = call.name().toLowerCase(Locale.ROOT);
        boolean sequence = name.equals("seq4") || name.equals("seq8");
        if ((!sequence && !name.equals("random")) || call.arguments().size() > 1) {
            return null;
        }
        Position at = call.position();
        Column number =
                scope.entries().stream()
                        .filter(entry ->
                                scope.tables() == 1
                                        && entry.visibility() == Scope.Visibility.HIDDEN
                                        && entry.name().equals(ROW_NUMBER))
                        .map(Scope.Entry::column)
                        .findFirst()
                        .orElse(null);
        if (number == null && sequence) {
            throw at.error(
                    ErrorCode.BAD_ARGUMENTS,
                    call.name()
                            + " numbers the rows of FROM generator(rowcount => n) alone. Over other rows, use row_number() OVER () - 1.");
        }
        if (number == null || sequence) {
            return number;
        }
        return call.arguments().isEmpty()
                ? binding.call("toInt64", at, binding.call("rand64", at))
                : binding.call(
                        "_randomAt",
                        at,
                        binder.constant(call.arguments().getFirst(), "the seed of random"),
                        number);
    }
}
