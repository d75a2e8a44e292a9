package io.coppice.storage.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.bounds.Probe;
import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.FakeDisk;
import io.coppice.storage.file.SideFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Index files of random keys, against the sets that they were built from.
class IndexFileTest {
    private static final int GRANULES = 1100;

    private final Random random = new Random(Long.getLong("coppice.seed", 1));

    /// More granules than one segment takes.
    private static IndexSearch build(IndexKind kind, DataType type, List<Vector> granules) {
        FakeDisk disk = new FakeDisk();
        assertThat(disk.list(Path.of("/parts"))).isEmpty();
        SideFiles files = new SideFiles(disk, Path.of("/parts/all_1_0.part"));
        PartIndex index = new PartIndex(kind, new Column(0, "x", type));
        IndexFile.Owner owner = new IndexFile.Owner(1, 1, granules.size());
        try (IndexWriter writer = new IndexWriter(index, owner, granules.size(), disk, files)) {
            granules.forEach(values -> writer.add(values, Scratch.HEAP));
            writer.finish();
        }
        return new IndexSearch(
                requireNonNull(IndexFile.open(files.all().getFirst(), owner)), () -> {});
    }

    private static Probe probe(IndexSearch search, int granule) {
        return requireNonNull(requireNonNull(search.bounds(0, granule)).probe());
    }

    @ParameterizedTest
    @ValueSource(longs = {3, 50_000, 1L << 40, Long.MAX_VALUE})
    void everyValueIsFoundAndFewAbsentOnesAre(long spread) {
        List<Vector> granules =
                Stream.<Vector>generate(() ->
                                LongVector.of(
                                        random.longs(1 + random.nextInt(60), -spread, spread)
                                                .toArray()))
                        .limit(GRANULES)
                        .toList();
        IndexSearch search = build(IndexKind.VALUES, DataType.INT64, granules);
        for (int granule = 0; granule < GRANULES; granule++) {
            for (int row = 0; row < granules.get(granule).size(); row++) {
                assertThat(probe(search, granule).mayEqual(granules.get(granule), row)).isTrue();
            }
        }
        long falseGranules = 0;
        for (int i = 0; i < 400; i++) {
            Vector absent = LongVector.of(spread + i);
            falseGranules +=
                    IntStream.range(0, GRANULES)
                            .filter(granule -> probe(search, granule).mayEqual(absent, 0))
                            .count();
        }
        assertThat(falseGranules).isLessThan(100);
    }

    /// The larger alphabets make the substrings' keys too many, so that they are thinned and
    /// shortened.
    @ParameterizedTest
    @ValueSource(
            strings = {
                "ab ",
                "0123456789 ",
                "a0123456 ",
                "aAbB0123 -",
                "abcdefghijklmnopqrstuvwxyz0123456789 /"
            })
    void everySubstringIsFound(String alphabet) {
        List<String> texts =
                Stream.generate(() ->
                                random.ints(300, 0, alphabet.length())
                                        .mapToObj(at -> alphabet.substring(at, at + 1))
                                        .collect(Collectors.joining()))
                        .limit(GRANULES)
                        .toList();
        for (IndexKind kind : IndexKind.TEXT) {
            IndexSearch search =
                    build(
                            kind,
                            DataType.STRING,
                            texts.stream()
                                    .<Vector>map(text -> BytesVector.of(text.getBytes(UTF_8)))
                                    .toList());
            for (int granule = 0; granule < GRANULES; granule++) {
                String text = texts.get(granule);
                int from = random.nextInt(text.length());
                int to = Math.min(text.length(), from + 1 + random.nextInt(12));
                String piece = text.substring(from, to);
                boolean starts = from == 0 || !Character.isLetterOrDigit(text.charAt(from - 1));
                boolean ends = to == text.length() || !Character.isLetterOrDigit(text.charAt(to));
                Probe probe = probe(search, granule);
                assertThat(probe.mayContain(piece.getBytes(UTF_8), starts, ends))
                        .as("%s: %s", kind, piece)
                        .isTrue();
                assertThat(
                                requireNonNull(probe.lowered())
                                        .mayContain(
                                                piece.toLowerCase(Locale.ROOT).getBytes(UTF_8),
                                                false,
                                                false))
                        .isTrue();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ser10077 ", "10077", "10077 ", " user10077"})
    void aPieceOfAnIdentifierRulesOutTheOtherGranules(String piece) {
        String shape = piece.contains("ser") ? "for user%d ok" : "for %d ok";
        IndexSearch search =
                build(
                        IndexKind.IDENTIFIERS,
                        DataType.STRING,
                        IntStream.range(0, GRANULES)
                                .<Vector>mapToObj(granule ->
                                        BytesVector.of(
                                                shape.formatted(10_000 + granule).getBytes(UTF_8)))
                                .toList());
        assertThat(
                        IntStream.range(0, GRANULES)
                                .filter(granule ->
                                        probe(search, granule)
                                                .mayContain(piece.getBytes(UTF_8), false, false)))
                .contains(77)
                .hasSizeLessThan(4);
    }
}
