package io.coppice.engine.schedule;

import io.coppice.core.vector.Scratch;

/// One thread of a running pipeline.
public final class Worker {
    static final long BETWEEN_MORSELS = Long.MAX_VALUE;

    private final Driver<?> driver;
    final CpuSlots.Ticket ticket;
    private final Scratch scratch;
    private final long run;
    private long position;

    // The number of the morsel in hand, in the order that the source gave them. The driver's
    // monitor guards it.
    long sequence = BETWEEN_MORSELS;

    Worker(Driver<?> driver, Scratch scratch, long run, CpuSlots.Ticket ticket) {
        this.ticket = ticket;
        this.driver = driver;
        this.scratch = scratch;
        this.run = run;
    }

    /// Released after each morsel.
    public Scratch scratch() {
        return scratch;
    }

    /// Numbers the sources of a query in the order that they run.
    public long run() {
        return run;
    }

    /// Orders the morsel among its source's, whichever order they are read in.
    public long position() {
        return position;
    }

    /// The morsel's number, in the order that its source gave them.
    public long sequence() {
        return sequence;
    }

    /// Whether [#awaitTurn()] would return at once.
    public boolean hasTurn() {
        return driver.hasTurn(this);
    }

    public void setPosition(long value) {
        position = value;
    }

    /// Waits until all earlier morsels are done. So one thread at a time is past this call, in the
    /// source's order, and sees what the one before it did.
    public void awaitTurn() {
        driver.awaitTurn(this);
    }

    /// Throws if the statement is to stop. A loop that makes many batches of one morsel calls this.
    public void checkAlive() {
        driver.checkAlive(this);
    }
}
