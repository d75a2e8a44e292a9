package io.coppice.engine.property;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/// Random rows of every [AwkwardColumn], numbered by `id`. Neighbours mostly hold close values, so
/// that zones have bounds worth testing.
final class AwkwardRows {
    private final List<AwkwardColumn> columns;
    private final Map<String, List<String>> literals = new HashMap<>();
    private final int count;

    AwkwardRows(Random random, List<AwkwardColumn> columns, int count) {
        this.columns = columns;
        this.count = count;
        columns.forEach(column -> literals.put(column.name(), draw(random, column)));
    }

    private List<String> draw(Random random, AwkwardColumn column) {
        List<String> values = column.values();
        List<String> drawn = new ArrayList<>();
        int place = random.nextInt(values.size());
        while (drawn.size() < count) {
            int manner = random.nextInt(10);
            boolean nulls = column.isNullable() && random.nextInt(3) == 0;
            for (int run = 1 + random.nextInt(30); run > 0; run--) {
                place +=
                        switch (manner) {
                            case 0, 1 -> 0;
                            case 2 -> random.nextInt(values.size());
                            case 3, 4 -> random.nextInt(3) - 1;
                            default -> random.nextInt(2);
                        };
                boolean isNull = nulls && (manner % 2 == 0 || random.nextInt(4) == 0);
                drawn.add(isNull ? "NULL" : values.get(Math.floorMod(place, values.size())));
            }
        }
        return drawn;
    }

    List<AwkwardColumn> columns() {
        return columns;
    }

    int count() {
        return count;
    }

    String declarations() {
        return columns.stream()
                .map(column -> column.name() + " " + column.type())
                .collect(joining(", ", "id UInt32, ", ""));
    }

    String literal(AwkwardColumn column, int row) {
        return literals.getOrDefault(column.name(), List.of()).get(row);
    }

    /// A row's value as a constant of the column's own type.
    String constant(AwkwardColumn column, int row) {
        return "CAST(" + literal(column, row) + " AS " + column.type() + ")";
    }

    String insert(String table, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(row ->
                        columns.stream()
                                .map(column -> literal(column, row))
                                .collect(joining(", ", "(" + row + ", ", ")")))
                .collect(joining(", ", "INSERT INTO " + table + " VALUES ", ""));
    }
}
