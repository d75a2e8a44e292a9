package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Opens the reader of each format.
public final class Inputs {
    private Inputs() {}

    /// Starts to read a stream.
    ///
    /// @param name what errors call the input
    /// @param wanted the indexes of the fields to read
    public static Input open(
            InputStream stream,
            String name,
            Layout layout,
            List<Integer> wanted,
            InputContext context) {
        ColumnMatcher matcher = new ColumnMatcher(layout.fields(), wanted);
        return switch (layout.format().syntax()) {
            case ROW_BINARY, ROW_BINARY_WITH_DEFAULTS ->
                    new RowBinaryInput(stream, name, layout.format(), matcher, context);
            default -> new TextInput(stream, name, layout, matcher, context);
        };
    }

    /// The columns of a format that states or fixes them, or `null` if they are for [Inference] to
    /// find. Then the stream is untouched.
    public static @Nullable List<Field> statedFields(
            InputStream stream, String name, InputFormat format, InputContext context) {
        List<Field> fields =
                switch (format.syntax()) {
                    case LINE -> List.of(new Field("line", DataType.STRING));
                    case ROW_BINARY, ROW_BINARY_WITH_DEFAULTS, VALUES ->
                            format.headerRows() == 2
                                    ? RowBinaryInput.header(
                                            new BinaryStream(stream), name, null, context)
                                    : List.of();
                    default -> null;
                };
        if (fields != null && fields.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE,
                    name
                            + " has no names to infer. Give it a structure as the third argument, such as 'id UInt32, name String'");
        }
        return fields;
    }
}
