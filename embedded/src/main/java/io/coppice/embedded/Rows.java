package io.coppice.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Some thousand rows of a result, held by column. They stay good for as long as they are kept.
/// Columns and rows count from 0.
public final class Rows {
    private final Batch batch;
    private final List<JavaValues> columns;

    Rows(Batch batch, List<JavaValues> columns) {
        this.batch = batch;
        this.columns = columns;
    }

    public int size() {
        return batch.rows();
    }

    public boolean isNull(int column, int row) {
        return batch.column(column).isNull(Objects.checkIndex(row, size()));
    }

    /// An integer, or 0 for NULL. It throws `ArithmeticException` for a number that is no `long`.
    public long getLong(int column, int row) {
        return isNull(column, row) ? 0 : columns.get(column).asLong(batch.column(column), row);
    }

    /// A number, or 0 for NULL.
    public double getDouble(int column, int row) {
        return isNull(column, row) ? 0 : columns.get(column).asDouble(batch.column(column), row);
    }

    /// Any value, as SQL prints it.
    public @Nullable String getString(int column, int row) {
        return isNull(column, row) ? null : columns.get(column).asString(batch.column(column), row);
    }

    /// The bytes of a string, which need not be UTF-8.
    public byte @Nullable [] getBytes(int column, int row) {
        return isNull(column, row)
                ? null
                : batch.column(column) instanceof BytesVector strings
                                && !columns.get(column).isBigNumber()
                        ? strings.get(row)
                        : columns.get(column).asString(batch.column(column), row).getBytes(UTF_8);
    }

    /// Any value, as an instance of its column's [Result.Column#javaType()].
    public @Nullable Object getObject(int column, int row) {
        return columns.get(column).asObject(batch.column(column), Objects.checkIndex(row, size()));
    }
}
