package io.coppice.bench;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/// Runs the JMH benchmarks of the kernels, each in a process of its own.
final class KernelRun {
    private KernelRun() {}

    static boolean run(Setup setup) throws IOException {
        ChainedOptionsBuilder options =
                new OptionsBuilder()
                        .mode(Mode.AverageTime)
                        .timeUnit(TimeUnit.NANOSECONDS)
                        .forks(1)
                        .warmupIterations(2)
                        .warmupTime(TimeValue.milliseconds(500))
                        .measurementIterations(3)
                        .measurementTime(TimeValue.milliseconds(300))
                        .jvmArgs(
                                "--add-modules=jdk.incubator.vector",
                                "--sun-misc-unsafe-memory-access=allow")
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT);
        setup.only().forEach(options::include);
        Figures.header("kernel", "with", "ns a value");
        try {
            for (RunResult result : new Runner(options.build()).run()) {
                BenchmarkParams run = result.getParams();
                Figures.row(
                        run.getBenchmark().replaceAll(".*\\.", ""),
                        run.getParamsKeys().stream()
                                .map(key -> key + " " + run.getParam(key))
                                .collect(Collectors.joining(", ")),
                        result.getPrimaryResult().getScore());
            }
        } catch (RunnerException failure) {
            throw new IOException("JMH failed", failure);
        }
        return true;
    }
}
