package io.coppice.capture.mirror;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.change.LogRows;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Extremes;
import io.coppice.core.vector.LongVector;
import io.coppice.sql.plan.Plans;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableVersion;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/// A followed table's current rows and ended versions, in one snapshot. They have the same columns,
/// so their parts can be scanned as one table.
public final class Versions {
    private Versions() {}

    public static TableVersion all(Snapshot snapshot, FollowedTable.Stored stored) {
        TableVersion current = requireNonNull(snapshot.table(stored.current()));
        TableVersion history = requireNonNull(snapshot.table(stored.history()));
        TableSchema schema =
                new TableSchema(
                        history.schema().columns(),
                        List.of(),
                        List.of(),
                        List.of(),
                        TableSchema.DEFAULT_GRANULARITY,
                        stored.layout().nextId(),
                        List.of(),
                        null,
                        null,
                        null,
                        current.schema().backfill());
        return TableVersion.of(
                current.definition().withSchema(schema),
                Stream.concat(history.parts().stream(), current.parts().stream()).toList());
    }

    /// What holds for the current rows of a partition.
    public static Expression inLeaf(TableVersion current, long oid) {
        return Scans.call(
                "equals",
                Scans.column(current, ColumnLayout.Own.LEAF.id()),
                Literal.of(DataType.UINT32, oid));
    }

    /// What holds for the versions that were valid at some time from `first` to `last`.
    public static List<Expression> validDuring(TableVersion versions, long first, long last) {
        Column to = Scans.column(versions, ColumnLayout.Own.VALID_TO.id());
        return List.of(
                Scans.call(
                        "lessOrEquals",
                        Scans.column(versions, ColumnLayout.Own.VALID_FROM.id()),
                        Literal.of(ColumnLayout.TIME, last)),
                Scans.call(
                        "or",
                        Scans.call("isNull", to),
                        Scans.call("greater", to, Literal.of(ColumnLayout.TIME, first))));
    }

    /// Whether any version has a text in `_not_held`. The statistics tell it, as a rule.
    public static boolean haveValuesNotHeld(TableVersion versions) {
        Column texts = Scans.column(versions, ColumnLayout.Own.NOT_HELD.id());
        return new TableScan(
                                ScanRequest.of(
                                        versions,
                                        List.of(texts),
                                        List.of(Scans.call("isNotNull", texts))))
                        .next()
                != null;
    }

    public static void readAsOf(
            Snapshot snapshot,
            FollowedTable.Stored stored,
            long time,
            Consumer<StoredRows> consumer) {
        TableVersion versions = all(snapshot, stored);
        Scans.forEach(versions, validDuring(versions, time, time), consumer);
    }

    /// Reads the versions that are valid at one of two times, and not at the other.
    public static void readChanged(
            Snapshot snapshot,
            FollowedTable.Stored stored,
            long first,
            long last,
            Consumer<StoredRows> consumer) {
        TableVersion versions = all(snapshot, stored);
        Expression ended =
                Scans.call(
                        "lessOrEquals",
                        Scans.column(versions, ColumnLayout.Own.VALID_TO.id()),
                        Literal.of(ColumnLayout.TIME, last));
        Expression began =
                Scans.call(
                        "greater",
                        Scans.column(versions, ColumnLayout.Own.VALID_FROM.id()),
                        Literal.of(ColumnLayout.TIME, first));
        Scans.forEach(
                versions,
                Plans.concat(List.of(ended), validDuring(versions, first, first)),
                consumer);
        Scans.forEach(
                versions,
                Plans.concat(List.of(began), validDuring(versions, last, last)),
                consumer);
    }

    /// Tells the times at which transactions with an id began or ended versions.
    public static void readTimes(
            Snapshot snapshot, FollowedTable.Stored stored, long xid, LongConsumer times) {
        if (!stored.layout().isStamped()) {
            return;
        }
        TableVersion versions = all(snapshot, stored);
        Map.of(
                        ColumnLayout.Stamp.XID,
                        ColumnLayout.Own.VALID_FROM,
                        ColumnLayout.Stamp.ENDED_XID,
                        ColumnLayout.Own.VALID_TO)
                .forEach((stamp, time) ->
                        Scans.forEach(
                                versions,
                                List.of(Scans.column(versions, time.id())),
                                List.of(
                                        Scans.call(
                                                "equals",
                                                Scans.column(versions, stored.layout().id(stamp)),
                                                Literal.of(DataType.INT64, xid))),
                                (_, rows) ->
                                        Arrays.stream(
                                                        ((LongVector) rows.column(time.id()))
                                                                .values(),
                                                        0,
                                                        rows.size())
                                                .distinct()
                                                .forEach(times)));
    }

    /// Tells the time and the table's id of the logged changes of transactions with an id.
    public static void readLogged(TableVersion log, long xid, BiConsumer<Long, Long> changes) {
        Scans.forEach(
                log,
                List.of(LogRows.EVENT_TIME, LogRows.TABLE_ID),
                List.of(
                        Scans.call("equals", LogRows.XID, Literal.of(DataType.INT64, xid)),
                        Scans.call("notEquals", LogRows.XID, Literal.of(DataType.INT64, 0))),
                (_, rows) -> {
                    long[] times = ((LongVector) rows.column(LogRows.EVENT_TIME.id())).values();
                    long[] tables = ((LongVector) rows.column(LogRows.TABLE_ID.id())).values();
                    for (int row = 0; row < rows.size(); row++) {
                        changes.accept(times[row], tables[row]);
                    }
                });
    }

    /// The last time before any change that committed at or after a position.
    ///
    /// @param notBefore keeps out the positions of an earlier server
    public static long timeBefore(TableVersion log, long position, long notBefore) {
        AtomicLong time = new AtomicLong(ColumnLayout.TIME.base().lastStop());
        Scans.forEach(
                log,
                List.of(LogRows.EVENT_TIME),
                List.of(
                        Scans.call(
                                "greaterOrEquals",
                                LogRows.LSN,
                                Literal.of(DataType.UINT64, position)),
                        Scans.call(
                                "greaterOrEquals",
                                LogRows.EVENT_TIME,
                                Literal.of(LogRows.EVENT_TIME.type(), notBefore))),
                (_, rows) ->
                        time.accumulateAndGet(
                                Extremes.min(
                                                ((LongVector) rows.column(LogRows.EVENT_TIME.id()))
                                                        .values(),
                                                rows.size())
                                        - 1,
                                Math::min));
        return time.get();
    }
}
