package io.coppice.capture.undo;

import io.coppice.capture.change.LogRows;
import io.coppice.capture.mirror.Versions;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Coverage;
import io.coppice.capture.state.FollowedTable;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.table.TableVersion;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/// Finds a transaction of the source by its id. PostgreSQL uses an id again after four billion
/// transactions, so what names one for good is its commit time.
final class Commits {
    /// A transaction, and the tables that it has changed or may have.
    record Commit(long time, List<FollowedTable> tables) {}

    private Commits() {}

    /// @param time of the commit, if the user has given it
    static Commit find(CaptureState state, long xid, OptionalLong time) {
        TableVersion log = state.snapshot().table(state.database(), LogRows.TABLE);
        SortedMap<Long, Set<Long>> tableIds = new TreeMap<>();
        if (log != null) {
            Versions.readLogged(
                    log,
                    xid,
                    (at, table) -> tableIds.computeIfAbsent(at, _ -> new HashSet<>()).add(table));
        }
        // The log may be kept for less time than the history, or for more.
        for (FollowedTable table : state.tables()) {
            Versions.readTimes(
                    state.snapshot(),
                    table.stored(),
                    xid,
                    at -> tableIds.computeIfAbsent(at, _ -> new HashSet<>()).add(table.id()));
        }
        time.ifPresent(wanted -> tableIds.keySet().retainAll(Set.of(wanted)));
        if (tableIds.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The capture "
                            + state.database()
                            + " has no change of a transaction "
                            + xid
                            + (time.isPresent()
                                    ? " that committed at " + Coverage.text(time.getAsLong())
                                    : "")
                            + ". Take the id from changes(), _xid or _changes: a row's xmin may be that of a savepoint");
        }
        if (tableIds.size() > 1) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Several transactions have had the id "
                            + xid
                            + ". Give the commit time of one as the third argument: "
                            + tableIds.keySet().stream()
                                    .map(Coverage::text)
                                    .collect(Collectors.joining(", ")));
        }
        Map.Entry<Long, Set<Long>> found = tableIds.firstEntry();
        long at = found.getKey();
        return new Commit(
                at,
                state.tables().stream()
                        .filter(table ->
                                found.getValue().contains(table.id())
                                        || state.erased(table).cause(at - 1, at).isPresent())
                        .toList());
    }
}
