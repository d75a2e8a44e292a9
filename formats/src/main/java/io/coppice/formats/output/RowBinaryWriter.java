package io.coppice.formats.output;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.formats.RowBinaryTypes;
import io.coppice.formats.block.BinaryText;
import io.coppice.formats.block.RowValueWriter;
import java.util.List;

/// The RowBinary formats, laid out as [RowBinaryTypes] tells.
final class RowBinaryWriter extends RowWriter {
    private final List<DataType> types;
    private final RowValueWriter values;

    /// @param headerRows 1 for the names, 2 for the types too
    RowBinaryWriter(Output output, int headerRows) {
        this(output, headerRows, output.fields.stream().map(Field::type).toList());
    }

    /// @param types the columns', or [narrower][RowBinaryTypes#narrowed] ones that fit all rows
    RowBinaryWriter(Output output, int headerRows, List<DataType> types) {
        super(output);
        this.types = types;
        values =
                new RowValueWriter(
                        text, output.settings.zone(), output.settings.writesBinaryJsonAsString());
        if (headerRows > 0) {
            BinaryText.count(text, output.fields.size());
            output.fields.forEach(field -> BinaryText.string(text, field.name()));
        }
        if (headerRows > 1) {
            types.forEach(
                    type -> BinaryText.string(text, RowBinaryTypes.declared(type).toString()));
        }
    }

    @Override
    void writeRow(Batch batch, int row) {
        for (int column = 0; column < types.size(); column++) {
            values.write(types.get(column), batch.column(column), row);
        }
    }
}
