package io.coppice.bench.soak;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// What the server holds, as a line of a table. A figure that the system does not tell is `-`.
record Gauges(Server server) {
    static final String HEADER =
            line(
                    List.of(
                            "seconds",
                            "steps",
                            "uptime",
                            "heap MB",
                            "own MB",
                            "resident MB",
                            "mappings",
                            "threads",
                            "open files",
                            "files",
                            "disk MB"));

    private static String line(List<?> cells) {
        return cells.stream().map("%12s"::formatted).collect(Collectors.joining());
    }

    String read(long seconds, long steps) {
        String metrics = server.metrics();
        Path process = Path.of("/proc", Long.toString(server.pid()));
        String status = text(process.resolve("status"));
        String maps = text(process.resolve("maps"));
        String[] open = process.resolve("fd").toFile().list();
        List<Long> sizes = Folders.sizes(server.data()).toList();
        return line(
                List.of(
                        seconds,
                        steps,
                        figure(metrics, "coppice_uptime_seconds", 1),
                        figure(metrics, "coppice_heap_used_bytes", 1e-6),
                        figure(status, "RssAnon:", 1024e-6),
                        figure(status, "VmRSS:", 1024e-6),
                        maps.isEmpty() ? "-" : maps.lines().count(),
                        figure(status, "Threads:", 1),
                        open == null ? "-" : open.length,
                        sizes.size(),
                        sizes.stream().mapToLong(Long::longValue).sum() / 1_000_000));
    }

    private static String figure(String text, String name, double scale) {
        Matcher found = Pattern.compile("(?m)^" + name + "\\s+(\\S+)").matcher(text);
        return found.find()
                ? Long.toString(Math.round(Double.parseDouble(found.group(1)) * scale))
                : "-";
    }

    private static String text(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException _) {
            return "";
        }
    }
}
