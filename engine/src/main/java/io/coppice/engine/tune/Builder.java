package io.coppice.engine.tune;

import io.coppice.storage.part.DiskPart;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.util.function.BooleanSupplier;

/// Builds one structure for one committed part.
///
/// Each step has a snapshot of its own. So a slow build keeps no file alive that a merge or an
/// erasure has removed, and it ends as soon as its own part goes.
record Builder(Store store) {
    /// @param goOn runs between steps, and may pause
    void build(long tableId, long partId, Structure structure, BooleanSupplier goOn) {
        Structure.Build build = null;
        try {
            do {
                try (Transaction reading = store.begin()) {
                    TableVersion table = reading.snapshot().table(tableId);
                    if (table == null
                            || !(table.part(partId) instanceof DiskPart part)
                            || !structure.fits(table.schema())) {
                        return;
                    }
                    build = build != null ? build : structure.start(store, table, part);
                    if (!build.step()) {
                        return;
                    }
                }
            } while (goOn.getAsBoolean());
        } finally {
            if (build != null) {
                build.close();
            }
        }
    }
}
