package io.coppice.formats.output;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;

/// RawBLOB: the bytes of strings, with nothing between them.
final class BlobWriter extends RowWriter {
    BlobWriter(Output output) {
        super(output);
        if (!output.fields.stream().allMatch(field -> field.type().kind() == Kind.STRING)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "RawBLOB takes only strings. For the bytes of other values, use RowBinary");
        }
    }

    @Override
    void writeRow(Batch batch, int row) {
        for (int column = 0; column < output.values.size(); column++) {
            if (!batch.column(column).isNull(row)) {
                output.values.get(column).write(batch.column(column), row, text);
            }
        }
    }
}
