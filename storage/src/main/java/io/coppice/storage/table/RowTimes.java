package io.coppice.storage.table;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableSchema;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// The two columns in which files hold a table's [Past]. No table's schema has them, so a plain
/// scan passes over them. Their ids are part of the format.
public final class RowTimes {
    public static final DataType TYPE = DataType.timestamp(6, null);

    public static final Column BORN = new Column(Integer.MAX_VALUE - 1, "_valid_from", TYPE);

    /// Only an archive part has it.
    public static final Column ENDED =
            new Column(Integer.MAX_VALUE - 2, "_valid_to", TYPE.withNullable(true));

    private RowTimes() {}

    public static long of(Instant time) {
        return ChronoUnit.MICROS.between(Instant.EPOCH, time);
    }

    public static Instant instant(long time) {
        return Instant.EPOCH.plus(time, ChronoUnit.MICROS);
    }

    public static boolean isArchive(Part part) {
        return part instanceof DiskPart && part.summary().streams().containsKey(ENDED.id());
    }

    /// The least or the greatest value of a column that a file has.
    public static long bound(Part part, Column column, boolean greatest) {
        Vector value = requireNonNull(part.summary().streams().get(column.id())).end(0, greatest);
        return requireNonNull(value).longs(Scratch.HEAP)[0];
    }

    /// A schema with more columns at its end.
    ///
    /// @param constants the values of those that the parts lack
    public static TableSchema extended(
            TableSchema schema, List<Column> more, Map<Integer, Literal> constants) {
        Map<Integer, Literal> backfill = new HashMap<>(schema.backfill());
        backfill.putAll(constants);
        return new TableSchema(
                Stream.concat(schema.columns().stream(), more.stream()).toList(),
                schema.partitionBy(),
                schema.orderBy(),
                schema.indexes(),
                schema.granularity(),
                schema.nextId(),
                schema.uniqueKey(),
                schema.reducer(),
                schema.clustering(),
                schema.expiry(),
                backfill);
    }

    /// The birth of each row that a memtable was ever given.
    public static long[] born(MemoryPart memtable, Chain<Past.Birth> births) {
        long[] times = new long[memtable.count()];
        int from = 0;
        for (Past.Birth birth : births.toList()) {
            int end = Math.min(birth.end(), times.length);
            Arrays.fill(times, from, end, birth.time());
            from = end;
        }
        return times;
    }

    /// A copy of a memtable, without marks and with the columns of `schema`.
    ///
    /// @param times the values of those columns that are times
    public static MemoryPart timed(
            MemoryPart memtable, TableSchema schema, Map<Column, long[]> times) {
        int count = memtable.count();
        int[] all = Vectors.sequence(0, count, Scratch.HEAP);
        List<Vector> columns =
                schema.storedColumns().stream()
                        .map(column ->
                                times.containsKey(column)
                                        ? LongVector.of(times.get(column))
                                        : memtable.rows(
                                                        all,
                                                        count,
                                                        List.of(column),
                                                        schema,
                                                        Scratch.HEAP)
                                                .column(0))
                        .toList();
        return MemoryPart.empty(
                        memtable.entry().id(), memtable.partition(), schema, memtable.touched())
                .append(new Batch(columns, count), memtable.touched());
    }
}
