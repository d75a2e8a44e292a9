package io.coppice.postgres.routine;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.postgres.type.Collation;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.TextType;
import java.util.List;

/// Finds the collation of a call from those of its arguments.
public final class Collations {
    private Collations() {}

    /// Plain text with the collation that wins: one from COLLATE, or else one that is not the
    /// default.
    public static TextType derived(List<DataType> types) {
        List<TextType> own =
                types.stream()
                        .map(TextType::of)
                        .filter(type -> !type.collation().isDefault())
                        .toList();
        boolean explicit = own.stream().anyMatch(TextType::explicit);
        List<Collation> winners =
                own.stream()
                        .filter(type -> type.explicit() == explicit)
                        .map(TextType::collation)
                        .distinct()
                        .toList();
        if (winners.size() > 1) {
            throw new CoppiceException(
                    ErrorCode.COLLATION_MISMATCH,
                    "The collations \""
                            + winners.get(0).name()
                            + "\" and \""
                            + winners.get(1).name()
                            + "\" do not match. Choose one with COLLATE");
        }
        return new TextType(
                Base.TEXT, 0, winners.isEmpty() ? Collation.DEFAULT : winners.getFirst(), explicit);
    }

    /// The collation of a call of a routine that is [collated][Routine#collated].
    public static Collation of(CallSite call) {
        return derived(call.arguments().stream().map(Expression::type).toList()).collation();
    }

    /// A string, or an array of strings, with the collation of a type. Any other value stays.
    public static Expression applied(
            FunctionEnvironment environment, Expression value, TextType model) {
        DataType type = value.type();
        return PostgresType.innermost(type).kind() != Kind.STRING
                        || !PostgresType.of(type).base().isText()
                ? value
                : Relabelling.as(
                        environment,
                        value,
                        PostgresType.withInnermost(
                                type,
                                TextType.of(type)
                                        .collated(model.collation(), model.explicit())
                                        .type()));
    }
}
