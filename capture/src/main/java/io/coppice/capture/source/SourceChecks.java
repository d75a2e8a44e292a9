package io.coppice.capture.source;

import io.coppice.capture.value.TextForm;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/// Finds all that stands in a capture's way, before anything is created.
public final class SourceChecks {
    private static final int OLDEST_VERSION = 14;

    private final SourceConnection source;
    private final Footprint footprint;
    private final String role;
    private final List<String> obstacles = new ArrayList<>();

    public SourceChecks(SourceConnection source, Footprint footprint) {
        this.source = source;
        this.footprint = footprint;
        role = source.value("SELECT quote_ident(current_user)");
    }

    /// Checks the server's settings and the role's attributes.
    public SourceChecks server() {
        require(
                "current_setting('server_version_num')::int >= " + OLDEST_VERSION * 10_000,
                "Upgrade PostgreSQL to version " + OLDEST_VERSION + " or later");
        require("NOT pg_is_in_recovery()", "The server is a standby: connect to the primary");
        require(
                "current_setting('wal_level') = 'logical'",
                "Run ALTER SYSTEM SET wal_level = logical, and restart PostgreSQL");
        requireRoom(
                "max_replication_slots",
                "pg_replication_slots WHERE slot_name <> '" + footprint.name() + "'");
        requireRoom("max_wal_senders", "pg_stat_replication");
        // Managed services grant replication through a role of their own.
        require(
                "SELECT bool_or((rolname = current_user AND (rolsuper OR rolreplication)) OR (rolname = 'rds_replication' AND pg_has_role(oid, 'member'))) FROM pg_roles",
                "Run ALTER ROLE " + role + " REPLICATION");
        if (footprint.plugin().publishes() || footprint.tracksActor()) {
            require(
                    "has_database_privilege(current_database(), 'CREATE')",
                    "Run GRANT CREATE ON DATABASE "
                            + source.value("SELECT quote_ident(current_database())")
                            + " TO "
                            + role);
        }
        if (footprint.plugin() == Plugin.WAL2JSON) {
            require(
                    "current_setting('server_encoding') = 'UTF8'",
                    "wal2json needs a database in UTF8: leave out the setting plugin");
        }
        return this;
    }

    private void require(String condition, String remedy) {
        if (!source.holds(condition)) {
            obstacles.add(remedy);
        }
    }

    /// A capture takes one slot and one sender, and another of each for a moment before a copy.
    private void requireRoom(String setting, String used) {
        int needed = Integer.parseInt(source.value("SELECT count(*) + 2 FROM " + used));
        require(
                "current_setting('" + setting + "')::int >= " + needed,
                "Run ALTER SYSTEM SET " + setting + " = " + needed + ", and restart PostgreSQL");
    }

    /// Checks the role's rights on tables.
    public SourceChecks tables(List<SourceTable> tables) {
        Set<String> remedies = new LinkedHashSet<>();
        for (List<String> row :
                source.rows(
                        """
                        SELECT c.oid::regclass, c.relnamespace::regnamespace, c.relowner::regrole, has_schema_privilege(c.relnamespace, 'USAGE')::int,
                               has_table_privilege(c.oid, 'SELECT')::int, pg_has_role(c.relowner, 'USAGE')::int, has_table_privilege(c.oid, 'TRIGGER')::int,
                               row_security_active(c.oid)::int, r.rolsuper::int
                        FROM pg_class c JOIN pg_roles r ON r.oid = c.relowner WHERE c.oid = ANY (?::oid[]) ORDER BY c.oid\
                        """,
                        SourceCatalog.array(
                                tables.stream()
                                        .flatMap(table -> table.leaves().stream())
                                        .map(SourceTable.Leaf::oid)))) {
            String table = row.get(0);
            if (row.get(3).equals("0")) {
                remedies.add("Run GRANT USAGE ON SCHEMA " + row.get(1) + " TO " + role);
            }
            if (row.get(5).equals("0") && footprint.plugin().publishes()) {
                remedies.add(
                        "Only a table's owner can publish it: run "
                                + (row.get(8).equals("1")
                                        ? "ALTER TABLE " + table + " OWNER TO "
                                        : "GRANT " + row.get(2) + " TO ")
                                + role);
            } else if (row.get(4).equals("0")
                    || (row.get(6).equals("0") && footprint.tracksActor())) {
                remedies.add(
                        "Run GRANT SELECT"
                                + (footprint.tracksActor() ? ", TRIGGER" : "")
                                + " ON "
                                + table
                                + " TO "
                                + role);
            }
            if (row.get(7).equals("1")) {
                remedies.add(
                        "Row security would hide rows of "
                                + table
                                + ": run ALTER ROLE "
                                + role
                                + " BYPASSRLS");
            }
        }
        obstacles.addAll(remedies);
        return this;
    }

    /// Throws if any check failed, with every remedy.
    public void finish() {
        if (!obstacles.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The source "
                            + source.url()
                            + " is not ready, and nothing was changed on it. "
                            + String.join(". ", obstacles));
        }
    }

    /// What a user should know about the server, though a capture works.
    public List<String> warnings() {
        return source.holds("current_setting('max_slot_wal_keep_size') = '-1'")
                ? List.of(
                        "Nothing limits the WAL that the slot holds while Coppice is not running, so the source's disk can fill. To limit it: ALTER SYSTEM SET max_slot_wal_keep_size = '20GB'; SELECT pg_reload_conf()")
                : List.of();
    }

    /// What will not be followed of a table.
    public static List<String> warnings(SourceTable table, Plugin plugin) {
        List<String> warnings = new ArrayList<>();

        for (SourceTable.Attribute column : table.columns()) {
            TextForm form = column.type().outerForm();
            if (plugin == Plugin.WAL2JSON && form.isNumber() && !form.isInteger()) {
                warnings.add(
                        "wal2json sends NaN and infinity in the column "
                                + column.name()
                                + " of "
                                + table.name()
                                + " as NULL. The other plugins keep them");
            }
        }
        return warnings;
    }
}
