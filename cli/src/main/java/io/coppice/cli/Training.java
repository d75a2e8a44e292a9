package io.coppice.cli;

import io.coppice.cli.backend.Workspace;
import io.coppice.cli.server.WarmUp;
import io.coppice.cli.terminal.Console;
import io.coppice.server.http.HttpServer;
import io.coppice.sql.syntax.Quoting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/// The run from which the launcher has the JVM make its start-up cache: what a server warms up
/// with, and some commands. It leaves the vector module unloaded, since the JVM cannot cache a run
/// that loads it.
public final class Training {
    private static final String OVER_A_FILE =
            """
            SELECT * EXCEPT (list) FROM t INTO OUTFILE {file};
            SELECT count(), max(at) FROM file({file});
            SELECT tag, count(), avg(ratio), sum(gappy) FROM file({file}) WHERE small > 3 GROUP BY tag ORDER BY tag;
            SELECT * FROM file({file}) ORDER BY noise DESC LIMIT 3;
            CREATE OR REPLACE TABLE loaded ORDER BY medium AS SELECT * FROM file({file})\
            """;

    private Training() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        WarmUp.runStatements(() -> {});
        readAndWriteFiles();
        try (Workspace workspace = Workspace.temporary();
                HttpServer server = HttpServer.start(workspace.engine(), 0)) {
            WarmUp.runRequests(server.port());
        }
        Main.main(
                new String[] {
                    "local", "--query", "SELECT 1; SELECT 'a' AS text, now() FORMAT PrettyCompact"
                });
    }

    /// What a command mostly does: it queries files, and loads them.
    private static void readAndWriteFiles() {
        Path folder = Workspace.temporaryDirectory();
        List<String> script = new ArrayList<>(WarmUp.tables());
        for (String name : List.of("t.parquet", "t.csv", "t.jsonl")) {
            script.add(
                    OVER_A_FILE.replace("{file}", Quoting.string(folder.resolve(name).toString())));
        }
        int status =
                Main.run(
                        List.of("local", "--quiet", "--query", String.join(";\n", script)),
                        Console.ofProcess());
        Workspace.delete(folder.toFile());
        if (status != 0) {
            throw new IllegalStateException("The training's statements failed");
        }
    }
}
