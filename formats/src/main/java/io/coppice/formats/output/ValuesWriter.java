package io.coppice.formats.output;

import io.coppice.core.vector.Batch;

/// Rows as they stand after `INSERT ... VALUES`.
final class ValuesWriter extends RowWriter {
    ValuesWriter(Output output) {
        super(output);
    }

    @Override
    void writeRow(Batch batch, int row) {
        text.append(rows == 0 ? "(" : ",(");
        for (int column = 0; column < output.values.size(); column++) {
            output.values
                    .get(column)
                    .writeQuoted(batch.column(column), row, column == 0 ? text : text.append(','));
        }
        text.append(')');
    }
}
