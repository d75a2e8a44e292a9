package io.coppice.capture.source;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// Creates, mends and removes all that a capture has on its source. Every step may be repeated.
///
/// None of it may make a statement of the application fail, or a dump, and none of it acts in a
/// database that is restored from one.
public final class SourceObjects {
    private static final int EVENT_TRIGGERS = 3;

    private final SourceConnection source;
    private final Footprint footprint;
    private final String name;
    private final Publications publications;
    private final Identities identities;

    /// Something on the source.
    public record Item(String kind, String name) {}

    public SourceObjects(SourceConnection source, Footprint footprint) {
        this.source = source;
        this.footprint = footprint;
        name = footprint.name();
        publications = new Publications(source, footprint);
        identities = new Identities(source, footprint);
    }

    /// Creates all but the slot, which must come later: decoding stops at a change that is older
    /// than its publication.
    public void create(boolean wantsEventTriggers, Selection selection) {
        publications.create();
        if (footprint.tracksActor()) {
            source.briefly(() -> {
                identities.install();
                source.execute(SourceCatalog.script("track-actor.sql", footprint));
            });
        }
        try {
            if (wantsEventTriggers) {
                source.briefly(() -> installEventTriggers(selection));
            }
        } catch (SourceException refusal) {
            if (!refusal.isLackOfRights()) {
                throw refusal;
            }
        }
        if (!footprint.plugin().publishes()) {
            source.briefly(() -> source.execute(Publications.dropping(footprint)));
        }
    }

    private void installEventTriggers(Selection selection) {
        dropEventTriggers();
        identities.install();
        // Captures of format version 1 kept the triggers' settings in these.
        source.execute("DROP TABLE IF EXISTS " + name + ".settings, " + name + ".tables");
        source.rows("SELECT set_config(?, ?, true)", name + ".token", footprint.token());
        storeSettings(selection);
        source.execute(SourceCatalog.script("describer.sql", footprint));
        source.execute(SourceCatalog.script("event-triggers.sql", footprint));
        if (footprint.plugin().publishes()) {
            source.execute(SourceCatalog.script("allow-unlogged.sql", footprint));
        }
    }

    /// Has the event triggers describe tables as this release does, if another one installed them.
    public void renewDescriber() {
        String script = SourceCatalog.script("describer.sql", footprint);
        if (source.holds(
                "EXISTS (SELECT FROM pg_proc WHERE pronamespace = to_regnamespace(?) AND proname = 'describe'"
                        + " AND strpos(?, prosrc) = 0 AND pg_has_role(proowner, 'USAGE'))",
                name,
                script)) {
            source.briefly(() -> source.execute(script));
        }
    }

    private void dropEventTriggers() {
        source.column(
                        "SELECT evtname FROM pg_event_trigger WHERE starts_with(evtname, ?)",
                        name + "_")
                .forEach(trigger ->
                        source.execute("DROP EVENT TRIGGER " + SourceConnection.quote(trigger)));
    }

    /// Whether the event triggers are there, and fire.
    public boolean hasEventTriggers() {
        return source.holds(
                "SELECT count(*) >= "
                        + EVENT_TRIGGERS
                        + " AND bool_and(evtenabled <> 'D')"
                        + " AND coalesce(current_setting('event_triggers', true), 'on') = 'on'"
                        + " FROM pg_event_trigger WHERE starts_with(evtname, ?)",
                name + "_");
    }

    /// The token that the event triggers put into their messages: the footprint's if there are
    /// none, and nothing if this role may not read it.
    public Optional<String> token() {
        if (source.holds("to_regnamespace(?) IS NULL", name)) {
            return Optional.of(footprint.token());
        }
        try {
            return source.holds("to_regclass(?) IS NULL", name + ".token")
                    ? Optional.of(footprint.token())
                    : source.column("SELECT token FROM " + name + ".token").stream().findAny();
        } catch (SourceException refusal) {
            if (!refusal.isLackOfRights()) {
                throw refusal;
            }
            return Optional.empty();
        }
    }

    /// Tells the event triggers, if there are any, which tables to arrange and describe.
    public void select(Selection selection) {
        if (source.holds(
                        "EXISTS (SELECT FROM pg_proc WHERE pronamespace = to_regnamespace(?) AND proname = 'settings')",
                        name)
                && !source.holds(name + ".settings() = ?::jsonb", settings(selection))) {
            source.briefly(() -> storeSettings(selection));
        }
    }

    private String settings(Selection selection) {
        return selection.toDocument().with("tracksActor", footprint.tracksActor()).toString();
    }

    private void storeSettings(Selection selection) {
        source.execute(
                source.value(
                        "SELECT format('CREATE OR REPLACE FUNCTION "
                                + name
                                + ".settings() RETURNS jsonb LANGUAGE sql AS %L', format('SELECT %L::jsonb', ?::text))",
                        settings(selection)));
    }

    /// Makes a table's changes reach the stream, and gives it the statement trigger.
    ///
    /// @param appendOnly whether it needs no replica identity
    /// @return why it could not be given an identity, if that was so
    public Optional<SourceException> follow(SourceTable table, boolean appendOnly) {
        identities.releaseKeyed(table);
        Optional<SourceException> refusal = Optional.empty();
        List<SourceTable> arranged = List.of(table);
        if (!appendOnly && !table.unidentified().isEmpty()) {
            try {
                identities.arrange(table);
            } catch (SourceException refused) {
                refusal = Optional.of(refused);
            }
            arranged = new SourceCatalog(source, footprint).describe(List.of(table.oid()));
        }
        arranged.stream()
                .flatMap(found -> publications.misplaced(found).stream())
                .forEach(leaf -> source.briefly(() -> publications.publish(leaf)));
        trackActor(arranged);
        return refusal;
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
                SourceCatalog.array(
                        tables.stream()
                                .flatMap(table ->
                                        Stream.concat(
                                                Stream.of(table.oid()),
                                                table.leaves().stream()
                                                        .map(SourceTable.Leaf::oid)))),
                name);
    }

    /// Undoes what was done for the tables that a selection no longer has.
    public void unfollowOthers(Selection selection) {
        select(selection);
        publications.withdrawOthers(selection);
        List<SourceTable> followed = new SourceCatalog(source, footprint).describe(selection);
        List<String> needed = withTrigger(followed, true);
        source.column("SELECT tgrelid::regclass FROM pg_trigger WHERE tgname = ?", name).stream()
                .filter(table -> !needed.contains(table))
                .forEach(table ->
                        source.exclusively(
                                () -> source.execute("DROP TRIGGER " + name + " ON " + table)));
        identities.restore(oid -> followed.stream().allMatch(table -> table.leaf(oid).isEmpty()));
    }

    /// All that the capture has on the source, from its catalog.
    public List<Item> list() {
        return Stream.concat(
                        source
                                .rows(
                                        """
                                        WITH own(name) AS (SELECT ?::text)
                                        SELECT 'publication', pubname::text FROM pg_publication, own WHERE starts_with(pubname, name)
                                        UNION ALL SELECT 'replication slot', slot_name FROM pg_replication_slots, own WHERE slot_name = name
                                        UNION ALL SELECT 'schema', nspname FROM pg_namespace, own WHERE nspname = name
                                        UNION ALL SELECT 'materialized view', c.oid::regclass::text FROM pg_class c, own WHERE relnamespace = to_regnamespace(name) AND relkind = 'm'
                                        UNION ALL SELECT 'functions', name || '.*' FROM own WHERE EXISTS (SELECT FROM pg_proc WHERE pronamespace = to_regnamespace(name))
                                        UNION ALL SELECT 'event trigger', evtname FROM pg_event_trigger, own WHERE starts_with(evtname, name)
                                        UNION ALL SELECT 'trigger', tgname || ' on ' || tgrelid::regclass FROM pg_trigger, own WHERE tgname = name\
                                        """,
                                        name)
                                .stream()
                                .map(row -> new Item(row.get(0), row.get(1))),
                        identities.arranged().values().stream()
                                .map(table -> new Item("REPLICA IDENTITY FULL on", table)))
                .toList();
    }

    /// The statements that remove everything, for an administrator who has to do it by hand.
    public static String removal(Footprint footprint) {
        return "SELECT pg_drop_replication_slot('"
                + footprint.name()
                + "'); "
                + Publications.dropping(footprint)
                + "; "
                + Identities.restoring(footprint)
                + "; "
                + droppingSchema(footprint);
    }

    private static String droppingSchema(Footprint footprint) {
        return "DROP SCHEMA IF EXISTS " + footprint.name() + " CASCADE";
    }

    /// Removes the slot too. A table leaves the publication before it loses its identity. The
    /// statement triggers go with their function.
    public void remove() {
        new Slot(source, footprint).drop();
        source.briefly(() -> {
            dropEventTriggers();
            source.execute(Publications.dropping(footprint));
        });
        identities.restore(_ -> true);
        source.briefly(() -> source.execute(droppingSchema(footprint)));
    }
}
