package io.coppice.bench.soak;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/// The options of `coppice soak`, which `docs/testing.md` explains.
///
/// @param rate beats a second
/// @param killEvery seconds, on average, or 0 for never
record SoakOptions(
        Path home,
        Path launcher,
        double seconds,
        long seed,
        double rate,
        double killEvery,
        double reportEvery) {
    static final String USAGE =
            "coppice soak [--seconds 60] [--seed N] [--rate 10] [--kill-every 30] [--report-every 10] [--launcher PROGRAM]";

    static SoakOptions parse(Path home, List<String> arguments) {
        Map<String, String> given =
                new HashMap<>(
                        Map.of(
                                "--seconds", "60",
                                "--seed", Long.toString(new SplittableRandom().nextInt(1_000_000)),
                                "--rate", "10",
                                "--kill-every", "30",
                                "--report-every", "10",
                                "--launcher", home.resolve("coppice").toString()));
        for (int i = 0; i < arguments.size(); i += 2) {
            if (i + 1 == arguments.size()
                    || given.replace(arguments.get(i), arguments.get(i + 1)) == null) {
                throw new IllegalArgumentException(
                        arguments.get(i) + " is no option, or lacks its value");
            }
        }
        return new SoakOptions(
                home,
                Path.of(given.getOrDefault("--launcher", "")),
                number(given, "--seconds", 1),
                (long) number(given, "--seed", 0),
                number(given, "--rate", 0.01),
                number(given, "--kill-every", 0),
                number(given, "--report-every", 0.1));
    }

    private static double number(Map<String, String> given, String name, double least) {
        String text = given.getOrDefault(name, "");
        if (!text.matches("\\d{1,15}(\\.\\d+)?") || Double.parseDouble(text) < least) {
            throw new IllegalArgumentException(
                    name + " takes a number of at least " + least + ", not " + text);
        }
        return Double.parseDouble(text);
    }
}
