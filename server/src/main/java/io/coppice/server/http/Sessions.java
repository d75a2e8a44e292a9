package io.coppice.server.http;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.User;
import io.coppice.engine.session.EngineSession;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/// The sessions that requests name. Each runs one statement at a time, and is forgotten when it has
/// been idle for its timeout.
final class Sessions {
    static final int MAX_SESSIONS = 10_000;

    /// How long a session whose transaction block has timed out goes on refusing statements, so
    /// that its client learns of it.
    private static final Duration MOURNING = Duration.ofHours(1);

    private final Function<User, EngineSession> factory;
    private final Function<User, EngineSession> briefFactory;
    private final LongSupplier nanoClock;
    private final Map<Key, Slot> slots = new HashMap<>();

    /// Each user has ids of its own.
    private record Key(long user, String id) {}

    private static final class Slot {
        final EngineSession session;
        boolean busy;
        long expires;
        boolean timedOut;

        Slot(EngineSession session) {
            this.session = session;
        }

        boolean hasExpired(long now) {
            if (busy || now - expires < 0) {
                return false;
            }
            if (session.inBlock() && !timedOut) {
                session.failBlock();
                timedOut = true;
                expires = now + MOURNING.toNanos();
                return false;
            }
            return true;
        }

        /// Ends the session if it has expired, which drops its temporary tables.
        boolean endIfExpired(long now) {
            boolean over = hasExpired(now);
            if (over) {
                session.close();
            }
            return over;
        }
    }

    Sessions(
            Function<User, EngineSession> factory,
            Function<User, EngineSession> briefFactory,
            LongSupplier nanoClock) {
        this.factory = factory;
        this.briefFactory = briefFactory;
        this.nanoClock = nanoClock;
    }

    /// Does the work in the named session, or without a name in one of its own.
    <T> T with(User user, @Nullable String id, Duration timeout, Function<EngineSession, T> work) {
        if (id == null) {
            return work.apply(briefFactory.apply(user));
        }
        Slot slot = acquire(user, id);
        try {
            return work.apply(slot.session);
        } finally {
            release(slot, timeout);
        }
    }

    synchronized void checkExists(User user, String id) {
        Slot slot = slots.get(new Key(user.id(), id));
        if (slot == null || slot.hasExpired(nanoClock.getAsLong())) {
            throw new CoppiceException(
                    ErrorCode.SESSION_NOT_FOUND,
                    "There is no session " + id + ". Leave session_check out to begin one");
        }
    }

    /// Forgets the sessions that have expired, which frees the locks of their transaction blocks.
    synchronized void sweep() {
        long now = nanoClock.getAsLong();
        slots.values().removeIf(slot -> slot.endIfExpired(now));
    }

    /// Rolls back all open transaction blocks.
    synchronized void close() {
        slots.values().stream().filter(slot -> !slot.busy).forEach(slot -> slot.session.close());
    }

    private synchronized Slot acquire(User user, String id) {
        Key key = new Key(user.id(), id);
        long now = nanoClock.getAsLong();
        Slot slot = slots.get(key);
        if (slot == null || slot.endIfExpired(now)) {
            if (slots.size() >= MAX_SESSIONS
                    && !slots.values().removeIf(each -> each.endIfExpired(now))) {
                throw new CoppiceException(
                        ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                        "There are "
                                + MAX_SESSIONS
                                + " sessions already. Use one of them again, or wait until one expires");
            }
            slot = new Slot(factory.apply(user));
            slots.put(key, slot);
        }
        if (slot.busy) {
            throw new CoppiceException(
                    ErrorCode.SESSION_IS_LOCKED,
                    "The session "
                            + id
                            + " is running another statement. Wait for it, or use another session_id");
        }
        slot.busy = true;
        return slot;
    }

    private synchronized void release(Slot slot, Duration timeout) {
        slot.busy = false;
        slot.timedOut = false;
        slot.expires = nanoClock.getAsLong() + timeout.toNanos();
    }
}
