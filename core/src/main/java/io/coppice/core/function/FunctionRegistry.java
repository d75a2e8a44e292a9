package io.coppice.core.function;

import io.coppice.core.expression.Expression;
import java.util.List;

/// Finds scalar functions by name, and binds calls to them.
public final class FunctionRegistry {
    private static final FunctionRegistry BUILT_IN = new FunctionRegistry();

    /// A row of `system.functions`.
    public record Description(String name, List<String> aliases, String boundsRule, String summary) {}

    private FunctionRegistry() {}

    public static FunctionRegistry builtIn() {
        return BUILT_IN;
    }

    public boolean contains(String name) {
        throw new UnsupportedOperationException();
    }

    public List<Description> descriptions() {
        throw new UnsupportedOperationException();
    }

    /// Checks and coerces the arguments, and folds a call of constants into a literal. A call that fails
    /// while folding stays a call. An unknown name is an error that suggests the nearest.
    public Expression call(String name, List<Expression> arguments, FunctionContext context) {
        throw new UnsupportedOperationException();
    }
}
