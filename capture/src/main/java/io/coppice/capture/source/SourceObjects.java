package io.coppice.capture.source;

import io.coppice.capture.value.Document;
import java.util.List;

/// Creates, mends and removes a capture's publications and triggers. Every step may be repeated.
public final class SourceObjects {
    private static final int EVENT_TRIGGERS = 3;

    private final SourceConnection source;
    private final Footprint footprint;
    private final String name;

    /// Something on the source.
    public record Item(String kind, String name) {}

    public SourceObjects(SourceConnection source, Footprint footprint) {
        this.source = source;
        this.footprint = footprint;
        name = footprint.name();
    }

    /// Creates all but the slot, which must come later: decoding stops at a change that is older
    /// than its publication.
    public void create(boolean wantsEventTriggers) {
        if (footprint.plugin() == Plugin.PGOUTPUT) {
            createPublication(name, "insert, update, delete, truncate");
            createPublication(footprint.insertsPublication(), "insert, truncate");
        }
        if (footprint.tracksActor()) {
            source.briefly(() -> install("track-actor.sql"));
        }
        try {
            if (wantsEventTriggers) {
                source.briefly(() -> install("event-triggers.sql"));
            }
        } catch (SourceException refusal) {
            if (!refusal.isLackOfRights()) {
                throw refusal;
            }
        }
    }

    private void createPublication(String publication, String operations) {
        if (!source.holds("EXISTS (SELECT FROM pg_publication WHERE pubname = ?)", publication)) {
            source.execute(
                    "CREATE PUBLICATION " + publication + " WITH (publish = '" + operations + "')");
        }
    }

    private void install(String script) {
        if (!source.holds(
                "EXISTS (SELECT FROM pg_namespace WHERE nspname = ? AND pg_has_role(nspowner, 'USAGE'))",
                name)) {
            source.execute("CREATE SCHEMA " + name);
        }
        source.execute(
                SourceCatalog.script(script)
                        .replace("{describe}", SourceCatalog.describing("ARRAY[$1]"))
                        .replace("{name}", name));
    }

    public boolean hasPublications() {
        return footprint.plugin() != Plugin.PGOUTPUT
                || source.holds(
                        "SELECT count(*) = 2 FROM pg_publication WHERE pubname IN (?, ?)",
                        name,
                        footprint.insertsPublication());
    }

    public boolean hasEventTriggers() {
        return source.holds(
                "SELECT count(*) = "
                        + EVENT_TRIGGERS
                        + " FROM pg_event_trigger WHERE starts_with(evtname, ?) AND evtenabled <> 'D'",
                name + "_");
    }

    /// Tells the event triggers, if there are any, which tables to publish and describe.
    public void select(Selection selection) {
        if (!source.holds(
                "EXISTS (SELECT FROM pg_tables WHERE schemaname = ? AND tablename = 'settings')",
                name)) {
            return;
        }
        source.briefly(() -> {
            source.execute("DELETE FROM " + name + ".settings");
            source.rows(
                    "INSERT INTO "
                            + name
                            + ".settings VALUES (?, ?::bool, ?::bool, ?::bool, ?::jsonb)",
                    footprint.token(),
                    String.valueOf(footprint.plugin() == Plugin.PGOUTPUT),
                    String.valueOf(footprint.tracksActor()),
                    String.valueOf(selection.all()),
                    Document.json(
                            selection.names().stream()
                                    .map(table -> List.of(table.schema(), table.name()))
                                    .toList()));
            selection
                    .known()
                    .forEach((oid, followed) ->
                            source.rows(
                                    "INSERT INTO "
                                            + name
                                            + ".tables VALUES (?::oid, ?::bool) ON CONFLICT (oid) DO UPDATE SET followed = excluded.followed",
                                    oid.toString(),
                                    followed.toString()));
        });
    }

    /// The leaves that are not in the publication that their identity calls for.
    public List<SourceTable.Leaf> misplaced(SourceTable table) {
        return table.leaves().stream()
                .filter(leaf ->
                        footprint.plugin() == Plugin.PGOUTPUT
                                && !leaf.publication().equals(publicationFor(leaf)))
                .toList();
    }

    private String publicationFor(SourceTable.Leaf leaf) {
        return leaf.identity() == SourceTable.Identity.NONE ? footprint.insertsPublication() : name;
    }

    /// Moves a leaf to the right publication, in the caller's transaction.
    public void publish(SourceTable.Leaf leaf) {
        withdraw(leaf);
        source.execute(
                "ALTER PUBLICATION "
                        + publicationFor(leaf)
                        + " ADD TABLE ONLY "
                        + leaf.name().quoted());
    }

    private void withdraw(SourceTable.Leaf leaf) {
        if (!leaf.publication().isEmpty()) {
            source.execute(
                    "ALTER PUBLICATION "
                            + SourceConnection.quote(leaf.publication())
                            + " DROP TABLE ONLY "
                            + leaf.name().quoted());
        }
    }

    /// Publishes a table, and gives it the statement trigger.
    public void follow(SourceTable table) {
        misplaced(table).forEach(leaf -> source.briefly(() -> publish(leaf)));
        trackActor(List.of(table));
    }

    public void trackActor(List<SourceTable> tables) {
        if (footprint.tracksActor()) {
            for (String table : withTrigger(tables, false)) {
                source.briefly(() ->
                        source.execute(
                                "CREATE OR REPLACE TRIGGER "
                                        + name
                                        + " BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON "
                                        + table
                                        + " FOR EACH STATEMENT EXECUTE FUNCTION "
                                        + name
                                        + ".name_actor()"));
            }
        }
    }

    /// A statement trigger fires only for the table that a statement names, so parents and
    /// partitions each get one.
    private List<String> withTrigger(List<SourceTable> tables, boolean present) {
        return source.column(
                "SELECT c.oid::regclass FROM pg_class c WHERE c.relkind IN ('r', 'p') AND coalesce(pg_partition_root(c.oid)::oid, c.oid) = ANY (?::oid[])"
                        + " AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = ?) = "
                        + present,
                SourceCatalog.array(tables.stream().map(SourceTable::oid)),
                name);
    }

    public void unfollow(SourceTable table) {
        source.briefly(() -> {
            table.leaves().forEach(this::withdraw);
            withTrigger(List.of(table), true)
                    .forEach(
                            relation -> source.execute("DROP TRIGGER " + name + " ON " + relation));
        });
    }

    /// Takes out of the publications whatever is no leaf of a followed table any more, so that its
    /// writes cannot fail.
    public void withdrawOthers(List<SourceTable> followed, Selection selection) {
        for (List<String> row :
                source.rows(
                        """
                        SELECT p.pubname, r.prrelid::regclass, top.oid, n.nspname, top.relname
                        FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid, pg_class top JOIN pg_namespace n ON n.oid = top.relnamespace
                        WHERE p.pubname IN (?, ?) AND r.prrelid <> ALL (?::oid[]) AND top.oid = coalesce(pg_partition_root(r.prrelid)::oid, r.prrelid)\
                        """,
                        name,
                        footprint.insertsPublication(),
                        SourceCatalog.array(
                                followed.stream()
                                        .flatMap(table -> table.leaves().stream())
                                        .map(SourceTable.Leaf::oid)))) {
            if (!selection.includes(
                    Long.parseLong(row.get(2)), new SourceName(row.get(3), row.get(4)))) {
                source.briefly(() ->
                        source.execute(
                                "ALTER PUBLICATION "
                                        + row.get(0)
                                        + " DROP TABLE ONLY "
                                        + row.get(1)));
            }
        }
    }

    /// All that the capture has on the source, from its catalog.
    public List<Item> list() {
        return source
                .rows(
                        """
                        WITH own(name) AS (SELECT ?::text)
                        SELECT 'publication', pubname::text FROM pg_publication, own WHERE starts_with(pubname, name)
                        UNION ALL SELECT 'replication slot', slot_name FROM pg_replication_slots, own WHERE slot_name = name
                        UNION ALL SELECT 'schema', nspname FROM pg_namespace, own WHERE nspname = name
                        UNION ALL SELECT 'table', c.oid::regclass::text FROM pg_class c, own WHERE relnamespace = to_regnamespace(name) AND relkind = 'r'
                        UNION ALL SELECT 'function', p.oid::regprocedure::text FROM pg_proc p, own WHERE pronamespace = to_regnamespace(name)
                        UNION ALL SELECT 'event trigger', evtname FROM pg_event_trigger, own WHERE starts_with(evtname, name)
                        UNION ALL SELECT 'trigger', tgname || ' on ' || tgrelid::regclass FROM pg_trigger, own WHERE tgname = name\
                        """,
                        name)
                .stream()
                .map(row -> new Item(row.get(0), row.get(1)))
                .toList();
    }

    /// The statements that remove everything, for an administrator who has to do it by hand.
    public static String removal(Footprint footprint) {
        return "SELECT pg_drop_replication_slot('"
                + footprint.name()
                + "'); "
                + dropping(footprint);
    }

    private static String dropping(Footprint footprint) {
        return "DROP SCHEMA IF EXISTS "
                + footprint.name()
                + " CASCADE; DROP PUBLICATION IF EXISTS "
                + footprint.name()
                + ", "
                + footprint.insertsPublication();
    }

    /// Removes the slot too. The triggers go with their functions.
    public void remove() {
        new Slot(source, footprint).drop();
        source.briefly(() -> {
            source.column(
                            "SELECT evtname FROM pg_event_trigger WHERE starts_with(evtname, ?)",
                            name + "_")
                    .forEach(trigger ->
                            source.execute(
                                    "DROP EVENT TRIGGER " + SourceConnection.quote(trigger)));
            source.execute(dropping(footprint));
        });
    }
}
