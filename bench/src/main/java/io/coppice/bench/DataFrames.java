package io.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;

/// Reads the table of `frames` into pandas, with clickhouse-connect over HTTP.
final class DataFrames {
    private static final List<String> WAYS = List.of("query_df", "query_arrow");

    private DataFrames() {}

    static boolean run(Setup setup) throws IOException {
        List<String> ours;
        try (EngineProcess server = setup.coppice("dataframes")) {
            ours = read(server, setup);
        }
        List<String> theirs;
        try (EngineProcess server =
                setup.clickHouse(
                        Setup.emptied(setup.directory().resolve("dataframes/clickhouse")))) {
            theirs = read(server, setup);
        }
        Figures.header("read with", "Coppice ms", "ClickHouse ms", "ratio", "answers");
        boolean agreed = true;
        for (int way = 0; way < WAYS.size(); way++) {
            String[] own = ours.get(way).split(" ", 2);
            String[] peer = theirs.get(way).split(" ", 2);
            agreed &= own[1].equals(peer[1]);
            Figures.row(
                    WAYS.get(way),
                    Double.parseDouble(own[0]),
                    Double.parseDouble(peer[0]),
                    Double.parseDouble(own[0]) / Double.parseDouble(peer[0]),
                    own[1].equals(peer[1]) ? "agree" : "DIFFER");
        }
        return agreed;
    }

    /// For each way, its median time and a digest of the frame.
    private static List<String> read(EngineProcess server, Setup setup) throws IOException {
        QuerySuite frames = QuerySuite.named("frames");
        frames.load(server, setup.scaled(frames.fullRows()), "");
        Process python =
                new ProcessBuilder(
                                setup.home().resolve("tools/python").toString(),
                                "-c",
                                QuerySuite.resource("dataframes.py"),
                                server.address())
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
        List<String> lines = python.inputReader(UTF_8).lines().toList();
        if (lines.size() != WAYS.size()) {
            throw new IOException("Python could not read from " + server.name());
        }
        return lines;
    }
}
