package io.coppice.embedded;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/// Hands things from one thread to another, which holds the first back when it is a few ahead.
final class Pipe<T> {
    private static final int AHEAD = 2;

    private final Deque<T> waiting = new ArrayDeque<>();
    private int capacity = AHEAD;
    private boolean ended;
    private boolean broken;

    /// Returns false if the pipe is broken.
    synchronized boolean put(T item) {
        await(() -> waiting.size() < capacity);
        if (!broken) {
            waiting.add(item);
            notifyAll();
        }
        return !broken;
    }

    /// The next thing, or `null` at the end.
    synchronized @Nullable T take() {
        await(() -> ended || !waiting.isEmpty());
        if (broken) {
            throw cancellation();
        }
        notifyAll();
        return waiting.poll();
    }

    static CoppiceException cancellation() {
        return new CoppiceException(ErrorCode.QUERY_WAS_CANCELLED, "The statement was cancelled");
    }

    private void await(BooleanSupplier condition) {
        try {
            while (!broken && !condition.getAsBoolean()) {
                wait();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            breakOff();
        }
    }

    synchronized void stopHoldingBack() {
        capacity = Integer.MAX_VALUE;
        notifyAll();
    }

    synchronized boolean holdsBack() {
        return capacity == AHEAD;
    }

    synchronized void end() {
        ended = true;
        notifyAll();
    }

    /// Drops what waits, and fails both sides from now on.
    synchronized void breakOff() {
        broken = true;
        waiting.clear();
        notifyAll();
    }
}
