package io.coppice.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/// Draws each query's time over the faster peer's, as bars on a logarithmic scale.
final class Chart {
    private static final int PANEL_WIDTH = 300;
    private static final int LABEL_WIDTH = 150;
    private static final int ROW_HEIGHT = 16;
    private static final int TOP = 76;
    private static final double LEAST = 0.01;
    private static final double MOST = 4;

    private final Map<String, Map<String, Double>> workloads = new LinkedHashMap<>();

    void add(String workload, String query, double ratio) {
        workloads.computeIfAbsent(workload, _ -> new LinkedHashMap<>()).put(query, ratio);
    }

    /// Writes an SVG file, if there is anything to draw.
    void write(Path file) throws IOException {
        if (workloads.isEmpty()) {
            return;
        }
        int rows = workloads.values().stream().mapToInt(Map::size).max().orElseThrow();
        StringBuilder svg =
                new StringBuilder(
                        format(
                                """
                                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="11" fill="#222">
                                <rect width="100%%" height="100%%" fill="#fff"/>
                                <text x="16" y="24" font-size="15" font-weight="bold">Coppice's time over the faster of ClickHouse and DuckDB (left of 1 is a win)</text>
                                """,
                                PANEL_WIDTH * workloads.size() + 16, TOP + ROW_HEIGHT * rows + 16));
        int left = 0;
        for (Map.Entry<String, Map<String, Double>> workload : workloads.entrySet()) {
            svg.append(format("<g transform=\"translate(%d)\">%n", left));
            panel(workload.getKey(), workload.getValue(), svg);
            svg.append("</g>\n");
            left += PANEL_WIDTH;
        }
        Files.writeString(file, svg.append("</svg>\n"));
    }

    private static void panel(String name, Map<String, Double> ratios, StringBuilder svg) {
        svg.append(
                format(
                        "<text x=\"%d\" y=\"50\" font-size=\"13\" font-weight=\"bold\">%s: %.2f</text>%n",
                        LABEL_WIDTH, name, Figures.geometricMean(List.copyOf(ratios.values()))));
        for (String tick : List.of("0.01", "0.1", "1")) {
            double x = x(Double.parseDouble(tick));
            svg.append(
                    format(
                            "<path d=\"M%.1f %dv%d\" stroke=\"#ccc\"/><text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>%n",
                            x, TOP - 4, ROW_HEIGHT * ratios.size() + 4, x, TOP - 8, tick));
        }
        int y = TOP;
        for (Map.Entry<String, Double> query : ratios.entrySet()) {
            double ratio = query.getValue();
            svg.append(
                    format(
                            """
                            <text x="%d" y="%d" text-anchor="end">%s</text><rect x="%.1f" y="%d" width="%.1f" height="11" fill="%s"><title>%.2f</title></rect>
                            """,
                            LABEL_WIDTH - 6,
                            y + 10,
                            query.getKey(),
                            Math.min(x(1), x(ratio)),
                            y + 1,
                            Math.abs(x(ratio) - x(1)),
                            ratio <= 1 ? "#2f7d4f" : "#c2571a",
                            ratio));
            y += ROW_HEIGHT;
        }
    }

    private static double x(double ratio) {
        return LABEL_WIDTH
                + (PANEL_WIDTH - LABEL_WIDTH)
                        * Math.log(Math.clamp(ratio, LEAST, MOST) / LEAST)
                        / Math.log(MOST / LEAST);
    }

    @SuppressWarnings(
            "AnnotateFormatMethod") // Error Prone's annotations are not on the class path.
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
