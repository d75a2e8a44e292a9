package io.coppice.capture.source;

import java.util.Optional;

/// A capture's replication slot.
public record Slot(SourceConnection source, Footprint footprint) {
    private static final int ATTEMPTS = 100;

    /// From this version on, a standby can keep a copy of a slot.
    private static final int HAS_FAILOVER = 17;

    /// The slot at one moment.
    ///
    /// @param written how far the source has flushed its log
    /// @param walStatus `reserved`, `extended`, `unreserved` or `lost`
    /// @param safeBytes how much more may be written before the slot is lost, or -1 if there is no
    ///   limit
    /// @param invalidation why the source has given it up, in the source's word, or empty
    public record Status(
            long confirmed,
            long written,
            long retainedBytes,
            String walStatus,
            long safeBytes,
            String invalidation) {}

    /// Waits for the transactions that are writing, and returns the position from which the slot
    /// decodes.
    public long create() {
        try {
            return Lsn.parse(
                    source.value(
                            "SELECT lsn FROM pg_create_logical_replication_slot(?, ?"
                                    + (source.isAtLeast(HAS_FAILOVER)
                                            ? ", failover => true)"
                                            : ")"),
                            footprint.slot(),
                            footprint.plugin().title()));
        } catch (SourceException failure) {
            if (lacksPlugin(failure)) {
                throw new MissingPluginException(footprint.plugin(), failure);
            }
            throw failure;
        }
    }

    private boolean lacksPlugin(SourceException failure) {
        return failure.getMessage().contains(footprint.plugin().title() + "\"");
    }

    /// Has the slot decode with the footprint's plugin from where it stands. A cut at any step is
    /// mended by the next call.
    ///
    /// @return false if the source lacks that plugin
    public boolean changePlugin() {
        String name = footprint.slot();
        String spare = name + "_next";
        if (source.holds(
                "EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ? AND plugin <> ? AND wal_status <> 'lost')",
                name,
                footprint.plugin().title())) {
            drop(spare);
            try {
                source.rows(
                        "SELECT pg_copy_logical_replication_slot(?, ?, false, ?)",
                        name,
                        spare,
                        footprint.plugin().title());
            } catch (SourceException failure) {
                if (lacksPlugin(failure)) {
                    return false;
                }
                throw failure;
            }
            drop(name);
        }
        source.rows(
                "SELECT pg_copy_logical_replication_slot(slot_name, ?::name) FROM pg_replication_slots WHERE slot_name = ? AND NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ?)",
                name,
                spare,
                name);
        drop(spare);
        return true;
    }

    /// Makes this slot a copy of another, which is left as it is and may be in use. Nothing happens
    /// if this one exists, or if the other is gone or lost.
    public void copyFrom(String other) {
        source.rows(
                "SELECT pg_copy_logical_replication_slot(slot_name, ?::name, false) FROM pg_replication_slots"
                        + " WHERE slot_name = ? AND database = current_database() AND wal_status <> 'lost'"
                        + " AND NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ?)",
                footprint.slot(),
                other,
                footprint.slot());
        allowFailover();
    }

    /// Waits for the transactions that are writing now, as [#create()] does.
    public void awaitWriters(Runnable checkAlive) {
        String newest = source.value("SELECT pg_current_xact_id()");
        while (source.holds("pg_snapshot_xmin(pg_current_snapshot()) < ?::xid8", newest)) {
            checkAlive.run();
            source.execute("SELECT pg_sleep(0.05)");
        }
    }

    /// Lets standbys keep a copy of a slot that was made without that.
    public void allowFailover() {
        if (source.isAtLeast(HAS_FAILOVER)
                && source.holds(
                        "EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ? AND NOT failover AND NOT active AND wal_status <> 'lost')",
                        footprint.slot())) {
            try (SourceConnection replication = SourceConnection.forReplication(source.url())) {
                replication.execute(
                        "ALTER_REPLICATION_SLOT " + footprint.slot() + " (FAILOVER true)");
            }
        }
    }

    public Optional<Status> status() {
        return source
                .rows(
                        """
                        SELECT coalesce(confirmed_flush_lsn, '0/0'), pg_current_wal_flush_lsn(), coalesce(pg_current_wal_flush_lsn() - restart_lsn, 0),
                               wal_status, coalesce(greatest(safe_wal_size, 0 * safe_wal_size), -1),
                               coalesce(to_jsonb(s) ->> 'invalidation_reason', CASE wal_status WHEN 'lost' THEN 'wal_removed' END)
                        FROM pg_replication_slots s WHERE slot_name = ? AND database = current_database()\
                        """,
                        footprint.slot())
                .stream()
                .map(row ->
                        new Status(
                                Lsn.parse(row.get(0)),
                                Lsn.parse(row.get(1)),
                                Long.parseLong(row.get(2)),
                                row.get(3),
                                Long.parseLong(row.get(4)),
                                row.get(5)))
                .findAny();
    }

    /// Why the slot cannot give every change from a position on, if it cannot. PostgreSQL would
    /// skip ahead without a word.
    public Optional<String> gapAfter(long position) {
        Status status = status().orElse(null);
        String slot = "The slot " + footprint.slot();
        if (status == null) {
            return Optional.of(slot + " is gone");
        }
        if (!status.invalidation.isEmpty()) {
            return Optional.of(
                    slot
                            + " is lost: "
                            + switch (status.invalidation) {
                                case "wal_removed" ->
                                        "the source removed WAL that it needed, as max_slot_wal_keep_size allows";
                                case "idle_timeout" ->
                                        "it was not in use for longer than idle_replication_slot_timeout allows";
                                default -> "the source gives the reason " + status.invalidation;
                            });
        }
        return status.confirmed > position
                ? Optional.of(
                        slot
                                + " was advanced or created again, and starts at "
                                + Lsn.text(status.confirmed))
                : Optional.empty();
    }

    /// Whether some process is reading it.
    public boolean isActive() {
        return source.holds(
                "EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ? AND active)",
                footprint.slot());
    }

    /// How far the source has written its log, flushed or not.
    public long inserted() {
        return Lsn.parse(source.value("SELECT pg_current_wal_insert_lsn()"));
    }

    /// Whether the source would take the slot's reader for a synchronous standby, as soon as it
    /// confirmed a position.
    public boolean wouldBeSynchronous() {
        return source.holds(
                "current_setting('synchronous_standby_names') ~* ?",
                "\\*|\\m" + SourceConnection.APPLICATION + "\\M");
    }

    /// Commits an empty message, and returns its position. Whatever was committed before lies
    /// before it, and is flushed.
    public long mark() {
        return Lsn.parse(
                source.value(
                        "SELECT pg_logical_emit_message(true, ?, '')", footprint.slot() + ".mark"));
    }

    /// Confirms a position without a stream. Nothing may be reading the slot.
    public void advance(long position) {
        whenFree(() ->
                source.rows(
                        "SELECT pg_replication_slot_advance(slot_name, ?::pg_lsn) FROM pg_replication_slots WHERE slot_name = ? AND confirmed_flush_lsn <= ?::pg_lsn",
                        Lsn.text(position),
                        footprint.slot(),
                        Lsn.text(position)));
    }

    /// Drops the slot, and ends the session that reads it.
    public void drop() {
        drop(footprint.slot());
        drop(footprint.slot() + "_next");
    }

    private void drop(String slot) {
        whenFree(() -> {
            source.rows(
                    "SELECT pg_terminate_backend(pid) FROM pg_replication_slots JOIN pg_stat_activity ON pid = active_pid WHERE slot_name = ? AND database = current_database() AND usename = session_user",
                    slot);
            source.rows(
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()",
                    slot);
        });
    }

    /// The sender of a stream that was just closed takes a moment to end.
    private void whenFree(Runnable step) {
        for (int attempt = 1; ; attempt++) {
            try {
                step.run();
                return;
            } catch (SourceException failure) {
                if (!failure.isInUse() || attempt == ATTEMPTS) {
                    throw failure;
                }
                source.execute("SELECT pg_sleep(0.1)");
            }
        }
    }
}
