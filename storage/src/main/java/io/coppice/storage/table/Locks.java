package io.coppice.storage.table;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;

/// Grants [TableLock]s in order of request, and refuses a request that would wait for ever.
final class Locks {
    private static final long POLL_MILLIS = 50;

    // For each table, the granted and the waiting requests, oldest first.
    private final Map<Long, List<Request>> queues = new HashMap<>();
    private final Map<Object, Request> waiting = new HashMap<>();
    private final ReentrantLock guard = new ReentrantLock();

    private static final class Request {
        final Object owner;
        final long tableId;
        final Set<TableLock> locks;
        final Condition wakeUp;
        boolean granted;

        Request(Object owner, long tableId, Set<TableLock> locks, Condition wakeUp) {
            this.owner = owner;
            this.tableId = tableId;
            this.locks = locks;
            this.wakeUp = wakeUp;
        }

        boolean conflictsWith(Request other) {
            for (TableLock own : locks) {
                for (TableLock theirs : other.locks) {
                    if (own.conflictsWith(theirs) && !owner.equals(other.owner)) {
                        return true;
                    }
                }
            }
            return false;
        }
    }

    /// Takes all of `locks` at once.
    ///
    /// @param whileWaiting runs now and then, and throws to give up
    void acquire(Object owner, long tableId, Set<TableLock> locks, Runnable whileWaiting) {
        guard.lock();
        Request request = new Request(owner, tableId, locks, guard.newCondition());
        try {
            queues.computeIfAbsent(tableId, _ -> new ArrayList<>()).add(request);
            request.granted = blockers(request).isEmpty();
            while (!request.granted) {
                waiting.put(owner, request);
                if (waitsFor(request, owner, new HashSet<>())) {
                    throw new CoppiceException(
                            ErrorCode.DEADLOCK_AVOIDED,
                            "This transaction and another each wait for a table that the other has changed. This one gives up: run it again");
                }
                boolean _ = request.wakeUp.await(POLL_MILLIS, TimeUnit.MILLISECONDS);
                if (!request.granted) {
                    whileWaiting.run();
                }
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new CoppiceException(
                    ErrorCode.QUERY_WAS_CANCELLED, "The statement was interrupted", interrupted);
        } finally {
            waiting.remove(owner);
            if (!request.granted) {
                remove(tableId, request::equals);
            }
            guard.unlock();
        }
    }

    private List<Request> blockers(Request request) {
        List<Request> queue = requireNonNull(queues.get(request.tableId));
        // Whoever holds something here goes first, since those before it may be waiting for that.
        boolean queued = true;
        for (Request other : queue) {
            queued &= !(other.granted && other.owner.equals(request.owner));
        }
        List<Request> blockers = new ArrayList<>(0);
        for (Request other : queue) {
            queued &= !other.equals(request);
            if ((other.granted || queued) && request.conflictsWith(other)) {
                blockers.add(other);
            }
        }
        return blockers;
    }

    private boolean waitsFor(Request request, Object owner, Set<Object> seen) {
        for (Request blocker : blockers(request)) {
            Request next = waiting.get(blocker.owner);
            if (blocker.owner.equals(owner)
                    || (next != null
                            && !next.granted
                            && seen.add(blocker.owner)
                            && waitsFor(next, owner, seen))) {
                return true;
            }
        }
        return false;
    }

    boolean isWanted(long tableId, TableLock lock) {
        guard.lock();
        try {
            return queues.getOrDefault(tableId, List.of()).stream()
                    .anyMatch(request -> !request.granted && request.locks.contains(lock));
        } finally {
            guard.unlock();
        }
    }

    void release(Object owner, long tableId) {
        guard.lock();
        try {
            remove(tableId, request -> request.owner.equals(owner));
        } finally {
            guard.unlock();
        }
    }

    private void remove(long tableId, Predicate<Request> which) {
        List<Request> queue = queues.getOrDefault(tableId, new ArrayList<>());
        queue.removeIf(which);
        for (Request request : queue) {
            if (!request.granted && blockers(request).isEmpty()) {
                request.granted = true;
                request.wakeUp.signal();
            }
        }
        if (queue.isEmpty()) {
            queues.remove(tableId);
        }
    }
}
