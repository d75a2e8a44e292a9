package io.coppice.server.http;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.concurrent.Executor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
/// Gives requests to threads. Each has its own, except for small inserts.
///
/// Waking a thread costs more than inserting a row. So one thread runs all the small inserts that are waiting, and only then waits for the disk, once, and answers them. If any is kept waiting, as behind one that needs a lock, another thread takes over.
final class Statements {
    private static final long PATIENCE_MILLIS = 20;
    private static final int MOST_UNANSWERED = 64;
    private static final int MOST_WAITING = 4096;

    private final Executor threads;
    private final ScheduledExecutorService timer;
    private final Deque<Exchange> inserts = new ArrayDeque<>();
    private final List<Runnable> unanswered = new ArrayList<>();

    // The thread whose turn it is. One that has lost its turn ends after its present step.
    private @Nullable Object turn;
    private long steps;
    private boolean watching;

    Statements(Executor threads, ScheduledExecutorService timer) {
        this.threads = threads;
        this.timer = timer;
    }

    void run(Exchange exchange) {
        try {
            threads.execute(exchange::run);
        } catch (RejectedExecutionException _) {
            exchange.refuse(busy());
        }
    }

    private static CoppiceException busy() {
        return new CoppiceException(ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES, HttpServer.MAX_STATEMENTS + " statements are running already. Try again later");
    }

    /// Runs a request whose short body has all arrived.
    void runWhole(Exchange exchange) {
        if (!exchange.isSmallInsert()) {
            run(exchange);
        } else if (!enqueue(exchange)) {
            exchange.refuse(busy());
        }
    }

    private synchronized boolean enqueue(Exchange exchange) {
        if (inserts.size() == MOST_WAITING || (turn == null && !passTurn())) {
            return false;
        }
        inserts.add(exchange);
        if (!watching) {
            watchFrom(steps);
        }
        return true;
    }

    private boolean passTurn() {
        Object next = new Object();
        try {
            threads.execute(() -> drain(next));
        } catch (RejectedExecutionException _) {
            return false;
        }
        turn = next;
        return true;
    }

    private void watchFrom(long seen) {
        watching = true;
        var _ = timer.schedule(() -> watch(seen), PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    }

    private synchronized void watch(long seen) {
        if (steps == seen && !(inserts.isEmpty() && unanswered.isEmpty())) {
            boolean _ = passTurn();
        }
        watching = false;
        if (turn != null) {
            watchFrom(steps);
        }
    }

    private void drain(Object own) {
        for (Runnable step = next(own); step != null; step = next(own)) {
            step.run();
        }
    }

    private synchronized @Nullable Runnable next(Object own) {
        boolean hasTurn = own.equals(turn);
        steps += hasTurn ? 1 : 0;
        if (hasTurn && !inserts.isEmpty() && unanswered.size() < MOST_UNANSWERED) {
            Exchange exchange = inserts.remove();
            return () -> started(exchange.startSmallInsert());
        }
        if (unanswered.isEmpty()) {
            turn = hasTurn ? null : turn;
            return null;
        }
        List<Runnable> answers = List.copyOf(unanswered);
        unanswered.clear();
        return () -> answers.forEach(Runnable::run);
    }

    private synchronized void started(Runnable answer) {
        unanswered.add(answer);
    }
}
