package io.coppice.capture.source;

import io.coppice.capture.value.TextForm;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// Finds all that stands in a capture's way, before anything is created.
public final class SourceChecks {
    private static final int OLDEST_VERSION = 14;

    private final SourceConnection source;
    private final Footprint footprint;
    private final String role;
    private final List<String> obstacles = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    /// The outcome of one check of the server.
    ///
    /// @param found what the server has, in words
    /// @param remedy what to do if it has not passed
    public record Finding(String subject, String found, boolean passed, String remedy) {}

    public SourceChecks(SourceConnection source, Footprint footprint) {
        this.source = source;
        this.footprint = footprint;
        role = source.value("SELECT quote_ident(current_user)");
    }

    /// Checks the server's settings and the role's attributes.
    public SourceChecks server() {
        require(
                "version",
                "PostgreSQL " + source.value("SHOW server_version"),
                isVersionKnown(),
                "Upgrade PostgreSQL to version " + OLDEST_VERSION + " or later");
        boolean isPrimary = source.holds("NOT pg_is_in_recovery()");
        require(
                "primary",
                isPrimary ? "It takes writes" : "It is in recovery",
                isPrimary,
                "The server is a standby: connect to the primary");
        String level = source.value("SHOW wal_level");
        require(
                "wal_level",
                level,
                level.equals("logical"),
                "Run ALTER SYSTEM SET wal_level = logical, and restart PostgreSQL");
        requireRoom(
                "max_replication_slots",
                "pg_replication_slots WHERE slot_name <> '" + footprint.name() + "'");
        requireRoom("max_wal_senders", "pg_stat_replication");
        // Managed services grant replication through a role of their own.
        boolean replicates =
                source.holds(
                        "SELECT bool_or((rolname = current_user AND (rolsuper OR rolreplication)) OR (rolname = 'rds_replication' AND pg_has_role(oid, 'member'))) FROM pg_roles");
        require(
                "role",
                role + (replicates ? " may" : " may not") + " replicate",
                replicates,
                "Run ALTER ROLE " + role + " REPLICATION");
        if (footprint.plugin().publishes() || footprint.tracksActor()) {
            require(
                    "database",
                    "The capture needs CREATE on it",
                    source.holds("has_database_privilege(current_database(), 'CREATE')"),
                    "Run GRANT CREATE ON DATABASE "
                            + source.value("SELECT quote_ident(current_database())")
                            + " TO "
                            + role);
        }
        if (footprint.plugin() == Plugin.WAL2JSON) {
            require(
                    "encoding",
                    source.value("SHOW server_encoding"),
                    source.holds("current_setting('server_encoding') = 'UTF8'"),
                    "wal2json needs a database in UTF8: leave out the setting plugin");
        }
        return this;
    }

    public boolean isVersionKnown() {
        return source.holds(
                "current_setting('server_version_num')::int >= " + OLDEST_VERSION * 10_000);
    }

    /// What [#server] has found.
    public List<Finding> findings() {
        return findings;
    }

    private void require(String subject, String found, boolean passed, String remedy) {
        findings.add(new Finding(subject, found, passed, remedy));
        if (!passed) {
            obstacles.add(remedy);
        }
    }

    /// A capture takes one slot and one sender, and another of each for a moment before a copy.
    private void requireRoom(String setting, String used) {
        int taken = Integer.parseInt(source.value("SELECT count(*) FROM " + used));
        int most = Integer.parseInt(source.value("SHOW " + setting));
        int needed = taken + 2;
        require(
                setting,
                (most - taken) + " of " + most + " are free, and a capture needs 2",
                most >= needed,
                "Run ALTER SYSTEM SET " + setting + " = " + needed + ", and restart PostgreSQL");
    }

    /// Checks the role's rights on tables.
    public SourceChecks tables(List<SourceTable> tables) {
        remediesByLeaf(tables).values().stream()
                .flatMap(List::stream)
                .distinct()
                .forEach(obstacles::add);
        return this;
    }

    /// The OIDs of the leaves that the role can give a replica identity.
    public Set<Long> alterableLeaves(List<SourceTable> tables) {
        return source
                .rows(
                        "SELECT oid FROM pg_class WHERE oid = ANY (?::oid[]) AND pg_has_role(relowner, 'USAGE') AND has_database_privilege(current_database(), 'CREATE')",
                        leavesOf(tables))
                .stream()
                .map(row -> Long.valueOf(row.getFirst()))
                .collect(Collectors.toSet());
    }

    private static String leavesOf(List<SourceTable> tables) {
        return SourceCatalog.array(
                tables.stream()
                        .flatMap(table -> table.leaves().stream())
                        .map(SourceTable.Leaf::oid));
    }

    /// By the OID of each leaf, what must be done before the role can follow it.
    public Map<Long, List<String>> remediesByLeaf(List<SourceTable> tables) {
        Map<Long, List<String>> byLeaf = new LinkedHashMap<>();
        for (List<String> row :
                source.rows(
                        """
                        SELECT c.oid::regclass, c.relnamespace::regnamespace, c.relowner::regrole, has_schema_privilege(c.relnamespace, 'USAGE')::int,
                               has_table_privilege(c.oid, 'SELECT')::int, pg_has_role(c.relowner, 'USAGE')::int, has_table_privilege(c.oid, 'TRIGGER')::int,
                               row_security_active(c.oid)::int, r.rolsuper::int, c.oid
                        FROM pg_class c JOIN pg_roles r ON r.oid = c.relowner WHERE c.oid = ANY (?::oid[]) ORDER BY c.oid\
                        """,
                        leavesOf(tables))) {
            List<String> remedies = new ArrayList<>();
            byLeaf.put(Long.valueOf(row.get(9)), remedies);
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
        return byLeaf;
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
