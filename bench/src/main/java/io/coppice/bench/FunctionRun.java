package io.coppice.bench;

import io.coppice.bench.sweep.FunctionSweep;
import io.coppice.bench.sweep.Server;
import java.io.IOException;
import java.nio.file.Path;

/// The suite `functions`. `--only` takes patterns for the functions' names.
final class FunctionRun {
    private static final long ROWS = 2_000_000;

    private record Asked(EngineProcess engine) implements Server {
        @Override
        public String ask(String sql) throws IOException {
            return engine.ask(sql);
        }

        @Override
        public long pid() {
            return engine.pid();
        }
    }

    private FunctionRun() {}

    static boolean run(Setup setup) throws IOException {
        Path folder = setup.directory().resolve("functions");
        try (EngineProcess coppice = setup.coppice("functions");
                EngineProcess clickHouse =
                        setup.clickHouse(Setup.emptied(folder.resolve("clickhouse")))) {
            return new FunctionSweep(
                            new Asked(coppice), new Asked(clickHouse), Figures::agreeToLastDigit)
                    .run(setup.scaled(ROWS), setup.only(), folder.resolve("all.md"));
        }
    }
}
