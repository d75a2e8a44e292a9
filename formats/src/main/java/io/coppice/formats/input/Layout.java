package io.coppice.formats.input;

import io.coppice.core.type.Field;
import java.util.List;
import java.util.Map;

/// What an input holds.
///
/// @param inferred whether [Inference] made this from the same input. Then the fields are its cells
///   in order, and the format says exactly whether it has a header.
/// @param spellings by field, where they were inferred
public record Layout(
        InputFormat format, List<Field> fields, boolean inferred, Map<String, Spelling> spellings) {
    /// An input that is to fill these columns.
    public static Layout given(InputFormat format, List<Field> fields) {
        return new Layout(format, fields, false, Map.of());
    }

    public Layout withFields(List<Field> others) {
        return new Layout(format, others, inferred, spellings);
    }
}
