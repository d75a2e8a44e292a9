package io.coppice.capture.follow;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.change.LogRows;
import io.coppice.capture.mirror.StoredTables;
import io.coppice.capture.mirror.Writes;
import io.coppice.capture.schema.Activity;
import io.coppice.capture.schema.Evolution;
import io.coppice.capture.schema.Observation;
import io.coppice.capture.source.Connections;
import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.SourceCatalog;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceName;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Checkpoint;
import io.coppice.capture.stream.Anchor;
import io.coppice.capture.stream.Delivery;
import io.coppice.capture.stream.Emitted;
import io.coppice.capture.stream.Message;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.capture.stream.StreamRelation;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/// Applies deliveries to the log and the tables. Many transactions of the source share one commit
/// here, and none is split.
final class Applier implements Delivery.Receiver, AutoCloseable {
    private final Capture capture;
    private final TrackedTables tables;
    private final PendingChanges pending;
    private final Observations observations;
    private final Connections connections;
    private final Routes routes;
    private final Horizon horizon;
    private final long timeline;
    private Writes writes;
    private long position;
    private Anchor last;
    private long observed;
    private SourceTransaction transaction = new SourceTransaction(0, 0, 0, 0);

    /// @param start where the stream begins, on the source's present timeline
    Applier(
            Capture capture,
            CaptureState state,
            Anchor start,
            long timeline,
            Observations observations,
            CaptureHealth health,
            Connections connections) {
        this.capture = capture;
        this.timeline = timeline;
        this.observations = observations;
        this.connections = connections;
        tables = new TrackedTables(state, observations.since());
        routes = new Routes(tables, this::explain);
        horizon =
                new Horizon(
                        state.checkpoint(),
                        capture.footprint().plugin(),
                        () -> health.triggerWorks);
        writes = newWrites();
        pending =
                new PendingChanges(
                        tables,
                        horizon,
                        OptionalLong.of(
                                requireNonNull(
                                                state.snapshot()
                                                        .table(capture.name(), LogRows.TABLE))
                                        .id()));
        last = start;
        position = start.end();
    }

    private Writes newWrites() {
        return new Writes(capture.store(), capture.views().newDeltas());
    }

    TrackedTables tables() {
        return tables;
    }

    long position() {
        return position;
    }

    Anchor last() {
        return last;
    }

    long time() {
        return horizon.time();
    }

    /// Whether an observation has taken effect that is not committed.
    boolean hasObserved() {
        return observations.includes(observed);
    }

    private StoredTables stored() {
        return new StoredTables(writes, capture.name(), capture.definition().settings());
    }

    /// For what the running transaction has done.
    private SchemaChanges exactly(SourceTransaction cause) {
        pending.flush(writes);
        return new SchemaChanges(
                capture.definition(), tables, stored(), cause, horizon.earliest(cause.time()));
    }

    /// For what happened at some time since the catalog was verified.
    private SchemaChanges byNow() {
        pending.flush(writes);
        return new SchemaChanges(
                capture.definition(),
                tables,
                stored(),
                new SourceTransaction(
                        0,
                        Math.max(position, transaction.commitPosition()),
                        time(),
                        SourceTransaction.now()),
                horizon.earliest(time()));
    }

    void apply(Delivery delivery, Runnable checkAlive) {
        delivery.replay(this, checkAlive);
        position = delivery.position();
        last = delivery.last();
    }

    /// Lets the time pass in which the source has committed nothing.
    private void takeTicks(long reached) {
        for (Observations.Tick tick = observations.takeTick(reached);
                tick != null;
                tick = observations.takeTick(reached)) {
            if (tick.read()) {
                horizon.verify(tick.clock());
            } else {
                horizon.pass(tick.clock());
            }
        }
    }

    @Override
    public void begin(SourceTransaction next) {
        transaction = next;
        takeTicks(next.commitPosition());
        horizon.begin(next);
        boolean own = false;
        for (Observation seen = observations.after(observed);
                seen != null && seen.position() <= next.commitPosition();
                seen = observations.after(observed)) {
            byNow().follow(seen, horizon.activity(steadyNames(seen)));
            horizon.verify(Math.min(seen.reading().clock(), time()));
            observed = seen.position();
            own |= seen.reading().xid() == next.xid();
        }
        if (!own) {
            horizon.disturb();
        }
    }

    private Set<SourceName> steadyNames(Observation seen) {
        Map<Long, SourceTable.Leaf> known = new HashMap<>();
        tables.all().stream()
                .filter(Tracked::isFollowed)
                .forEach(tracked ->
                        tracked.table()
                                .source()
                                .leaves()
                                .forEach(leaf -> known.put(leaf.oid(), leaf)));
        return seen.tables().stream()
                .flatMap(table -> table.leaves().stream())
                .filter(leaf -> {
                    SourceTable.Leaf old = known.get(leaf.oid());
                    return old != null
                            && old.name().equals(leaf.name())
                            && old.traces().rowType() == leaf.traces().rowType();
                })
                .map(SourceTable.Leaf::name)
                .collect(Collectors.toSet());
    }

    @Override
    public void accept(SourceTransaction running, Message message) {
        switch (message.type()) {
            case Message.INSERT, Message.UPDATE, Message.DELETE -> {
                List<TableBinding> bindings = route(message).bindings;
                for (int i = 0, row = message.position(); i < bindings.size(); i++) {
                    message.skip(row - message.position());
                    pending.add(running, message, bindings.get(i), writes);
                }
            }
            case Message.TRUNCATE -> truncate(message);
            case Message.RELATION -> routes.define(StreamRelation.read(message));
            case Message.EMITTED -> hear(Emitted.read(message));
            default -> {}
        }
    }

    private Routes.Route route(Message message) {
        Routes.Route route = routes.of(message.readOid());
        if (route.writtenAt != transaction.time()) {
            route.writtenAt = transaction.time();
            horizon.wrote(route.relation.name());
        }
        for (TableBinding binding : route.bindings) {
            if (binding.tracked().backlog != null) {
                binding.tracked().backlog.add(transaction, route.relation, message);
            }
        }
        return route;
    }

    private void truncate(Message message) {
        Map<Tracked, Set<SourceTable.Leaf>> truncated = new LinkedHashMap<>();
        int count = message.readInt();
        message.skip(1);
        for (int i = 0; i < count; i++) {
            Routes.Route route = route(message);
            horizon.truncated(route.relation.name(), transaction.xid());
            route.bindings.forEach(binding ->
                    truncated
                            .computeIfAbsent(binding.tracked(), _ -> new LinkedHashSet<>())
                            .add(binding.leaf()));
        }
        truncated.forEach((tracked, leaves) ->
                pending.truncate(transaction, tracked, leaves, stored(), writes));
    }

    private void hear(Emitted emitted) {
        Footprint footprint = capture.footprint();
        if (emitted.prefix().equals(footprint.ddlPrefix())
                && emitted.content().startsWith(footprint.token())) {
            exactly(transaction)
                    .follow(
                            Observation.ofTrigger(
                                    transaction.commitPosition(),
                                    emitted.content().substring(footprint.token().length())),
                            Activity.UNKNOWN);
        } else if (emitted.prefix().equals(footprint.pollPrefix())) {
            horizon.doubtTrigger();
            observations.distrustTrigger();
        }
    }

    /// A relation with other columns than were described means DDL that has not been observed. The
    /// catalog explains it, unless it has moved on again.
    private void explain(StreamRelation relation, TableBinding binding) {
        Tracked tracked = binding.tracked();
        long readAt = System.nanoTime();
        List<SourceTable> found;
        try (SourceConnection source = connections.open()) {
            found =
                    new SourceCatalog(source, capture.footprint())
                            .describe(List.of(tracked.table().source().oid()));
        }
        SourceTable table = found.isEmpty() ? null : found.getFirst();
        if (table != null
                && table.hasLeavesOf(tracked.table().source())
                && Evolution.fits(
                        relation, table, table.leaf(binding.leaf().oid()).orElseThrow())) {
            byNow().follow(Observation.ofReading(readAt, table), Activity.UNKNOWN);
        } else {
            byNow().lose(
                            tracked,
                            "its columns changed more than once between two readings of the catalog");
        }
    }

    /// Ends a table that a snapshot could not describe.
    ///
    /// @param exists whether the source still has it
    void drop(Tracked tracked, boolean exists) {
        horizon.pass(time() + 1);
        byNow().leave(tracked, exists);
    }

    /// Takes the description of a copy that came to nothing, for the next one.
    void describe(Tracked tracked, TableCopy copy) {
        byNow().follow(Observation.ofReading(copy.describedAt(), copy.table()), Activity.UNKNOWN);
        commit();
    }

    /// Puts a copy in its table's place, brings it up to the stream's position, and commits.
    /// Nothing may be uncommitted.
    void adopt(Tracked tracked, TableCopy copy, CopyBacklog backlog) {
        writes.close();
        writes = copy.handOver();
        tables.set(tracked, copy.replace(tracked.table()));
        tracked.describedAt = copy.describedAt();
        horizon.pass(copy.time());
        PendingChanges late = new PendingChanges(tables, horizon, OptionalLong.empty());
        IdentityHashMap<StreamRelation, Optional<TableBinding>> bindings = new IdentityHashMap<>();
        backlog.replay(
                copy.position(),
                (past, relation, message) -> {
                    past.placeAfter(copy.time() - 1);
                    bindings.computeIfAbsent(relation, _ -> TableBinding.of(relation, tracked))
                            .ifPresent(binding -> {
                                if (!binding.fits() && tracked.isLive()) {
                                    late.flush(writes);
                                    exactly(past)
                                            .lose(
                                                    tracked,
                                                    "its columns changed while it was copied");
                                }
                                if (message.type() == Message.TRUNCATE) {
                                    late.truncate(
                                            past,
                                            tracked,
                                            Set.of(binding.leaf()),
                                            stored(),
                                            writes);
                                } else {
                                    late.add(past, message, binding, writes);
                                }
                            });
                });
        late.flush(writes);
        byNow().takeSourcesName(tracked);
        commit();
    }

    void commit() {
        pending.flush(writes);
        takeTicks(position);
        horizon.pass(time());
        tables.save(writes);
        CaptureState.save(
                writes.transaction(),
                capture.name(),
                new Checkpoint(
                        position, timeline, last, time(), horizon.verified(), tables.lastId()));
        writes.stage();
        capture.views().commit(writes.transaction(), writes.deltas(), writes::commit);
        writes = newWrites();
        observations.forgetThrough(observed);
    }

    @Override
    public void close() {
        writes.close();
    }
}
