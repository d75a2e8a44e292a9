package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.text.Words;
import io.coppice.engine.catalog.RepairCatalog;
import io.coppice.engine.session.Engine;
import io.coppice.storage.FakeDisk;
import io.coppice.storage.Tables;
import io.coppice.storage.repair.Finding;
import io.coppice.storage.repair.Finding.Kind;
import io.coppice.storage.repair.Repair;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Damages a seeded workload's directory everywhere, and checks each repair against what the
/// directory held. Every row has an id of its own, which also tells its table.
class RepairTest {
    private static final Path SOURCE = Path.of("/data");
    private static final Path TARGET = Path.of("/repaired");
    private static final Path LOG = SOURCE.resolve("commits.log");
    private static final List<String> TABLES = List.of("a", "twin", "keyed");
    private static final int IDS_A_TABLE = 1_000_000;

    /// How the directory was left.
    enum Ending {
        CLOSED,
        KILLED,
        /// As by a release that wrote no copy of the log.
        WITHOUT_COPY
    }

    private final Random random = new Random(Long.getLong("coppice.seed", 15));
    private final Map<Path, byte[]> files = new TreeMap<>();
    private final Map<String, Set<Long>> expected = new HashMap<>();
    private final Set<Long> inFiles = new HashSet<>();

    private void load(Ending ending) {
        FakeDisk disk = new FakeDisk();
        Engine engine = Engine.open(disk, SOURCE);
        try (Coppice database = new Coppice(engine)) {
            for (String table : List.of("a", "twin")) {
                database.run(
                        "CREATE TABLE "
                                + table
                                + " (id Int64, k Int64, s String) PARTITION BY k % 2 ORDER BY id SETTINGS index_granularity = 4");
            }
            database.run(
                    "CREATE TABLE keyed (id bigint, k bigint PRIMARY KEY, s text) SETTINGS index_granularity = 4");
            for (int step = 0; step < 48; step++) {
                change(database, step);
                if (step == 15) {
                    engine.services().store().checkpoint();
                }
            }
            for (String table : TABLES) {
                expected.put(table, ids(database, table, "1"));
            }
            for (String table : TABLES) {
                inFiles.addAll(
                        ids(
                                database,
                                table,
                                "_part IN (SELECT name FROM system.parts WHERE part_type != 'Memory')"));
            }
            keepFiles(disk);
        }
        if (ending == Ending.CLOSED) {
            keepFiles(disk);
        } else if (ending == Ending.WITHOUT_COPY) {
            files.remove(SOURCE.resolve("commits.copy"));
        }
    }

    private void change(Coppice database, int step) {
        String table = TABLES.get(step % 3);
        String insert =
                "INSERT INTO %s SELECT %d + number, (number + %d) %% 40, toString(number %% 3) FROM numbers(%d)%s"
                        .formatted(
                                table,
                                step % 3 * IDS_A_TABLE + step * 100,
                                random.nextInt(40),
                                1 + random.nextInt(14),
                                table.equals("keyed")
                                        ? " WHERE 1 ON CONFLICT (k) DO UPDATE SET id = excluded.id"
                                        : "");
        switch (step < 6 || step > 44 ? step / 3 % 2 : random.nextInt(7)) {
            case 0 ->
                    Stream.of("SYSTEM STOP MERGES", insert, "SYSTEM START MERGES")
                            .forEach(database::run);
            case 2, 3 ->
                    database.run("DELETE FROM " + table + " WHERE id % 7 = " + random.nextInt(7));
            case 4 -> database.run("OPTIMIZE TABLE " + table);
            default -> database.run(insert);
        }
    }

    private static Set<Long> ids(Coppice database, String table, String where) {
        return database.run("SELECT id FROM " + table + " WHERE " + where).stream()
                .map(Long::valueOf)
                .collect(Collectors.toSet());
    }

    private void keepFiles(FakeDisk disk) {
        files.clear();
        Stream.concat(
                        Stream.of("commits.log", "commits.copy"),
                        disk.list(SOURCE.resolve("parts")).stream().map(name -> "parts/" + name))
                .map(SOURCE::resolve)
                .forEach(path -> files.put(path, disk.bytes(path).clone()));
        // Most of the reserve would only slow the test.
        byte[] log = files.get(LOG);
        files.put(LOG, Arrays.copyOf(log, (int) Words.getLong(log, 12) + 64));
    }

    /// What a repair made: the rows' ids by table, and the findings.
    private record Repaired(Map<String, List<Long>> ids, List<Finding> findings) {
        boolean reports(String table) {
            return findings.stream()
                    .anyMatch(finding ->
                            finding.subject().equals("default." + table)
                                    && finding.kind() != Kind.MENDED);
        }

        long lostRows() {
            return findings.stream()
                    .filter(finding -> finding.kind() == Kind.LOST)
                    .mapToLong(Finding::rows)
                    .sum();
        }

        List<Long> of(String table) {
            return ids.getOrDefault("default." + table, List.of());
        }

        List<Long> all() {
            return ids.values().stream().flatMap(List::stream).toList();
        }
    }

    /// Repairs the directory with other bytes for a file, or without it.
    private Repaired repaired(Path damaged, byte[] bytes) throws IOException {
        FakeDisk disk = new FakeDisk();
        Map<Path, byte[]> present = new HashMap<>(files);
        present.compute(damaged, (_, _) -> bytes);
        for (var file : present.entrySet()) {
            disk.openOutput(file.getKey()).close();
            disk.replace(file.getKey(), file.getValue().clone());
        }
        Repair repair = new Repair(disk, SOURCE, TARGET, new RepairCatalog());
        repair.finish(List.of());
        present.forEach(
                (path, before) -> assertThat(Arrays.equals(disk.bytes(path), before)).isTrue());
        Map<String, List<Long>> ids = new HashMap<>();
        try (Store store = Store.open(disk, TARGET)) {
            for (TableVersion table : store.peek().tables()) {
                List<List<?>> rows =
                        Tables.rows(table).stream().<List<?>>map(row -> (List<?>) row).toList();
                ids.put(
                        table.definition().qualifiedName(),
                        rows.stream().map(row -> (Long) row.getFirst()).toList());
                if (!table.schema().uniqueKey().isEmpty()) {
                    assertThat(rows.stream().map(row -> row.get(1)).toList())
                            .doesNotHaveDuplicates();
                }
            }
        }
        assertThat(disk.openHandles()).isZero();
        return new Repaired(ids, repair.findings());
    }

    private void assertWhole(Repaired outcome, String damage) {
        for (String table : TABLES) {
            assertThat(outcome.of(table).stream().sorted().toList())
                    .as("%s: %s", damage, outcome.findings)
                    .isEqualTo(expected.get(table).stream().sorted().toList());
        }
        assertThat(outcome.findings).as(damage).allMatch(finding -> finding.kind() == Kind.MENDED);
    }

    private void assertHonest(Repaired outcome, String damage) {
        String context = damage + ": " + outcome.findings;
        outcome.ids.forEach((table, ids) ->
                assertThat(new HashSet<>(ids).size())
                        .as("doubles in %s after %s", table, context)
                        .isEqualTo(ids.size()));
        for (String table : TABLES) {
            List<Long> ids = outcome.of(table);
            assertThat(ids).as(context).allMatch(id -> id / IDS_A_TABLE == TABLES.indexOf(table));
            if (outcome.ids.containsKey("default." + table) && !outcome.reports(table)) {
                assertThat(new HashSet<>(ids)).as(context).isEqualTo(expected.get(table));
            }
        }
        // A lost upsert may make a later row of a key look like the earlier one.
        Set<Long> missing = new HashSet<>(inFiles);
        outcome.all().forEach(missing::remove);
        assertThat(missing)
                .as(context)
                .allMatch(id ->
                        id / IDS_A_TABLE == TABLES.indexOf("keyed")
                                && context.contains("later ones have their unique keys"));
    }

    private byte[] flipped(Path file, int at) {
        byte[] bytes = files.get(file).clone();
        bytes[at] ^= (byte) (1 + random.nextInt(255));
        return bytes;
    }

    /// With a stretch of zeros or of noise.
    private byte[] overwritten(Path file, int at, int length) {
        byte[] bytes = files.get(file).clone();
        byte[] noise = new byte[Math.min(length, bytes.length - at)];
        if (random.nextBoolean()) {
            random.nextBytes(noise);
        }
        System.arraycopy(noise, 0, bytes, at, noise.length);
        return bytes;
    }

    @Test
    void noSingleByteOfTheLogLosesAnything() throws IOException {
        load(Ending.WITHOUT_COPY);
        int step = Integer.getInteger("coppice.step", 5);
        for (int at = 0; at < files.get(LOG).length; at += at < 64 ? 1 : step) {
            assertWhole(repaired(LOG, flipped(LOG, at)), "byte " + at);
        }
    }

    @ParameterizedTest
    @EnumSource
    void whateverBefallsTheLogNoRowIsDoubledOrChangesInSilence(Ending ending) throws IOException {
        load(ending);
        BiConsumer<Repaired, String> check =
                ending == Ending.CLOSED ? this::assertWhole : this::assertHonest;
        check.accept(repaired(LOG, null), "no log");
        int step = Integer.getInteger("coppice.step", ending == Ending.CLOSED ? 101 : 37);
        for (int at = 0; at < files.get(LOG).length; at += at < 40 ? 4 : step) {
            int length = 2 << random.nextInt(10);
            check.accept(repaired(LOG, overwritten(LOG, at, length)), length + " bytes at " + at);
            check.accept(repaired(LOG, Arrays.copyOf(files.get(LOG), at)), "cut at " + at);
        }
    }

    @Test
    void theCopyStandsInForADamagedCheckpoint() throws IOException {
        load(Ending.KILLED);
        assertWhole(repaired(LOG, overwritten(LOG, 0, 512)), "the first sector");
    }

    @Test
    void partsThatACrashLeftBesideTheirMergeAreNotDoubled() throws IOException {
        FakeDisk disk = new FakeDisk();
        try (Coppice database = new Coppice(Engine.open(disk, SOURCE))) {
            Stream.of(
                            "CREATE TABLE a (id Int64) ORDER BY id",
                            "SYSTEM STOP MERGES",
                            "INSERT INTO a SELECT number FROM numbers(5)",
                            "INSERT INTO a SELECT number FROM numbers(5, 5)")
                    .forEach(database::run);
            keepFiles(disk);
            Map<Path, byte[]> inputs = Map.copyOf(files);
            Stream.of("SYSTEM START MERGES", "OPTIMIZE TABLE a").forEach(database::run);
            keepFiles(disk);
            files.putAll(inputs);
        }
        files.remove(SOURCE.resolve("commits.copy"));
        assertThat(repaired(LOG, null).ids)
                .hasSize(2)
                .containsKeys("lost_and_found.table_1", "lost_and_found.table_doubles")
                .allSatisfy((_, ids) -> assertThat(ids).hasSize(10).doesNotHaveDuplicates());
    }

    @Test
    void ofADamagedPartExactlyTheRowsThatAreListedAreLost() throws IOException {
        load(Ending.KILLED);
        Set<Long> live =
                expected.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
        int step = Integer.getInteger("coppice.step", 23);
        Set<Long> losses = new HashSet<>();
        for (Path part :
                files.keySet().stream()
                        .filter(path -> path.toString().endsWith(".part"))
                        .toList()) {
            List<byte[]> versions =
                    new ArrayList<>(Arrays.asList(null, Arrays.copyOf(files.get(part), 100)));
            for (int at = random.nextInt(step); at < files.get(part).length; at += step) {
                Repaired outcome = repaired(part, flipped(part, at));
                assertAccountsFor(live, outcome);
                assertThat(outcome.lostRows())
                        .as("byte %d of %s: %s", at, part, outcome.findings)
                        .isLessThanOrEqualTo(4);
                losses.add(outcome.lostRows());
                if (random.nextInt(3) == 0) {
                    versions.add(overwritten(part, at, 16));
                }
            }
            for (byte[] bytes : versions) {
                assertAccountsFor(live, repaired(part, bytes));
            }
        }
        assertThat(losses).contains(0L, 4L);
    }

    private static void assertAccountsFor(Set<Long> live, Repaired outcome) {
        Set<Long> kept = new HashSet<>(outcome.all());
        assertThat(live.containsAll(kept)).isTrue();
        assertThat(outcome.all())
                .as("%s", outcome.findings)
                .hasSize(kept.size())
                .hasSize(live.size() - (int) outcome.lostRows());
    }
}
