package io.coppice.server.http;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Gives requests to threads. Each has its own, except for small inserts.
///
/// Waking a thread costs more than inserting a row. So one thread runs all the small inserts that
/// are waiting, while a second waits for the disk, once for all that have run, and answers them. If
/// any is kept waiting, as behind one that needs a lock, another thread takes over.
final class Statements {
    private static final long PATIENCE_MILLIS = 20;
    private static final int MOST_WAITING = 4096;

    private final Executor threads;
    private final ScheduledExecutorService timer;
    private final Deque<Exchange> inserts = new ArrayDeque<>();
    private final List<Runnable> unanswered = new ArrayList<>();

    // The thread whose turn it is. One that has lost its turn ends after its present step.
    private @Nullable Object turn;
    private long steps;
    private boolean watching;
    private boolean answering;

    Statements(Executor threads, ScheduledExecutorService timer) {
        this.threads = threads;
        this.timer = timer;
    }

    void run(Exchange exchange) {
        run(exchange::run, exchange::refuse);
    }

    void run(Runnable work, Consumer<CoppiceException> refusal) {
        try {
            threads.execute(work);
        } catch (RejectedExecutionException _) {
            refusal.accept(busy());
        }
    }

    private static CoppiceException busy() {
        return new CoppiceException(
                ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                HttpServer.MAX_STATEMENTS + " statements are running already. Try again later");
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
        if (steps == seen && !inserts.isEmpty()) {
            boolean _ = passTurn();
        }
        watching = false;
        if (turn != null) {
            watchFrom(steps);
        }
    }

    private void drain(Object own) {
        for (Exchange insert = next(own); insert != null; insert = next(own)) {
            Runnable answer = insert.startSmallInsert();
            if (leave(answer)) {
                startAnswering();
            }
        }
    }

    private synchronized @Nullable Exchange next(Object own) {
        if (!own.equals(turn)) {
            return null;
        }
        steps++;
        turn = inserts.isEmpty() ? null : turn;
        return inserts.poll();
    }

    /// @return whether no thread is answering yet
    private synchronized boolean leave(Runnable answer) {
        unanswered.add(answer);
        boolean wasIdle = !answering;
        answering = true;
        return wasIdle;
    }

    private void startAnswering() {
        try {
            threads.execute(this::answerAll);
        } catch (RejectedExecutionException _) {
            answerAll();
        }
    }

    private void answerAll() {
        for (List<Runnable> answers = takeAnswers(); !answers.isEmpty(); answers = takeAnswers()) {
            answers.forEach(Runnable::run);
        }
    }

    private synchronized List<Runnable> takeAnswers() {
        List<Runnable> answers = List.copyOf(unanswered);
        unanswered.clear();
        answering = !answers.isEmpty();
        return answers;
    }
}
