package io.coppice.engine.system;

import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import io.coppice.storage.cold.ColdTier;
import io.coppice.storage.encoding.Encoding;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.PartStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/// `system.parts` and `system.parts_columns`.
final class PartTables {
    private record ColumnRow(PartRow part, Column column, int position) {
        long figure(ToLongFunction<PartStream> figure) {
            return part.figure(column.id(), figure);
        }

        Optional<String> end(boolean upper) {
            return part.end(column, upper).map(value -> PartRow.text(column.type(), value));
        }

        String encoding() {
            return part.stream(column.id())
                    .map(stream ->
                            stream.encodings().stream()
                                    .map(Encoding::title)
                                    .collect(Collectors.joining(", ")))
                    .orElse("");
        }
    }

    private PartTables() {}

    /// The columns that tell which part a row is about.
    private static <R> SystemTable<R> identified(SystemTable<R> table, Function<R, PartRow> part) {
        return table.text("partition", row -> part.apply(row).partition())
                .text("partition_id", row -> part.apply(row).part().entry().partitionId())
                .text("name", row -> part.apply(row).part().entry().name())
                .flag("active", _ -> true)
                .count("rows", row -> part.apply(row).part().entry().rows())
                .text("database", row -> part.apply(row).table().database())
                .text("table", row -> part.apply(row).table().name());
    }

    static SystemTable<PartRow> parts() {
        return identified(new SystemTable<>("parts", PartRow::all), row -> row)
                // ClickHouse counts a mark for the end of the part too.
                .count("marks", row -> row.granules() + 1)
                .count("granules", PartRow::granules)
                .count("bytes_on_disk", row -> row.part().entry().bytes())
                .count("data_compressed_bytes", row -> row.overColumns(PartStream::dataBytes))
                .count("data_uncompressed_bytes", row -> row.overColumns(PartStream::rawBytes))
                .count(
                        "statistics_bytes",
                        row -> row.overColumns(PartStream::statisticsBytes) + row.indexBytes(false))
                .count("index_bytes", row -> row.indexBytes(true))
                .number("level", DataType.UINT32, row -> row.part().entry().level())
                .number(
                        "modification_time",
                        DataType.DATE_TIME,
                        row -> row.part().entry().written().getEpochSecond())
                .number("min_date", DataType.DATE, row -> row.date(false))
                .number("max_date", DataType.DATE, row -> row.date(true))
                .number("min_time", DataType.DATE_TIME, row -> row.time(false))
                .number("max_time", DataType.DATE_TIME, row -> row.time(true))
                .text("engine", PartRow::engine)
                .text("part_type", row -> row.part() instanceof DiskPart ? "File" : "Memory")
                .count("deleted_rows", row -> row.part().entry().rows() - row.part().liveRows())
                .text(
                        "path",
                        row ->
                                row.part() instanceof DiskPart file
                                        ? file.path().toAbsolutePath().toString()
                                        : "")
                .text("error", PartRow::error)
                .count("bytes", row -> row.part().entry().bytes())
                .count("marks_bytes", row -> row.overColumns(PartStream::statisticsBytes))
                .count("primary_key_bytes_in_memory", _ -> 0)
                .count("primary_key_bytes_in_memory_allocated", _ -> 0)
                .count("secondary_indices_compressed_bytes", row -> row.indexBytes(true))
                .number("min_block_number", DataType.INT64, row -> row.part().entry().arrival())
                .number("max_block_number", DataType.INT64, row -> row.part().entry().arrival())
                .flag("has_lightweight_delete", row -> !row.part().marked().isEmpty())
                .text("disk_name", row -> ColdTier.diskOf(row.part()));
    }

    static SystemTable<?> partsColumns() {
        return identified(
                        new SystemTable<>("parts_columns", PartTables::columnRows), ColumnRow::part)
                .text("column", row -> row.column.name())
                .text("type", row -> row.column.type().toString())
                .count("column_position", ColumnRow::position)
                .optionalText("min", row -> row.end(false))
                .optionalText("max", row -> row.end(true))
                .count(
                        "null_count",
                        row ->
                                row.figure(stream ->
                                        row.part.part().entry().rows()
                                                - stream.summary().valueCount(0)))
                .text("encoding", ColumnRow::encoding)
                .count(
                        "column_bytes_on_disk",
                        row -> row.figure(stream -> stream.dataBytes() + stream.statisticsBytes()))
                .count("column_data_compressed_bytes", row -> row.figure(PartStream::dataBytes))
                .count("column_data_uncompressed_bytes", row -> row.figure(PartStream::rawBytes))
                .count("statistics_bytes", row -> row.figure(PartStream::statisticsBytes))
                .text("error", row -> row.part.error());
    }

    private static List<ColumnRow> columnRows(SystemState state) {
        List<ColumnRow> rows = new ArrayList<>();
        for (PartRow part : PartRow.all(state)) {
            List<Column> columns = part.table().schema().columns();
            for (int i = 0; i < columns.size(); i++) {
                rows.add(new ColumnRow(part, columns.get(i), i + 1));
            }
        }
        return rows;
    }
}
