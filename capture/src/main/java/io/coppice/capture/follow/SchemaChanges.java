package io.coppice.capture.follow;

import io.coppice.capture.mirror.StoredTables;
import io.coppice.capture.schema.Evolution;
import io.coppice.capture.schema.Observation;
import io.coppice.capture.source.SourceName;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.ColumnChoice;
import io.coppice.capture.state.Coverage;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Makes the stored tables follow what is observed of the source's catalog. No change of a row may
/// be pending.
final class SchemaChanges {
    private final Definition definition;
    private final TrackedTables tables;
    private final StoredTables stored;
    private final long time;

    /// @param time when the changes take effect
    SchemaChanges(Definition definition, TrackedTables tables, StoredTables stored, long time) {
        this.definition = definition;
        this.tables = tables;
        this.stored = stored;
        this.time = time;
    }

    void follow(Observation seen) {
        boolean audit = seen.origin() == Observation.Origin.AUDIT;
        for (Tracked tracked : tables.all()) {
            SourceTable source = tracked.table().source();
            if (tracked.isFollowed()
                    && !audit
                    && isNews(seen, tracked)
                    && seen.gone().contains(source.oid())) {
                drop(tracked);
            } else if (tracked.isFollowed()
                    && source.leaves().stream()
                            .anyMatch(leaf -> seen.rewritten().contains(leaf.oid()))) {
                tracked.disturb(seen.position(), source, false);
                lose(tracked, "the table was rewritten");
            }
        }
        for (SourceTable description : seen.tables()) {
            Tracked tracked = tables.byOid(description.oid()).orElse(null);
            if (tracked == null) {
                adopt(description, seen);
            } else if (tracked.table().status() != FollowedTable.Status.REMOVED
                    && isNews(seen, tracked)) {
                if (!audit) {
                    evolve(tracked, description, seen);
                } else if (tracked.isLive()
                        && wasUnpublished(tracked.table().source(), description)) {
                    lose(tracked, "the table was out of the publication");
                }
            }
        }
        if (!audit) {
            tables.all().stream().filter(Tracked::isFollowed).forEach(this::takeSourcesName);
        }
    }

    private static boolean isNews(Observation seen, Tracked tracked) {
        return seen.origin() == Observation.Origin.TRIGGER
                || seen.readAt() - tracked.describedAt >= 0;
    }

    private static boolean wasUnpublished(SourceTable known, SourceTable seen) {
        return seen.leaves().stream()
                .anyMatch(leaf ->
                        known.leaf(leaf.oid())
                                .filter(old -> old.membership() != leaf.membership())
                                .isPresent());
    }

    void lose(Tracked tracked, String cause) {
        tables.set(tracked, tracked.table().lostAt(time, cause));
    }

    Tracked add(SourceTable description, ColumnChoice choice, long readAt) {
        return tables.add(freeName(description.name(), null), description, choice, readAt, stored);
    }

    private void adopt(SourceTable description, Observation seen) {
        ColumnChoice choice =
                definition.listed().getOrDefault(description.name(), ColumnChoice.ALL);
        Tracked tracked = add(description, choice, seen.readAt());
        if (seen.showsEmpty(description)) {
            startEmpty(tracked);
        }
    }

    private void evolve(Tracked tracked, SourceTable description, Observation seen) {
        FollowedTable before = tracked.table();
        if (seen.origin() != Observation.Origin.TRIGGER) {
            tracked.describedAt = seen.readAt();
        }
        if (tracked.isFollowed()
                && before.source().equals(description)
                && (tracked.isLive() || !seen.showsEmpty(description))) {
            return;
        }
        ColumnChoice choice = before.choice().across(before.source(), description);
        Evolution evolution =
                new Evolution(
                        before.source(),
                        before.choice().of(before.source()),
                        description,
                        choice.of(description),
                        seen);
        tracked.disturb(seen.position(), description, evolution.keepsLeaves());
        tables.set(tracked, before.with(description, choice).with(FollowedTable.Status.FOLLOWED));
        (before.status() == FollowedTable.Status.DROPPED
                        ? Optional.of("the table came back")
                        : evolution.reasonToCopy())
                .or(() ->
                        before.notHeld().keySet().stream()
                                .filter(evolution::vacates)
                                .findAny()
                                .map(name ->
                                        "the column "
                                                + name
                                                + ", with values that are not held, was renamed or dropped"))
                .ifPresent(cause -> lose(tracked, cause));
        if (tracked.isLive()) {
            stored.endLeaves(before, evolution.removedLeaves(), time);
            tables.set(tracked, stored.reshape(tracked.table(), time));
        } else if (seen.showsEmpty(description)) {
            startEmpty(tracked);
        }
    }

    /// A table that has no rows at this place in the stream needs no copy.
    private void startEmpty(Tracked tracked) {
        stored.restart(tracked.table(), time)
                .ifPresent(table -> tables.set(tracked, table.resumedAt(time)));
    }

    void drop(Tracked tracked) {
        FollowedTable table = tracked.table();
        tables.set(tracked, table.with(FollowedTable.Status.DROPPED).resumedAt(time));
        if (table.coverage().since() == Coverage.NEVER) {
            stored.drop(table);
            tables.remove(tracked);
        } else {
            stored.endAll(table, time);
        }
    }

    void takeSourcesName(Tracked tracked) {
        String name = freeName(tracked.table().source().name(), tracked);
        if (!name.equals(tracked.table().name())) {
            rename(tracked, name);
        }
    }

    private void rename(Tracked tracked, String name) {
        tables.set(tracked, tracked.table().named(name));
        stored.rename(tracked.table());
    }

    /// The name that a table of the source gets here. A table that no longer has that name on the
    /// source gives way.
    private String freeName(SourceName source, @Nullable Tracked claimant) {
        for (String name = source.local(); ; name += "_") {
            Tracked holder = tables.byName(name).orElse(null);
            if (holder == null ? stored.isFree(name) : holder.equals(claimant)) {
                return name;
            }
            if (holder != null
                    && !(holder.isFollowed()
                            && holder.table().source().name().local().equals(source.local()))) {
                String aside = name + "_" + holder.table().id();
                while (tables.byName(aside).isPresent() || !stored.isFree(aside)) {
                    aside += "_";
                }
                rename(holder, aside);
                return name;
            }
        }
    }
}
