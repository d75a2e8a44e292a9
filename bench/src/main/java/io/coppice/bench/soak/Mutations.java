package io.coppice.bench.soak;

import java.util.random.RandomGenerator;

/// Updates and deletes ranges of any length.
record Mutations(Server server, Model model) implements Work {
    @Override
    public void step(RandomGenerator random) {
        int count = random.nextInt(1, random.nextBoolean() ? 100 : model.ids / 2);
        int from = random.nextInt(model.ids - count);
        String range = " WHERE id >= " + from + " AND id < " + (from + count);
        if (random.nextBoolean()) {
            model.write(
                    server,
                    "DELETE FROM " + model.name() + range,
                    rows -> rows.delete(from, from + count));
        } else {
            int amount = random.nextInt(1, 100);
            model.write(
                    server,
                    "UPDATE " + model.name() + " SET v = v + " + amount + range,
                    rows -> rows.add(from, from + count, amount));
        }
    }

    @Override
    public double beats() {
        return 2;
    }
}
