package io.coppice.postgres.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// What the catalog knows of a client of the PostgreSQL port.
public interface ConnectedClient {
    record OpenCursor(
            String name, String statement, boolean holds, boolean binary, boolean scrolls) {}

    record PreparedStatement(
            String name, String statement, List<Integer> parameterTypes, boolean fromSql) {}

    List<OpenCursor> cursors();

    List<PreparedStatement> preparedStatements();

    /// Does what SET does, and gives the new value.
    ///
    /// @param value null for the one that the connection began with
    /// @param local whether it lasts only until the transaction ends
    String setVariable(String name, @Nullable String value, boolean local);
}
