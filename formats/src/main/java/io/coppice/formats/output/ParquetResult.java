package io.coppice.formats.output;

import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.parquet.ParquetWriter;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;

/// A result as a Parquet file.
final class ParquetResult implements ResultWriter {
    private final ParquetWriter writer;

    ParquetResult(List<Field> fields, OutputStream stream, FormatSettings settings) {
        writer = new ParquetWriter(fields, stream, settings);
    }

    @Override
    public void write(Batch batch) {
        writer.write(batch);
    }

    @Override
    public void finish(Duration elapsed, long rowsRead, long bytesRead) {
        writer.finish();
    }
}
