package io.coppice.postgres.session;

import io.coppice.core.error.CoppiceException;
import io.coppice.postgres.wire.SqlStateException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/// What SET and RESET have done in the current transaction. A rollback takes them back, and a
/// commit takes back those with LOCAL. Both go back to how the transaction began, and do the rest
/// again.
final class SetHistory {
    private record Step(Runnable change, boolean local) {}

    private static final int MOST_STEPS = 100_000;

    private final Supplier<Runnable> saver;
    private final List<Step> steps = new ArrayList<>();
    private Runnable restart = () -> {};

    /// @param saver gives an action that puts all variables back as they are now
    SetHistory(Supplier<Runnable> saver) {
        this.saver = saver;
    }

    void run(Runnable change, boolean local) {
        if (steps.size() == MOST_STEPS) {
            throw new SqlStateException(
                    "54000", "A transaction may change settings " + MOST_STEPS + " times");
        }
        restart = steps.isEmpty() ? saver.get() : restart;
        change.run();
        steps.add(new Step(change, local));
    }

    int size() {
        return steps.size();
    }

    /// Takes back all but so many steps.
    void keep(int count) {
        if (count < steps.size()) {
            steps.subList(count, steps.size()).clear();
            replay();
        }
    }

    void end(boolean committed) {
        if (steps.removeIf(step -> step.local || !committed)) {
            replay();
        }
        steps.clear();
    }

    private void replay() {
        restart.run();
        for (Step step : steps) {
            try {
                step.change.run();
            } catch (CoppiceException _) {
                // It no longer applies, as where its database is gone, or readonly has come since.
            }
        }
    }
}
