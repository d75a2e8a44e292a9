package io.coppice.bench.soak;

import java.io.IOException;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Takes chains of backups, a whole one and some on top of it, and restores and compares each.
final class Backups implements Work {
    private static final int CHAIN = 4;
    private static final String COPY = "_copy";

    private final Server server;
    private final List<Model> models;
    private final SourceWrites source;
    private int taken;

    Backups(Server server, List<Model> tables, SourceWrites source) {
        this.server = server;
        this.source = source;
        models = Stream.concat(tables.stream(), Stream.of(source.model)).toList();
    }

    @Override
    public void step(RandomGenerator random) throws IOException {
        if (taken % CHAIN == 0) {
            Folders.delete(server.data().resolve("backups"));
        }
        List<Model.State> before = models.stream().map(Model::certain).toList();
        SourceWrites.Moment moment = source.anyMoment(random);
        source.sync(server);
        backUp();
        restore();
        for (int i = 0; i < models.size(); i++) {
            String sql = "SELECT " + Rows.TOTALS + " FROM " + copyOf(models.get(i));
            before.get(i).check(sql, server.ask(sql), _ -> true);
        }
        moment.check(server, copyOf(source.model));
        server.ask("DROP CAPTURE IF EXISTS " + source.model.database + COPY);
        databases()
                .forEach(database ->
                        server.ask("DROP DATABASE IF EXISTS " + database + COPY + " SYNC"));
        taken++;
    }

    /// One that was cut must be whole, or no backup at all.
    private void backUp() {
        String sql =
                "BACKUP ALL TO "
                        + place(taken)
                        + (taken % CHAIN == 0 ? "" : " SETTINGS base_backup = " + place(taken - 1));
        while (true) {
            boolean acknowledged = server.attempt(sql).isPresent();
            try {
                server.ask("CHECK BACKUP " + place(taken));
                return;
            } catch (Server.Refusal refusal) {
                if (acknowledged
                        || !String.valueOf(refusal.getMessage()).contains("BACKUP_NOT_FOUND")) {
                    throw refusal;
                }
            }
        }
    }

    /// One that was cut must have brought all, which the comparison sees, or nothing.
    private void restore() {
        String sql =
                databases()
                        .map(database -> "DATABASE " + database + " AS " + database + COPY)
                        .collect(Collectors.joining(", ", "RESTORE ", " FROM " + place(taken)));
        boolean restored = false;
        while (!restored) {
            restored =
                    server.attempt(sql).isPresent() || server.ask("SHOW DATABASES").contains(COPY);
        }
    }

    private Stream<String> databases() {
        return models.stream().map(model -> model.database).distinct();
    }

    private static String copyOf(Model model) {
        return model.database + COPY + "." + model.table;
    }

    private static String place(int number) {
        return "File('" + number + "')";
    }

    @Override
    public double beats() {
        return 30;
    }
}
