package io.coppice.capture.undo;

import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.Coverage;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The undoing of what happened to some tables after one time, up to and with another. It is exact,
/// or it is refused.
final class Undo {
    private final CaptureState state;
    private final List<FollowedTable> tables;
    private final Set<Long> oids;
    private final long after;
    private final long last;
    private final Runnable checkAlive;
    private final long mostBytes;
    private long bytes;

    /// @param mostBytes the memory that the rows may take
    Undo(
            CaptureState state,
            List<FollowedTable> tables,
            long after,
            long last,
            long mostBytes,
            Runnable checkAlive) {
        this.state = state;
        this.tables = tables;
        this.after = after;
        this.last = last;
        this.mostBytes = mostBytes;
        this.checkAlive = checkAlive;
        oids = tables.stream().map(table -> table.source().oid()).collect(Collectors.toSet());
    }

    CaptureState state() {
        return state;
    }

    long after() {
        return after;
    }

    long last() {
        return last;
    }

    void checkAlive() {
        checkAlive.run();
    }

    /// @param filters give the condition that a table's row must have met at either time, if any
    List<String> script(String title, Function<FollowedTable, @Nullable Expression> filters) {
        for (FollowedTable table : tables) {
            Optional<String> obstacle = lackOfRows(table).or(() -> lackOfColumns(table));
            if (obstacle.isPresent()) {
                throw refusal(table, obstacle.get());
            }
        }
        return UndoScript.lines(
                title,
                tables.stream()
                        .map(table -> new Difference(this, table, filters.apply(table)).find())
                        .toList());
    }

    private Optional<String> lackOfRows(FollowedTable table) {
        Coverage coverage = table.coverage();
        if (table.status() != FollowedTable.Status.FOLLOWED) {
            return Optional.of(
                    table.status() == FollowedTable.Status.DROPPED
                            ? "the source has dropped it"
                            : "it is not followed at present");
        }
        if (table.awaitsCopy()) {
            return Optional.of("it awaits a copy (" + coverage.gaps().getLast().cause() + ")");
        }
        if (after < coverage.since()) {
            return Optional.of("its history begins only at " + Coverage.text(coverage.since()));
        }
        if (after < state.definition().forgottenBefore(SourceTransaction.now())) {
            return Optional.of("history_retention has removed versions of that time");
        }
        if (!table.stored().layout().isStamped()) {
            return Optional.of("its history is from an earlier release");
        }
        return state.damage(table)
                .map(damage -> "it is not whole since its directory was repaired: " + damage)
                .or(() ->
                        coverage.gapAt(after)
                                .or(() -> coverage.gapAt(last))
                                .map(gap -> "its history has a gap " + gap))
                .or(() -> state.erased(table).cause(after, last));
    }

    private Optional<String> lackOfColumns(FollowedTable table) {
        for (SourceTable.Attribute column : table.source().columns()) {
            if (!column.generated() && !table.choice().stores(column)) {
                return Optional.of("the capture leaves out its column " + column.name());
            }
        }
        ColumnLayout layout = table.stored().layout();
        for (ColumnLayout.Held column : layout.columns()) {
            if (column.hasEnded() && column.life().until() > after) {
                return Optional.of(
                        "its column "
                                + column.name()
                                + (layout.isReplaced(column)
                                        ? " got another type at "
                                        : " was dropped at ")
                                + Coverage.text(column.life().until()));
            }
            if (column.life().since() > after) {
                return Optional.of(
                        "its column "
                                + column.name()
                                + " was added at "
                                + Coverage.text(column.life().since()));
            }
        }
        return Optional.empty();
    }

    /// Throws unless a row of a table that lay in some partition or child can be put back there.
    void checkLeaf(FollowedTable table, long oid) {
        SourceTable source = table.source();
        if (oid == 0 || oid == source.oid()) {
            return;
        }
        SourceTable.Leaf leaf =
                source.leaf(oid)
                        .orElseThrow(() ->
                                refusal(
                                        table,
                                        "some of the rows were in a partition or a child that it no longer has"));
        if (!source.partitioned() && !oids.contains(oid)) {
            throw refusal(
                    table,
                    "some of the rows are in "
                            + leaf.name()
                            + ", which inherits from it and is not followed");
        }
    }

    /// Counts memory that is kept until the script is written.
    void hold(long more) {
        bytes += more;
        if (bytes > mostBytes) {
            throw new CoppiceException(
                    ErrorCode.MEMORY_LIMIT_EXCEEDED,
                    "The rows to undo take more than "
                            + (mostBytes >> 20)
                            + " MiB. Undo fewer tables at a time, or give Coppice more memory");
        }
    }

    CoppiceException refusal(FollowedTable table, String cause) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                "The rows of "
                        + state.database()
                        + "."
                        + table.name()
                        + " cannot be put back exactly: "
                        + cause);
    }
}
