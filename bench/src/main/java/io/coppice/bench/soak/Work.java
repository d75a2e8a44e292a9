package io.coppice.bench.soak;

import java.util.random.RandomGenerator;

/// One kind of work. Each has a thread and a seed of its own, and is listed in [Soak].
interface Work {
    /// Does one thing, and throws if the server's answer is not the model's.
    void step(RandomGenerator random) throws Exception;

    /// How many of the run's beats pass between two steps, on average.
    default double beats() {
        return 1;
    }
}
