package io.coppice.capture.source;

import java.util.List;

/// The source as it was at one position of its log: with every transaction whose commit lies before
/// it, and no other.
public final class SourceSnapshot implements AutoCloseable {
    private final Connections connections;
    private final SourceConnection holder;
    private final String name;
    private final long position;
    private final long time;

    /// Only a new slot ties a snapshot to a position. It is a temporary one, and goes as soon as
    /// the snapshot is imported.
    public SourceSnapshot(Connections connections, Footprint footprint) {
        this.connections = connections;
        holder = connections.open();
        try (SourceConnection replication = connections.forReplication()) {
            String slot = footprint.name() + "_" + Footprint.randomHex(4);
            List<String> created =
                    replication
                            .rows(
                                    "CREATE_REPLICATION_SLOT "
                                            + slot
                                            + " TEMPORARY LOGICAL pgoutput EXPORT_SNAPSHOT")
                            .getFirst();
            position = Lsn.parse(created.get(1));
            adopt(holder, created.get(2));
            name = holder.value("SELECT pg_export_snapshot()");
            time = holder.now();
            replication.execute("DROP_REPLICATION_SLOT " + slot);
        } catch (RuntimeException failure) {
            holder.close();
            throw failure;
        }
    }

    private static void adopt(SourceConnection connection, String snapshot) {
        connection.execute(
                "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT '"
                        + snapshot.replace("'", "''")
                        + "'");
    }

    public long position() {
        return position;
    }

    /// The source's clock just after the snapshot was taken.
    public long time() {
        return time;
    }

    /// A session in this snapshot, for the thread that took it.
    public SourceConnection holder() {
        return holder;
    }

    /// The catalog's estimate, or 0 if it has none.
    public long expectedRows(SourceTable table) {
        return Long.parseLong(
                holder.value(
                        "SELECT coalesce(sum(greatest(reltuples, 0)::int8), 0) FROM pg_class WHERE oid = ANY (?::oid[])",
                        SourceCatalog.array(table.leaves().stream().map(SourceTable.Leaf::oid))));
    }

    /// Another session in this snapshot.
    public SourceConnection open() {
        SourceConnection connection = connections.open();
        try {
            adopt(connection, name);
            return connection;
        } catch (RuntimeException failure) {
            connection.close();
            throw failure;
        }
    }

    @Override
    public void close() {
        holder.close();
    }
}
