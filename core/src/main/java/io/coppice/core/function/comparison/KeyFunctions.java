package io.coppice.core.function.comparison;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Elementwise;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.Likeness;
import java.util.List;
import java.util.stream.Stream;

/// The [keys][BaseType#keyFunction] of values that do not compare as their lane does.
public final class KeyFunctions {
    private KeyFunctions() {}

    public static List<ScalarFunction> all() {
        return Stream.of(Likeness.values())
                .map(question ->
                        function(question.function())
                                .is("What the value is compared by.")
                                .takes(ANY)
                                .binds(RuleName.PIECEWISE, call -> key(call, question)))
                .toList();
    }

    private static Expression key(CallSite call, Likeness question) {
        String own = call.type(0).base().keyFunction(question);
        if (own != null) {
            return call.call(own, call.argument(0));
        }
        if (question == Likeness.EQUALITY && call.type(0).isFloat()) {
            // This makes -0 into 0.
            return call.call("plus", call.argument(0), Literal.of(0.0));
        }
        return call.type(0).hasKey(question)
                ? Elementwise.bind(call, element -> call.call(question.function(), element))
                : call.argument(0);
    }

    /// Puts keys in the place of two operands, if either has one. Text is read as the other's type.
    static void replaceOperands(CallSite call, Likeness question) {
        int keyed = call.type(0).hasKey(question) ? 0 : 1;
        if (call.type(keyed).hasKey(question)) {
            call.coerced(1 - keyed, call.type(keyed));
            call.arguments().replaceAll(operand -> call.call(question.function(), operand));
        }
    }
}
