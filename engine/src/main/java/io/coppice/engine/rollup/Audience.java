package io.coppice.engine.rollup;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.Rights;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.relation.GuardedTables;
import io.coppice.storage.schema.TableDefinition;

/// A user of a view, and what that user may be told of the tables behind it.
record Audience(Rights reader, TableDefinition view) {
    /// An error may quote rows that the view does not show.
    boolean mayKnowCauses() {
        return reader.isAdmin() || reader.user().equals(Declarations.definer(view));
    }

    CoppiceException explained(CoppiceException failure) {
        if (failure.code() == ErrorCode.QUERY_WAS_CANCELLED
                || failure.code() == ErrorCode.TOO_DEEP_SUBQUERIES) {
            return failure;
        }
        return mayKnowCauses()
                ? new CoppiceException(
                        failure.code(),
                        "In the materialized view "
                                + view.qualifiedName()
                                + ": "
                                + failure.getMessage(),
                        failure)
                : GuardedTables.masked(failure, view);
    }
}
