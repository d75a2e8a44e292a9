package io.coppice.bench.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The `coppice fuzz` command. `docs/testing.md` says what it does.
public final class Fuzzing {
    private static final Map<String, Class<?>> TARGETS =
            Map.of(
                    "sql",
                    SqlTarget.class,
                    "file",
                    FileTarget.class,
                    "part",
                    PartTarget.class,
                    "tcp",
                    TcpTarget.class,
                    "wire",
                    WireTarget.class);

    private Fuzzing() {}

    public static void main(String[] arguments) throws IOException {
        Class<?> target = arguments.length == 0 ? null : TARGETS.get(arguments[0]);
        String seconds = arguments.length > 1 ? arguments[1] : "600";
        if (target == null || arguments.length > 2 || !seconds.matches("[1-9][0-9]{0,6}")) {
            System.err.println("Usage: coppice fuzz sql|file|part|wire|tcp [SECONDS]");
            System.exit(2);
            return;
        }
        Path home = Path.of(System.getProperty("coppice.home", ".")).toAbsolutePath();
        Path folder = home.resolve("target/fuzz").resolve(arguments[0]);
        Path corpus = Files.createDirectories(folder.resolve("corpus"));
        for (byte[] seed : Seeds.of(arguments[0], home)) {
            Files.write(corpus.resolve("seed" + Arrays.hashCode(seed)), seed);
        }
        List<String> command =
                new ArrayList<>(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                "-Xmx1g",
                                "-Xss16m",
                                "-XX:+UseSerialGC",
                                "-XX:+EnableDynamicAgentLoading",
                                "-XX:-OmitStackTraceInFastThrow",
                                "--enable-native-access=ALL-UNNAMED",
                                "--sun-misc-unsafe-memory-access=allow",
                                "-Dio.netty.noUnsafe=true",
                                "-cp",
                                System.getProperty("java.class.path"),
                                "com.code_intelligence.jazzer.Jazzer",
                                "--target_class=" + target.getName(),
                                "--instrumentation_includes=io.coppice.**",
                                "--keep_going=30",
                                // These look for what this is not: a program that opens the files
                                // and sockets that its input names.
                                "--disabled_hooks="
                                        + Stream.of(
                                                        "ServerSideRequestForgery",
                                                        "FilePathTraversal",
                                                        "RegexInjection")
                                                .map(hook ->
                                                        "com.code_intelligence.jazzer.sanitizers."
                                                                + hook)
                                                .collect(Collectors.joining(":")),
                                "-max_total_time=" + seconds,
                                "-timeout=30",
                                "-rss_limit_mb=3000",
                                "-print_final_stats=1",
                                corpus.toString()));
        if (target == PartTarget.class) {
            command.add("--custom_hooks=" + ChecksumHook.class.getName());
        }
        System.exit(
                new ProcessBuilder(command)
                        .directory(folder.toFile())
                        .inheritIO()
                        .start()
                        .onExit()
                        .join()
                        .exitValue());
    }
}
