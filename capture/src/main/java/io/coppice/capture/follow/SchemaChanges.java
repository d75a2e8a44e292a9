package io.coppice.capture.follow;

import io.coppice.capture.mirror.StoredTables;
import io.coppice.capture.schema.Activity;
import io.coppice.capture.schema.Evolution;
import io.coppice.capture.schema.Observation;
import io.coppice.capture.source.SourceName;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.ColumnChoice;
import io.coppice.capture.state.Coverage;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.stream.SourceTransaction;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Makes the stored tables follow what is observed of the source's catalog. No change of a row may
/// be pending.
final class SchemaChanges {
    private final Definition definition;
    private final TrackedTables tables;
    private final StoredTables stored;
    private final SourceTransaction cause;
    private final long time;
    private final long earliest;

    /// @param cause with which the changes take effect
    /// @param earliest from when they may have been so on the source
    SchemaChanges(
            Definition definition,
            TrackedTables tables,
            StoredTables stored,
            SourceTransaction cause,
            long earliest) {
        this.definition = definition;
        this.tables = tables;
        this.stored = stored;
        this.cause = cause;
        this.earliest = earliest;
        time = cause.time();
    }

    void follow(Observation seen, Activity activity) {
        Set<Long> described =
                seen.tables().stream().map(SourceTable::oid).collect(Collectors.toSet());
        for (Tracked tracked : tables.all()) {
            if (!described.contains(tracked.table().source().oid()) && isNews(seen, tracked)) {
                followUndescribed(tracked, seen);
            }
        }
        for (SourceTable description : seen.tables()) {
            Tracked tracked = tables.byOid(description.oid()).orElse(null);
            if (tracked == null) {
                adopt(description, seen, activity);
            } else if (isNews(seen, tracked)) {
                if (seen.origin() != Observation.Origin.AUDIT) {
                    evolve(tracked, description, seen, activity);
                } else if (!tracked.isFollowed()
                        || !Evolution.agrees(
                                tracked.table().source(),
                                description,
                                definition.installed().plugin())) {
                    lose(tracked, "the table changed unseen by the event trigger");
                    evolve(tracked, description, seen, activity);
                } else if (tracked.isLive()) {
                    retype(tracked, description);
                }
            }
        }
        for (Tracked tracked : tables.all()) {
            if (tracked.isFollowed()) {
                takeSourcesName(tracked);
            }
            if (tracked.isLive() && definition.obstacle(tracked.table().source()).isPresent()) {
                lose(tracked, "it has no replica identity");
            }
        }
    }

    /// Takes what no trigger has told of a table's types, such as the collations that an earlier
    /// format did not keep.
    private void retype(Tracked tracked, SourceTable description) {
        FollowedTable known = tracked.table();
        FollowedTable typed = known.with(known.source().typedAs(description), known.choice());
        if (!typed.equals(known) && typed.shape().names().equals(known.shape().names())) {
            tables.set(tracked, stored.reshape(typed, time));
        }
    }

    private void followUndescribed(Tracked tracked, Observation seen) {
        SourceTable source = tracked.table().source();
        if (seen.gone().contains(source.oid()) || seen.hidden().contains(source.oid())) {
            note(seen, tracked);
            leave(tracked, seen.hidden().contains(source.oid()));
        } else if (tracked.isFollowed()
                && source.leaves().stream()
                        .anyMatch(leaf -> seen.rewritten().contains(leaf.oid()))) {
            tracked.disturb(seen.position(), source, false);
            lose(tracked, "the table was rewritten");
        } else if (tracked.isFollowed()
                && seen.isExact()
                && source.leaves().stream().anyMatch(leaf -> seen.gone().contains(leaf.oid()))) {
            // Dropping a table that inherits does not touch its parent.
            evolve(tracked, source.without(seen.gone()), seen, Activity.UNKNOWN);
        }
    }

    /// A reading may be older than another, or than what the trigger has told before the reading's
    /// place.
    private static boolean isNews(Observation seen, Tracked tracked) {
        return tracked.table().status() != FollowedTable.Status.REMOVED
                && (seen.isExact()
                        || (seen.reading().at() - tracked.describedAt >= 0
                                && (seen.origin() != Observation.Origin.AUDIT
                                        || tracked.triggeredAt <= seen.reading().from())));
    }

    private static void note(Observation seen, Tracked tracked) {
        if (seen.isExact()) {
            tracked.triggeredAt = seen.position();
        } else {
            tracked.describedAt = seen.reading().at();
        }
    }

    void lose(Tracked tracked, String reason) {
        tables.set(tracked, tracked.table().lostAt(earliest, reason));
    }

    /// Notes that the time of a change is not known, unless it is.
    private void blur(Tracked tracked, String reason) {
        FollowedTable table = tracked.table();
        if (earliest < time && tracked.isLive()) {
            tables.set(
                    tracked, table.with(table.coverage().lostAt(earliest, reason).resumedAt(time)));
        }
    }

    Tracked add(SourceTable description, ColumnChoice choice, long readAt) {
        return tables.add(freeName(description.name(), null), description, choice, readAt, stored);
    }

    private void adopt(SourceTable description, Observation seen, Activity activity) {
        ColumnChoice choice =
                definition.listed().getOrDefault(description.name(), ColumnChoice.ALL);
        Tracked tracked = add(description, choice, seen.reading().at());
        note(seen, tracked);
        if (seen.showsEmpty(description, activity)) {
            startEmpty(tracked);
        }
    }

    private void evolve(
            Tracked tracked, SourceTable description, Observation seen, Activity activity) {
        FollowedTable before = tracked.table();
        note(seen, tracked);
        if (tracked.isFollowed()
                && before.source().equals(description)
                && (tracked.isLive() || !seen.showsEmpty(description, activity))) {
            return;
        }
        ColumnChoice choice = before.choice().across(before.source(), description);
        Evolution evolution =
                new Evolution(
                        before.source(),
                        before.choice().of(before.source()),
                        description,
                        choice.of(description),
                        seen,
                        definition.installed().plugin(),
                        activity);
        tracked.disturb(seen.position(), description, evolution.keepsLeaves());
        tables.set(tracked, before.with(description, choice).with(FollowedTable.Status.FOLLOWED));
        (before.status() != FollowedTable.Status.FOLLOWED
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
                .ifPresent(reason -> lose(tracked, reason));
        if (tracked.isLive()) {
            if (!evolution.removedLeaves().isEmpty()) {
                blur(tracked, "a partition was dropped or detached");
                stored.endLeaves(before, evolution.removedLeaves(), cause, true);
            }
            tables.set(tracked, stored.reshape(tracked.table(), time));
        } else if (seen.showsEmpty(description, activity)) {
            startEmpty(tracked);
        }
    }

    /// A table that has no rows at this place in the stream needs no copy.
    private void startEmpty(Tracked tracked) {
        if (definition.obstacle(tracked.table().source()).isEmpty()) {
            stored.restart(tracked.table(), cause)
                    .ifPresent(table -> tables.set(tracked, table.resumedAt(time)));
        }
    }

    /// Stops following a table that the source has dropped, or that it has in a form that cannot be
    /// followed.
    void leave(Tracked tracked, boolean exists) {
        if (tracked.table().status()
                == (exists ? FollowedTable.Status.SUSPENDED : FollowedTable.Status.DROPPED)) {
            return;
        }
        if (exists) {
            lose(tracked, "it was a partition, or had unlogged or foreign rows");
            tables.set(tracked, tracked.table().with(FollowedTable.Status.SUSPENDED));
            return;
        }
        blur(tracked, "the table was dropped");
        FollowedTable table = tracked.table();
        tables.set(tracked, table.with(FollowedTable.Status.DROPPED).resumedAt(time));
        if (table.coverage().since() == Coverage.NEVER) {
            stored.drop(table);
            tables.remove(tracked);
        } else {
            stored.endAll(table, cause);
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
