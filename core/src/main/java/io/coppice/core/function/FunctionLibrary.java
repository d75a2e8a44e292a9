package io.coppice.core.function;

import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.Library;
import org.jspecify.annotations.Nullable;

/// The scalar functions of a dialect. Their identities start with its name and a dot.
public interface FunctionLibrary extends Library {
    @Nullable ScalarFunction function(String identity);
}
