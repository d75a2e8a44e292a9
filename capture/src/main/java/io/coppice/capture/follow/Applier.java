package io.coppice.capture.follow;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.change.LogRows;
import io.coppice.capture.mirror.StoredTables;
import io.coppice.capture.mirror.Writes;
import io.coppice.capture.schema.Evolution;
import io.coppice.capture.schema.Observation;
import io.coppice.capture.source.Connections;
import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.SourceCatalog;
import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Checkpoint;
import io.coppice.capture.stream.Delivery;
import io.coppice.capture.stream.Emitted;
import io.coppice.capture.stream.Message;
import io.coppice.capture.stream.Relation;
import io.coppice.capture.stream.SourceTransaction;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Applies deliveries to the log and the tables. Many transactions of the source share one commit
/// here, and none is split.
final class Applier implements Delivery.Receiver, AutoCloseable {
    /// A relation, and what it was bound to when the tables had some version.
    private static final class Route {
        final Relation relation;
        int version = -1;
        @Nullable Binding binding;

        Route(Relation relation) {
            this.relation = relation;
        }
    }

    private final Capture capture;
    private final TrackedTables tables;
    private final PendingChanges pending;
    private final Observations observations;
    private final Connections connections;
    private final Map<Long, Route> routes = new HashMap<>();
    private Writes writes;
    private long position;
    private long time;
    private long observed;

    Applier(
            Capture capture,
            CaptureState state,
            Observations observations,
            Connections connections) {
        this.capture = capture;
        this.observations = observations;
        this.connections = connections;
        tables = new TrackedTables(state, observations.since());
        writes = new Writes(capture.services());
        pending =
                new PendingChanges(
                        tables,
                        OptionalLong.of(
                                requireNonNull(
                                                state.snapshot()
                                                        .table(capture.name(), LogRows.TABLE))
                                        .id()));
        position = state.checkpoint().position();
        time = state.checkpoint().time();
    }

    TrackedTables tables() {
        return tables;
    }

    long position() {
        return position;
    }

    long time() {
        return time;
    }

    /// Whether an observation has taken effect that is not committed.
    boolean hasObserved() {
        return observations.includes(observed);
    }

    private StoredTables stored() {
        return new StoredTables(writes, capture.name(), capture.definition().settings());
    }

    private SchemaChanges schemaAt(long when) {
        pending.flush(writes);
        return new SchemaChanges(capture.definition(), tables, stored(), when);
    }

    void apply(Delivery delivery, Runnable checkAlive) {
        delivery.replay(this, checkAlive);
        position = delivery.position();
    }

    @Override
    public void begin(SourceTransaction transaction) {
        transaction.placeAfter(time);
        time = transaction.time();
        for (Observation next = observations.after(observed);
                next != null && next.position() <= transaction.commitPosition();
                next = observations.after(observed)) {
            schemaAt(time).follow(next);
            observed = next.position();
        }
    }

    @Override
    public void accept(SourceTransaction transaction, Message message) {
        switch (message.type()) {
            case Message.INSERT, Message.UPDATE, Message.DELETE -> route(transaction, message);
            case Message.TRUNCATE -> {
                int count = message.readInt();
                message.skip(1);
                for (int i = 0; i < count; i++) {
                    route(transaction, message);
                }
            }
            case Message.RELATION -> {
                Relation relation = Relation.read(message);
                routes.put(relation.id(), new Route(relation));
            }
            case Message.EMITTED -> hear(transaction, Emitted.read(message));
            default -> {}
        }
    }

    private void hear(SourceTransaction transaction, Emitted emitted) {
        Footprint footprint = capture.footprint();
        if (emitted.prefix().equals(footprint.ddlPrefix())
                && emitted.content().startsWith(footprint.token())) {
            schemaAt(time)
                    .follow(
                            Observation.ofTrigger(
                                    transaction.commitPosition(),
                                    emitted.content().substring(footprint.token().length())));
        } else if (emitted.prefix().equals(footprint.pollPrefix())) {
            observations.distrustTrigger();
        }
    }

    private void route(SourceTransaction transaction, Message message) {
        Route route = requireNonNull(routes.get(message.readOid()));
        if (route.version != tables.version()) {
            route.binding = bind(route.relation, tables.all(), transaction);
            route.version = tables.version();
        }
        Binding binding = route.binding;
        if (binding != null) {
            if (binding.tracked().backlog != null) {
                binding.tracked().backlog.add(transaction, route.relation, message);
            }
            change(transaction, message, binding, pending);
        }
    }

    private void change(
            SourceTransaction transaction,
            Message message,
            Binding binding,
            PendingChanges target) {
        if (message.type() != Message.TRUNCATE) {
            target.add(transaction, message, binding, writes);
            return;
        }
        target.addTruncate(transaction, binding);
        target.flush(writes);
        if (binding.tracked().isLive()) {
            stored().endLeaves(
                            binding.tracked().table(),
                            Set.of(binding.leaf().oid()),
                            transaction.time());
        }
    }

    /// A relation with other columns than were described means DDL that has not been observed. The
    /// catalog explains it, unless it has moved on again.
    private @Nullable Binding bind(
            Relation relation, List<Tracked> candidates, SourceTransaction transaction) {
        Binding binding =
                candidates.stream()
                        .flatMap(tracked -> Binding.of(relation, tracked).stream())
                        .findAny()
                        .orElse(null);
        if (binding == null
                || binding.fits()
                || !binding.tracked().isLive()
                || relation.columns().isEmpty()) {
            return binding;
        }
        Tracked tracked = binding.tracked();
        long readAt = System.nanoTime();
        List<SourceTable> found;
        try (SourceConnection source = connections.open()) {
            found =
                    new SourceCatalog(source, capture.footprint().name())
                            .describe(List.of(tracked.table().source().oid()));
        }
        if (!found.isEmpty()
                && Evolution.fits(relation, found.getFirst())
                && found.getFirst().hasLeavesOf(tracked.table().source())) {
            schemaAt(transaction.time()).follow(Observation.ofReading(readAt, found.getFirst()));
        } else {
            schemaAt(transaction.time())
                    .lose(
                            tracked,
                            "its columns changed more than once between two readings of the catalog");
        }
        return Binding.of(relation, tracked).orElse(null);
    }

    /// Ends a table that a snapshot no longer has.
    void drop(Tracked tracked) {
        schemaAt(++time).drop(tracked);
    }

    /// Takes the description of a copy that came to nothing, for the next one.
    void describe(Tracked tracked, TableCopy copy) {
        schemaAt(time).follow(Observation.ofReading(copy.describedAt(), copy.table()));
        commit();
    }

    /// Puts a copy in its table's place, brings it up to the stream's position, and commits.
    /// Nothing may be uncommitted.
    void adopt(Tracked tracked, TableCopy copy, Backlog backlog) {
        writes.close();
        writes = copy.handOver();
        tables.set(tracked, copy.replace(tracked.table()));
        tracked.describedAt = copy.describedAt();
        time = Math.max(time, copy.time());
        PendingChanges late = new PendingChanges(tables, OptionalLong.empty());
        IdentityHashMap<Relation, Optional<Binding>> bindings = new IdentityHashMap<>();
        backlog.replay(
                copy.position(),
                (transaction, relation, message) -> {
                    transaction.placeAfter(copy.time() - 1);
                    bindings.computeIfAbsent(relation, _ -> Binding.of(relation, tracked))
                            .ifPresent(binding -> {
                                if (!binding.fits()
                                        && !relation.columns().isEmpty()
                                        && tracked.isLive()) {
                                    late.flush(writes);
                                    schemaAt(transaction.time())
                                            .lose(
                                                    tracked,
                                                    "its columns changed while it was copied");
                                }
                                change(transaction, message, binding, late);
                            });
                });
        late.flush(writes);
        schemaAt(time).takeSourcesName(tracked);
        commit();
    }

    void commit() {
        pending.flush(writes);
        tables.save(writes);
        CaptureState.save(
                writes.transaction(),
                capture.name(),
                new Checkpoint(position, time, tables.lastId()));
        writes.commit();
        writes = new Writes(capture.services());
        observations.forgetThrough(observed);
    }

    @Override
    public void close() {
        writes.close();
    }
}
