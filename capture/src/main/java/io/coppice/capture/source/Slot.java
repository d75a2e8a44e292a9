package io.coppice.capture.source;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.Optional;

/// A capture's replication slot.
public record Slot(SourceConnection source, Footprint footprint) {
    private static final int DROP_ATTEMPTS = 100;

    /// The slot at one moment.
    ///
    /// @param written how far the source has flushed its log
    /// @param walStatus `reserved`, `extended`, `unreserved` or `lost`
    /// @param safeBytes how much more may be written before the slot is lost, or -1 if there is no
    ///   limit
    public record Status(
            long confirmed, long written, long retainedBytes, String walStatus, long safeBytes) {}

    /// Waits for the transactions that are writing, and returns the position from which the slot
    /// decodes.
    public long create() {
        try {
            return Lsn.parse(
                    source.value(
                            "SELECT lsn FROM pg_create_logical_replication_slot(?, ?)",
                            footprint.name(),
                            footprint.plugin().title()));
        } catch (SourceException failure) {
            if (failure.getMessage().contains("\"wal2json\"")) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        failure.getMessage().replaceFirst("\\.?$", ". ")
                                + "The setting plugin needs wal2json installed and allowed on the source",
                        failure);
            }
            throw failure;
        }
    }

    public Optional<Status> status() {
        return source
                .rows(
                        """
                        SELECT coalesce(confirmed_flush_lsn, '0/0'), pg_current_wal_flush_lsn(), coalesce(pg_current_wal_flush_lsn() - restart_lsn, 0),
                               wal_status, coalesce(greatest(safe_wal_size, 0 * safe_wal_size), -1)
                        FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()\
                        """,
                        footprint.name())
                .stream()
                .map(row ->
                        new Status(
                                Lsn.parse(row.get(0)),
                                Lsn.parse(row.get(1)),
                                Long.parseLong(row.get(2)),
                                row.get(3),
                                Long.parseLong(row.get(4))))
                .findAny();
    }

    /// Tells this database of this cluster from all others.
    public String serverIdentity() {
        try (SourceConnection replication = SourceConnection.forReplication(source.url())) {
            return replication.value("IDENTIFY_SYSTEM")
                    + "/"
                    + source.value(
                            "SELECT oid FROM pg_database WHERE datname = current_database()");
        }
    }

    /// Why the slot cannot give every change from a position on, if it cannot. PostgreSQL would
    /// skip ahead without a word.
    public Optional<String> gapAfter(long position) {
        Status status = status().orElse(null);
        String slot = "The slot " + footprint.name();
        if (status == null) {
            return Optional.of(slot + " is gone");
        }
        if (status.walStatus.equals("lost")) {
            return Optional.of(
                    slot
                            + " is lost: the source removed WAL that it needed, as max_slot_wal_keep_size allows");
        }
        if (status.confirmed > position) {
            return Optional.of(
                    slot
                            + " was advanced or created again, and starts at "
                            + Lsn.text(status.confirmed));
        }
        return status.written < position
                ? Optional.of(
                        "The source's log ends at "
                                + Lsn.text(status.written)
                                + ", as after a restore from a backup")
                : Optional.empty();
    }

    /// Commits an empty message, and returns its position. Whatever was committed before lies
    /// before it, and is flushed.
    public long mark() {
        return Lsn.parse(
                source.value(
                        "SELECT pg_logical_emit_message(true, ?, '')", footprint.name() + ".mark"));
    }

    public void drop() {
        for (int attempt = 1; ; attempt++) {
            try {
                source.rows(
                        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?",
                        footprint.name());
                return;
            } catch (SourceException failure) {
                // The sender of a stream that was just closed takes a moment to end.
                if (!failure.isInUse() || attempt == DROP_ATTEMPTS) {
                    throw failure;
                }
                source.execute("SELECT pg_sleep(0.1)");
            }
        }
    }
}
