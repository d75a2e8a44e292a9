package io.coppice.capture.follow;

import io.coppice.capture.mirror.StoredTables;
import io.coppice.capture.state.CaptureState;
import io.coppice.core.error.CoppiceException;
import java.util.function.Supplier;

/// One table's stored rows could not be changed, for a reason that another try would not mend.
final class TableFailure extends RuntimeException {
    private final String table;

    private TableFailure(String table, CoppiceException cause) {
        super(cause.getMessage(), cause);
        this.table = table;
    }

    /// Has the table copied again.
    void loseTable(Capture capture) {
        capture.edit((state, transaction) ->
                CaptureState.save(
                        transaction,
                        capture.name(),
                        state.table(table)
                                .orElseThrow(() -> this)
                                .lostAt(
                                        state.checkpoint().verified() + 1,
                                        String.valueOf(getMessage()))));
    }

    static <T> T attributing(Tracked tracked, Supplier<T> work) {
        try {
            return work.get();
        } catch (CoppiceException failure) {
            throw StoredTables.isDamage(failure)
                    ? new TableFailure(tracked.table().name(), failure)
                    : failure;
        }
    }
}
