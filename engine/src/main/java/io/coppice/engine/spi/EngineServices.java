package io.coppice.engine.spi;

import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Store;
import io.coppice.storage.transfer.Detached;

/// What an [Extension] is given for its own work outside any statement.
public interface EngineServices {

    Store store();

    Detached detached();

    /// Throws if a [TableProvider] lets nothing else change the table.
    void checkChange(TableDefinition table);

    /// The materialized views that follow a capture.
    ViewUpkeep viewsOver(String capture);
}
