package io.coppice.formats.input;

import io.coppice.core.expression.Literal;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.type.DataType;
import io.coppice.formats.FormatSettings;
import java.util.function.Function;

/// What reading needs from the statement around it.
///
/// @param constants evaluates a constant SQL expression in Values, on any thread
/// @param types finds the type that a header names
public record InputContext(
        FormatSettings settings,
        Function<String, Literal> constants,
        Function<String, DataType> types,
        MemoryBudget memory,
        Rejections rejections) {
    public InputContext refusingNulls() {
        return new InputContext(settings.refusingNulls(), constants, types, memory, rejections);
    }
}
