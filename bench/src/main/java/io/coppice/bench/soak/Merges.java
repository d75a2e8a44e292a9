package io.coppice.bench.soak;

import java.util.List;
import java.util.random.RandomGenerator;

/// Asks for whole merges, beside those that the server starts by itself.
record Merges(Server server, List<Model> models) implements Work {
    @Override
    public void step(RandomGenerator random) {
        server.ask("OPTIMIZE TABLE " + models.get(random.nextInt(models.size())).name() + " FINAL");
    }

    @Override
    public double beats() {
        return 30;
    }
}
