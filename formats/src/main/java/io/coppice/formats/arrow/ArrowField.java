package io.coppice.formats.arrow;

import io.coppice.core.type.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A column, or a part of one: how it lies in Arrow's buffers, and the type that it is read as.
///
/// @param width the bytes of a value or of an offset, or the length of each list
/// @param dictionary present if the rows are codes of such values
record ArrowField(
        String name,
        DataType type,
        Layout layout,
        int width,
        List<ArrowField> children,
        @Nullable Dictionary dictionary) {
    enum Layout {
        NULLS,
        BITS,
        /// As in the Native format.
        PLAIN,
        HALF_FLOATS,
        DECIMALS,
        UUIDS,
        /// Days, as milliseconds.
        LONG_DAYS,
        /// Times of 32 bits, whose type has 64.
        SHORT_TIMES,
        STRINGS,
        STRING_VIEWS,
        LISTS,
        FIXED_LISTS,
        STRUCTS
    }

    /// Which dictionary, and the type of the codes.
    record Dictionary(long id, DataType codes) {}

    ArrowField with(DataType other, @Nullable Dictionary coded) {
        return new ArrowField(name, other, layout, width, children, coded);
    }
}
