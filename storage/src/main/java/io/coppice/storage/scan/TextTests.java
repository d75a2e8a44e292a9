package io.coppice.storage.scan;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.storage.encoding.TextTest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Finds the filters that compare a `String` column with a constant, byte for byte.
final class TextTests {
    private TextTests() {}

    static @Nullable TextTest of(Expression filter) {
        if (!(filter instanceof Call call)) {
            return null;
        }
        if (call.name().equals("not")) {
            TextTest inner = of(call.arguments().getFirst());
            return inner == null
                    ? null
                    : new TextTest(inner.constant(), inner.isPrefix(), !inner.negated());
        }
        if (call.arguments().size() != 2
                || !call.arguments().stream()
                        .allMatch(argument -> argument.type().kind() == Kind.STRING)
                || !(call.arguments().getFirst() instanceof Column)
                || !(call.arguments().getLast() instanceof Literal literal)
                || literal.isNull()) {
            return null;
        }
        byte[] text = literal.bytesValue();
        return switch (call.name()) {
            case "equals" -> new TextTest(BytesVector.of(text), false, false);
            case "notEquals" -> new TextTest(BytesVector.of(text), false, true);
            case "startsWith" -> new TextTest(BytesVector.of(text), true, false);
            case "like" ->
                    isPrefixPattern(text)
                            ? new TextTest(
                                    BytesVector.of(Arrays.copyOf(text, text.length - 1)),
                                    true,
                                    false)
                            : null;
            default -> null;
        };
    }

    private static boolean isPrefixPattern(byte[] pattern) {
        for (int i = 0; i < pattern.length; i++) {
            if (pattern[i] == '%' || pattern[i] == '_' || pattern[i] == '\\') {
                return pattern[i] == '%' && i == pattern.length - 1;
            }
        }
        return false;
    }
}
