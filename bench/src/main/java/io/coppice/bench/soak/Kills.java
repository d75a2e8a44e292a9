package io.coppice.bench.soak;

import java.io.IOException;
import java.util.random.RandomGenerator;

/// Ends the server with `kill -9` in the middle of all other work, and starts it again.
record Kills(Server server, double beats) implements Work {
    @Override
    public void step(RandomGenerator random) throws IOException {
        server.restart();
    }
}
