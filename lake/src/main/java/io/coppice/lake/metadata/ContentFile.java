package io.coppice.lake.metadata;

import io.coppice.io.ByteRange;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// A file of rows, or of deleted rows.
///
/// @param location as the metadata spells it, which is how deletes name it
/// @param format in upper case
/// @param sequence the age of its content. Deletes apply to what is older.
/// @param metrics by the column's id, for those that the scan asked for
/// @param equalityIds the columns by which it deletes
/// @param referenced the only data file from which it deletes, if that is stated
/// @param blob where a deletion vector lies in it
public record ContentFile(
        Content content,
        String location,
        String format,
        boolean encrypted,
        Partition partition,
        long sequence,
        long rows,
        Map<Integer, ColumnMetrics> metrics,
        List<Integer> equalityIds,
        @Nullable String referenced,
        @Nullable ByteRange blob) {
    /// The columns of a file of position deletes.
    public static final IcebergField DELETED_FILE =
            IcebergField.reserved(2_147_483_546, "file_path", "string");

    public static final IcebergField DELETED_POSITION =
            IcebergField.reserved(2_147_483_545, "pos", "long");

    public enum Content {
        DATA,
        POSITION_DELETES,
        EQUALITY_DELETES
    }

    public ColumnMetrics metricsOf(int column) {
        return metrics.getOrDefault(column, ColumnMetrics.NONE);
    }

    /// Throws unless it is in a format, and not encrypted.
    public void checkFormat(String expected, String name) {
        if (encrypted || !format.equals(expected)) {
            throw IcebergErrors.unsupported(
                    name,
                    encrypted
                            ? "encrypted files"
                            : format + " files. Rewrite the table's files as Parquet");
        }
    }
}
