package io.coppice.core.task;

import java.util.function.IntConsumer;

/// Runs independent pieces of work on the calling thread and on any idle ones.
public interface Tasks {
    /// Runs everything on the caller.
    Tasks SERIAL =
            (count, task) -> {
                for (int i = 0; i < count; i++) {
                    task.accept(i);
                }
            };

    /// Runs `task` for 0 to `count - 1`, and returns when all have ended. After a failure no more
    /// are started, and it is thrown here.
    void forEach(int count, IntConsumer task);
}
