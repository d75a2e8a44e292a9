package io.coppice.bench.soak;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;

/// Inserts a few rows, which go through the log, or many, which become parts.
///
/// @param keyed whether a row replaces the one with its id
record Inserts(Server server, Model model, boolean keyed) implements Work {
    @Override
    public void step(RandomGenerator random) {
        if (random.nextInt(8) == 0) {
            insertMany(random);
        } else {
            insertFew(random);
        }
    }

    private void insertFew(RandomGenerator random) {
        int[] ids = random.ints(random.nextInt(1, 200), 0, model.ids).distinct().toArray();
        int value = random.nextInt(1, 1000);
        model.write(
                server,
                "INSERT INTO "
                        + model.name()
                        + " VALUES "
                        + Arrays.stream(ids)
                                .mapToObj(id -> "(" + id + ", " + value + ", 'row " + id + "')")
                                .collect(Collectors.joining(", "))
                        + onConflict(),
                rows -> Arrays.stream(ids).forEach(id -> put(rows, id, value)));
    }

    private void insertMany(RandomGenerator random) {
        int count = random.nextInt(1, model.ids);
        int from = random.nextInt(model.ids - count);
        int modulus = random.nextInt(2, 1000);
        model.write(
                server,
                "INSERT INTO %s SELECT number, number %% %s, concat('row ', toString(number)) FROM numbers(%s, %s)"
                                .formatted(model.name(), modulus, from, count)
                        + onConflict(),
                rows -> {
                    for (int id = from; id < from + count; id++) {
                        put(rows, id, id % modulus);
                    }
                });
    }

    private String onConflict() {
        return keyed ? " ON CONFLICT (id) DO UPDATE SET v = excluded.v" : "";
    }

    private void put(Rows rows, int id, int value) {
        if (keyed) {
            rows.replace(id, value);
        } else {
            rows.insert(id, value);
        }
    }
}
