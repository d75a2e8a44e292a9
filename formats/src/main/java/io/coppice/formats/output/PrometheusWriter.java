package io.coppice.formats.output;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// Prometheus's text format, from the columns `name` and `value`, and if they are there `help`,
/// `type`, `labels` and `timestamp`. The rows of one metric must follow each other.
final class PrometheusWriter extends RowWriter {
    private static final Pattern METRIC = Pattern.compile("[A-Za-z_:][\\w:]*");
    private static final Pattern LABEL = Pattern.compile("[A-Za-z_]\\w*");
    private static final Set<String> TYPES =
            Set.of("", "counter", "gauge", "histogram", "summary", "untyped");
    private static final int MOST_SAMPLES = 1_000_000;

    private record Sample(SortedMap<String, String> labels, String value, String timestamp) {
        /// Buckets and quantiles rise, and the sum and the count follow them.
        double place() {
            String bound = labels.getOrDefault("le", labels.get("quantile"));
            return bound == null || !bound.matches("[-+]?\\d+(\\.\\d*)?([eE][-+]?\\d+)?")
                    ? Double.POSITIVE_INFINITY
                    : Double.parseDouble(bound);
        }

        int rank() {
            return labels.containsKey("count") ? 2 : labels.containsKey("sum") ? 1 : 0;
        }
    }

    private final List<String> columns;
    private final List<Sample> samples = new ArrayList<>();
    private String name = "";
    private String help = "";
    private String type = "";

    PrometheusWriter(Output output) {
        super(output);
        columns = output.fields.stream().map(Field::name).toList();
        if (!columns.containsAll(List.of("name", "value"))
                || !typeOf("value").isAnyNumber()
                || (columns.contains("timestamp") && !typeOf("timestamp").isAnyNumber())
                || (columns.contains("labels") && typeOf("labels").kind() != Kind.MAP)) {
            throw refusal(
                    "needs the columns name and value, and takes help, type, labels and timestamp. The value and the timestamp are numbers, and the labels a map");
        }
    }

    private DataType typeOf(String column) {
        return output.fields.get(columns.indexOf(column)).type();
    }

    private static CoppiceException refusal(String reason) {
        return new CoppiceException(ErrorCode.BAD_ARGUMENTS, "The format Prometheus " + reason);
    }

    private String cell(Batch batch, String column, int row) {
        int place = columns.indexOf(column);
        return place < 0 || batch.column(place).isNull(row)
                ? ""
                : output.cell(output.values.get(place), batch.column(place), row).toString();
    }

    @Override
    public void write(Batch batch) {
        super.write(batch.flat(Scratch.HEAP));
    }

    @Override
    void writeRow(Batch batch, int row) {
        String metric = cell(batch, "name", row);
        if (!metric.equals(name)) {
            endMetric();
            name = metric;
        }
        help = help.isEmpty() ? cell(batch, "help", row) : help;
        type = type.isEmpty() ? cell(batch, "type", row) : type;
        if (!METRIC.matcher(name).matches() || !TYPES.contains(type)) {
            throw refusal("has no metric named '" + name + "' of the type '" + type + "'");
        }
        if (samples.size() == MOST_SAMPLES) {
            throw refusal("takes at most " + MOST_SAMPLES + " rows for one metric");
        }
        String value = cell(batch, "value", row);
        samples.add(
                new Sample(
                        labels(batch, row),
                        switch (value) {
                            case "inf" -> "+Inf";
                            case "-inf" -> "-Inf";
                            case "nan", "" -> "NaN";
                            default -> value;
                        },
                        cell(batch, "timestamp", row)));
    }

    private SortedMap<String, String> labels(Batch batch, int row) {
        SortedMap<String, String> labels = new TreeMap<>();
        if (columns.contains("labels")
                && batch.column(columns.indexOf("labels")) instanceof ListVector map) {
            List<DataType> sides = typeOf("labels").element().elements();
            List<Vector> entries = ((TupleVector) map.elements()).fields();
            for (int i = map.offsets()[row]; i < map.offsets()[row + 1]; i++) {
                String label =
                        output.cell(output.settings.writer(sides.getFirst()), entries.getFirst(), i)
                                .toString();
                if (!LABEL.matcher(label).matches()) {
                    throw refusal("has no label named '" + label + "'");
                }
                labels.putIfAbsent(
                        label,
                        entries.getLast().isNull(i)
                                ? ""
                                : output.cell(
                                                output.settings.writer(sides.getLast()),
                                                entries.getLast(),
                                                i)
                                        .toString());
            }
        }
        return labels;
    }

    private void endMetric() {
        if (samples.isEmpty()) {
            return;
        }
        text.append(help.isEmpty() ? "" : "# HELP " + name + " " + escaped(help) + "\n");
        text.append(type.isEmpty() ? "" : "# TYPE " + name + " " + type + "\n");
        boolean spreads = type.equals("histogram") || type.equals("summary");
        if (spreads) {
            samples.sort(Comparator.comparingInt(Sample::rank).thenComparingDouble(Sample::place));
        }
        if (type.equals("histogram")) {
            completeCount();
        }
        for (Sample sample : samples) {
            String suffix =
                    !spreads
                            ? ""
                            : sample.labels.remove("sum") != null
                                    ? "_sum"
                                    : sample.labels.remove("count") != null
                                            ? "_count"
                                            : sample.labels.containsKey("le") ? "_bucket" : "";
            text.append(name + suffix);
            text.append(
                    sample.labels.isEmpty()
                            ? ""
                            : sample.labels.entrySet().stream()
                                    .map(label ->
                                            label.getKey()
                                                    + "=\""
                                                    + escaped(label.getValue())
                                                            .replace("\"", "\\\"")
                                                    + "\"")
                                    .collect(Collectors.joining(",", "{", "}")));
            text.append(
                    " "
                            + sample.value
                            + (sample.timestamp.matches("0?") ? "" : " " + sample.timestamp)
                            + "\n");
        }
        text.append('\n');
        samples.clear();
        help = "";
        type = "";
    }

    /// A histogram's count and its last bucket are one number, so either stands for both.
    private void completeCount() {
        List<Sample> last =
                samples.stream().filter(sample -> "+Inf".equals(sample.labels.get("le"))).toList();
        List<Sample> counts =
                samples.stream().filter(sample -> sample.labels.containsKey("count")).toList();
        if (counts.isEmpty()) {
            last.forEach(bucket -> samples.add(relabelled(bucket, "le", "count", "")));
        } else if (last.isEmpty()) {
            int end = (int) samples.stream().filter(sample -> sample.rank() == 0).count();
            counts.forEach(count -> samples.add(end, relabelled(count, "count", "le", "+Inf")));
        }
    }

    private static Sample relabelled(Sample sample, String gone, String label, String value) {
        SortedMap<String, String> labels = new TreeMap<>(sample.labels);
        labels.remove(gone);
        labels.put(label, value);
        return new Sample(labels, sample.value, sample.timestamp);
    }

    private static String escaped(String value) {
        return value.replace("\\", "\\\\").replace("\n", "\\n");
    }

    @Override
    void writeEnd(Duration elapsed, long rowsRead, long bytesRead) {
        endMetric();
    }
}
