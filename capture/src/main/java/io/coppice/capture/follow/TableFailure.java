package io.coppice.capture.follow;

import io.coppice.capture.mirror.StoredTables;
import io.coppice.core.error.CoppiceException;
import java.util.function.Supplier;

/// One table's stored rows could not be changed, for a reason that another try would not mend.
final class TableFailure extends RuntimeException {
    private final String table;

    private TableFailure(String table, CoppiceException cause) {
        super(cause.getMessage(), cause);
        this.table = table;
    }

    String table() {
        return table;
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
