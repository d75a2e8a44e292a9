package io.coppice.sql.bind;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.Kind;
import io.coppice.sql.syntax.Position;
import java.util.List;
import java.util.Set;

/// What a text index means for searches of its expression. As in ClickHouse, `hasAnyTokens(body,
/// 'Disk')` takes the index's tokenizer, and both sides go through its preprocessor. That follows
/// from the table's definition alone, whether or not the index is built or used.
///
/// @param preprocessor the names of functions of one string, innermost first
public record TextSearch(Expression indexed, String tokenizer, List<String> preprocessor) {
    private static final Set<String> TOKENIZING =
            Set.of("hasAnyTokens", "hasAllTokens", "hasPhrase");

    /// Whether a call with two arguments heeds an index on the first.
    static boolean concerns(String function) {
        return TOKENIZING.contains(function) || function.equals("hasToken");
    }

    /// The arguments with which a call means the same without the index.
    List<Expression> spelledOut(
            String function, List<Expression> arguments, Position position, Binding binding) {
        Expression text = arguments.get(0);
        Expression sought = arguments.get(1);
        for (String step : preprocessor) {
            text = binding.call(step, position, text);
            // An array holds finished tokens.
            sought =
                    sought.type().kind() == Kind.ARRAY
                            ? sought
                            : binding.call(step, position, sought);
        }
        return TOKENIZING.contains(function)
                ? List.of(text, sought, Literal.of(tokenizer))
                : List.of(text, sought);
    }
}
