package io.coppice.engine.pipeline;

import io.coppice.engine.schedule.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/// Lends the same few sinks to an operator that pushes its rows in many runs. A sink may hold a
/// table of its own, so one for each run and thread would add up.
public final class ReusedSinks implements Supplier<Sink> {
    private final Supplier<Sink> fresh;
    private final List<Sink> made = new ArrayList<>();
    private int lent;

    public ReusedSinks(Supplier<Sink> fresh) {
        this.fresh = fresh;
    }

    /// Takes all sinks back, when the run that had them has ended.
    public synchronized ReusedSinks forNextRun() {
        lent = 0;
        return this;
    }

    @Override
    public synchronized Sink get() {
        if (lent == made.size()) {
            made.add(fresh.get());
        }
        return made.get(lent++);
    }
}
