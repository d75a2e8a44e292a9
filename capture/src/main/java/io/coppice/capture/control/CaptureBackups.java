package io.coppice.capture.control;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.source.Footprint;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Definition;
import io.coppice.capture.state.Secrets;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.spi.BackupParticipant;
import io.coppice.engine.spi.HandlerContext;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.Store;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Saves and restores captures, with their history and their position.
///
/// A capture in a backup, like a restored one, is stopped and has a new name for what it would keep
/// on the source. So no statement about it changes the original's slot: [Succession] only copies
/// that.
public record CaptureBackups(Captures captures) implements BackupParticipant {
    private static final String PASSWORD = "backup/capture-password/";

    @Override
    public Map<String, String> save(Snapshot snapshot, String database, boolean withSecrets) {
        CaptureState state = CaptureState.of(snapshot, database).orElse(null);
        if (state == null) {
            return Map.of();
        }
        Definition definition = state.definition();
        // A stopped capture has a gap of its own, so its slot is of no use.
        String slot =
                state.originalSlot()
                        .orElse(
                                definition.mode() == Definition.Mode.STOPPED
                                        ? ""
                                        : definition.objectName());
        Map<String, String> states =
                state.copiedTo(
                        database,
                        disconnected(definition, database),
                        unlessDropped(definition, slot),
                        id -> id);
        if (withSecrets) {
            captures.secrets()
                    .read(definition.objectName())
                    .map(Secrets.Entry::password)
                    .ifPresent(password -> states.put(PASSWORD + database, password));
        }
        return states;
    }

    @Override
    public void restore(
            Snapshot saved,
            String from,
            String to,
            Map<Long, Long> tableIds,
            HandlerContext context) {
        CaptureState state = CaptureState.of(saved, from).orElse(null);
        if (state == null) {
            return;
        }
        if (to.equalsIgnoreCase(Store.DEFAULT_DATABASE)
                || CaptureState.of(context.catalog().snapshot(), to).isPresent()) {
            throw new CoppiceException(
                    ErrorCode.DATABASE_ALREADY_EXISTS,
                    "The capture "
                            + from
                            + " cannot be restored into the database "
                            + to
                            + ". Give it a new one with AS");
        }
        String slot = state.originalSlot().orElse("");
        Definition definition = disconnected(state.definition(), to);
        state.copiedTo(
                        to,
                        definition,
                        unlessDropped(definition, slot),
                        id -> requireNonNull(tableIds.get(id)))
                .forEach(
                        (key, text) -> context.transaction().stage(new Change.SetState(key, text)));
        if (definition.mode() != Definition.Mode.DROPPED) {
            captures.secrets()
                    .write(
                            definition.objectName(),
                            new Secrets.Entry(
                                    saved.state().get(PASSWORD + from), Footprint.randomHex(16)));
            context.notice("The capture " + to + " is stopped. " + definition.problem());
        }
    }

    private static @Nullable String unlessDropped(Definition definition, String slot) {
        return definition.mode() == Definition.Mode.DROPPED ? null : slot;
    }

    private static Definition disconnected(Definition definition, String name) {
        Definition renamed = definition.owning(Footprint.newName(name));
        if (definition.mode() == Definition.Mode.DROPPED) {
            return renamed;
        }
        String alter = "ALTER CAPTURE " + name;
        return renamed.in(
                Definition.Mode.STOPPED,
                "It was restored from a backup. If it needs a password that the backup left out, give it with "
                        + alter
                        + " SET CONNECTION. To follow the source with a slot of its own, run "
                        + alter
                        + " RESUME");
    }
}
