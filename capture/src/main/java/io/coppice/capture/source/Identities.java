package io.coppice.capture.source;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/// The tables that a capture has given `REPLICA IDENTITY FULL`, because the stream could not tell
/// which row their updates and deletes are about. `identity.sql` has the functions, which the event
/// trigger calls too.
public record Identities(SourceConnection source, Footprint footprint) {
    /// How a table's updates and deletes can come to be followed.
    public static String remedy(SourceTable table) {
        SourceTable.Leaf leaf = table.unidentified().getFirst();
        return leaf.name()
                + " has no replica identity that tells its rows apart here, so its updates and deletes cannot be followed."
                + " Give it a primary key that is not deferrable and has no generated column, or run ALTER TABLE "
                + leaf.name().quoted()
                + " REPLICA IDENTITY FULL as its owner. If rows are only ever added, name "
                + table.name().local()
                + " in the capture's setting append_only";
    }

    /// Installs the functions, in the caller's transaction.
    void install() {
        if (!source.holds(
                "EXISTS (SELECT FROM pg_namespace WHERE nspname = ? AND pg_has_role(nspowner, 'USAGE'))",
                footprint.name())) {
            source.execute("CREATE SCHEMA " + footprint.name());
        }
        source.execute(SourceCatalog.script("identity.sql", footprint));
    }

    /// Gives every leaf an identity that has none.
    public void arrange(SourceTable table) {
        for (SourceTable.Leaf leaf : table.unidentified()) {
            source.exclusively(() -> {
                if (!source.holds(
                        "to_regproc(?) IS NOT NULL", footprint.name() + ".set_full_identity")) {
                    install();
                }
                call("set_full_identity", leaf.oid());
            });
        }
    }

    /// Shares the full identities that another capture has given, so that they stay until both are
    /// dropped. A role that may not see that capture's functions shares none.
    public void share(Footprint other) {
        try {
            for (long oid : new Identities(source, other).arranged().keySet()) {
                source.briefly(() -> {
                    install();
                    source.execute(
                            "SELECT %1$s.remember('identity', %3$s, %2$s.recall('identity', %3$s))"
                                    .formatted(footprint.name(), other.name(), oid));
                });
            }
        } catch (SourceException refusal) {
            if (!refusal.isLackOfRights()) {
                throw refusal;
            }
        }
    }

    /// The names of the tables that have been arranged, by their OIDs.
    Map<Long, String> arranged() {
        Map<Long, String> tables = new TreeMap<>();
        source.rows(
                        "SELECT c.oid, c.oid::regclass FROM pg_proc p JOIN pg_class c ON p.proname = 'identity_' || c.oid WHERE p.pronamespace = to_regnamespace(?)",
                        footprint.name())
                .forEach(row -> tables.put(Long.valueOf(row.get(0)), row.get(1)));
        return tables;
    }

    /// Gives some of the arranged tables back what they had. One that has another owner by now
    /// stays as it is.
    void restore(Predicate<Long> chosen) {
        for (long oid : arranged().keySet()) {
            if (chosen.test(oid)
                    && source.holds(
                            "EXISTS (SELECT FROM pg_class WHERE oid = ?::oid AND pg_has_role(relowner, 'USAGE'))",
                            String.valueOf(oid))) {
                source.exclusively(() -> call("restore_identity", oid));
            }
        }
    }

    /// Takes the full identity back from the leaves that have got a primary key. One that inherits
    /// may need it for its parent.
    void releaseKeyed(SourceTable table) {
        try {
            restore(oid ->
                    table.leaf(oid)
                                    .filter(leaf -> leaf.identity() == SourceTable.Identity.KEY)
                                    .isPresent()
                            && source.holds(
                                    "SELECT "
                                            + footprint.name()
                                            + ".recall('identity', oid) = 'd' AND (relispartition OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = oid)) FROM pg_class WHERE oid = ?::oid",
                                    String.valueOf(oid)));
        } catch (SourceException failure) {
            // A table that is busy keeps it, which costs only WAL.
            if (!failure.isInUse()) {
                throw failure;
            }
        }
    }

    private void call(String function, long oid) {
        source.execute("SELECT " + footprint.name() + "." + function + "(" + oid + ")");
    }

    /// The statement that restores them all, for an administrator.
    static String restoring(Footprint footprint) {
        return "DO $$ DECLARE t text; BEGIN FOR t IN SELECT substr(proname, 10) FROM pg_proc WHERE pronamespace = to_regnamespace('"
                + footprint.name()
                + "') AND starts_with(proname, 'identity_') LOOP PERFORM "
                + footprint.name()
                + ".restore_identity(t::oid); END LOOP; END $$";
    }
}
