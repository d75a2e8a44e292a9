package io.coppice.postgres.query;

import io.coppice.postgres.catalog.ConnectedClient;
import io.coppice.postgres.session.Transactions;
import io.coppice.postgres.wire.ServerLimits;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/// A connection's portals and cursors, which end with the transaction or the savepoint that they
/// were opened in.
final class OpenQueries implements Transactions.Portals {
    final Named<Portal> portals;
    final Named<Cursor> cursors;

    private final Map<Object, Long> numbers = new WeakHashMap<>();
    private long opened;

    OpenQueries(ServerLimits limits) {
        portals = Named.portals(limits);
        cursors = Named.cursors(limits);
    }

    /// Notes a portal or a cursor of the current transaction.
    <T> T opening(T query) {
        numbers.put(query, ++opened);
        return query;
    }

    @Override
    public long opened() {
        return opened;
    }

    @Override
    public void closeAfter(long count) {
        portals.removeIf(portal -> numbers.getOrDefault(portal, 0L) > count);
        cursors.removeIf(cursor -> numbers.getOrDefault(cursor, 0L) > count);
    }

    @Override
    public void end(boolean committed) {
        portals.clear();
        cursors.removeIf(cursor ->
                !cursor.declaration().holds() || (!committed && numbers.containsKey(cursor)));
        numbers.clear();
    }

    List<ConnectedClient.OpenCursor> listed() {
        return cursors.listed((name, cursor) ->
                new ConnectedClient.OpenCursor(
                        name,
                        cursor.sql(),
                        cursor.declaration().holds(),
                        cursor.declaration().binary(),
                        cursor.declaration().scrolls()));
    }

    void clear() {
        portals.clear();
        cursors.clear();
    }
}
