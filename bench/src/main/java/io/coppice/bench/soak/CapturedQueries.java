package io.coppice.bench.soak;

import java.util.random.RandomGenerator;

/// Reads the captured table as it is now, and as it was at some moment.
record CapturedQueries(Server server, SourceWrites source) implements Work {
    @Override
    public void step(RandomGenerator random) {
        Model.State before = source.model.certain();
        SourceWrites.Moment moment = source.anyMoment(random);
        source.sync(server);
        String sql = "SELECT " + Rows.TOTALS + " FROM " + source.model.name();
        before.check(sql, server.ask(sql), _ -> true);
        moment.check(server, source.model.name());
    }

    @Override
    public double beats() {
        return 3;
    }
}
