package io.coppice.server.tcp;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.querylog.Outcome;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The rows of the packets Log and ProfileEvents, whose columns the protocol fixes.
final class Telemetry {
    private static final int INCREMENT = 1;
    private static final int GAUGE = 2;
    private static final int WARNING = 4;
    private static final String HOST = "coppice";

    static final List<Field> EVENT_FIELDS =
            List.of(
                    new Field("host_name", DataType.STRING),
                    new Field("current_time", DataType.DATE_TIME),
                    new Field("thread_id", DataType.UINT64),
                    new Field(
                            "type",
                            DataType.enumeration(
                                    Kind.ENUM8,
                                    List.of(
                                            new DataType.Label("increment", INCREMENT),
                                            new DataType.Label("gauge", GAUGE)))),
                    new Field("name", DataType.STRING),
                    new Field("value", DataType.INT64));

    static final List<Field> LOG_FIELDS =
            List.of(
                    new Field("event_time", DataType.DATE_TIME),
                    new Field("event_time_microseconds", DataType.UINT32),
                    new Field("host_name", DataType.STRING),
                    new Field("query_id", DataType.STRING),
                    new Field("thread_id", DataType.UINT64),
                    new Field("priority", DataType.INT8),
                    new Field("source", DataType.STRING),
                    new Field("text", DataType.STRING));

    private Telemetry() {}

    /// A statement's counters, or none while it has no outcome.
    static Batch events(@Nullable Outcome outcome) {
        return batch(
                EVENT_FIELDS,
                outcome == null
                        ? List.of()
                        : List.of(
                                event(INCREMENT, "SelectedRows", outcome.progress().rowsRead()),
                                event(INCREMENT, "SelectedBytes", outcome.progress().bytesRead()),
                                event(INCREMENT, "InsertedRows", outcome.writtenRows()),
                                event(GAUGE, "MemoryTrackerPeakUsage", outcome.peakMemory())));
    }

    private static List<Object> event(int type, String name, long value) {
        return List.of(HOST, Instant.now().getEpochSecond(), 0, type, name, value);
    }

    static Batch warning(String queryId, String text) {
        Instant now = Instant.now();
        return batch(
                LOG_FIELDS,
                List.of(
                        List.of(
                                now.getEpochSecond(),
                                now.get(ChronoField.MICRO_OF_SECOND),
                                HOST,
                                queryId,
                                0,
                                WARNING,
                                "Coppice",
                                text)));
    }

    private static Batch batch(List<Field> fields, List<List<Object>> rows) {
        List<Vector> columns = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            VectorBuilder column = new VectorBuilder(fields.get(i).type(), rows.size());
            for (List<Object> row : rows) {
                if (row.get(i) instanceof Number number) {
                    column.appendLong(number.longValue());
                } else {
                    column.appendString(row.get(i).toString());
                }
            }
            columns.add(column.build());
        }
        return new Batch(columns, rows.size());
    }
}
