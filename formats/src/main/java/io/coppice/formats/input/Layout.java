package io.coppice.formats.input;

import io.coppice.core.type.Field;
import java.util.List;

/// What an input holds.
///
/// @param inferred whether [Inference] made this from the same input. Then the fields are its cells
///   in order, and the format says exactly whether it has a header.
public record Layout(InputFormat format, List<Field> fields, boolean inferred) {
    /// An input that is to fill these columns.
    public static Layout given(InputFormat format, List<Field> fields) {
        return new Layout(format, fields, false);
    }

    public Layout withFields(List<Field> others) {
        return new Layout(format, others, inferred);
    }
}
